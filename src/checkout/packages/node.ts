/** Gives a side its `node_modules`. */

import * as fs from 'node:fs';
import { basename, dirname, join, posix, relative, sep } from 'node:path';
import { CallError } from '../../net/call-error.ts';
import { isInside, relativePath } from '../../support/paths.ts';
import { groupBy, ignoringErrors, parseJson } from '../../support/values.ts';
import { bytesOf, copyFolder, isThere, link, named } from '../files.ts';
import { type Recipe, withFallback } from './installs.ts';
import { isManifest, NODE_LOCKS, projectOf } from './manifests.ts';
import { type Pin, pinsIn, versionsOf } from './pins.ts';
import { has, type Project } from './project.ts';
import { forkOf, installOwn, isOwn, type Supply, touchesPackages } from './supply.ts';

const CACHES = /^\.(cache|tmp|vite.*)$/;

/**
 * Returns the folders besides the working tree that packages came from.
 * `installsAt` is the folder of the working tree where `setup` installs packages itself.
 */
export async function supplyNodePackages(supply: Supply, installsAt?: string): Promise<string[]> {
  const { original, root, ignored } = supply.checkout;
  const holders = named(await ignored(), 'node_modules').map((path) => posix.dirname(path));
  if (holders.length === 0) return [];
  const manifests =
    installsAt || touchesPackages(supply, 'node') ? supply.paths.filter((path) => isManifest(path, 'node')) : [];
  const projectAround = projectFinder(manifests);
  const byProject = groupBy(manifests, (path) => projectAround(projectOf(path)));
  const origins: string[] = [];
  function give(origin: string, holder: string): void {
    const [source, copy] = [join(origin, holder, 'node_modules'), join(root, holder, 'node_modules')];
    if (!fs.existsSync(source) || isThere(copy)) return;
    // A setup command may write into a package, as `prisma generate` does.
    if (supply.hasSetup) copyFolder(source, copy);
    else mirror(origin, root, holder);
  }
  for (const [folder, inProject] of groupBy(holders, projectAround)) {
    if (installsAt && folder === projectAround(relativePath(original, installsAt) || '.')) continue;
    const fork = forkOf(supply, byProject.get(folder) ?? []);
    const installed = () => versionsOf(inProject.flatMap((it) => installedIn(join(original, it, 'node_modules'))));
    if (!fork || isOwn(installed(), fork)) {
      for (const holder of inProject) give(original, holder);
    } else if (has(fork.own, folder, 'package.json')) {
      const install = await installOwn(supply, fork, recipeFor(fork.own, folder));
      if (!install) continue;
      origins.push(install.root);
      for (const path of named(fork.own.files.keys(), 'package.json')) give(install.root, dirname(path));
    }
  }
  return origins;
}

/** A workspace's member belongs to the nearest folder with a lock file. With no lock file, to the top manifest. */
function projectFinder(manifests: readonly string[]): (folder: string) => string {
  const foldersOf = (...names: string[]) => new Set(named(manifests, ...names).map((path) => posix.dirname(path)));
  const [locked, declared] = [foldersOf(...NODE_LOCKS), foldersOf('package.json')];
  return (folder) => {
    const upwards = [folder];
    for (let dir = folder; dir !== '.'; upwards.push(dir)) dir = posix.dirname(dir);
    return upwards.find((dir) => locked.has(dir)) ?? upwards.findLast((dir) => declared.has(dir)) ?? folder;
  };
}

function recipeFor(project: Project, folder: string): Omit<Recipe, 'untracked'> {
  const lock = NODE_LOCKS.find((name) => has(project, folder, name));
  const npm = ['npm', ...(lock ? ['ci'] : ['install', '--no-package-lock']), '--no-audit', '--no-fund'];
  return {
    // Compiled addons fit one version of Node.
    key: [folder, process.versions.modules],
    async install(_, run) {
      if (lock?.startsWith('bun')) throw new CallError('crash', `no installer is known for ${lock}.`);
      if (lock === 'pnpm-lock.yaml') await run(['pnpm', 'install', '--frozen-lockfile'], folder);
      else if (lock === 'yarn.lock') await run(['yarn', 'install', '--frozen-lockfile'], folder);
      else
        await withFallback(
          () => run(npm, folder),
          () => run([...npm, '--legacy-peer-deps'], folder),
        );
    },
  };
}

function installedIn(folder: string): Pin[] {
  const inside = (dir: string): string[] =>
    (ignoringErrors(() => fs.readdirSync(dir)) ?? []).map((it) => join(dir, it));
  return inside(folder).flatMap((path): Pin[] => {
    if (basename(path).startsWith('@')) return installedIn(path);
    // Its folder keeps replaced versions for a week.
    if (basename(path) === '.pnpm') return pinsIn('pnpm-lock.yaml', bytesOf(join(path, 'lock.yaml')));
    const { name, version } = Object(parseJson(bytesOf(join(path, 'package.json'))));
    const nested = fs.lstatSync(path).isDirectory() ? installedIn(join(path, 'node_modules')) : [];
    return name && version ? [[name, version], ...nested] : [];
  });
}

/** Links each package by itself, so that those of the repository's own workspace can lead into the checkout. */
function mirror(origin: string, root: string, holder: string): void {
  const [source, copy] = [join(origin, holder, 'node_modules'), join(root, holder, 'node_modules')];
  const copied = ownPackagesCopiedInto(origin, holder);
  const linkAll = (scope: string): void => {
    fs.mkdirSync(join(copy, scope), { recursive: true });
    for (const entry of fs.readdirSync(join(source, scope), { withFileTypes: true })) {
      const name = posix.join(scope, entry.name);
      const from = join(source, name);
      if (entry.isDirectory() && /^(@[^/]*|\.bin|\.pnpm)$/.test(name)) linkAll(name);
      else if (entry.isFile()) fs.copyFileSync(from, join(copy, name));
      else if (!CACHES.test(name)) {
        const real = copied.get(name) ?? (entry.isSymbolicLink() ? ignoringErrors(() => fs.realpathSync(from)) : from);
        const rest = real && isInside(origin, real) ? relative(origin, real) : 'node_modules';
        link(rest.split(sep).includes('node_modules') ? from : join(root, rest), join(copy, name));
      }
    }
  };
  linkAll('');
}

/** Yarn and pnpm install a `file:` folder as a copy. Gives each one's source, by its name. */
function ownPackagesCopiedInto(origin: string, holder: string): Map<string, string> {
  const { dependencies, devDependencies } = Object(parseJson(bytesOf(join(origin, holder, 'package.json'))));
  const sources = new Map<string, string>();
  for (const [name, version] of Object.entries({ ...dependencies, ...devDependencies })) {
    const source = String(version).startsWith('file:') && join(origin, holder, String(version).slice('file:'.length));
    if (source && isInside(origin, source) && fs.existsSync(join(source, 'package.json'))) sources.set(name, source);
  }
  return sources;
}
