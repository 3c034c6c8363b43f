/**
 * A program outside the repository is in no side's copy, though it may have been made from the repository's files.
 * Where there is evidence of that, a side gets its own version, or a stand-in that raises the alarm.
 */

import * as fs from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { quote } from 'shlex';
import { isInside } from '../support/paths.ts';
import { groupBy, ignoringErrors, once } from '../support/values.ts';
import type { Difference } from './difference.ts';
import { bytesOf, named } from './files.ts';
import { isPackageFolder } from './packages/manifests.ts';

/** A file of the checkout, other bytes, or nothing, since it would have to be built. */
type StandIn = { link: string } | { bytes: string } | 'unbuilt';

const NATIVE = ['\x7fELF', '\xcf\xfa\xed\xfe', '\xca\xfe\xba\xbe'];
const COMPILED = /\.(go|rs|c|cc|cpp|h|hpp|swift|zig)$|(^|\/)(go\.(mod|sum)|Cargo\.(toml|lock))$/;
const SHEBANG = /^#!.*\n/;
/** A shorter text may be in any program by chance. */
const SHORTEST_EMBEDDED = 16;

export class Programs {
  /** Each side's version of each changed file, by its size. */
  readonly #changedBySize: Map<number | undefined, { path: string; file: string }[]>;
  /** Ignored files, by name. An installed program is often a copy of one. */
  readonly #built: Map<string, string[]>;
  readonly #packageFolders: string[];
  readonly #goModules: string[];
  readonly #crates: string[];
  readonly #pythonManifests: string[];
  /** Reading every program on PATH would take too long. */
  readonly #worthReading: Set<string>;
  #count = 0;

