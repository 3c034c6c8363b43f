/** A change can also edit the environment: a CI file's variables, or the template that `.env` is made from. */

import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import { load } from 'js-yaml';
import { askGit } from '../git/git.ts';
import { ignoringErrors, isFields, without } from '../support/values.ts';
import type { Environment } from '../workers/user-code.ts';

export interface Edit {
  name: string;
  file: string;
  before?: string;
  after: string[];
  /** The file is a CI file, or one that runs the gate. */
  isCi: boolean;
  isGates: boolean;
  /** Its value in the `.env` file beside a template. */
  beside?: string;
}

type Setting = [name: string, value: string];

const CI_FILE = /^\.(github|gitlab|circleci)\/.*\.ya?ml$|(^|\/)[^/]*gitlab-ci\.ya?ml$/;
const ENV_TEMPLATE =
  /(^|\/)(\.?env([.-][\w.-]+)?|[\w.-]+\.env(\.\w+)?)$(?<!\.(py|[cm]?[jt]s|sh|md|go|rb|rs|json|ya?ml))/;
const IN_SCRIPT = /(?<=^|[\s;"'])([A-Z][A-Z\d_]*)=("[^"\n]*"|'[^'\n]*'|\$\{\{.*?\}\}|[^\s;"']*)/gm;

export function setsVariables(path: string): boolean {
  return CI_FILE.test(path) || ENV_TEMPLATE.test(path);
}

export function isExpression(value: string): boolean {
  return value.includes('$');
}

/** `env` is this run's. A new file edits nothing, unless it takes the place of one that the change deletes. */
export async function editsIn(
  root: string,
  forkPoint: string,
  changed: readonly string[],
  env: Environment,
): Promise<Edit[]> {
  const textOf = (file: string) => ignoringErrors(() => readFileSync(join(root, file), 'utf8'));
  const files = await Promise.all(
    changed.filter(setsVariables).map(async (file) => ({
      file,
      isCi: CI_FILE.test(file),
      old: await askGit(root, ['show', `${forkPoint}:${file}`]),
      now: textOf(file),
    })),
  );
  for (const added of files.filter(({ old }) => old === undefined)) {
    const deleted = files.find(({ old, now, isCi }) => old !== undefined && now === undefined && isCi === added.isCi);
    if (deleted) [added.old, deleted.old] = [deleted.old, undefined];
  }
  return files.flatMap(({ file, isCi, old, now = '' }) => {
    if (old === undefined) return [];
    const [before, after] = isCi ? settingsOfJobs(old, now, env) : [settingsOfTemplate(old), settingsOfTemplate(now)];
    const beside = isCi ? {} : parseEnv(textOf(join(dirname(file), '.env')) ?? '');
    const isGates = isCi && /evalatch/i.test(old);
    return differences(before, after).map((edit) => ({ ...edit, file, isCi, isGates, beside: beside[edit.name] }));
  });
}

function differences(before: readonly Setting[], after: readonly Setting[]): Pick<Edit, 'name' | 'before' | 'after'>[] {
  return [...new Set([...before, ...after].map(([name]) => name))].flatMap((name) => {
    const valuesIn = (settings: readonly Setting[]) => settings.filter(([it]) => it === name).map(([, value]) => value);
    const [was, is] = [valuesIn(before), valuesIn(after)];
    const [gone, come] = [without(was, is), without(is, was)];
    // A value that one more job uses, or one job fewer, is no edit.
    if (gone.length === 0 ? come.every((it) => was.includes(it)) : come.length === 0 && is.length > 0) return [];
    return { name, before: gone[0] ?? was[0], after: come };
  });
}

function settingsOfTemplate(text: string): Setting[] {
  return Object.entries(parseEnv(text)).map(([name, value]) => [name, value ?? '']);
}

/** An expression may stay while what it refers to is edited, as in a matrix. The value that it has now shows that. */
function settingsOfJobs(old: string, now: string, env: Environment): [Setting[], Setting[]] {
  // GitLab's own tags are unknown to the parser, and set no variable.
  const [was, is] = [old, now].map((text) => ignoringErrors(() => load(text.replace(/!reference\b/g, ''))));
  const replaced = new Map(replacements(was, is));
  const [before, after] = [settingsUnder(was), settingsUnder(is)];
  for (const [name] of after.filter(([, value]) => isExpression(value))) {
    const [value = '', earlier = replaced.get(value)] = [env[name]];
    if (earlier === undefined) continue;
    before.unshift([name, earlier]);
    after.unshift([name, value]);
  }
  return [before, after];
}

/** Each new value, with the one that stood in its place. */
function replacements(before: unknown, after: unknown): [string, string][] {
  if (before && after && typeof before === 'object' && typeof after === 'object')
    return Object.entries(after).flatMap(([key, item]) => replacements(Object(before)[key], item));
  return typeof before === 'string' && typeof after === 'string' && before !== after ? [[after, before]] : [];
}

function settingsUnder(value: unknown, key = ''): Setting[] {
  if (typeof value === 'string') {
    const assignments = /^(run|\w*script|command)$/.test(key) ? [...value.matchAll(IN_SCRIPT)] : [];
    return assignments.map(([, name = '', text = '']) => [name, text.replace(/^(["'])(.*)\1$/, '$2')]);
  }
  if (Array.isArray(value)) return value.flatMap((item) => settingsUnder(item, key));
  if (!isFields(value)) return [];
  return Object.entries(value).flatMap(([name, item]): Setting[] => {
    if (name === '<<') return settingsUnder(item, key);
    if (!/^(env|variables|environment)$/.test(key)) return settingsUnder(item, name);
    return [[name, String((isFields(item) ? item.value : item) ?? '')]];
  });
}
