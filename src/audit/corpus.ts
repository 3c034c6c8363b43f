/** The files that `--against` names. */

import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { isRecordPath } from '../records/paths.ts';
import type { Side } from '../run/side.ts';
import { relativePath } from '../support/paths.ts';
import { InputError, messageOf, type Problem, refuse } from '../support/problems.ts';
import type { Exposed } from './exposed.ts';

const LARGEST_FILE = 256 * 2 ** 20;
const TEXT_FILE = /\.(txt|md|jsonl?|ndjson|ya?ml|[ct]sv|html?|xml|j2|py|[cm]?[jt]s)$/i;
const NEVER_SEARCHED = ['**/node_modules/**', '**/.git/**', '**/.evalatch/**'];

/** Leaves out the files that the cases themselves are written in, and our own. */
export async function corpusFiles({ suite, outputs }: Side, globs: readonly string[]): Promise<string[]> {
  const { workspace, cases } = suite;
  const { cwd } = workspace;
  const own = new Set(outputs);
  for (const { origin, written } of cases) {
    own.add(origin.source.path);
    for (const value of Object.values(written.values))
      if (typeof value === 'string' && value.startsWith('file://')) own.add(workspace.resolve(value, written.origin));
  }
  const files = new Set<string>();
  for (const pattern of globs) {
    const path = resolve(cwd, pattern);
    const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
    const found = isFile ? [path] : await glob(pattern, { cwd, absolute: true, ignore: NEVER_SEARCHED });
    if (found.length === 0)
      refuse(undefined, `No file matches --against ${pattern}.`, 'Globs are relative to the current folder.');
    for (const file of found) files.add(resolve(file));
  }
  const searched = [...files].filter((path) => !own.has(path) && !isRecordPath(relativePath(cwd, path))).sort();
  const huge = searched.find((path) => statSync(path).size > LARGEST_FILE);
  if (huge)
    refuse(
      undefined,
      `${workspace.nameOf(huge)} is larger than 256 MB.`,
      'Split it; any number of files can be searched.',
    );
  return searched;
}

/** Only one file is in memory at a time. A picture among them is passed over, but a text must not go unsearched. */
export function* corpusTexts(
  { suite: { workspace } }: Side,
  files: readonly string[],
  warnings: Problem[],
): Generator<Exposed> {
  let skipped = 0;
  for (const path of files) {
    const file = workspace.nameOf(path);
    let text: string;
    try {
      text = workspace.decode(readFileSync(path), { name: file, path, text: '' });
    } catch (error) {
      if (TEXT_FILE.test(path) || ++skipped === files.length) throw error;
      const fix = error instanceof InputError ? error.problems[0]?.fix : undefined;
      warnings.push({ message: `${file} was not searched. ${messageOf(error)}`, fix });
      continue;
    }
    yield { text, placeOf: (line) => ({ file, line }) };
  }
}
