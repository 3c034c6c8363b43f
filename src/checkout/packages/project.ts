/** What a side's files say about the packages of one project. */

import { posix } from 'node:path';
import { digest, fingerprint, isFields, parseJson } from '../../support/values.ts';
import type { Version } from '../difference.ts';
import { REQUIREMENTS } from './manifests.ts';
import { pinsIn, type Versions, versionsOf } from './pins.ts';

export interface Project {
  /** By path from the top folder: the manifests, and the archives and lists that they name. */
  files: Map<string, string>;
  /** The same for two sides only if they install alike. */
  key: string;
  pins: Versions;
  /** The paths that the manifests name and git does not have, from the top folder. They may climb out of it. */
  untracked: string[];
}

/** Where a manifest names a file or a folder. */
const PATH =
  /(?<=^|[\s"'=]|file:|link:)(\.\.?\/[^\s"'#,)}]*|\w[^\s"'#,:]*\.(whl|tgz|tar\.gz|txt|patch))|(?<=(-f|--find-links)[ =]+|registry = ")[\w.][^\s":]*(?![^\s"])/gm;
const INSTALLED_FILE = /\.(whl|tgz|tar\.gz|txt|patch)$/;
const NPM_KEYS = /[dD]ependencies|^(name|bin|overrides|resolutions|pnpm|workspaces|packageManager)$/;
const NPM_SCRIPTS = ['preinstall', 'install', 'postinstall'];
const OWN_TABLE = /^\[(project|tool\.poetry)\]/;
const OTHER_TOOL = /^\[+tool\.(?!uv|poetry|pdm|hatch|setuptools|flit|maturin)/;

/** `manifests` may name files that this side lacks. */
export function readProject({ tracked, read }: Version, manifests: Iterable<string>): Project {
  const files = new Map<string, string>();
  const untracked = new Set<string>();
  const queue = new Set([...manifests].filter((path) => tracked.has(path)));
  for (const path of queue) {
    const isArchive = /\.(whl|tgz|gz)$/.test(path);
    const text = isArchive ? (tracked.get(path) ?? '') : read(path);
    files.set(path, text);
    for (const written of new Set(path.endsWith('.patch') ? [] : text.match(PATH))) {
      const named = posix.join(posix.dirname(path), written).replace(/\/$/, '');
      if (!tracked.has(named)) untracked.add(named);
      else if (INSTALLED_FILE.test(named) && (REQUIREMENTS.test(path) || !named.endsWith('.txt'))) queue.add(named);
    }
  }
  const key = fingerprint(
    Object.fromEntries(Array.from(files, ([path, text]) => [path, digest(decisive(path, text))])),
  );
  const pins = versionsOf([...files].flatMap(([path, text]) => pinsIn(path, text)));
  return { files, key, pins, untracked: [...untracked] };
}

/** A new script, a comment or a linter's settings change no package, and must not cost an install. */
function decisive(path: string, written: string): string {
  const text = written.replaceAll('\r\n', '\n');
  const name = posix.basename(path);
  if (name === 'pyproject.toml')
    return text
      .split(/^(?=\[)/m)
      .filter((table) => !OTHER_TOOL.test(table))
      .map((table) => (OWN_TABLE.test(table) ? table.replace(/^(version|description) *=.*/gm, '') : table).trim())
      .join('\n');
  if (name.endsWith('.txt'))
    return text
      .replace(/(^|\s)#.*/gm, '')
      .replace(/\s+/g, ' ')
      .trim();
  // The project's own version changes with every release.
  if (name === 'package-lock.json')
    return text.replace(/^ {2}"version": .*|(?<=^ {4}"": \{\n(.*\n)?) {6}"version": .*/gm, '');
  const manifest = name === 'package.json' && parseJson(text);
  if (!isFields(manifest)) return text;
  const chosen = Object.entries(manifest).filter(([key]) => NPM_KEYS.test(key));
  return fingerprint([Object.fromEntries(chosen), NPM_SCRIPTS.map((script) => Object(manifest.scripts)[script])]);
}

/** Versions can't show which side's patch is installed. */
export function patchesDiffer(one: Project, other: Project): boolean {
  const paths = [...one.files.keys(), ...other.files.keys()];
  return paths.some((path) => path.endsWith('.patch') && one.files.get(path) !== other.files.get(path));
}

export function has(project: Project, folder: string, name: string): boolean {
  return project.files.has(posix.join(folder, name));
}
