import { cpSync, mkdirSync, readlinkSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, parse, relative, resolve } from 'node:path';
import { git, gitSync } from '../git/git.ts';
import { obtainSubmoduleCommit } from '../git/history.ts';
import { changedPaths, isRepository, LINK_MODE, SUBMODULE_MODE, type TreeEntry, treeOf } from '../git/snapshot.ts';
import type { Tree } from '../git/tree.ts';
import type { Defer } from '../support/cleanup.ts';
import { isInside } from '../support/paths.ts';
import { makeScratchDir, removeScratchDir } from '../support/scratch.ts';
import { ignoringErrors } from '../support/values.ts';
import { isThere } from './files.ts';
import { PartialCheckout } from './partial.ts';
import { type Linker, MANY_FILES } from './twins.ts';

/** A commit's files in a temporary folder. The user's repository, index and worktree list are not touched. */
export interface Checkout extends Tree {
  /** The working tree that it stands in for. */
  original: string;
  /**
   * Maps a path of the working tree into the checkout,
   * and one that climbs out of the checkout to where it was meant to lead.
   */
  translate(path: string): string;
  /** Writes every file that has not been needed yet. */
  fill(link?: Linker): Promise<void>;
}

const FROM_INDEX = ['checkout-index', '--ignore-skip-worktree-bits'];
const SETTINGS = ['-c', 'core.sparseCheckout=false', '-c', 'core.splitIndex=false', '-c', 'checkout.workers=0'];

/** The working tree's whole path under `dir`, so that `../../shared` from there can't climb out of `dir`. */
export function placeUnder(dir: string, original: string): string {
  return join(dir, relative(parse(original).root, original));
}

/** Files are written when they are needed, but for `expected`, the working tree's paths that are likely to be read. */
export async function checkOut(tree: Tree, commit: string, defer: Defer, expected: string[] = []): Promise<Checkout> {
  const original = tree.root;
  const scratch = makeScratchDir();
  const root = placeUnder(join(scratch, 'files'), original);
  let written = 0;
  let filling: Promise<void> | undefined;
  defer(async () => {
    await filling?.catch(() => {});
    removeScratchDir(scratch, { isLarge: written > MANY_FILES });
  });

  function translate(path: string): string {
    if (isInside(root, path)) return path;
    if (isInside(scratch, path)) return resolve(original, relative(root, path));
    const real = isInside(original, path) ? path : (ignoringErrors(() => realpathSync(path)) ?? path);
    return isInside(original, real) ? join(root, relative(original, real)) : path;
  }

  let indexes = 0;
  async function open(repository: string, revision: string, dir: string): Promise<Pick<Checkout, 'need' | 'fill'>> {
    mkdirSync(dir, { recursive: true });
    const env = { GIT_INDEX_FILE: join(scratch, `index-${++indexes}`) };
    const [entries] = await Promise.all([
      treeOf(repository, revision),
      git(repository, [...SETTINGS, 'read-tree', revision], { env }),
    ]);
    const command = [...SETTINGS, 'checkout-index', '--force', `--prefix=${dir}/`, '-z', '--stdin'];
    const listed = (chosen: TreeEntry[]) => ({ env, input: chosen.map(({ path }) => `${path}\0`).join('') });
    const finish = (chosen: TreeEntry[]): void => {
      written += chosen.length;
      for (const { mode, path } of chosen) if (mode === LINK_MODE) retarget(join(dir, path), translate);
    };
    const nested = entries.filter(({ mode, path }) => mode === SUBMODULE_MODE && isRepository(join(repository, path)));
    for (const { hash, path } of nested) {
      await obtainSubmoduleCommit(join(repository, path), hash);
      await (await open(join(repository, path), hash, join(dir, path))).fill();
    }
    const own = nested.length > 0 ? entries.filter((entry) => !nested.includes(entry)) : entries;
    const partial = new PartialCheckout(dir, own, (chosen) => {
      gitSync(repository, command, listed(chosen));
      finish(chosen);
    });
    if (dir === root && expected.length > 0) partial.prefetch(expected.map(translate));
    async function writeAll(chosen: TreeEntry[], link?: Linker): Promise<void> {
      await git(repository, command, listed((await link?.(chosen, dir)) ?? chosen));
      finish(chosen);
    }
    return { need: (path) => partial.need(path), fill: (link) => partial.fill((absent) => writeAll(absent, link)) };
  }

  const { need, fill } = await open(original, commit, root);
  return {
    root,
    original,
    translate,
    need,
    fill: (link) => (filling ??= fill(link)),
    isInGit: true,
    snapshot: () => tree.snapshotAt(commit),
    commit: async () => commit,
    ignored: tree.ignored,
    snapshotAt: tree.snapshotAt,
  };
}

/** A clean copy of the working tree, uncommitted edits included: a checkout of `near`, brought up to date. */
export async function copyOf(tree: Tree, near: string, defer: Defer, link?: Linker): Promise<Checkout> {
  const checkout = await checkOut(tree, near, defer);
  const [before, files] = await Promise.all([checkout.snapshot(), tree.snapshot(), checkout.fill(link)]);
  const changed = changedPaths(before, files);
  for (const path of changed) rmSync(join(checkout.root, path), { recursive: true, force: true });
  for (const path of changed.filter((name) => files.has(name))) {
    const [source, copy] = [join(tree.root, path), join(checkout.root, path)];
    if (isThere(source)) cpSync(source, copy, { recursive: true, verbatimSymlinks: true });
    // A sparse working tree lacks files that its index has.
    else gitSync(tree.root, [...FROM_INDEX, `--prefix=${checkout.root}/`, '--', path], {});
    retarget(copy, checkout.translate);
  }
  return { ...checkout, snapshot: tree.snapshot, commit: tree.commit };
}

function retarget(link: string, translate: Checkout['translate']): void {
  const written = ignoringErrors(() => readlinkSync(link));
  const target = written && resolve(dirname(link), written);
  if (!target || translate(target) === target) return;
  rmSync(link);
  symlinkSync(translate(target), link);
}