  /** `ignored` are absolute paths of the working tree. Stand-ins go into `dir`, and note in `alarm` that they ran. */
  constructor(
    private readonly difference: Difference,
    { ignored, words }: Record<'ignored' | 'words', readonly string[]>,
    private readonly dir: string,
    private readonly alarm: string,
  ) {
    const { others, changed, paths: files } = difference;
    const declared = (manifests: string[], pattern: RegExp): string[] =>
      manifests.flatMap((path) => this.#versionsOf(path).join('\n').match(pattern) ?? []);
    const within = (dir: string): string[] =>
      ignoringErrors(() => fs.readdirSync(dir).map((it) => join(dir, it))) ?? [];
    const versions = others.flatMap(({ tracked, locate }) =>
      changed.filter((path) => tracked.has(path)).map((path) => ({ path, file: locate(path) })),
    );
    this.#changedBySize = groupBy(versions, ({ file }) => ignoringErrors(() => fs.statSync(file).size));
    this.#packageFolders = ignored.filter(isPackageFolder);
    const made = ignored.filter((path) => !this.#packageFolders.includes(path));
    this.#built = groupBy([...made, ...made.flatMap(within)], (path) => basename(path));
    this.#goModules = declared(named(files, 'go.mod'), /(?<=^module\s+)\S+/gm);
    this.#crates = declared(named(files, 'Cargo.toml'), /(?<=^name\s*=\s*")[^"]+/gm);
    this.#pythonManifests = named(files, 'pyproject.toml', 'setup.cfg', 'setup.py');
    const scripts = declared(this.#pythonManifests, /[\w-]+(?="?\s*=\s*["']?[\w.]+:\w)/g);
    const mains = named(files, 'main.go', 'main.rs').map((path) => dirname(path));
    const names = [...words, ...changed, ...mains, ...scripts, ...this.#goModules, ...this.#crates];
    this.#worthReading = new Set([...names, ...this.#built.keys()].map(stemOf));
  }

  /** The path that this side calls in its place. */
  own(file: string, folder = join(this.dir, `stand-in-${++this.#count}`)): string {
    const standIn = this.#standInFor(file);
    if (!standIn) return file;
    const path = join(folder, basename(file));
    const { mode } = fs.statSync(file);
    fs.mkdirSync(folder, { recursive: true });
    if (standIn === 'unbuilt') {
      const script = `#!/bin/sh\necho ${quote(fs.realpathSync(file))} >> ${quote(this.alarm)}\nexit 1\n`;
      fs.writeFileSync(path, script, { mode });
    } else if ('link' in standIn) {
      // "npm link" makes its target executable, which git may not know.
      fs.chmodSync(standIn.link, fs.statSync(standIn.link).mode | (mode & 0o111));
      fs.symlinkSync(standIn.link, path);
    } else fs.writeFileSync(path, standIn.bytes, { mode, encoding: 'latin1' });
    return path;
  }

  /** The search path with the side's own programs first. */
  onPath(searchPath: string): string {
    const bin = join(this.dir, 'stand-ins');
    for (const program of programsOn(searchPath)) this.own(program, bin);
    return fs.existsSync(bin) ? bin + delimiter + searchPath : searchPath;
  }

  #standInFor(file: string): StandIn | undefined {
    const { root, original, translate } = this.difference.checkout;
    const real = ignoringErrors(() => fs.realpathSync.native(file));
    if (!real || isInside(root, real) || isInside(this.dir, real)) return undefined;
    const stats = fs.statSync(real);
    if (!stats.isFile() || stats.size === 0) return undefined;
    if (isInside(original, real) && !this.#packageFolders.some((dir) => isInside(dir, real)))
      return fs.existsSync(translate(real)) ? { link: translate(real) } : 'unbuilt';

    const start = (stats.mode & 0o111) !== 0 && this.#worthReading.has(stemOf(file)) ? startOf(real) : '';
    const isScript = start.startsWith('#!');
    const namesakes = isScript
      ? [...this.#changedBySize.values()].flat().filter(({ path }) => basename(path) === basename(file))
      : [];
    const copied = this.#copied(real, [...(this.#changedBySize.get(stats.size) ?? []), ...namesakes]);
    if (copied) return copied;
    if (NATIVE.includes(start)) return this.#compiled(real);
    return isScript ? this.#consoleScript(bytesOf(real)) : undefined;
  }

  /** An installer may give a script another first line. */
  #copied(program: string, candidates: readonly { path: string; file: string }[]): StandIn | undefined {
    if (candidates.length === 0) return undefined;
    const bytes = bytesOf(program);
    const { root } = this.difference.checkout;
    const body = bytes.replace(SHEBANG, '');
    const source = candidates.find(
      ({ path, file }) => bytesOf(file).replace(SHEBANG, '') === body && fs.existsSync(join(root, path)),
    );
    if (!source) return undefined;
    const own = bytesOf(join(root, source.path));
    return { bytes: bytes === bytesOf(source.file) ? own : own.replace(SHEBANG, () => SHEBANG.exec(bytes)?.[0] ?? '') };
  }

  #compiled(file: string): StandIn | undefined {
    const [name, bytes] = [basename(file), once(() => bytesOf(file))];
    const isOwn =
      this.#crates.includes(name) ||
      this.#goModules.some((module) => bytes().includes(`\nmod\t${module}\t`)) ||
      this.#built.get(name)?.some((path) => bytesOf(path) === bytes());
    const isEmbedded = (text: string): boolean => text.length > SHORTEST_EMBEDDED && bytes().includes(text);
    const isIn = (path: string): boolean => COMPILED.test(path) || this.#versionsOf(path).some(isEmbedded);
    return isOwn && this.difference.changed.some(isIn) ? 'unbuilt' : undefined;
  }

  /** Python's guard leads it to the side's code, if it names the side's function and does not ignore the environment. */
  #consoleScript(bytes: string): StandIn | undefined {
    const entries = [...bytes.matchAll(/^\s*from (\S+) import (\w+)/gm)].map(([, from, name]) => `${from}:${name}`);
    const declares = (text = ''): boolean => entries.some((entry) => text.match(/[\w.]+:\w+/g)?.includes(entry));
    const manifests = this.#pythonManifests.map((path) => this.#versionsOf(path));
    if (!manifests.some(([own]) => declares(own))) return manifests.flat().some(declares) ? 'unbuilt' : undefined;
    const heeding = bytes.replace(/^(#!.*python\S*) -\w*[EI]\w*$/m, '$1');
    return heeding === bytes ? undefined : { bytes: heeding };
  }

  /** This side's first. */
  #versionsOf(path: string): string[] {
    const { own, others } = this.difference;
    return [own, ...others].map(({ read }) => read(path));
  }
}

/** For each name, the file that a shell would find. */
export function programsOn(searchPath = ''): string[] {
  const programs = new Map<string, string>();
  for (const folder of searchPath.split(delimiter).filter(isAbsolute).reverse()) {
    for (const name of ignoringErrors(() => fs.readdirSync(folder)) ?? []) programs.set(name, join(folder, name));
  }
  return [...programs.values()];
}

function startOf(path: string): string {
  const start = Buffer.alloc(4);
  ignoringErrors(() => {
    const file = fs.openSync(path, 'r');
    fs.readSync(file, start);
    fs.closeSync(file);
  });
  return start.toString('latin1');
}

function stemOf(path: string): string {
  return basename(path).replace(/\.\w+$/, '');
}
