import nunjucks from 'nunjucks';
import { isForgeVariable } from '../support/forge-variables.ts';
import { fromJson, toJson } from '../support/json.ts';
import { messageOf, type Origin, refuse } from '../support/problems.ts';
import { didYouMean } from '../support/validate.ts';
import { type Fields, getOrAdd, isFields, mapStrings } from '../support/values.ts';
import { withTimeLimit } from '../workers/inline.ts';
import type { Environment } from '../workers/user-code.ts';
import { figure, LIMITS } from './limits.ts';

export const ENV_TAG = /\{\{\s*env[.[].*?\}\}/g;

export class TemplateError extends Error {
  constructor(
    message: string,
    /** Within the template, from 1. */
    readonly line: number,
    readonly fix?: string,
    /** The expression that had no value, and the template in which it may be empty. */
    readonly missing?: { name: string; rest: string },
  ) {
    super(message);
  }
}

/** Nunjucks, without HTML escaping. A variable that is not defined is an error, never an empty string. */
export class Templates {
  readonly engine: nunjucks.Environment;
  readonly #compiled = new Map<string, nunjucks.Template | TemplateError>();

  constructor(loaders: nunjucks.ILoader[] = []) {
    this.engine = new nunjucks.Environment(loaders, { autoescape: false, throwOnUndefined: true });
    this.engine.addFilter('load', fromJson);
    this.engine.addFilter('dump', (value, indent) => toJson(value, undefined, indent));
    this.engine.addFilter('orEmpty', (value) => value ?? '');
    const range = this.engine.getGlobal('range');
    this.engine.addGlobal('range', (start: number, stop?: number, step?: number) => {
      if (Math.abs(((stop ?? 0) - start) / (step || 1)) <= LIMITS.range) return range(start, stop, step);
      throw new Error(`range() gives more than ${figure(LIMITS.range)} numbers`);
    });
  }

  compile(text: string): nunjucks.Template | TemplateError {
    return getOrAdd(this.#compiled, text, () => {
      try {
        return new nunjucks.Template(text, this.engine, undefined, true);
      } catch (error) {
        const fix = 'Put literal braces between {% raw %} and {% endraw %}.';
        return new TemplateError(`The template does not parse: ${reasonOf(error)}.`, positionOf(error).line, fix);
      }
    });
  }

  render(text: string, vars: Fields, env: Environment): string {
    if (!hasTags(text)) return text;
    const template = this.compile(text);
    if (template instanceof TemplateError) throw template;
    const scope: Fields = { env: visibleIn(env) };
    for (const name in vars) scope[name] = printable(vars[name]);
    try {
      // The watchdog costs more than most templates do.
      const mayRunLong = /\brange\(|\bmacro\b/.test(text);
      const filled = mayRunLong ? withTimeLimit(() => template.render(scope)) : template.render(scope);
      if (filled.length <= LIMITS.filledCharacters) return filled;
      throw new Error(`it gives more than ${figure(LIMITS.filledCharacters)} characters`);
    } catch (error) {
      const problem = explained(error, text, vars);
      // Every other case would wait as long.
      if (/it ran for more than/.test(problem.message)) this.#compiled.set(text, problem);
      throw problem;
    }
  }
}

const plain = new Templates();
const visible = new WeakMap<Environment, Environment>();

/** The store's address may hold a password, with which a change could forge samples. */
function visibleIn(env: Environment): Environment {
  if (env.EVALATCH_CACHE_DIR === undefined) return env;
  if (!visible.has(env)) visible.set(env, Object.create(env, { EVALATCH_CACHE_DIR: { value: undefined } }));
  return visible.get(env) as Environment;
}

export function hasTags(text: string): boolean {
  return /\{[{%#]/.test(text);
}

export function isTemplate(text: string): boolean {
  return hasTags(text) && !(plain.compile(text) instanceof TemplateError);
}

export function render(text: string, vars: Fields, env: Environment): string {
  return plain.render(text, vars, env);
}

/** Fills every string of a nested value. One that does not parse as a template is text. */
export function renderDeep(value: unknown, vars: Fields, env: Environment): unknown {
  return mapStrings(value, (text) => (isTemplate(text) ? render(text, vars, env) : text));
}

/** The words in a template's tags that may be variables. */
export function namesIn(text: string): string[] {
  return (text.match(/\{[{%][^{}]*[%}]\}/g) ?? []).flatMap(
    (tag) => tag.replace(/"[^"]*"|'[^']*'|[|.]\s*\w+|^\{%-?\s*\w+/g, ' ').match(/[\p{L}_][\p{L}\p{N}_]*/gu) ?? [],
  );
}

function explained(error: unknown, text: string, vars: Fields): TemplateError {
  const { line, column } = positionOf(error);
  const start = text.split('\n', line - 1).reduce((offset, { length }) => offset + length + 1, column - 1);
  const [tag, name] = /^\{\{-?(.*?)-?\}\}/s.exec(text.slice(start))?.map((part) => part.trim()) ?? [];
  if (!tag || !name || !/undefined value/.test(messageOf(error))) {
    return new TemplateError(`The template failed: ${reasonOf(error)}.`, line);
  }
  const fix = name.startsWith('env.')
    ? howToSet(name.slice(4))
    : (didYouMean(name, Object.keys(vars)) ?? `Define it, or write {{ ${name} | default("") }}.`);
  const rest = text.slice(0, start) + tag.replace(name, () => `(${name}) | orEmpty`) + text.slice(start + tag.length);
  return new TemplateError(`{{${name}}} has no value.`, line, fix, { name, rest });
}

function howToSet(variable: string): string {
  if (variable === 'EVALATCH_CACHE_DIR')
    return 'A suite is not told where the store is, since that may hold a password.';
  return isForgeVariable(variable)
    ? `A suite gets no forge token. Copy ${variable} to a variable of another name, and use that.`
    : `Set ${variable} in the environment or in .env.`;
}

/** Objects print as JSON, not as `[object Object]`. */
function printable(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(printable);
  if (!isFields(value)) return value;
  const copy = Object.fromEntries(Object.entries(value).map(([key, item]) => [key, printable(item)]));
  return Object.defineProperty(copy, 'toString', { value: () => toJson(value) });
}

function positionOf(error: unknown): { line: number; column: number } {
  const [, line = 1, column = 1] = /\[Line (\d+), Column (\d+)\]/.exec(messageOf(error)) ?? [];
  return { line: Number(line), column: Number(column) };
}

function reasonOf(error: unknown): string {
  const reason = messageOf(error).split('\n').at(-1)?.trim() ?? '';
  return reason.replace(/^(\w*Error: )+|\.$/g, '');
}

/** Runs `fill`, and refuses a template that it can't fill as bad input at `origin`. */
export function fillOrRefuse<T>(origin: Origin | undefined, fill: () => T): T {
  try {
    return fill();
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    return refuse(origin, error.message, error.fix);
  }
}
