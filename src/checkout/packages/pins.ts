/** The versions that lock files name, and whether what is installed agrees with them. */

import { basename } from 'node:path';
import { getOrAdd, parseJson } from '../../support/values.ts';

export type Pin = [name: string, version: string];
/** Each package's versions. npm may install several. */
export type Versions = Map<string, Set<string>>;

const TOML_LOCK = /^name = "(.+)"\nversion = "(.+)"/gm;
const PNPM_LOCK = /^ {2}'?\/?(@?[^@\s']+)@(?:(\d[^(':\s]*)|\S+:\n(?: {4}.*\n)*? {4}version: (\S+))/gm;
const YARN_LOCK = /^"?(@?[^@\s"]+)@.*:\n +version:? "?([^"\s]+)/gm;
const PIP_PIN = /^([\w.-]+)(?:\[.*?\])? *===? *([^\s;#\\,]+)/gm;
const PYPROJECT_PIN = /["']([\w.-]+)(?:\[.*?\])? *== *(\d[^\s;"',]*)/g;
const PYTHON_ARCHIVE = /(?:^|[/\s])([\w.-]+?)-(\d[\w.+]*?)(?:-\S+\.whl|\.tar\.gz)/gm;

export function pinsIn(path: string, written: string): Pin[] {
  const text = written.replaceAll('\r\n', '\n');
  const all = (pattern: RegExp): Pin[] =>
    Array.from(text.matchAll(pattern), ([, name = '', version, ofArchive]) => [name, version ?? ofArchive ?? '']);
  const name = basename(path);
  if (name === 'package-lock.json' || name === 'npm-shrinkwrap.json') return npmPins(text);
  if (name === 'pnpm-lock.yaml') return all(PNPM_LOCK);
  if (name === 'yarn.lock') return all(YARN_LOCK);
  if (/^(uv|poetry|pdm)\.lock$/.test(name)) return all(TOML_LOCK).map(pythonPin);
  if (name === 'pyproject.toml') return all(PYPROJECT_PIN).map(pythonPin);
  return name.endsWith('.txt') ? [...all(PIP_PIN), ...all(PYTHON_ARCHIVE)].map(pythonPin) : [];
}

function npmPins(text: string): Pin[] {
  const packages: Record<string, { name?: string; version?: string; link?: boolean; resolved?: string }> =
    Object(parseJson(text)).packages ?? {};
  return Object.entries(packages).flatMap(([place, entry]): Pin[] => {
    const [, folder] = /.*node_modules\/(.+)/.exec(place) ?? [];
    const { name = folder, version } = (entry.link && packages[entry.resolved ?? '']) || entry;
    return folder && name && version ? [[name, version]] : [];
  });
}

/** Python takes `Foo_bar 1.0` and `foo-bar 1` for one package. */
export function pythonPin([name, version]: Pin): Pin {
  return [name.toLowerCase().replace(/[-_.]+/g, '-'), version.replace(/(\.0)+$/, '')];
}

export function versionsOf(pins: Iterable<Pin>): Versions {
  const versions: Versions = new Map();
  for (const [name, version] of pins) getOrAdd(versions, name, () => new Set()).add(version);
  return versions;
}

/**
 * Whether the installed packages are evidently this side's and not the other's: none of them goes against its pins,
 * and they follow it in a package where the sides differ. A pin need not be installed, as it may be for another system.
 */
export function isInstalledFrom(installed: Versions, own: Versions, other: Versions): boolean {
  const listed = (versions: Versions, name: string): string => [...(versions.get(name) ?? [])].sort().join();
  const names = [...new Set([...own.keys(), ...other.keys()])];
  const agrees = (name: string): boolean => [...(installed.get(name) ?? [])].every((it) => own.get(name)?.has(it));
  const follows = (name: string): boolean =>
    listed(installed, name) === listed(own, name) && listed(own, name) !== listed(other, name);
  return names.every(agrees) && names.some(follows);
}
