/** Which manifests a Python environment was installed from, and how to install another side's version of them. */

import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { CallError } from '../../net/call-error.ts';
import { type Environment, PYTHON_IN_VENV } from '../../workers/user-code.ts';
import { bytesOf } from '../files.ts';
import { type Recipe, withFallback } from './installs.ts';
import { projectOf, REQUIREMENTS } from './manifests.ts';
import { pinsIn, pythonPin, type Versions } from './pins.ts';
import { has, type Project } from './project.ts';

export interface PythonEnvironment {
  prefix: string;
  executable: string;
  version: string;
  packages: Versions;
  /** For each package, its top-level modules and the folder that holds them. */
  modules: Record<string, { names: string[]; folder: string }>;
  /** The repository's own projects that are installed in it, by their folders from the top one. */
  local: Map<string, { extras: string[] }>;
}

export const VENV = 'venv';
const LOCKS = ['uv.lock', 'poetry.lock'];
const WITHOUT_INSTALLER = ['pdm.lock', 'Pipfile.lock', 'Pipfile', 'environment.yml', 'environment.yaml'];
/** Every environment has them, so they show nothing. */
const TOOLS = new Set(['pip', 'setuptools', 'wheel']);

/**
 * Whether a manifest is one that the environment was installed from, as `requirements.txt` is and
 * `docs/requirements.txt` is not. `isAround`: the manifest's project holds the suite, the app or the environment.
 */
export function feeds(path: string, text: string, { packages, local }: PythonEnvironment, isAround: boolean): boolean {
  const pins = pinsIn(path, text).filter(([name]) => !TOOLS.has(name));
  const isMain = !REQUIREMENTS.test(path) || posix.basename(path) === 'requirements.txt';
  if (!REQUIREMENTS.test(path) && local.has(projectOf(path))) return true;
  if (isAround && isMain) {
    return [...namesIn(text), ...pins.map(([name]) => name)].some((name) => packages.has(name) && !TOOLS.has(name));
  }
  if (pins.length > 0)
    return pins.filter(([name, version]) => packages.get(name)?.has(version)).length > pins.length / 2;
  const names = REQUIREMENTS.test(path) ? (text.match(/^[A-Za-z][\w.-]*/gm) ?? []) : [];
  return names.length > 0 && names.every((name) => packages.has(pythonPin([name, ''])[0]));
}

/**
 * A job may install packages that no manifest lists. A side with an environment of its own still finds those,
 * unless the change is what brought or moved them. Gives the folder of each module.
 */
export function sparesOf(
  { modules }: PythonEnvironment,
  { own, other }: Record<'own' | 'other', Project>,
): Record<string, string> {
  const [ours, theirs] = [own, other].map(({ files }) => namesIn([...files.values()].join('\n')));
  const pinned = ({ pins }: Project, name: string): string => [...(pins.get(name) ?? [])].join();
  const isUntouched = (name: string): boolean =>
    ours?.has(name) === theirs?.has(name) && pinned(own, name) === pinned(other, name);
  const spares = Object.entries(modules).filter(([name]) => isUntouched(name));
  return Object.fromEntries(spares.flatMap(([, { names, folder }]) => names.map((name) => [name, folder])));
}

function namesIn(text: string): Set<string> {
  return new Set(Array.from(new Set(text.match(/[A-Za-z][\w.-]*/g)), (word) => pythonPin([word, ''])[0]));
}

/** `sources` are the manifests that feed the environment, the farthest from the app first. */
export function recipeFor(
  environment: PythonEnvironment,
  sources: readonly string[],
  { own, other }: Record<'own' | 'other', Project>,
): Omit<Recipe, 'untracked'> {
  const { executable, version, packages, local } = environment;
  const present = sources.filter((path) => own.files.has(path));
  const lock = LOCKS.flatMap((name) => present.findLast((path) => posix.basename(path) === name) ?? [])[0];
  const locked = lock && projectOf(lock);
  // Beside a lock file, a list that did not change is an export of it, or left over.
  const lists = present.filter(
    (path) => REQUIREMENTS.test(path) && (projectOf(path) !== locked || own.files.get(path) !== other.files.get(path)),
  );
  const declared = present.filter((path) => /(pyproject\.toml|setup\.py)$/.test(path)).map(projectOf);
  const projects = [...new Set(declared)].filter((folder) => !lock && (local.has(folder) || lists.length === 0));
  const extras = (folder: string): string[] => local.get(folder)?.extras ?? [];
  // The job chose groups and extras by flags that no file shows. What it left out is left out here too.
  const leftOut = [...own.pins.keys()].filter((name) => other.pins.has(name) && !packages.has(name)).sort();
  const unknown = !lock && lists.length === 0 && present.find((it) => WITHOUT_INSTALLER.includes(posix.basename(it)));
  const isUvs = lock?.endsWith('uv.lock') || /^uv =/m.test(bytesOf(join(environment.prefix, 'pyvenv.cfg')));

  return {
    key: [
      version,
      lock,
      lists,
      projects.map((it) => [it, extras(it)]),
      locked && extras(locked),
      lock?.endsWith('uv.lock') && leftOut,
    ],
    async install({ root, dir }, run) {
      if (unknown) throw new CallError('crash', `no installer is known for ${unknown}.`);
      const venv = join(dir, VENV);
      const python = join(venv, PYTHON_IN_VENV);
      const env: Environment = {
        VIRTUAL_ENV: venv,
        UV_PROJECT_ENVIRONMENT: venv,
        UV_SYSTEM_PYTHON: undefined,
        PYTHONPATH: undefined,
      };
      if (locked && has(own, locked, 'uv.lock')) {
        const chosen = existsSync(join(root, locked, '.python-version')) ? [] : ['--python', executable];
        const sync = ['uv', 'sync', '--frozen', ...chosen, ...leftOut.map((name) => `--no-install-package=${name}`)];
        await withFallback(
          () => run([...sync, '--all-packages', '--all-extras', '--all-groups'], locked, env),
          () => run(sync, locked, env),
        );
      } else {
        const plain = () =>
          run([executable, '-m', 'venv', ...(lock && !lists.length ? ['--without-pip'] : []), venv], '.', env);
        await (isUvs ? run(['uv', 'venv', '--python', executable, venv], '.', env) : plain());
        if (locked) {
          const itself = local.has(locked) ? [] : ['--no-root'];
          const chosen = extras(locked).length > 0 ? ['--all-extras'] : [];
          const install = ['poetry', 'install', '--no-interaction', ...itself, ...chosen];
          await withFallback(
            () => run([...install, '--all-groups'], locked, env),
            () => run(install, locked, env),
          );
        }
      }
      const pip = isUvs
        ? ['uv', 'pip', 'install', '--python', python]
        : [python, '-m', 'pip', 'install', '--disable-pip-version-check'];
      const isConstraint = (path: string): boolean => /constraints[^/]*$/.test(path);
      const constraints = lists.filter(isConstraint).flatMap((path) => ['-c', join(root, path)]);
      for (const list of lists.filter((path) => !isConstraint(path)))
        await run([...pip, ...constraints, '-r', join(root, list)], projectOf(list), env);
      for (const folder of projects) {
        const chosen = extras(folder).length > 0 ? `[${extras(folder)}]` : '';
        await run([...pip, ...constraints, '-e', `.${chosen}`], folder, env);
      }
    },
  };
}
