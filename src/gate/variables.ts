/** A change can also edit the environment: a CI file's variables, or the template that `.env` is made from. */

import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { load } from 'js-yaml';
import { bytesOf } from '../checkout/files.ts';
import { askGit } from '../git/git.ts';
import { isServiceVariable } from '../providers/models/services.ts';
import type { Side } from '../run/side.ts';
import { type Problem, refuse } from '../support/problems.ts';
import { isSecretVariable } from '../support/secrets.ts';
import { groupBy, ignoringErrors, isFields, without } from '../support/values.ts';
import type { Environment } from '../workers/user-code.ts';

/** Each side's own values. `undefined` unsets one. */
export type Variables = Record<'base' | 'head', Environment>;

interface Edit {
  name: string;
  file: string;
  before?: string;
  after: string[];
  /** The file is the gate's own workflow. */
  isGates: boolean;
}

type Setting = [name: string, value: string];

const CI_FILE = /^\.(github|gitlab|circleci)\/.*\.ya?ml$|(^|\/)[^/]*gitlab-ci\.ya?ml$/;
const ENV_TEMPLATE =
  /(^|\/)(\.?env([.-][\w.-]+)?|[\w.-]+\.env(\.\w+)?)$(?<!\.(py|[cm]?[jt]s|sh|md|go|rb|rs|json|ya?ml))/;
const IN_SCRIPT = /(?<=^|[\s;"'])([A-Z][A-Z\d_]*)=("[^"\n]*"|'[^'\n]*'|\$\{\{.*?\}\}|[^\s;"']*)/gm;
const UNKNOWN = Symbol('unknown');
const OVERRIDE = 'EVALATCH_BASE_';

export function setsVariables(path: string): boolean {
  return CI_FILE.test(path) || ENV_TEMPLATE.test(path);
}

/** `files` are those of the change that set variables. */
export async function variablesOf(
  head: Side,
  forkPoint: string,
  files: readonly string[],
): Promise<Variables | undefined> {
  const { root } = await head.tree();
  const { env, dotenv, runsCode } = head.suite.workspace;
  const variables: Variables = { base: {}, head: {} };
  const edits = (await Promise.all(files.map((file) => editsIn(root, forkPoint, file)))).flat();
  for (const [name, ofName] of groupBy(edits, (edit) => edit.name)) {
    const now = env[name];
    // A template's new line may only describe a variable that the job has always had.
    const isInEffect = ({ file, before, after }: Edit): boolean =>
      now !== undefined &&
      after.some((it) => it === now || isExpression(it)) &&
      (before !== undefined || CI_FILE.test(file) || name in dotenv);
    const edit = ofName.find(isInEffect) ?? ofName.find(({ before }) => before !== undefined);
    const values = edit && valuesOf(edit, now, isInEffect(edit));
    if (!edit || !values || name.startsWith('EVALATCH_')) continue;
    const isRead = await isReadBy(head, name, edit.after.length === 0 ? forkPoint : undefined);
    // A package may read it where no file of the repository names it.
    if (!isRead && !(runsCode && isInEffect(edit) && values.base !== UNKNOWN)) continue;
    const base = OVERRIDE + name in env ? env[OVERRIDE + name] || undefined : values.base;
    variables.base[name] = base === UNKNOWN ? refuseUnknown(name, edit.file) : base;
    variables.head[name] = values.head;
  }
  return Object.keys(variables.base).length > 0 ? variables : undefined;
}

/** Each side's value, or nothing where both keep the one that this run has `now`. */
function valuesOf({ name, file, before, after, isGates }: Edit, now: string | undefined, isInEffect: boolean) {
  const [value] = after;
  const isKnown = before !== undefined && !isExpression(before) && !isSecretVariable(name);
  if (value === undefined) {
    if (now !== undefined) return undefined;
    if (isKnown && (isPlain(before) || CI_FILE.test(file))) return { base: before, head: now };
    return isGates ? ({ base: UNKNOWN, head: now } as const) : undefined;
  }
  // Any key that works will do for both.
  if (isSecretVariable(name)) return undefined;
  // This run was not started by the file, but what it gates will be.
  if (!isInEffect) return isPlain(before) && isPlain(value) ? { base: before, head: value } : undefined;
  // Without its address, base would send the job's key to another host.
  const wasUnset = before === undefined && !isServiceVariable(name);
  return { base: isKnown || wasUnset ? before : UNKNOWN, head: now } as const;
}

