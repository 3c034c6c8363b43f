/** Packages that a side installed for itself. They are kept in the user's cache folder, by their manifests' hash. */

import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { CallError } from '../../net/call-error.ts';
import type { Defer } from '../../support/cleanup.ts';
import { isInside } from '../../support/paths.ts';
import { makeScratchDir, removeScratchDir } from '../../support/scratch.ts';
import { fingerprint, ignoringErrors } from '../../support/values.ts';
import { type Environment, UserCode } from '../../workers/user-code.ts';
import { type Checkout, placeUnder } from '../checkout.ts';
import { link } from '../files.ts';
import { giveRepository } from '../repository.ts';

/** A copy of a side's files with packages installed in it, as the working tree has. */
export interface Install {
  root: string;
  /** For what has no place among the repository's files. */
  dir: string;
}

export interface Recipe {
  /** All that decides what is installed. */
  key: unknown;
  /** What the manifests name that git does not have. */
  untracked: readonly string[];
  /** `run` throws a `CallError` where a command fails. Its folder is from the top one. */
  install(place: Install, run: (words: string[], folder: string, env?: Environment) => Promise<string>): Promise<void>;
}

export const INSTALL_TIMEOUT_MS = 20 * 60_000;
const DONE = 'installed.json';
const DAY_MS = 86_400_000;
const MOST_KEPT = 8;
const DAYS_KEPT = 30;
/** They may hold a registry's token, so they are linked and not copied. */
const INSTALLER_SETTINGS = /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|uv\.toml|poetry\.toml|\.python-version)$/;

export async function obtainInstall(
  checkout: Checkout,
  recipe: Recipe,
  env: Environment,
  defer: Defer,
): Promise<Install> {
  const home = cacheFolder(env, defer);
  const { original } = checkout;
  const outside = recipe.untracked.map((path) => resolve(original, path)).filter((path) => !isInside(original, path));
  const key = fingerprint([recipe.key, outside, process.platform, process.arch]);
  for (const name of fs.readdirSync(home).filter((it) => it.startsWith(key))) {
    const dir = join(home, name);
    const root = ignoringErrors(() => JSON.parse(fs.readFileSync(join(dir, DONE), 'utf8')).root);
    if (!root) continue;
    fs.utimesSync(dir, new Date(), new Date());
    return { root, dir };
  }

  evict(home);
  // An environment can't be moved, so each attempt has a folder of its own and is marked when it is whole.
  const dir = fs.mkdtempSync(join(home, `${key}-`));
  const place = { dir, root: placeUnder(join(dir, 'files'), original) };
  try {
    await furnish(place.root, checkout, recipe.untracked);
    await giveRepository(place.root, checkout);
    await recipe.install(place, ([command = '', ...args], folder, more) => {
      const cwd = join(place.root, folder);
      const shell = new UserCode(cwd, async () => ({ env: { ...env, CI: 'true', ...more } }));
      return shell.run(command, args, { cwd, timeoutMs: INSTALL_TIMEOUT_MS });
    });
    fs.writeFileSync(join(dir, DONE), JSON.stringify({ root: place.root }));
    return place;
  } catch (error) {
    fs.rmSync(dir, { recursive: true, force: true });
    throw error;
  }
}

/** Runs the second command only where the first fails, and reports the first's failure. */
export async function withFallback(first: () => Promise<unknown>, second: () => Promise<unknown>): Promise<void> {
  await first().catch((error) =>
    error instanceof CallError ? second().catch(() => Promise.reject(error)) : Promise.reject(error),
  );
}

/** The tracked files alone, so that no `.env` file is kept, and links to the local packages that git lacks. */
async function furnish(root: string, checkout: Checkout, untracked: readonly string[]): Promise<void> {
  const { original } = checkout;
  const [tracked, ignored] = await Promise.all([checkout.snapshot(), checkout.ignored()]);
  const isTracked = (path: string): boolean =>
    fs.lstatSync(path).isDirectory() || tracked.has(relative(checkout.root, path).replaceAll('\\', '/'));
  fs.cpSync(checkout.root, root, {
    recursive: true,
    verbatimSymlinks: true,
    mode: fs.constants.COPYFILE_FICLONE,
    filter: (path) => !/[\\/](node_modules|\.git)$/.test(path) && isTracked(path),
  });
  const isLacking = (path: string): boolean =>
    !/(^|\/)node_modules(\/|$)/.test(path) &&
    (path.startsWith('../') || ignored.some((it) => isInside(join(original, it), join(original, path))));
  // A folder first, so that nothing is linked inside a link.
  const paths = [...untracked.filter(isLacking), ...ignored.filter((path) => INSTALLER_SETTINGS.test(path))].sort();
  for (const path of paths) if (fs.existsSync(join(original, path))) link(join(original, path), join(root, path));
}

function cacheFolder({ XDG_CACHE_HOME, LOCALAPPDATA, HOME }: Environment, defer: Defer): string {
  const usable = ignoringErrors(() => {
    const folder = join(XDG_CACHE_HOME || LOCALAPPDATA || join(HOME || homedir(), '.cache'), 'evalatch', 'packages');
    fs.mkdirSync(folder, { recursive: true });
    fs.accessSync(folder, fs.constants.W_OK);
    return fs.realpathSync(folder);
  });
  if (usable) return usable;
  const scratch = makeScratchDir();
  defer(() => removeScratchDir(scratch));
  return scratch;
}

/** One that was used today stays, since another run may be using it. */
function evict(home: string): void {
  const installs = fs.readdirSync(home).map((name) => {
    const dir = join(home, name);
    return { dir, days: (Date.now() - (fs.statSync(dir, { throwIfNoEntry: false })?.mtimeMs ?? 0)) / DAY_MS };
  });
  for (const [rank, { dir, days }] of installs.sort((a, b) => a.days - b.days).entries()) {
    const isSpent = rank >= MOST_KEPT || days > DAYS_KEPT || !fs.existsSync(join(dir, DONE));
    if (days > 1 && isSpent) fs.rmSync(dir, { recursive: true, force: true });
  }
}
