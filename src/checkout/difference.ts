import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { changedPaths } from '../git/snapshot.ts';
import type { Side } from '../run/side.ts';
import { ignoringErrors } from '../support/values.ts';
import type { Checkout } from './checkout.ts';

/** How the working tree differs from a checkout. Whatever was made from these files is head's. */
export interface Difference {
  checkout: Checkout;
  /** From the top folder, as are `files`. */
  changed: string[];
  /** All of the working tree's. */
  files: string[];
  /** Those of `changed` that a build may take in. */
  sources: string[];
}

const NEVER_BUILT = /^(README|CHANGELOG|LICENSE)[^/]*$|^\.git(hub|lab)/;
const SUITE_DATA = /\.(ya?ml|jsonl?|csv|xlsx|txt|md|j2)$/;

export async function differenceOf(checkout: Checkout, head: Side): Promise<Difference> {
  const files = await (await head.tree()).snapshot();
  const isOurs = head.ownFiles(checkout.original);
  const changed = changedPaths(await checkout.snapshot(), files).filter((path) => !isOurs(path));
  const isSuiteData = (path: string): boolean =>
    SUITE_DATA.test(path) && head.suite.workspace.inputs.files.has(join(checkout.original, path));
  const sources = changed.filter((path) => !NEVER_BUILT.test(path) && !isSuiteData(path));
  return { checkout, changed, files: [...files.keys()], sources };
}

/** One character a byte, so that any file can be searched and written back. Empty where it can't be read. */
export function bytesOf(path: string): string {
  return ignoringErrors(() => readFileSync(path, 'latin1')) ?? '';
}

/** The paths that have one of these file names. */
export function named(paths: readonly string[], ...names: string[]): string[] {
  return paths.filter((path) => names.includes(basename(path)));
}
