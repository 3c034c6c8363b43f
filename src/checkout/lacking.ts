/** What the working tree has and a side's copy lacks. */

import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { askGit } from '../git/git.ts';
import { isLog } from '../git/snapshot.ts';
import type { Tree } from '../git/tree.ts';
import type { Side } from '../run/side.ts';
import { sumBy } from '../support/numbers.ts';
import { isInside, STATE_DIR } from '../support/paths.ts';
import { ignoringErrors } from '../support/values.ts';
import { isSettingsFile, sharedFiles } from './ignored.ts';
import { isPackageFolder } from './packages/manifests.ts';

export interface Lacking {
  /** From the top folder. */
  path: string;
  /** A tracked file names it. */
  isNamed: boolean;
}

const MOST_SEARCHED = 100;
const SMALL = { files: 2000, bytes: 2 ** 26 };
const OF_TOOLS = /(^|\/)(__pycache__|[^/]*\.egg-info|\.(pytest|mypy|ruff)_cache|\.DS_Store|\.idea|\.vscode)(\/|$)/;
const NOT_THE_APPS = [':!*.gitignore', ':!*.dockerignore', ':!*.md'];

/** Ignored files and folders, and those beside the repository that its files name. */
export async function lackingIn({ tree: treeOf, suite: { workspace } }: Side): Promise<Lacking[]> {
  const tree = await treeOf();
  const { root } = tree;
  const shared = await sharedFiles(tree, workspace.dir, workspace.needs?.share ?? []);
  const isShared = (path: string): boolean => shared.some((file) => isInside(join(root, path), file));
  const unshared = (await ignoredData(tree)).filter((path) => !isShared(path));
  const made = unshared.length > 0 && workspace.needs?.setup.length ? await workspace.code.madeBySetup() : [];
  const ignored = unshared.filter((path) => !made.includes(path));
  const names = ignored.slice(0, MOST_SEARCHED).flatMap((path) => ['-e', basename(path)]);
  const grep = async (...flags: string[]) =>
    new Set((await askGit(root, ['grep', '-Iho', ...flags, '--', ...NOT_THE_APPS]))?.split('\n'));
  const [named, upwards] = await Promise.all([
    names.length > 0 ? grep('-Fw', ...names) : new Set(),
    grep('-E', '-e', '\\.\\./[[:alnum:]_-][[:alnum:]_.-]*'),
  ]);
  const tracked = new Set(
    [...(await tree.snapshot()).keys()].flatMap((path) => (upwards.size > 1 ? path.split('/') : [])),
  );
  const beside = (ignoringErrors(() => readdirSync(dirname(root))) ?? [])
    .filter((name) => name !== basename(root) && !tracked.has(name) && !isPackageFolder(join(dirname(root), name)))
    .map((name) => `../${name}`)
    .filter((path) => upwards.has(path) && !isShared(path));
  return [
    ...ignored.map((path) => ({ path, isNamed: named.has(basename(path)) })),
    ...beside.map((path) => ({ path, isNamed: true })),
  ];
}

/** A large folder that nothing names is some tool's cache, and is left out. */
export async function filesOf(lacking: readonly Lacking[], tree: Tree): Promise<string[]> {
  const chosen: string[][] = [];
  for (const { path, isNamed } of lacking) {
    const files = await sharedFiles(tree, tree.root, [path]);
    const isSmall = () => files.length <= SMALL.files && sumBy(files, (file) => statSync(file).size) <= SMALL.bytes;
    if ((isNamed && !basename(path).startsWith('.')) || isSmall()) chosen.push(files);
  }
  return chosen.flat();
}

async function ignoredData(tree: Tree): Promise<string[]> {
  const ignored = await tree.ignored();
  // Git also lists a folder that holds nothing but ignored files.
  const holders = new Set(ignored.map((path) => posix.dirname(path)));
  const packages = ignored.filter((path) => isPackageFolder(join(tree.root, path)));
  const isGiven = (path: string): boolean => isSettingsFile(path) || packages.some((folder) => isInside(folder, path));
  const isLitter = (path: string): boolean => path.includes(STATE_DIR) || OF_TOOLS.test(path) || isLog(path);
  return ignored.filter((path) => !holders.has(path) && !isGiven(path) && !isLitter(path));
}
