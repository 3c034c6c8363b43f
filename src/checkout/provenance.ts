/** Tells whether a file that git does not track was made from what head changed. It goes by evidence, never by a name alone. */

import { closeSync, existsSync, openSync, readdirSync, readSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isInside } from '../support/paths.ts';
import { groupBy, ignoringErrors, once, without } from '../support/values.ts';
import { isDependencies } from './borrow.ts';
import { bytesOf, type Difference, named } from './difference.ts';

/** What base gets in its place: a file of the checkout, other bytes, or nothing, since it would have to be built. */
export type StandIn = { link: string } | { bytes: string } | 'unbuilt';

const NATIVE = ['\x7fELF', '\xcf\xfa\xed\xfe', '\xca\xfe\xba\xbe'];
const COMPILED = /\.(go|rs|c|cc|cpp|h|hpp|swift|zig)$|(^|\/)(go\.(mod|sum)|Cargo\.(toml|lock))$/;
const SHEBANG = /^#!.*\n/;
/** A shorter text may be in any program by chance. */
const SHORTEST_EMBEDDED = 16;

export class Provenance {
  readonly #changedBySize: Map<number | undefined, string[]>;
  /** Ignored files, by name. An installed program is often a copy of one. */
  readonly #built: Map<string, string[]>;
  readonly #dependencies: string[];
  readonly #goModules: string[];
  readonly #crates: string[];
  readonly #pythonManifests: string[];
  /** Reading every program on PATH would take too long. */
  readonly #worthReading: Set<string>;

  /** `ignored` are absolute paths of the working tree, and `commands` the names that the config runs. */
  constructor(
    private readonly difference: Difference,
    ignored: readonly string[],
    commands: readonly string[],
  ) {
    const { changed, files } = difference;
    const declared = (manifests: string[], pattern: RegExp): string[] =>
      manifests.flatMap((path) => this.#inHead(path).match(pattern) ?? []);
    const within = (dir: string): string[] => ignoringErrors(() => readdirSync(dir).map((it) => join(dir, it))) ?? [];
    this.#changedBySize = groupBy(changed, (path) => sizeOf(join(difference.checkout.original, path)));
    this.#dependencies = ignored.filter(isDependencies);
    const others = without(ignored, this.#dependencies);
    this.#built = groupBy([...others, ...others.flatMap(within)], (path) => basename(path));
    this.#goModules = declared(named(files, 'go.mod'), /(?<=^module\s+)\S+/gm);
    this.#crates = declared(named(files, 'Cargo.toml'), /(?<=^name\s*=\s*")[^"]+/gm);
    this.#pythonManifests = named(files, 'pyproject.toml', 'setup.cfg', 'setup.py');
    const scripts = declared(this.#pythonManifests, /[\w-]+(?="?\s*=\s*["']?[\w.]+:\w)/g);
    const mains = files.filter((path) => /(^|\/)main\.(go|rs)$/.test(path)).map((path) => dirname(path));
    const names = [...commands, ...changed, ...mains, ...scripts, ...this.#goModules, ...this.#crates];
    this.#worthReading = new Set([...names.map(stemOf), ...[...this.#built.keys()].map(stemOf)]);
  }

  /** `undefined` where both sides can share the file. */
  standInFor(file: string): StandIn | undefined {
    const { root, original, translate } = this.difference.checkout;
    const real = ignoringErrors(() => realpathSync.native(file));
    if (!real || isInside(root, real)) return undefined;
    const stats = statSync(real);
    if (!stats.isFile() || stats.size === 0) return undefined;
    const isInTree = isInside(original, real) && !this.#dependencies.some((dir) => isInside(dir, real));
    const own = isInTree ? ignoringErrors(() => realpathSync.native(translate(real))) : real;
    if (own && own !== real) return { link: own };

    const alike = this.#changedBySize.get(stats.size) ?? [];
    const isSuspect = (stats.mode & 0o111) !== 0 && (isInTree || this.#worthReading.has(stemOf(file)));
    const start = isSuspect ? startOf(real) : '';
    const isScript = start.startsWith('#!');
    const copied = this.#copied(real, isScript ? [...alike, ...named(this.difference.changed, basename(file))] : alike);
    if (copied) return copied;
    if (NATIVE.includes(start)) return this.#compiled(real, isInTree);
    if (!isScript) return undefined;
    if (!own) return this.difference.sources.length > 0 ? 'unbuilt' : undefined;
    return this.#consoleScript(bytesOf(real));
  }

  /** An installer may give a script another first line. */
  #copied(file: string, candidates: readonly string[]): StandIn | undefined {
    if (candidates.length === 0) return undefined;
    const bytes = bytesOf(file);
    const { root } = this.difference.checkout;
    const body = bytes.replace(SHEBANG, '');
    const source = candidates.find(
      (path) => this.#inHead(path).replace(SHEBANG, '') === body && existsSync(join(root, path)),
    );
    if (!source) return undefined;
    const before = bytesOf(join(root, source));
    return {
      bytes: bytes === this.#inHead(source) ? before : before.replace(SHEBANG, () => SHEBANG.exec(bytes)?.[0] ?? ''),
    };
  }

  #compiled(file: string, isInTree: boolean): StandIn | undefined {
    const [name, bytes] = [basename(file), once(() => bytesOf(file))];
    const isOwn =
      isInTree ||
      this.#crates.includes(name) ||
      this.#goModules.some((module) => bytes().includes(`\nmod\t${module}\t`)) ||
      this.#built.get(name)?.some((path) => bytesOf(path) === bytes());
    const isEmbedded = (text: string): boolean => text.length > SHORTEST_EMBEDDED && bytes().includes(text);
    const isIn = (path: string): boolean => COMPILED.test(path) || isEmbedded(this.#inHead(path));
    return isOwn && this.difference.changed.some(isIn) ? 'unbuilt' : undefined;
  }

  /** Python's guard leads it to base's code, if it names base's function and does not ignore the environment. */
  #consoleScript(bytes: string): StandIn | undefined {
    const entries = [...bytes.matchAll(/^\s*from (\S+) import (\w+)/gm)].map(([, from, name]) => `${from}:${name}`);
    const isDeclaredIn = (dir: string): boolean =>
      this.#pythonManifests.some((path) => {
        const declared = bytesOf(resolve(dir, path)).match(/[\w.]+:\w+/g);
        return entries.some((entry) => declared?.includes(entry));
      });
    const { root, original } = this.difference.checkout;
    if (!isDeclaredIn(original)) return undefined;
    if (!isDeclaredIn(root)) return 'unbuilt';
    const heeding = bytes.replace(/^(#!.*python\S*) -\w*[EI]\w*$/m, '$1');
    return heeding === bytes ? undefined : { bytes: heeding };
  }

  #inHead(path: string): string {
    return bytesOf(join(this.difference.checkout.original, path));
  }
}

function sizeOf(path: string): number | undefined {
  return ignoringErrors(() => statSync(path).size);
}

function startOf(path: string): string {
  const start = Buffer.alloc(4);
  ignoringErrors(() => {
    const file = openSync(path, 'r');
    readSync(file, start);
    closeSync(file);
  });
  return start.toString('latin1');
}

function stemOf(path: string): string {
  return basename(path).replace(/\.\w+$/, '');
}
