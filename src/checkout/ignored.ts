/** A checkout lacks what git ignores. It gets settings, and what a provider shares, always as copies of its own. */

import { createHash } from 'node:crypto';
import {
  constants,
  copyFileSync,
  createReadStream,
  existsSync,
  mkdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Tree } from '../git/tree.ts';
import { isInside, relativePath } from '../support/paths.ts';
import type { Environment } from '../workers/user-code.ts';
import type { Checkout } from './checkout.ts';
import { isThere } from './files.ts';

/** Variables, and the choice of an interpreter. */
const SETTINGS = /^\.env|\.env$|^\.(python-version|node-version|nvmrc|tool-versions)$/;

const SCRATCH_FOLDER = /^\.?(logs?|te?mp|cache|outputs?|runs?|var|traces|uploads)$/;
const ASSIGNMENT = /^((?:export +)?(\w+) *=).*/gm;

export function isSettingsFile(path: string): boolean {
  return SETTINGS.test(basename(path));
}

/** `read`: the files that the suite takes variables from. An app may load the copies itself, so they get `variables` too. */
export async function withSettings(
  checkout: Checkout,
  read: Iterable<string>,
  variables: Environment = {},
): Promise<Checkout> {
  const { original, root } = checkout;
  const ignored = await checkout.ignored();
  const named = [...read].filter((path) => isInside(original, path)).map((path) => relativePath(original, path));
  const isIgnored = (path: string): boolean => ignored.some((it) => isInside(it, path));
  for (const path of new Set([...ignored.filter(isSettingsFile), ...named.filter(isIgnored)])) {
    if (!isFile(join(original, path))) continue;
    copyInto(checkout, [join(original, path)]);
    const text = readFileSync(join(root, path), 'utf8');
    const own = text.replace(ASSIGNMENT, (line, start, name) => {
      if (!(name in variables)) return line;
      return variables[name] === undefined ? '' : `${start}${JSON.stringify(variables[name])}`;
    });
    if (own !== text) writeFileSync(join(root, path), own);
  }
  return checkout;
}

/** Files of the working tree, or beside it. A file that the checkout has a version of stays as it is. */
export function copyInto(checkout: Checkout, files: Iterable<string>): void {
  for (const file of files) {
    const copy = join(checkout.root, relative(checkout.original, file));
    checkout.need(copy);
    if (isThere(copy)) continue;
    mkdirSync(dirname(copy), { recursive: true });
    copyFileSync(file, copy, constants.COPYFILE_FICLONE);
  }
}

/** The files that these paths, folders and globs name, less those that git tracks. `dir` is in the working tree. */
export async function sharedFiles(tree: Tree, dir: string, share: readonly string[]): Promise<string[]> {
  if (share.length === 0) return [];
  const [{ glob, escapePath }, tracked] = await Promise.all([import('tinyglobby'), tree.snapshot()]);
  const patterns = share
    .map((written) => relativePath(dir, resolve(dir, written.replace(/^file:\/\//, ''))) || '.')
    .map((path) => (existsSync(join(dir, path)) ? escapePath(path) : path));
  const found = await glob(patterns, { cwd: dir, dot: true, absolute: true, ignore: ['**/.evalatch/**'] });
  return found
    .map((path) => resolve(path))
    .filter((path) => !tracked.has(relativePath(tree.root, path)))
    .sort();
}

/** By content, so that another clone with the same data finds the same samples. */
export async function hashOfFiles(root: string, files: readonly string[]): Promise<string> {
  const hash = createHash('sha256');
  for (const file of files) {
    hash.update(`\0${relativePath(root, file)}\0`);
    for await (const chunk of createReadStream(file, { highWaterMark: 2 ** 20 })) hash.update(chunk);
  }
  return hash.digest('hex');
}

/** An app expects the folders that it writes to. Others stay absent, since an app may build what it does not find. */
export async function makeScratchFolders({ original, root, ignored }: Checkout): Promise<void> {
  for (const path of (await ignored()).filter((it) => SCRATCH_FOLDER.test(basename(it)))) {
    const isFolder = statSync(join(original, path), { throwIfNoEntry: false })?.isDirectory();
    if (isFolder && !isThere(join(root, path))) mkdirSync(join(root, path), { recursive: true });
  }
}

function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
}
