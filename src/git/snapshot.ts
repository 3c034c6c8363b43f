import { existsSync, lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { digest, once } from '../support/values.ts';
import { askGit, git, gitList } from './git.ts';
import { obtainSubmoduleCommit } from './history.ts';

/** A hash of each file's content and mode, by its path from the top folder. Submodules' files are listed like any other. */
export type Snapshot = Map<string, string>;

export const LINK_MODE = '120000';
export const SUBMODULE_MODE = '160000';
const EXECUTABLE_MODE = '100755';

/** What tools and apps leave lying about. */
const LITTER = [
  ...['__pycache__', '*.egg-info', '.coverage', '.evalatch', '*.pid', '*.tmp', '*.swp', '*~', '.DS_Store'],
  ...['.*cache', '.langchain.db', ...['db', 'sqlite*', 'pkl'].map((extension) => `*cache.${extension}`)],
  ...['**/logs/*.jsonl', '*.log', '*.log.[0-9]*', 'nohup.out'],
];
/** Unless git tracks them, these count as ignored, whether or not the repository says so. */
const NEVER_SOURCE = ['node_modules', '.venv', 'venv', '.env', ...LITTER];
const EXCLUDES = ['--exclude-standard', ...NEVER_SOURCE.map((name) => `--exclude=${name}`)];

export interface TreeEntry {
  mode: string;
  hash: string;
  path: string;
}

/** A run asks for base's several times, and in a large repository the listing is slow. */
let lastListed: { name: string; entries: Promise<TreeEntry[]> } | undefined;

/** `commit` is a full hash. */
export function treeOf(root: string, commit: string): Promise<TreeEntry[]> {
  const name = `${commit} ${root}`;
  if (lastListed?.name === name) return lastListed.entries;
  const entries = gitList(root, ['ls-tree', '-r', '-z', commit]).then((lines) => lines.map((it) => entryOf(it, 2)));
  lastListed = { name, entries };
  entries.catch(() => (lastListed = undefined));
  return entries;
}

export async function snapshotOfCommit(root: string, commit: string): Promise<Snapshot> {
  const snapshot: Snapshot = new Map();
  for (const { mode, hash, path } of await treeOf(root, commit)) {
    const isNested = mode === SUBMODULE_MODE && isRepository(join(root, path));
    if (isNested) {
      await obtainSubmoduleCommit(join(root, path), hash);
      nest(snapshot, path, await snapshotOfCommit(join(root, path), hash));
    } else snapshot.set(path, withMode(hash, mode === EXECUTABLE_MODE));
  }
  return snapshot;
}

/** Uncommitted edits and new files included. A clean working tree gives its commit's snapshot. */
export async function snapshotOfWorkingTree(root: string): Promise<Snapshot> {
  const [staged, touched] = await Promise.all([
    gitList(root, ['ls-files', '-z', '--stage', '-v']),
    gitList(root, ['ls-files', '-z', '--modified', '--others', ...EXCLUDES]),
  ]);
  const entries = staged.map((line) => entryOf(line.slice('H '.length), 1));
  // Git does not look at a file marked assume-unchanged or skip-worktree. In a sparse checkout, such a file is absent.
  const unwatched = entries
    .filter(({ path }, index) => /^[a-zS]/.test(staged[index] ?? '') && existsSync(join(root, path)))
    .map(({ path }) => path);
  const snapshot: Snapshot = new Map(
    entries.map(({ path, hash, mode }) => [path, withMode(hash, mode === EXECUTABLE_MODE)]),
  );
  const submodules = entries.filter(({ mode }) => mode === SUBMODULE_MODE).map(({ path }) => path);
  const files: { path: string; mode: number }[] = [];
  for (const path of new Set([...touched.map((name) => name.replace(/\/$/, '')), ...unwatched, ...submodules])) {
    const full = join(root, path);
    const stats = lstatSync(full, { throwIfNoEntry: false });
    if (stats?.isFile()) files.push({ path, mode: stats.mode });
    else if (stats?.isSymbolicLink()) snapshot.set(path, digest(readlinkSync(full)));
    else if (stats && isRepository(full)) nest(snapshot, path, await snapshotOfWorkingTree(full));
    else if (!submodules.includes(path)) snapshot.delete(path);
  }
  if (files.length > 0) {
    const input = files.map(({ path }) => `${JSON.stringify(path)}\n`).join('');
    const hashes = (await git(root, ['hash-object', '--stdin-paths'], { input })).split('\n');
    // Where the file system has no true modes, git goes by the index.
    const hasModes = once(async () => (await askGit(root, ['config', '--bool', 'core.fileMode'])) !== 'false');
    for (const [index, { path, mode }] of files.entries()) {
      const [was, looks] = [isExecutable(snapshot.get(path)), (mode & 0o100) !== 0];
      snapshot.set(path, withMode(hashes[index] ?? '', was === looks || (await hasModes()) ? looks : was));
    }
  }
  return snapshot;
}

/** For a folder that git does not manage. */
export async function snapshotOfFolder(dir: string, leftOut: readonly string[] = []): Promise<Snapshot> {
  const { glob } = await import('tinyglobby');
  const ignore = NEVER_SOURCE.flatMap((name) => [`**/${name}`, `**/${name}/**`]);
  const paths = (await glob('**', { cwd: dir, dot: true, ignore })).filter((it) => !leftOut.includes(join(dir, it)));
  return new Map(paths.map((path) => [path, digest(readFileSync(join(dir, path)))]));
}

/** The files and whole folders that no snapshot lists. */
export async function ignoredPaths(root: string): Promise<string[]> {
  const listed = await gitList(root, ['ls-files', '-z', '--others', '--ignored', '--directory', ...EXCLUDES]);
  return listed.map((path) => path.replace(/\/$/, ''));
}

export async function uncommittedPaths(root: string): Promise<string[]> {
  const lines = await gitList(root, ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all']);
  return lines.map((line) => line.slice('XY '.length));
}

const comparisons = new WeakMap<Snapshot, WeakMap<Snapshot, string[]>>();

/** Each side asks, and in a large repository comparing takes a while. Neither snapshot may change afterwards. */
export function changedPaths(one: Snapshot, other: Snapshot): readonly string[] {
  const changed = comparisons.get(one)?.get(other) ?? comparisons.get(other)?.get(one) ?? compare(one, other);
  comparisons.set(one, (comparisons.get(one) ?? new WeakMap()).set(other, changed));
  return changed;
}

function compare(before: Snapshot, after: Snapshot): string[] {
  const changed: string[] = [];
  let shared = 0;
  before.forEach((hash, path) => {
    const now = after.get(path);
    if (now !== undefined) shared++;
    if (now !== hash) changed.push(path);
  });
  const added = shared === after.size ? [] : [...after.keys()].filter((path) => !before.has(path));
  return changed.concat(added).sort();
}

export function isRepository(dir: string): boolean {
  return existsSync(join(dir, '.git'));
}

export function isLog(path: string): boolean {
  return /(^|\/)(logs?|nohup\.out|[^/]*\.log(\.\d+)?)(\/|$)/.test(path);
}

/** Of a value in a snapshot. */
export function isExecutable(hash: string | undefined): boolean {
  return hash?.endsWith(' x') ?? false;
}

export function withMode(hash: string, executable: boolean): string {
  return executable ? `${hash} x` : hash;
}

function entryOf(line: string, hashColumn: number): TreeEntry {
  const tab = line.indexOf('\t');
  const columns = line.slice(0, tab).split(' ');
  return { mode: columns[0] ?? '', hash: columns[hashColumn] ?? '', path: line.slice(tab + 1) };
}

function nest(snapshot: Snapshot, folder: string, inner: Snapshot): void {
  snapshot.delete(folder);
  for (const [path, hash] of inner) snapshot.set(`${folder}/${path}`, hash);
}
