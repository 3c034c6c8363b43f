import { LINK_MODE, type TreeEntry } from '../git/snapshot.ts';
import { isInside, relativePath } from '../support/paths.ts';

/** Each search goes through every entry and may start git, so past this many it is quicker to write them all. */
const MOST_SEARCHES = 40;

/** The files of a commit, each written out only when it is about to be read. */
export class PartialCheckout {
  #absent: TreeEntry[];
  readonly #present = new Set<string>();
  #searches = 0;

  constructor(
    private readonly root: string,
    entries: TreeEntry[],
    private readonly write: (entries: TreeEntry[]) => void,
  ) {
    this.#absent = entries;
  }

  /** Writes these files in one go. It only saves time: `need` still has to be called. */
  prefetch(paths: readonly string[]): void {
    const keys = new Set(paths.map((path) => keyOf(relativePath(this.root, path))));
    const found = this.#absent.filter((entry) => entry.mode !== LINK_MODE && keys.has(keyOfEntry(entry)));
    this.#take(found);
    for (const { path } of found) this.#present.add(keyOf(path));
  }

  /** Afterwards the file or folder is there if the commit has it. Without a path, everything is. */
  need(path = this.root): void {
    const wanted = keyOf(relativePath(this.root, path));
    if (this.#absent.length === 0 || this.#present.has(wanted)) return;
    const isWanted = (key: string): boolean => key === wanted || isBelow(key, wanted) || isBelow(wanted, key);
    const found = this.#absent.filter((entry) => isWanted(keyOfEntry(entry)));
    // A link may lead anywhere in the commit.
    const meetsLink = found.some(({ mode }) => mode === LINK_MODE);
    this.#take(meetsLink || isInside(path, this.root) || ++this.#searches > MOST_SEARCHES ? this.#absent : found);
    this.#present.add(wanted);
  }

  /** Writes all the rest by `writeAll`, which does not hold up this process. */
  async fill(writeAll: (entries: TreeEntry[]) => Promise<void>): Promise<void> {
    const absent = this.#absent;
    if (absent.length > 0) await writeAll(absent);
    this.#absent = [];
  }

  #take(entries: TreeEntry[]): void {
    if (entries.length === 0) return;
    this.write(entries);
    const written = new Set(entries);
    this.#absent = this.#absent.filter((entry) => !written.has(entry));
  }
}

function isBelow(path: string, folder: string): boolean {
  return path[folder.length] === '/' && path.startsWith(folder);
}

/** Kept with the entry, which every search and every checkout of the commit goes through. */
function keyOfEntry(entry: TreeEntry & { key?: string }): string {
  entry.key ??= keyOf(entry.path);
  return entry.key;
}

/** On macOS and Windows a file is found under another case or Unicode form too. */
function keyOf(path: string): string {
  return path.normalize().toLowerCase();
}
