/** Makes a checkout's code ready to run. Every side goes through this, so that they differ in their files alone. */

import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { split } from 'shlex';
import type { Tree } from '../git/tree.ts';
import { isScriptPath } from '../suite/scripts.ts';
import type { Needs } from '../suite/workspace.ts';
import type { Defer } from '../support/cleanup.ts';
import { isInside } from '../support/paths.ts';
import { makeScratchDir, removeScratchDir } from '../support/scratch.ts';
import { getOrAdd, ignoringErrors } from '../support/values.ts';
import type { Environment, Site } from '../workers/user-code.ts';
import type { Checkout } from './checkout.ts';
import { differenceOf, ownPackagesOf } from './difference.ts';
import { withGuards, withPathsMoved } from './environment.ts';
import { SIDE_VARIABLE } from './escapes.ts';
import { isThere, link } from './files.ts';
import { copyInto, isSettingsFile, makeScratchFolders } from './ignored.ts';
import { supplyNodePackages } from './packages/node.ts';
import { type PythonSupplied, type Starts, supplyPython } from './packages/python.ts';
import type { Supply } from './packages/supply.ts';
import { Programs } from './programs.ts';
import { relocateScripts, relocator } from './relocate.ts';
import { giveRepository } from './repository.ts';
import { installs, setUp } from './setup.ts';

export interface Staging {
  /** What messages call the side. */
  name: string;
  checkout: Checkout;
  /** The files that it is compared with. */
  others: Tree[];
  needs: Needs;
  /** The ignored files that it gets. */
  shared: string[];
  /** The config's folder, and the files that the suite has read so far, in the checkout. */
  dir: string;
  inputs: string[];
  env: Environment;
}

export async function prepareSite(staging: Staging, defer: Defer): Promise<Site> {
  const { name, checkout, others, needs } = staging;
  const { root, original } = checkout;
  const scratch = makeScratchDir();
  defer(() => removeScratchDir(scratch));
  const [difference, ignored] = await Promise.all([
    differenceOf(checkout, others),
    checkout.ignored(),
    giveRepository(root, checkout),
  ]);
  copyInto(checkout, staging.shared);

  const starts = startsOf(staging);
  const supply: Supply = { ...difference, name, env: staging.env, hasSetup: needs.setup.length > 0, defer };
  const { env, moves, origins, used, foreign, spares } = await supplyPackages(supply, needs, starts, scratch);
  const translate = (path: string): string => {
    const moved = moves.get(path) ?? [...moves].find(([folder]) => isInside(folder, path));
    if (moved) return typeof moved === 'string' ? moved : join(moved[1], relative(moved[0], path));
    const own = checkout.translate(path);
    return isInside(root, own) ? own : path;
  };
  const relocate = relocator(original, translate, env.HOME);
  relocateScripts(root, [...difference.own.tracked.keys(), ...ignored.filter(isSettingsFile)], relocate, defer);

  const guard = { EVALATCH_GUARD: join(scratch, 'guard.json'), EVALATCH_ALARM: join(scratch, 'alarm') };
  const places = {
    checkout: root,
    workingTree: original,
    origins: [...origins, original],
    environments: used,
    foreign,
    spares,
  };
  writeFileSync(guard.EVALATCH_GUARD, JSON.stringify({ ...places, ...ownPackagesOf(difference) }));
  const moved = withPathsMoved(env, new Map([...moves, [original, root]]));
  // What an app keeps there from an earlier run is neither side's.
  const temporary = join(scratch, 'tmp');
  mkdirSync(temporary);
  const own = {
    TMPDIR: temporary,
    TEMP: temporary,
    TMP: temporary,
    [SIDE_VARIABLE]: `side-${basename(scratch).slice(-6).toLowerCase()}`,
  };
  const commands = needs.setup.map((command) => relocate(command));
  const absent = ignored.filter((path) => !isThere(join(root, path)));
  const ready = await setUp(
    { name, commands, cwd: staging.dir, root, prefix: scratch, words: starts.words },
    { ...withGuards(moved), ...guard, ...own },
  );

  const made = absent.filter((path) => isThere(join(root, path)));
  await makeScratchFolders(checkout);

  const evidence = { ignored: ignored.map((path) => join(original, path)), words: starts.words };
  const programs = new Programs(difference, evidence, scratch, guard.EVALATCH_ALARM);
  const known = new Map<string, string>();
  const written = new Set(starts.words.flatMap((word) => (isAbsolute(word) ? [word, translate(word)] : word)));
  return {
    env: { ...ready, ...(ready.PATH && { PATH: programs.onPath(ready.PATH) }) },
    translate,
    made,
    adapt([command = '', ...args], cwd) {
      const path = command.includes('/') ? resolve(cwd, command) : undefined;
      // The other arguments are the prompt and the case, which both sides must get unchanged.
      const words = args.map((word, at) =>
        written.has(word) ? relocate(word, /^-\w*c$/.test(args[at - 1] ?? '')) : word,
      );
      return [
        path ? getOrAdd(known, path, () => programs.own(translate(checkout.translate(path)))) : command,
        ...words,
      ];
    },
  };
}

async function supplyPackages(
  supply: Supply,
  { setup }: Needs,
  starts: Starts,
  scratch: string,
): Promise<PythonSupplied> {
  const { root, original } = supply.checkout;
  // Packages above the repository are in none of its commits.
  for (let dir = dirname(original); dir !== dirname(dir); dir = dirname(dir)) {
    const paths = ['node_modules', '.venv', 'venv'].map((name) => join(dir, name)).filter((path) => existsSync(path));
    for (const path of paths) link(path, join(root, relative(original, path)));
  }
  const origins = await supplyNodePackages(supply, installs(setup, 'node') ? starts.dir : undefined);
  if (installs(setup, 'python'))
    return { env: supply.env, moves: new Map(), origins, used: [], foreign: [], spares: {} };
  const python = await supplyPython(supply, starts, scratch);
  return { ...python, origins: [...origins, ...python.origins] };
}

function startsOf({ checkout: { root, original }, needs, dir, inputs }: Staging): Starts {
  const inWorkingTree = (path: string): string => (isInside(root, path) ? join(original, relative(root, path)) : path);
  const words = needs.starts.filter((it) => it.startsWith('exec:') || !isScriptPath(it)).flatMap(wordsOf);
  const named = [...needs.starts, ...words].map((it) =>
    resolve(dir, it.replace(/^(python:|file:\/\/)+|(?<=\.\w+):[\w.$]+$/g, '')),
  );
  const isFile = (path: string): boolean => ignoringErrors(() => statSync(path).isFile()) ?? false;
  const scripts = [...named.filter(isFile), ...inputs.filter(isScriptPath)];
  return { dir: inWorkingTree(dir), scripts: [...new Set(scripts.map(inWorkingTree))], words };
}

function wordsOf(command: string): string[] {
  return command.startsWith('exec:') ? (ignoringErrors(() => split(command.slice('exec:'.length))) ?? []) : [command];
}
