/** Makes a checkout's code ready to run, and keeps it from whatever was built, installed or copied from head's. */

import { writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { split } from 'shlex';
import { ignoredPaths } from '../git/snapshot.ts';
import type { Side } from '../run/side.ts';
import type { Suite } from '../suite/suite.ts';
import type { Defer } from '../support/cleanup.ts';
import { isInside, makeScratchDir, removeScratchDir } from '../support/paths.ts';
import { refuse } from '../support/problems.ts';
import { getOrAdd, parseJson } from '../support/values.ts';
import type { Environment } from '../workers/user-code.ts';
import type { Loan } from './borrow.ts';
import type { Checkout } from './checkout.ts';
import { bytesOf, type Difference, differenceOf, named } from './difference.ts';
import { isolatedEnvironment, setUp } from './isolate.ts';
import { Provenance } from './provenance.ts';
import { relocateScripts, relocator } from './relocate.ts';
import { programsOn, StandIns } from './stand-ins.ts';

export interface Fence {
  env: Environment;
  /** Base's form of a command line. */
  adapt(words: string[], cwd: string): string[];
}

interface Site {
  checkout: Checkout;
  loans: Loan[];
  head: Side;
  /** Base's and head's, as far as they have loaded. */
  suites(): Suite[];
  setup: string[];
  /** The config's folder. */
  cwd: string;
  env: Environment;
}

export async function fenceIn({ checkout, loans, head, suites, setup, cwd, env }: Site, defer: Defer): Promise<Fence> {
  const { root, original } = checkout;
  const dir = makeScratchDir();
  defer(() => removeScratchDir(dir));
  checkout.need();
  const [difference, ignored] = await Promise.all([differenceOf(checkout, head), ignoredPaths(original)]);
  const relocate = relocator(checkout, setup.length + difference.sources.length === 0, env.HOME);
  const settings = ignored.filter((path) => basename(path).startsWith('.env'));
  relocateScripts(root, [...(await checkout.snapshot()).keys(), ...settings], relocate, defer);

  const guarded = { EVALATCH_CHANGES: join(dir, 'changes.json'), EVALATCH_ALARM: join(dir, 'alarm') };
  writeFileSync(guarded.EVALATCH_CHANGES, JSON.stringify(forGuards(difference)));
  const written = (): string[] => suites().flatMap(commandWordsOf);
  const commands = setup.map((command) => relocate(command));
  const ready = await sparing(setup.length > 0 ? written() : [], env, () =>
    setUp(commands, { cwd, loans, prefix: dir }, { ...isolatedEnvironment(env, checkout), ...guarded }),
  );

  const untracked = ignored.map((path) => join(original, path));
  const provenance = new Provenance(difference, untracked, written());
  const standIns = new StandIns(provenance, dir, guarded.EVALATCH_ALARM);
  standIns.inData(untracked, checkout, defer);
  const programs = new Map<string, string>();
  return {
    env: { ...ready, ...(ready.PATH && { PATH: standIns.onPath(ready.PATH) }) },
    adapt([command = '', ...args], from) {
      const program = command.includes('/') ? resolve(from, command) : undefined;
      const own = new Set(written());
      // The other arguments are the prompt and the case, which both sides must get unchanged.
      const moved = args.map((word, at) => (own.has(word) ? relocate(word, /^-\w*c$/.test(args[at - 1] ?? '')) : word));
      return [program ? getOrAdd(programs, program, () => standIns.of(program) ?? program) : command, ...moved];
    },
  };
}

/** Runs a setup, which must leave alone the programs that head's commands name. */
async function sparing<T>(words: string[], { PATH }: Environment, run: () => Promise<T>): Promise<T> {
  const programs =
    words.length > 0 ? programsOn(PATH).filter((it) => words.includes(basename(it)) || words.includes(it)) : [];
  const before = programs.map(bytesOf);
  const result = await run();
  const replaced = programs.find((program, index) => bytesOf(program) !== before[index]);
  const fix = 'Install it again. Then have "setup" build inside the repository, and call that by a relative path.';
  return replaced ? refuse(undefined, `Base's setup replaced ${replaced}, which head runs too.`, fix) : result;
}

function commandWordsOf({ providers }: Suite): string[] {
  return providers.flatMap(({ id }) => (id.startsWith('exec:') ? split(id.slice('exec:'.length)) : []));
}

/** What the guards in `assets/` need to tell an installed copy of the repository's own code. */
function forGuards({ checkout: { original }, changed, files, sources }: Difference): unknown {
  const packages = named(files, 'package.json').flatMap((path) => {
    const folder = join(original, dirname(path));
    const isTouchedBy = (paths: string[]): boolean => paths.some((it) => isInside(folder, join(original, it)));
    const { name } = Object(parseJson(bytesOf(join(original, path))));
    return name && isTouchedBy(changed) ? { name, folder, needsBuild: isTouchedBy(sources) } : [];
  });
  return { changed, packages };
}
