/** Head for a comparison. Its suite is read from the working tree, and its code runs in a clean copy, as base's does. */

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { changedPaths } from '../git/snapshot.ts';
import { type Tree, workingTree } from '../git/tree.ts';
import type { RunOptions } from '../run/options.ts';
import { outputsOf, Side } from '../run/side.ts';
import { loadSuite } from '../suite/load.ts';
import { NO_NEEDS, type Workspace } from '../suite/workspace.ts';
import type { Defer } from '../support/cleanup.ts';
import { relativePath } from '../support/paths.ts';
import { refuse } from '../support/problems.ts';
import { ignoringErrors } from '../support/values.ts';
import type { Environment } from '../workers/user-code.ts';
import { checkOut, copyOf } from './checkout.ts';
import { withSettings } from './ignored.ts';
import { ignoredInputsOf } from './ignored-inputs.ts';
import { Stage, type StagePlan } from './stage.ts';
import { MANY_FILES } from './twins.ts';

export interface HeadPlan {
  options: RunOptions;
  defer: Defer;
  /** The commit that head is compared with. Asked only once code has to run. */
  baseCommit(tree: Tree): Promise<string>;
  variables?: Environment;
  /** Ignored files that the copy gets besides those that are shared. */
  extras?: string[];
}

const stages = new WeakMap<Side, Stage>();

/** A large repository's copy takes seconds, so an app's is written while base is loaded and the run is planned. */
export async function beginCopy(head: Side): Promise<void> {
  const isLarge = (await (await head.tree()).snapshot()).size > MANY_FILES;
  if (isLarge && head.suite.providers.some(({ kind, dependsOn }) => kind === 'app' && !dependsOn))
    stages.get(head)?.begin();
}

export async function headInCopy(plan: HeadPlan): Promise<Side> {
  const { options, defer, variables } = plan;
  let staged: { tree: Tree; stage: Stage } | undefined;
  async function onNeeds(workspace: Workspace): Promise<void> {
    staged ??= await stageFor(workspace, plan);
    const { tree, stage } = staged;
    if (tree.isInGit) await workspace.code.moveTo(() => stage.site(workspace));
  }
  async function load(overlay?: Map<string, Buffer>): Promise<Side> {
    const suite = await loadSuite(options, { onNeeds, variables, overlay });
    defer(() => suite.workspace.code.stop());
    if (!staged) throw new Error('The suite was loaded without saying what it needs');
    const { tree, stage } = staged;
    const side = new Side(suite, async () => tree, outputsOf(suite, options), stage.edition);
    stages.set(side, stage);
    return side;
  }
  const head = await load();
  const overlay = staged?.tree.isInGit ? await madeAnew(head) : undefined;
  return overlay?.size ? load(overlay) : head;
}

async function stageFor(workspace: Workspace, { baseCommit, variables, extras, defer }: HeadPlan) {
  const { dir, cwd, needs = NO_NEEDS } = workspace;
  const tree = await workingTree(dir, cwd);
  async function others(later: Defer): Promise<Tree[]> {
    const commit = await baseCommit(tree);
    const changed = changedPaths(await tree.snapshotAt(commit), await tree.snapshot());
    const expected = changed.map((path) => join(tree.root, path));
    return [await checkOut(tree, commit, later, expected)];
  }
  const checkout: StagePlan['checkout'] = async (later, link) =>
    withSettings(await copyOf(tree, await baseCommit(tree), later, link), workspace.envFiles, variables);
  const folder = relativePath(tree.root, dir);
  return {
    tree,
    stage: new Stage({ name: 'head', workingTree: tree, folder, needs, extras, checkout, others }, defer),
  };
}

/** What `setup` generates may be stale in the working tree. Gives the copy's version of each file that is. */
async function madeAnew(head: Side): Promise<Map<string, Buffer>> {
  const { workspace } = head.suite;
  const fresh = new Map<string, Buffer>();
  for (const path of (await ignoredInputsOf(head)).made) {
    const own = await workspace.code.pathOf(path);
    const bytes = ignoringErrors(() => readFileSync(own)) ?? refuseIgnored(workspace, path);
    if (!bytes.equals(readFileSync(path))) fresh.set(path, bytes);
  }
  return fresh;
}

export function refuseIgnored(workspace: Workspace, path: string): never {
  const line = `share: [${relativePath(workspace.dir, path)}]`;
  const fix = `Commit it, or give the provider a "setup" command that generates it. If it is the same for both sides, give the provider "${line}".`;
  return refuse(
    undefined,
    `${workspace.nameOf(path)} is ignored by git, so neither side has a version of its own.`,
    fix,
  );
}
