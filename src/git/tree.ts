import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fingerprint, getOrAdd, once } from '../support/values.ts';
import { commitOf, findRepository } from './git.ts';
import { ignoredPaths, type Snapshot, snapshotOfCommit, snapshotOfFolder, snapshotOfWorkingTree } from './snapshot.ts';

/** The files of one side: the working tree, or a checkout of a commit. */
export interface Tree {
  root: string;
  isInGit: boolean;
  snapshot(): Promise<Snapshot>;
  /** Of a commit of the repository, by its full hash. */
  snapshotAt(commit: string): Promise<Snapshot>;
  commit(): Promise<string | undefined>;
  /** The files and whole folders of the working tree that no snapshot lists, from its top folder. */
  ignored(): Promise<string[]>;
  /** To be called before a file or folder is looked at, since a checkout writes them late. Without a path, all. */
  need(path?: string): void;
}

const BUILD_FOLDERS = ['dist', 'build', 'out', 'lib'];

/** The repository around the first of these folders that has one, else the first folder by itself. */
export async function workingTree(dir: string, ...others: string[]): Promise<Tree> {
  for (const candidate of new Set([dir, ...others])) {
    const root = await findRepository(candidate);
    if (!root) continue;
    const snapshots = new Map<string, Promise<Snapshot>>();
    return {
      root,
      isInGit: true,
      snapshot: once(() => snapshotOfWorkingTree(root)),
      snapshotAt: (commit) => getOrAdd(snapshots, commit, () => snapshotOfCommit(root, commit)),
      commit: once(() => commitOf(root, 'HEAD')),
      ignored: once(() => ignoredPaths(root)),
      need: () => {},
    };
  }
  const snapshot = once(() => snapshotOfFolder(dir));
  return {
    root: dir,
    isInGit: false,
    snapshot,
    snapshotAt: async () => new Map(),
    commit: async () => undefined,
    ignored: async () => [],
    need: () => {},
  };
}

export function isBuildFolder(path: string): boolean {
  return BUILD_FOLDERS.includes(basename(path));
}

/** The working tree's build output may lag behind its source. `reports` that were written there are no part of it. */
export async function hashBuildOutput({ root, ignored }: Tree, reports: readonly string[]): Promise<string> {
  const paths = (await ignored()).filter(isBuildFolder).map((path) => join(root, path));
  const folders = paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  const snapshots = await Promise.all(folders.map((folder) => snapshotOfFolder(folder, reports)));
  const built = snapshots.filter(({ size }) => size > 0).map((snapshot) => Object.fromEntries(snapshot));
  return built.length > 0 ? fingerprint(built) : '';
}
