/** Files that the suite itself reads although git ignores them, so that no commit has a version of its own. */

import type { Side } from '../run/side.ts';
import { relativePath } from '../support/paths.ts';
import { isSettingsFile, sharedFiles } from './ignored.ts';

export interface IgnoredInputs {
  /** The same for both sides: the config and the cases, which only measure the app, and what a provider shares. */
  copied: string[];
  /** Those of `copied` that nobody said are the same. */
  assumed: string[];
  /** Each side has its own once its packages are in place and its `setup` has run. */
  made: string[];
  /** Nothing gives a side its own. */
  lacking: string[];
}

const known = new WeakMap<Side, Promise<IgnoredInputs>>();

export function ignoredInputsOf(head: Side): Promise<IgnoredInputs> {
  if (!known.has(head)) known.set(head, sortOut(head));
  return known.get(head) as Promise<IgnoredInputs>;
}

async function sortOut(head: Side): Promise<IgnoredInputs> {
  const sorted: IgnoredInputs = { copied: [], assumed: [], made: [], lacking: [] };
  const paths = (await head.ignoredInputs()).filter((path) => !isSettingsFile(path));
  if (paths.length === 0) return sorted;
  const { workspace, configPath, cases } = head.suite;
  const { setup = [], share = [] } = workspace.needs ?? {};
  const tree = await head.tree();
  const shared = new Set(await sharedFiles(tree, workspace.dir, share));
  const measuring = new Set([configPath, ...cases.map(({ origin }) => origin.source.path)]);
  for (const path of paths) {
    const isInPackage = /(^|\/)(node_modules|site-packages)\//.test(relativePath(tree.root, path));
    if (shared.has(path)) sorted.copied.push(path);
    else if (isInPackage || (setup.length > 0 && !measuring.has(path))) sorted.made.push(path);
    else sorted[measuring.has(path) ? 'assumed' : 'lacking'].push(path);
  }
  return { ...sorted, copied: [...sorted.copied, ...sorted.assumed] };
}
