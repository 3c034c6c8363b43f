import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { messageOf, refuse } from './problems.ts';

/** `path` from `root`, with forward slashes as git and globs write it. */
export function relativePath(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, '/');
}

export function isInside(root: string, path: string): boolean {
  const rest = relativePath(root, path);
  return rest !== '..' && !rest.startsWith('../') && !isAbsolute(rest);
}

/** Our own files beside the config. */
export const STATE_DIR = '.evalatch';

/** Creates a folder that git ignores, without touching the user's own .gitignore. */
export function makeIgnoredDir(dir: string): void {
  mkdirSync(dir, { recursive: true });
  const ours = basename(dirname(dir)) === STATE_DIR ? dirname(dir) : dir;
  const rules = join(ours, '.gitignore');
  // A kill or a full disk can leave the folder without its rule. A folder with the user's files in it gets none.
  if (statSync(rules, { throwIfNoEntry: false })?.size) return;
  if (basename(ours) !== STATE_DIR && readdirSync(ours).some((name) => name !== '.gitignore')) return;
  try {
    writeFileSync(rules, '*\n');
  } catch (error) {
    rmSync(rules, { force: true });
    throw error;
  }
}

/** Writes the whole file or leaves the old one. */
export async function saveFile(path: string, content: string): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  try {
    mkdirSync(dirname(path), { recursive: true });
    await writeFileAtomic(path, content);
  } catch (error) {
    refuse(undefined, `Can't write ${path}: ${messageOf(error)}`);
  }
}
