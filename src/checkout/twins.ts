/**
 * Writing a large repository twice takes twice as long. So the second copy hard-links the source files that the first
 * has too. Programs don't rewrite those as they run, and one that does is caught afterwards.
 */

import { linkSync, lstatSync, mkdirSync } from 'node:fs';
import { posix } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { TreeEntry } from '../git/snapshot.ts';
import type { Tree } from '../git/tree.ts';
import type { NoteFailure } from '../run/second-chance.ts';
import type { Side } from '../run/side.ts';
import { refuse } from '../support/problems.ts';
import { ignoringErrors } from '../support/values.ts';

/** Puts some of the entries into `dir`, and returns the rest. */
export type Linker = (entries: TreeEntry[], dir: string) => Promise<TreeEntry[]>;

export const MANY_FILES = 5000;
const LINKS_AT_A_TIME = 200;
const NEVER_REWRITTEN =
  /\.([cm]?[jt]sx?|pyi?|go|rs|java|kt|scala|swift|c|cc|cpp|h|hpp|cs|vue|svelte|s?css|mdx?|rst|png|jpe?g|gif|svg|webp|woff2?)$/;

const ofRun = new WeakMap<Tree, Twins>();

export class Twins {
  #first?: Promise<{ copy: Tree; madeAt: number }>;
  readonly #linked: { dir: string; paths: string[] }[] = [];

  static of(workingTree: Tree): Twins {
    const twins = ofRun.get(workingTree) ?? new Twins();
    ofRun.set(workingTree, twins);
    return twins;
  }

  async make<Copy extends Tree>(write: (link?: Linker) => Promise<Copy>): Promise<Copy> {
    const first = this.#first;
    if (first) return write(async (entries, dir) => this.#link((await first).copy, entries, dir));
    const writing = write();
    this.#first = writing.then((copy) => ({ copy, madeAt: Date.now() }));
    await this.#first;
    return writing;
  }

  async rewritten(): Promise<string | undefined> {
    if (!this.#first || this.#linked.length === 0) return undefined;
    const { madeAt } = await this.#first;
    function isNewer(file: string): boolean {
      const stats = lstatSync(file, { throwIfNoEntry: false });
      // One that the change edits was replaced, and so is linked no more.
      return stats !== undefined && stats.nlink > 1 && stats.mtimeMs > madeAt + 1;
    }
    return this.#linked.flatMap(({ dir, paths }) => paths.find((path) => isNewer(`${dir}/${path}`)) ?? [])[0];
  }

  async #link({ root, snapshot }: Tree, entries: TreeEntry[], dir: string): Promise<TreeEntry[]> {
    const files = await snapshot();
    const folders = new Set<string>();
    const paths: string[] = [];
    this.#linked.push({ dir, paths });
    const isLinked = ({ path, hash, mode }: TreeEntry): boolean => {
      if (mode !== '100644' || files.get(path) !== hash || !NEVER_REWRITTEN.test(path)) return false;
      const folder = posix.dirname(path);
      // Not every file system has hard links.
      return !!ignoringErrors(() => {
        if (!folders.has(folder)) mkdirSync(`${dir}/${folder}`, { recursive: true });
        folders.add(folder);
        linkSync(`${root}/${path}`, `${dir}/${path}`);
        return paths.push(path);
      });
    };
    const rest: TreeEntry[] = [];
    for (const [index, entry] of entries.entries()) {
      if (!isLinked(entry)) rest.push(entry);
      // The first side's app starts meanwhile.
      if (index % LINKS_AT_A_TIME === 0) await setImmediate();
    }
    return rest;
  }
}

/** A file that one side rewrote was rewritten for the other too, so no later run may use these samples either. */
export async function refuseRewrites(head: Side, noteFailure: NoteFailure): Promise<void> {
  const path = await Twins.of(await head.tree()).rewritten();
  if (!path) return;
  await noteFailure('blind');
  const fix = 'Generate it in the provider\'s "setup". With any "setup", each side has files of its own.';
  refuse(undefined, `The app rewrote ${path} as it ran, and in a large repository the sides share that file.`, fix);
}
