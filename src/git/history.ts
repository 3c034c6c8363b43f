/** Questions about history that a shallow clone can answer only after fetching more of it. */

import { resolve } from 'node:path';
import { refuse } from '../support/problems.ts';
import { askGit, commitOf } from './git.ts';
import { askRemote } from './login.ts';

/** Most changes left their target branch within this many commits. */
const FIRST_DEPTH = 50;
const DEEPER = [`--deepen=${FIRST_DEPTH}`, '--deepen=1000', '--unshallow'];

export async function isShallow(root: string): Promise<boolean> {
  return (await askGit(root, ['rev-parse', '--is-shallow-repository'])) === 'true';
}

/** The commit that the first revision names at the remote. No branch of the clone is moved. */
export async function fetchCommit(root: string, revisions: string[], remote = 'origin'): Promise<string | undefined> {
  const depth = (await isShallow(root)) ? [`--depth=${FIRST_DEPTH}`] : [];
  return (await fetch(root, depth, remote, revisions)) ? commitOf(root, 'FETCH_HEAD') : undefined;
}

/** A shallow clone has only the submodule's commit that head names. */
export async function obtainSubmoduleCommit(submodule: string, commit: string): Promise<void> {
  if (await commitOf(submodule, commit)) return;
  const isCutOff = await isShallow(submodule);
  // Not every server gives a commit by its hash.
  if (!(await fetch(submodule, isCutOff ? ['--depth=1'] : [], 'origin', [commit])))
    await fetch(submodule, isCutOff ? ['--unshallow'] : [], 'origin', ['refs/heads/*']);
  if (await commitOf(submodule, commit)) return;
  const message = `Can't fetch commit ${commit.slice(0, 7)} of the submodule ${submodule}, which base needs.`;
  refuse(undefined, message, `Let the job read that repository, or first run there: git fetch origin ${commit}`);
}

/** Where HEAD left the history of `tip`. A shallow clone is deepened until that shows. */
export async function forkPointOf(root: string, tip: string, remote = 'origin'): Promise<string | undefined> {
  const look = (): Promise<string | undefined> => askGit(root, ['merge-base', tip, 'HEAD']);
  let found = await look();
  for (const deeper of DEEPER) {
    if (found || !(await isShallow(root)) || !(await fetch(root, [deeper], remote, [tip]))) break;
    found = await look();
  }
  return found;
}

/** Read from the commit itself, since `HEAD^` is unknown at the edge of a shallow clone. */
export async function parentsOf(root: string, commit: string): Promise<string[]> {
  const [header = ''] = (await askGit(root, ['cat-file', 'commit', commit]))?.split('\n\n') ?? [];
  return header.match(/(?<=^parent )\w+$/gm) ?? [];
}

export async function isAncestor(root: string, commit: string, of: string): Promise<boolean> {
  return (await askGit(root, ['merge-base', '--is-ancestor', '--end-of-options', commit, of])) !== undefined;
}

/** The default branch, as origin names it now. */
export async function askDefaultBranch(root: string): Promise<string | undefined> {
  if (await isClonedFromWorkingTree(root)) return undefined;
  const listing = await askRemote(root, ['ls-remote', '--symref', 'origin', 'HEAD']);
  return /^ref: refs\/heads\/(\S+)/.exec(listing ?? '')?.[1];
}

/** Then origin's HEAD is whichever branch someone had checked out there, quite likely the change itself. */
export async function isClonedFromWorkingTree(root: string): Promise<boolean> {
  const path = (await askGit(root, ['remote', 'get-url', 'origin']))?.replace(/^file:\/\//, '');
  if (!path || /^[^/]{2,}:/.test(path)) return false;
  return (await askGit(root, ['-C', resolve(root, path), 'rev-parse', '--is-bare-repository'])) === 'false';
}

async function fetch(root: string, flags: string[], remote: string, revisions: string[]): Promise<boolean> {
  const quietly = ['--quiet', '--no-tags', '--no-recurse-submodules', '--refmap='];
  return (
    (await askRemote(root, ['fetch', ...quietly, ...flags, '--end-of-options', remote, ...revisions])) !== undefined
  );
}
