/** Gives a side its Python environments: those in the working tree, and those outside it that its code would use. */

import * as fs from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, posix, relative, resolve } from 'node:path';
import { CallError } from '../../net/call-error.ts';
import { packageFile } from '../../support/package.ts';
import { isInside, relativePath } from '../../support/paths.ts';
import { asList, ignoringErrors, parseJson } from '../../support/values.ts';
import { type Environment, findPython, PYTHON_IN_VENV, UserCode } from '../../workers/user-code.ts';
import { withOnPath } from '../environment.ts';
import { link } from '../files.ts';
import { layerOver } from './layer.ts';
import { isManifest, isPythonEnvironment, projectOf } from './manifests.ts';
import { type Pin, pythonPin, versionsOf } from './pins.ts';
import { feeds, type PythonEnvironment, recipeFor, sparesOf, VENV } from './python-recipe.ts';
import { forkOf, installOwn, isOwn, type Supply, touchesPackages } from './supply.ts';

/** How the suite starts its code, in the working tree's paths. */
export interface Starts {
  /** The config's folder. */
  dir: string;
  scripts: string[];
  /** The words of its commands. */
  words: string[];
}

export interface PythonSupplied {
  env: Environment;
  /** Environments and interpreters outside the working tree, each with the side's own. */
  moves: Map<string, string>;
  /** The folders besides the working tree that packages came from. */
  origins: string[];
  /** The environments that the side runs on, and those that hold another side's packages. */
  used: string[];
  foreign: string[];
  /** Where to find the modules that the side's own environment lacks. */
  spares: Record<string, string>;
}

const ASKING_TIMEOUT_MS = 60_000;
const BIN = dirname(PYTHON_IN_VENV);

/** `scratch` is a folder of the side's own, outside its checkout. */
export async function supplyPython(supply: Supply, starts: Starts, scratch: string): Promise<PythonSupplied> {
  const { original, root, ignored } = supply.checkout;
  const env = await withPoetrysEnvironment(supply.env, starts);
  const inTree = (await ignored()).map((path) => join(original, path)).filter(isPythonEnvironment);
  const active = [env.VIRTUAL_ENV, env.UV_PROJECT_ENVIRONMENT].flatMap((it) => (it && isAbsolute(it) ? it : []));
  const venvs = new Set([...inTree, ...active.filter(isPythonEnvironment)]);
  // "uv run" would install the checkout into an environment that others use too.
  const supplied: PythonSupplied = {
    env: { ...env, ...(venvs.size > 0 && { UV_NO_SYNC: '1' }) },
    moves: new Map(),
    origins: [],
    used: [],
    foreign: [],
    spares: {},
  };

  function place(prefix: string, source: string): string {
    const isInTree = isInside(original, prefix);
    const own = isInTree ? join(root, relative(original, prefix)) : join(scratch, `venv-${supplied.used.length}`);
    supplied.used.push(source);
    // A setup command may install into it.
    const isLayered = supply.hasSetup && layerOver(source, own);
    if (isInTree && !isLayered) link(source, own);
    const placed = isInTree || isLayered ? own : source;
    if (!isInTree && isPythonEnvironment(prefix)) supplied.moves.set(prefix, placed);
    return placed;
  }

  const differs = touchesPackages(supply, 'python');
  const interpreters = differs ? [...Array.from(venvs, (it) => join(it, PYTHON_IN_VENV)), ...namedBy(starts, env)] : [];
  const seen = new Set<string>();
  for (const interpreter of new Set(interpreters)) {
    const found = await inspect(interpreter, starts.dir, supply);
    if (!found || seen.has(found.prefix)) continue;
    seen.add(found.prefix);
    const own = await ownInstead(found, starts, supply);
    if (own === 'shared') continue;
    const prefix = [...venvs].find((it) => fs.realpathSync(it) === found.prefix) ?? found.prefix;
    venvs.delete(prefix);
    supplied.foreign.push(found.prefix);
    if (!own) continue;
    supplied.origins.push(own.root);
    Object.assign(supplied.spares, own.spares);
    const placed = place(prefix, join(own.dir, VENV));
    if (isAbsolute(interpreter)) supplied.moves.set(interpreter, join(placed, PYTHON_IN_VENV));
    else supplied.env = withoutPackagesOnPath(withOnPath(join(placed, BIN), supplied.env));
  }
  for (const prefix of venvs) place(prefix, prefix);
  return supplied;
}

