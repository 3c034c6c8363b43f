/** A checkout lacks what git ignores. It borrows packages, settings and data, but nothing built from head's code. */

import * as fs from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { ignoredPaths } from '../git/snapshot.ts';
import { isBuildFolder } from '../git/tree.ts';
import { isInside, STATE_DIR } from '../support/paths.ts';
import { ignoringErrors } from '../support/values.ts';
import type { Checkout } from './checkout.ts';

export interface Loan {
  /** In the checkout. */
  path: string;
  kind: 'dependencies' | 'settings' | 'data';
}

const BUILT = /\.([cm]?js|pyc|pyd|pyz|pex|so|dylib|dll|exe|node|wasm|class|jar|tsbuildinfo)$/;
const CODE = /\.(py|[cm]?ts|tsx|jsx)$/;
const ENTRIES_EXAMINED = 2000;

export async function borrowIgnored(checkout: Checkout): Promise<Loan[]> {
  const loans: Loan[] = [];
  for (const name of await ignoredPaths(checkout.original)) {
    const [source, path] = [join(checkout.original, name), join(checkout.root, name)];
    const kind = kindOf(source);
    if (kind) checkout.need(path);
    if (!kind || fs.existsSync(path) || loans.some((loan) => isInside(loan.path, path))) continue;
    fs.mkdirSync(dirname(path), { recursive: true });
    if (basename(name) === 'node_modules') mirrorPackages(source, path, checkout);
    else if (kind === 'settings') fs.copyFileSync(source, path);
    else fs.symlinkSync(source, path, 'junction');
    loans.push({ path, kind });
  }
  return loans;
}

function kindOf(source: string): Loan['kind'] | undefined {
  const name = basename(source);
  const stats = fs.statSync(source, { throwIfNoEntry: false });
  if (!stats || name === STATE_DIR) return undefined;
  if (stats.isFile()) {
    if (name.startsWith('.env')) return 'settings';
    const isCompiledProgram = !name.includes('.') && (stats.mode & 0o111) !== 0;
    return BUILT.test(name) || isCompiledProgram ? undefined : 'data';
  }
  if (isDependencies(source)) return 'dependencies';
  return !stats.isDirectory() || isBuildFolder(source) || name === 'target' || holdsCode(source) ? undefined : 'data';
}

export function isDependencies(dir: string): boolean {
  const isEnvironment = ['pyvenv.cfg', 'conda-meta'].some((mark) => fs.existsSync(join(dir, mark)));
  return basename(dir) === 'node_modules' || isEnvironment;
}

function holdsCode(dir: string): boolean {
  for (const path of pathsUnder(dir)) if (BUILT.test(path) || CODE.test(path)) return true;
  return false;
}

/** The nearest first, and of a large folder only those. */
export function* pathsUnder(dir: string): Generator<string> {
  const folders = [dir];
  let examined = 0;
  for (const folder of folders) {
    for (const entry of ignoringErrors(() => fs.readdirSync(folder, { withFileTypes: true })) ?? []) {
      yield join(folder, entry.name);
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
      if (++examined > ENTRIES_EXAMINED) return;
    }
  }
}

/** Links each package by itself, so that those of the repository's own workspace can lead into the checkout. */
function mirrorPackages(source: string, mirror: string, checkout: Checkout): void {
  fs.mkdirSync(mirror);
  const copied = ownPackagesCopiedInto(source, checkout);
  for (const entry of fs.readdirSync(source, { withFileTypes: true })) {
    const [from, to] = [join(source, entry.name), join(mirror, entry.name)];
    if (entry.name === '.cache') continue;
    if (entry.isDirectory() && /^(@|\.bin$)/.test(entry.name)) {
      mirrorPackages(from, to, checkout);
      continue;
    }
    const real =
      copied.get(entry.name) ?? (entry.isSymbolicLink() ? ignoringErrors(() => fs.realpathSync(from)) : from);
    const isOwn = real && !relative(checkout.original, real).split(sep).includes('node_modules');
    fs.symlinkSync(isOwn ? checkout.translate(real) : from, to, 'junction');
  }
}

/**
 * Yarn and pnpm install a `file:` dependency as a copy, which is head's code.
 * Gives each one's source, by its folder's name.
 */
function ownPackagesCopiedInto(folder: string, { original }: Checkout): Map<string, string> {
  const scope = basename(folder).startsWith('@') ? `${basename(folder)}/` : '';
  const owner = dirname(scope ? dirname(folder) : folder);
  const manifest = ignoringErrors(() => JSON.parse(fs.readFileSync(join(owner, 'package.json'), 'utf8')));
  const sources = new Map<string, string>();
  for (const [name, version] of Object.entries({ ...manifest?.dependencies, ...manifest?.devDependencies })) {
    const source = String(version).startsWith('file:') ? join(owner, String(version).slice('file:'.length)) : undefined;
    const isOwn = source && isInside(original, source) && fs.existsSync(join(source, 'package.json'));
    if (isOwn && name.startsWith(scope)) sources.set(name.slice(scope.length), source);
  }
  return sources;
}
