import { realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Context } from '../checkout/side.ts';
import { forgeOfCi } from '../forge/run.ts';
import { findBase } from '../git/base-commit.ts';
import { changedPaths, snapshotOfCommit } from '../git/snapshot.ts';
import { recordPath } from '../records/paths.ts';
import { Side } from '../run/side.ts';
import { promptsInFile } from '../suite/prompts.ts';
import { targetsOf } from '../suite/targets.ts';
import { jobEnvironment } from '../support/forge-variables.ts';
import { relativePath } from '../support/paths.ts';
import { InputError, type Problem, refuse } from '../support/problems.ts';
import { ignoringErrors } from '../support/values.ts';
import type { CheckOptions } from './options.ts';
import { faultsIn, sidesBeforeFault } from './repair.ts';
import type { SideName } from './result.ts';

export interface Sides {
  head: Side;
  /** The behaviour to compare with. Head itself where nothing relevant changed; absent where base has no suite. */
  base?: Side;
  /** Sets the gate, the judge, the baseline and the checks: the target branch as it is now, if it has the suite. */
  rules: Side;
  names: { base: SideName; head: SideName };
  /** Absent where two prompt files are compared. */
  change?: { root: string; forkPoint: string; tip: string; paths: string[] };
  /** The target branch's commit, where the suite does not load there and base is an earlier one. */
  repaired?: string;
  warnings: Problem[];
}

export function loadSides(context: Context, options: CheckOptions): Promise<Sides> | Sides {
  if (options.basePrompt && options.base) refuse(undefined, '--base and --base-prompt exclude each other.');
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

async function sidesOfCommits(context: Context, options: CheckOptions): Promise<Sides> {
  const { head } = context;
  const tree = await head.tree();
  const { root } = tree;
  if (!tree.isInGit)
    refuse(
      undefined,
      'This is not a git repository, so there is no base.',
      'Compare two prompt files with --base-prompt FILE.',
    );
  const named = await namedBase(root, options);
  const finding = findBase(root, named.base);
  try {
    return await sidesAgainst(finding, context, { ...options, ...named });
  } catch (error) {
    const { tip, forkPoint, name: found } = await finding;
    const name = named.baseName ?? found;
    const faults = faultsIn(name, error);
    if (!(error instanceof InputError) || faults.length === 0) throw error;
    const against = (commit: string) =>
      sidesAgainst(findBase(root, commit), context, { ...options, base: commit, baseName: name });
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

async function sidesAgainst(
  finding: ReturnType<typeof findBase>,
  context: Context,
  options: CheckOptions,
): Promise<Sides> {
  const { head } = context;
  const tree = await head.tree();
  const { root } = tree;
  const [found, commit, files, isDirty] = await Promise.all([
    finding,
    tree.commit(),
    tree.snapshot(),
    head.hasUncommittedEdits(),
  ]);
  const { tip, forkPoint } = found;
  const name = options.baseName ?? found.name;
  const paths = changedPaths(await snapshotOfCommit(root, forkPoint), files);
  const names = {
    base: { name, commit: forkPoint },
    head: { name: 'HEAD', commit, hasUncommittedEdits: isDirty || undefined },
  };
  const known = { head, names, change: { root, forkPoint, tip, paths } };

  const ignored = await head.ignoredInputs();
  const warnings = [...describeIgnored(head, ignored), ...describeSharedFlags(head, options)];
  if (!options.base && paths.length === 0 && commit === tip) {
    const fix = 'To gate the last commit, add --base HEAD~1.';
    warnings.push({ message: `The working tree is the same as ${name}, so there is no change to gate.`, fix });
  }
  if (ignored.length === 0 && !(await touchesSuite(head, root, paths)))
    return { ...known, base: head, rules: head, warnings };

  const { sideAt } = await import('../checkout/side.ts');
  const base = await sideAt(forkPoint, name, context);
  const latest = tip === forkPoint ? undefined : await sideAt(tip, name, { ...context, isAhead: !base });
  if (!base && latest) names.base.commit = tip;
  return { ...known, base: base ?? latest, rules: latest ?? base ?? head, warnings };
}

/** CI knows the base. Only the real environment is asked: a change can commit a `.env`. */
async function namedBase(root: string, options: CheckOptions): Promise<Pick<CheckOptions, 'base' | 'baseName'>> {
  const { env = jobEnvironment() } = options;
  if (options.base || !forgeOfCi(env)) return options;
  return (await (await import('../forge/base.ts')).baseInCi(root, env)) ?? options;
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

/** Base would borrow head's version of an ignored prompt, and any change to it would pass unseen. */
function describeIgnored({ suite }: Side, ignored: readonly string[]): Problem[] {
  if (suite.providers.some(({ setup }) => setup)) return [];
  const fix = 'Commit it, or give the provider a "setup" command that generates it.';
  return ignored.map((path) => {
    const message = `${suite.workspace.nameOf(path)} is ignored by git, so base has no version of its own.`;
    const isPrompt = path !== suite.configPath && suite.prompts.some(({ origin }) => origin?.source.path === path);
    return isPrompt ? refuse(undefined, message, fix) : { message, fix };
  });
}
