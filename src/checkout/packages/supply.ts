/** The one rule for packages: the working tree's serve a side only where they can't be the other side's. */

import { CallError } from '../../net/call-error.ts';
import type { Defer } from '../../support/cleanup.ts';
import { refuse } from '../../support/problems.ts';
import type { Environment } from '../../workers/user-code.ts';
import type { Difference } from '../difference.ts';
import { type Install, obtainInstall, type Recipe } from './installs.ts';
import { type Ecosystem, isManifest, mayBeInstalled } from './manifests.ts';
import { isInstalledFrom, type Versions } from './pins.ts';
import { type Project, patchesDiffer, readProject } from './project.ts';

/** A side that is to be given packages. */
export interface Supply extends Difference {
  /** What messages call it. */
  name: string;
  /** The job's, with no path moved. */
  env: Environment;
  /** A `setup` command gets its chance where packages can't be installed without one. */
  hasSetup: boolean;
  defer: Defer;
}

/** A project as this side has it, and as a side that differs from it does. */
export interface Fork {
  own: Project;
  other: Project;
}

/** Whether the sides may differ in their packages at all. */
export function touchesPackages({ changed }: Supply, ecosystem: Ecosystem): boolean {
  return changed.some((path) => isManifest(path, ecosystem) || mayBeInstalled(path, ecosystem));
}

/** `undefined` where every side installs alike. */
export function forkOf(supply: Supply, manifests: readonly string[]): Fork | undefined {
  const own = readProject(supply.own, manifests);
  const other = supply.others.map((version) => readProject(version, manifests)).find(({ key }) => key !== own.key);
  return other && { own, other };
}

/** Usually they are head's. They are base's where nobody has installed since the branch was checked out. */
export function isOwn(installed: Versions, { own, other }: Fork): boolean {
  return !patchesDiffer(own, other) && isInstalledFrom(installed, own.pins, other.pins);
}

/** `undefined` where they can't be installed, and that is left to `setup`. */
export async function installOwn(
  supply: Supply,
  { own, other }: Fork,
  recipe: Omit<Recipe, 'untracked'>,
): Promise<Install | undefined> {
  const { name, checkout, env, hasSetup, defer } = supply;
  try {
    return await obtainInstall(
      checkout,
      { ...recipe, key: [own.key, recipe.key], untracked: own.untracked },
      env,
      defer,
    );
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    if (hasSetup) return undefined;
    const paths = new Set([...own.files.keys(), ...other.files.keys()]);
    const differing = [...paths].filter((path) => own.files.get(path) !== other.files.get(path)).slice(0, 3);
    return refuse(
      undefined,
      `The sides differ in ${differing.join(', ')}, and ${name} can't install its own packages: ${error.message}`,
      'Let this job reach the registry, or give the provider the command that installs them, as in "setup: npm ci" or "setup: python3 -m venv .venv && .venv/bin/pip install -r requirements.txt".',
    );
  }
}