/** For a base that passes no case, which may be for want of these. */
export function wayToRestore({ base }: Variables): Problem[] {
  const names = Object.keys(base).filter((name) => base[name] === undefined);
  const message = `Base passes no case, and it ran without ${names.join(', ')}, which the change adds.`;
  return names.length > 0
    ? [{ message, fix: `If base needs it, set ${OVERRIDE}${names[0]} to base's value in the job.` }]
    : [];
}

function refuseUnknown(name: string, file: string): never {
  const fix = `Set ${OVERRIDE}${name} to base's value in the job. An empty one means that base does without it.`;
  return refuse(undefined, `The change edits ${name} in ${file}, and base's own value of it is not known.`, fix);
}

function isExpression(value: string): boolean {
  return value.includes('$');
}

/** An address in a template is only an example. */
function isPlain(value: string | undefined): boolean {
  return !!value && !isExpression(value) && !value.includes('://');
}

/** A new file edits nothing: it first says what the job needs. */
async function editsIn(root: string, forkPoint: string, file: string): Promise<Edit[]> {
  const old = await askGit(root, ['show', `${forkPoint}:${file}`]);
  if (old === undefined) return [];
  const [before = [], after = []] = [old, Buffer.from(bytesOf(join(root, file)), 'latin1').toString()].map((text) =>
    settingsIn(file, text),
  );
  const only = (these: Setting[], those: Setting[], name: string): string[] =>
    without(
      ...([these, those].map((all) => all.filter(([it]) => it === name).map(([, value]) => value)) as [
        string[],
        string[],
      ]),
    );
  return [...new Set([...before, ...after].map(([name]) => name))].flatMap((name) => {
    const [gone, come] = [only(before, after, name), only(after, before, name)];
    const isKept = (value: string): boolean => before.some((it) => it[0] === name && it[1] === value);
    // A value that one more job uses, or one job fewer, is no edit.
    if (gone.length === 0 ? come.every(isKept) : come.length === 0 && after.some(([it]) => it === name)) return [];
    return {
      name,
      file,
      before: gone[0] ?? before.find(([it]) => it === name)?.[1],
      after: come,
      isGates: CI_FILE.test(file) && /evalatch/i.test(old),
    };
  });
}

function settingsIn(file: string, text: string): Setting[] {
  if (!CI_FILE.test(file)) return Object.entries(parseEnv(text)).map(([name, value]) => [name, value ?? '']);
  // GitLab's own tags are unknown to the parser, and set no variable.
  return settingsUnder(ignoringErrors(() => load(text.replace(/!reference\b/g, ''))));
}

function settingsUnder(value: unknown, key = ''): Setting[] {
  if (typeof value === 'string') {
    const assignments = /^(run|\w*script|command)$/.test(key) ? [...value.matchAll(IN_SCRIPT)] : [];
    return assignments.map(([, name = '', text = '']) => [name, text.replace(/^(["'])(.*)\1$/, '$2')]);
  }
  if (Array.isArray(value)) return value.flatMap((item) => settingsUnder(item, key));
  if (!isFields(value)) return [];
  return Object.entries(value).flatMap(([name, item]): Setting[] => {
    if (name === '<<' || !/^(env|variables|environment)$/.test(key))
      return settingsUnder(item, name === '<<' ? key : name);
    return [[name, String((isFields(item) ? item.value : item) ?? '')]];
  });
}

/** Whether the suite's files name it, or the app's where it has one. Settings libraries take either letter case. */
async function isReadBy(head: Side, name: string, commit?: string): Promise<boolean> {
  const { inputs, envFiles, runsCode } = head.suite.workspace;
  if (isServiceVariable(name) && (runsCode || !isSecretVariable(name))) return true;
  if ([...inputs.files].some((path) => !envFiles.has(path) && bytesOf(path).includes(name))) return true;
  if (!runsCode) return false;
  const found = await askGit((await head.tree()).root, ['grep', '-IFilwz', '-e', name, commit ?? '--untracked']);
  const paths = (found?.split('\0') ?? []).map((path) => (commit ? path.slice(commit.length + 1) : path));
  return paths.some((path) => path && !setsVariables(path) && !/\.(md|rst)$/.test(path));
}
