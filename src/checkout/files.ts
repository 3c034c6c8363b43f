import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ignoringErrors } from '../support/values.ts';

/** One character a byte, so that any file can be searched and written back. Empty where it can't be read. */
export function bytesOf(path: string): string {
  return ignoringErrors(() => readFileSync(path, 'latin1')) ?? '';
}

/** The paths that have one of these file names. */
export function named(paths: Iterable<string>, ...names: string[]): string[] {
  return [...paths].filter((path) => names.some((name) => path.endsWith(name)) && names.includes(basename(path)));
}

/** A link counts, even one that leads nowhere. */
export function isThere(path: string): boolean {
  return ignoringErrors(() => lstatSync(path)) !== undefined;
}

/** Unless something is there already. */
export function link(target: string, path: string): void {
  if (isThere(path)) return;
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path, 'junction');
}

/** Without tools' `.cache` folders. Links stay as they are written. */
export function copyFolder(source: string, copy: string): void {
  mkdirSync(copy, { recursive: true });
  for (const entry of readdirSync(source, { withFileTypes: true })) {
    const [from, to] = [join(source, entry.name), join(copy, entry.name)];
    if (entry.isDirectory() && entry.name !== '.cache') copyFolder(from, to);
    else if (entry.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
    else if (entry.isFile()) copyFileSync(from, to, constants.COPYFILE_FICLONE);
  }
}
