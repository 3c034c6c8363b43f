import { realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { refuseEscapes } from '../checkout/escapes.ts';
import { beginCopy, headInCopy, refuseIgnored } from '../checkout/head.ts';
import { ignoredInputsOf } from '../checkout/ignored-inputs.ts';
import { type Context, sideAt } from '../checkout/side.ts';
import { forgeOfCi } from '../forge/run.ts';
import { type BaseCommit, findBase } from '../git/base-commit.ts';
import { changedPaths } from '../git/snapshot.ts';
import { recordPath } from '../records/paths.ts';
import { loadHead, Side } from '../run/side.ts';
import { promptsInFile } from '../suite/prompts.ts';
import { targetsOf } from '../suite/targets.ts';
import type { Defer } from '../support/cleanup.ts';
import { jobEnvironment } from '../support/forge-variables.ts';
import { relativePath } from '../support/paths.ts';
import { InputError, type Problem, refuse } from '../support/problems.ts';
import { ignoringErrors } from '../support/values.ts';
import type { CheckOptions } from './options.ts';
import { faultsIn, sidesBeforeFault } from './repair.ts';
import type { SideName } from './result.ts';
import { type Variables, variablesOf } from './variables.ts';

export interface Sides {
  head: Side;
  /** The behaviour to compare with. Head itself where nothing relevant changed; absent where base has no suite. */
  base?: Side;
  /** Sets the gate, the judge, the baseline and the checks: the target branch as it is now, if it has the suite. */
  rules: Side;
  names: { base: SideName; head: SideName };
  /** Absent where two prompt files are compared. */
  change?: { root: string; forkPoint: string; tip: string; paths: readonly string[] };
  /** The target branch's commit, where the suite does not load there and base is an earlier one. */
  repaired?: string;
  /** Where the change sets variables that the suite reads. */
  variables?: Variables;
  warnings: Problem[];
}

/** Head, loaded for a comparison. `head` is loaded again if the change turns out to set variables. */
export interface GateContext extends Context {
  /** Looked for once, since in CI that takes a fetch. */
  targetBranch(root: string): Promise<BaseCommit>;
}

export async function openContext(options: CheckOptions, defer: Defer): Promise<GateContext> {
  if (options.basePrompt && options.base) refuse(undefined, '--base and --base-prompt exclude each other.');
  let found: Promise<BaseCommit> | undefined;
  const targetBranch = (root: string): Promise<BaseCommit> => (found ??= findTargetBranch(root, options));
  const context = { options, defer, targetBranch };
  return { ...context, head: await (options.basePrompt ? loadHead(options, defer) : comparedHead(context)) };
}

export function comparedHead(
  { options, defer, targetBranch }: Omit<GateContext, 'head'>,
  variables?: Variables,
  extras?: string[],
): Promise<Side> {
  const baseCommit = async ({ root }: { root: string }) => (await targetBranch(root)).forkPoint;
  return headInCopy({ options, defer, baseCommit, variables: variables?.head, extras });
}

export function loadSides(context: GateContext, options: CheckOptions): Promise<Sides> | Sides {
  return options.basePrompt ? sidesOfPrompts(context, options.basePrompt) : sidesOfCommits(context, options);
}

function sidesOfPrompts({ head }: Context, file: string): Sides {
  const { suite } = head;
  const prompts = promptsInFile(suite.workspace, suite.workspace.read(resolve(suite.workspace.cwd, file)));
  const [prompt, ...others] = suite.prompts;
  if (others.length > 0 || prompts.length > 1) {
    refuse(undefined, '--base-prompt compares one prompt with one other.', 'Name the new one with -p FILE.');
  }
  const base = new Side({ ...suite, prompts, targets: targetsOf(prompts, suite.providers) }, head.tree, head.outputs);
  return {
    head,
    base,
    rules: head,
    names: { base: { name: file }, head: { name: prompt?.path ?? 'config' } },
    warnings: [],
  };
}

async function sidesOfCommits(context: GateContext, options: CheckOptions): Promise<Sides> {
  const { head } = context;
  const tree = await head.tree();
  const { root } = tree;
  if (!tree.isInGit)
    refuse(
      undefined,
      'This is not a git repository, so there is no base.',
      'Compare two prompt files with --base-prompt FILE.',
    );
  const finding = context.targetBranch(root);
  try {
    return await sidesAgainst(finding, context, options);
  } catch (error) {
    const { tip, forkPoint, name } = await finding;
    const faults = faultsIn(name, error);
    if (!(error instanceof InputError) || faults.length === 0) throw error;
    const against = (commit: string) =>
      sidesAgainst(findTargetBranch(root, { base: commit, baseName: name }), context, { ...options, base: commit });
    const earlier = tip === forkPoint && (await sidesBeforeFault(head, { name, tip, faults }, against));
    if (earlier) return earlier;
    // Head has loaded by now, so its author would look in vain for the fault in their own files.
    const message = `The suite does not load on ${name}, which sets the rules, so this change can't be gated.`;
    const fix =
      tip === forkPoint
        ? 'No earlier commit can stand in for it. Someone who may bypass the check has to merge the repair.'
        : `Update this branch from ${name}, and repair the suite if it is still broken.`;
    throw new InputError([...error.problems, { message, fix }]);
  }
}

async function sidesAgainst(finding: Promise<BaseCommit>, context: GateContext, options: CheckOptions): Promise<Sides> {
  const tree = await context.head.tree();
  const { root } = tree;
  const [{ name, tip, forkPoint }, commit, files, isDirty] = await Promise.all([
    finding,
    tree.commit(),
    tree.snapshot(),
    context.head.hasUncommittedEdits(),
  ]);
  const paths = changedPaths(await tree.snapshotAt(forkPoint), files);
  const variables = await variablesOf(context.head, forkPoint, paths);
  if (variables) context.head = await comparedHead(context, variables);
  const { head } = context;
  const names = {
    base: { name, commit: forkPoint },
    head: { name: 'HEAD', commit, hasUncommittedEdits: isDirty || undefined },
  };
  const known = { head, names, variables, change: { root, forkPoint, tip, paths } };

  const { assumed, made, lacking } = await ignoredInputsOf(head);
  for (const path of lacking) refuseIgnored(head.suite.workspace, path);
  const warnings = [...assumed.map((path) => describeIgnored(head, path)), ...describeSharedFlags(head, options)];
  const isNamed = options.base || forgeOfCi(options.env ?? jobEnvironment());
  if (!isNamed && paths.length === 0 && commit === tip) {
    const fix = 'To gate the last commit, add --base HEAD~1.';
    warnings.push({ message: `The working tree is the same as ${name}, so there is no change to gate.`, fix });
  }
  if (!variables && made.length === 0 && !(await touchesSuite(head, root, paths)))
    return { ...known, base: head, rules: head, warnings };

  await refuseEscapes(head, paths);
  await beginCopy(head);
  context.variables = variables?.base;
  const base = await sideAt(forkPoint, name, context);
  const latest = tip === forkPoint ? undefined : await sideAt(tip, name, { ...context, isAhead: !base });
  if (!base && latest) names.base.commit = tip;
  return { ...known, base: base ?? latest, rules: latest ?? base ?? head, warnings };
}

/** CI knows the base. Only the real environment is asked: a change can commit a `.env`. */
async function findTargetBranch(root: string, options: CheckOptions): Promise<BaseCommit> {
  const { env = jobEnvironment() } = options;
  const inCi = !options.base && forgeOfCi(env) && (await (await import('../forge/base.ts')).baseInCi(root, env));
  const { base, baseName } = inCi || options;
  const found = await findBase(root, base);
  return { ...found, name: baseName ?? found.name };
}

/** False only where it is certain that base would load and run exactly as head does. That saves a checkout. */
async function touchesSuite({ suite }: Side, root: string, changed: readonly string[]): Promise<boolean> {
  const { inputs, runsCode } = suite.workspace;
  if (changed.length === 0) return false;
  if (runsCode) return true;
  const read = [...inputs.files, ...inputs.probes, recordPath(suite, 'baseline'), recordPath(suite, 'waivers')];
  const paths = new Set(changed.map((path) => join(root, path)));
  // A link to a folder is one path to git.
  const isChanged = (path: string): boolean => paths.has(path) || (path !== dirname(path) && isChanged(dirname(path)));
  if (read.some((path) => isChanged(path) || isChanged(ignoringErrors(() => realpathSync(path)) ?? path))) return true;
  if (inputs.globs.size === 0) return false;
  const { default: picomatch } = await import('picomatch');
  const matches = picomatch(
    [...inputs.globs].map((glob) => relativePath(root, glob)),
    { dot: true },
  );
  return changed.some((path) => matches(path));
}

/** Beside a config, these flags are easily taken for a way to try a candidate against what the config names. */
function describeSharedFlags({ suite }: Side, { prompts, providers }: CheckOptions): Problem[] {
  if (!suite.configPath || !(prompts || providers)) return [];
  const fix = 'To try a candidate, name it in the config, or compare two prompts with --base-prompt FILE.';
  return [{ message: '-p and -r hold for base too, so they are not compared with what the config names.', fix }];
}

function describeIgnored({ suite }: Side, path: string): Problem {
  const message = `${suite.workspace.nameOf(path)} is ignored by git, so base has no version of its own.`;
  return { message, fix: 'Commit it, or name it in a provider\'s "share".' };
}