/** `shared` where the environment serves this side as it is, and `undefined` where that is left to `setup`. */
async function ownInstead(environment: PythonEnvironment, { dir, scripts }: Starts, supply: Supply) {
  const { checkout, own, others, paths } = supply;
  const manifests = paths.filter((path) => isManifest(path, 'python')).sort();
  const places = [dir, ...scripts, environment.prefix];
  const isAround = (path: string): boolean =>
    places.some((it) => isInside(join(checkout.original, projectOf(path)), it));
  const distance = (path: string): number => (isAround(path) ? -posix.dirname(`./${path}`).length : 1);
  const sources = manifests
    .filter((path) => [own, ...others].some(({ read }) => feeds(path, read(path), environment, isAround(path))))
    .sort((a, b) => distance(b) - distance(a));
  const projects = new Set(sources.map(projectOf));
  // A project's lists for other uses, such as its docs, have no say.
  const deciding = manifests.filter(
    (path) => sources.includes(path) || (projects.has(projectOf(path)) && !path.endsWith('.txt')),
  );
  const fork = forkOf(supply, deciding);
  if (!fork || isOwn(environment.packages, fork)) return 'shared';
  const install = await installOwn(supply, fork, recipeFor(environment, sources, fork));
  return install && { ...install, spares: sparesOf(environment, fork) };
}

/** The interpreters that the suite's scripts and commands may start. */
function namedBy({ dir, scripts, words }: Starts, env: Environment): string[] {
  const named = words.filter((word) => /^python[\d.]*(\.exe)?$/.test(basename(word)));
  const usual = findPython('/', { ...env, VIRTUAL_ENV: undefined });
  return [
    ...scripts.filter((path) => path.endsWith('.py')).map((path) => findPython(dirname(path), env)),
    ...named.map((word) => (word === basename(word) ? word : resolve(dir, word))),
    ...(words.length > 0 && named.length === 0 && !words.includes('uv') ? [usual] : []),
  ];
}

/** `undefined` where it does not start. */
async function inspect(
  interpreter: string,
  dir: string,
  { env, checkout }: Supply,
): Promise<PythonEnvironment | undefined> {
  const printed = await ask([interpreter, packageFile('assets/python/inspect_environment.py')], dir, env);
  const found = parseJson(printed?.trim().split('\n').at(-1) ?? '') as
    | (Omit<PythonEnvironment, 'packages' | 'local'> & {
        packages: Pin[];
        local: { folder: string; extras: string[] }[];
      })
    | undefined;
  if (!found) return undefined;
  const fromTop = (folder: string) =>
    relativePath(checkout.original, ignoringErrors(() => fs.realpathSync(folder)) ?? folder) || '.';
  return {
    ...found,
    prefix: fs.realpathSync(found.prefix),
    packages: versionsOf(found.packages.map(pythonPin)),
    local: new Map(found.local.map(({ folder, extras }) => [fromTop(folder), { extras }])),
  };
}

/** Poetry finds its environment by the project's path, which a checkout does not have. */
async function withPoetrysEnvironment(env: Environment, { dir, words }: Starts): Promise<Environment> {
  if (env.VIRTUAL_ENV || !words.includes('poetry')) return env;
  const found = (await ask(['poetry', 'env', 'info', '--path'], dir, env))?.trim();
  return found ? { ...env, VIRTUAL_ENV: found } : env;
}

/** Those that `pip install --target` put there would come before the side's own. */
function withoutPackagesOnPath(env: Environment): Environment {
  const holdsPackages = (dir: string) =>
    asList(ignoringErrors(() => fs.readdirSync(dir))).some((it) => it.endsWith('.dist-info'));
  return {
    ...env,
    PYTHONPATH: env.PYTHONPATH?.split(delimiter)
      .filter((dir) => !holdsPackages(dir))
      .join(delimiter),
  };
}

function ask([command = '', ...args]: string[], dir: string, env: Environment): Promise<string | undefined> {
  let cwd = dir;
  // Base's config may lie in a folder that the change removed.
  while (!fs.existsSync(cwd)) cwd = dirname(cwd);
  return new UserCode(cwd, async () => ({ env }))
    .run(command, args, { cwd, timeoutMs: ASKING_TIMEOUT_MS })
    .catch((error) => (error instanceof CallError ? undefined : Promise.reject(error)));
}
