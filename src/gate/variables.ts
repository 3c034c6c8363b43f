/** Gives each side its own value of the variables that the change edits. */

import { bytesOf } from '../checkout/files.ts';
import { askGit } from '../git/git.ts';
import { isServiceVariable } from '../providers/models/services.ts';
import type { Side } from '../run/side.ts';
import { type Problem, refuse } from '../support/problems.ts';
import { isSecretVariable } from '../support/secrets.ts';
import { groupBy } from '../support/values.ts';
import type { Environment } from '../workers/user-code.ts';
import type { GateResult } from './result.ts';
import { type Edit, editsIn, isExpression, setsVariables } from './variable-edits.ts';

export interface Variables {
  /** `undefined` unsets one. */
  base: Environment;
  head: Environment;
  /** Those that base goes without, though it may have had them: the change adds or removes their lines. */
  added: string[];
  removed: string[];
}

const UNKNOWN = Symbol('unknown');
const OVERRIDE = 'EVALATCH_BASE_';

/** `changed` are the change's files, from the top folder. */
export async function variablesOf(
  head: Side,
  forkPoint: string,
  changed: readonly string[],
): Promise<Variables | undefined> {
  const { root } = await head.tree();
  const { env, runsCode } = head.suite.workspace;
  const variables: Variables = { base: {}, head: {}, added: [], removed: [] };
  for (const [name, edits] of groupBy(await editsIn(root, forkPoint, changed, env), (edit) => edit.name)) {
    const now = env[name] ?? edits.find(({ beside }) => beside !== undefined)?.beside;
    const edit = edits.find((it) => isInEffect(it, now)) ?? edits.find(({ before }) => before !== undefined);
    const values = edit && valuesOf(edit, now);
    if (!edit || !values || name.startsWith('EVALATCH_')) continue;
    const isRemoved = edit.after.length === 0;
    const isRead = await isReadBy(head, name, isRemoved ? forkPoint : undefined);
    // A package may read it where no file of the repository names it.
    if (!isRead && !(runsCode && isInEffect(edit, now) && values.base !== UNKNOWN)) continue;
    if (edit.before === undefined && (await isRequiredAt(root, forkPoint, name))) continue;
    const isGiven = OVERRIDE + name in env;
    const base = isGiven ? env[OVERRIDE + name] || undefined : values.base;
    variables.base[name] = base === UNKNOWN ? refuseUnknown(name, edit.file) : base;
    variables.head[name] = values.head;
    if (base === undefined && !isGiven) variables[isRemoved ? 'removed' : 'added'].push(name);
  }
  return Object.keys(variables.base).length > 0 ? variables : undefined;
}

/** A template's new line may only describe a variable that the job has always had. */
function isInEffect({ before, after, isCi, beside }: Edit, now: string | undefined): boolean {
  const isSet = now !== undefined && after.some((it) => it === now || isExpression(it));
  return isSet && (before !== undefined || isCi || beside !== undefined);
}

/** Each side's value, or nothing where both keep the one that this run has `now`. */
function valuesOf(edit: Edit, now: string | undefined) {
  const { name, before, after, isCi, isGates } = edit;
  const [value] = after;
  const isKnown = before !== undefined && !isExpression(before) && !isSecretVariable(name);
  if (value === undefined) {
    if (now !== undefined) return undefined;
    if (isKnown && (isPlain(before) || isCi)) return { base: before, head: now };
    return { base: isGates ? UNKNOWN : undefined, head: now } as const;
  }
  // Any key that works will do for both.
  if (isSecretVariable(name)) return undefined;
  // This run was not started by the file, but what it gates will be.
  if (!isInEffect(edit, now)) return isPlain(before) && isPlain(value) ? { base: before, head: value } : undefined;
  // Without its address, base would send the job's key to another host.
  const wasUnset = before === undefined && !isServiceVariable(name);
  return { base: isKnown || wasUnset ? before : UNKNOWN, head: now } as const;
}

/** An address in a template is only an example. */
function isPlain(value: string | undefined): boolean {
  return !!value && !isExpression(value) && !value.includes('://');
}

/** A base that fails for want of a variable would make any head look good. */
export function doubtsOfBase({ added, removed }: Variables, { passRate, counts }: GateResult): Problem[] {
  if (passRate.head === 1) return [];
  const names = passRate.base === 0 ? [...removed, ...added] : counts.fixed > 0 ? removed : [];
  const message = `Base ran without ${names.join(', ')}, and may have failed for that reason.`;
  return names[0] ? [{ message, fix: wayToGive(names[0]) }] : [];
}

function refuseUnknown(name: string, file: string): never {
  return refuse(
    undefined,
    `The change edits ${name} in ${file}, and base's own value of it is not known.`,
    wayToGive(name),
  );
}

function wayToGive(name: string): string {
  return `Set ${OVERRIDE}${name} to base's value in the job. An empty one means that base does without it.`;
}

/** A template with no default shows that base had the variable, from somewhere else. */
async function isRequiredAt(root: string, commit: string, name: string): Promise<boolean> {
  const tag = `(^|[^$])\\{\\{ *env\\.${name} *\\}\\}`;
  return (await askGit(root, ['grep', '-IqE', '-e', tag, commit])) !== undefined;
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
