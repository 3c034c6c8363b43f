import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { RunOptions } from '../run/options.ts';
import { Side } from '../run/side.ts';
import { loadSuite } from '../suite/load.ts';
import type { Suite } from '../suite/suite.ts';
import type { Defer } from '../support/cleanup.ts';
import { isInside } from '../support/paths.ts';
import { asList, fingerprint, once } from '../support/values.ts';
import type { Environment } from '../workers/user-code.ts';
import { borrowIgnored, type Loan } from './borrow.ts';
import { type Checkout, checkOut } from './checkout.ts';
import { isolatedEnvironment } from './isolate.ts';
import { configInPlace, predecessorOf } from './predecessor.ts';

/** What it takes to load head's suite as it stood at another commit. */
export interface Context {
  head: Side;
  options: RunOptions;
  defer: Defer;
  /** The commit is newer than the change, which began without this suite. */
  isAhead?: boolean;
}

/** `undefined` where the commit has no such suite. `name` stands before its file names in messages. */
export async function sideAt(commit: string, name: string, context: Context): Promise<Side | undefined> {
  const { root } = await context.head.tree();
  const { inputs, runsCode } = context.head.suite.workspace;
  const expected = runsCode ? undefined : [...inputs.files];
  return sideIn(await checkOut(root, commit, context.defer, expected), name, context);
}

export async function sideIn(checkout: Checkout, name: string, context: Context): Promise<Side | undefined> {
  const { head, isAhead } = context;
  const { configPath } = head.suite;
  const loans = await borrowIgnored(checkout);
  const load = (config?: string): Promise<Side> => loadSide({ checkout, loans, config, name }, context);
  const config = configPath && configInPlace(configPath, checkout);
  return configPath && !config ? predecessorOf({ checkout, head, load, isAhead }) : load(config);
}

async function loadSide(
  { checkout, loans, config, name }: { checkout: Checkout; loans: Loan[]; config?: string; name: string },
  { head, options, defer }: Context,
): Promise<Side> {
  const cwd = await cwdIn(checkout, config, head.suite);
  mkdirSync(cwd, { recursive: true });

  let suite: Suite | undefined;
  let env: Environment = options.env ?? process.env;
  // Head's command serves a base that has none yet.
  const setup = (): string[] => [suite, head.suite].map(setupOf).find(({ length }) => length > 0) ?? [];
  const prepare = once(async () => {
    const { fenceIn } = await import('./fence.ts');
    const suites = () => [head.suite, ...asList(suite)];
    return fenceIn({ checkout, loans, head, suites, setup: setup(), cwd: config ? dirname(config) : cwd, env }, defer);
  });
  if (setupOf(head.suite).length > 0 && (await head.ignoredInputs()).length > 0) await prepare();

  const isolate = async (own: Environment): Promise<Environment> => {
    env = own;
    return { ...isolatedEnvironment(suite?.workspace.dotenv ?? {}, checkout), ...(await prepare()).env };
  };
  const { translate, need } = checkout;
  suite = await loadSuite({ ...options, config }, { cwd, revision: name, translate, need, isolate });
  const { code } = suite.workspace;
  defer(() => code.stop());
  code.adapt = async (words, from) => (await prepare()).adapt(words, from);
  // What base answered without its build must not be used once `setup` makes one.
  const build = async () => (setup().length > 0 && (await (await head.tree()).build()) ? fingerprint(setup()) : '');
  return new Side(suite, async () => ({ ...checkout, build }), head.outputs);
}

/** A suite that moved to a new folder and is run from there was run from its old one. */
async function cwdIn(checkout: Checkout, config: string | undefined, { workspace }: Suite): Promise<string> {
  const cwd = checkout.translate(workspace.cwd);
  if (!config || workspace.cwd !== workspace.dir || dirname(config) === cwd) return cwd;
  const isOld = [...(await checkout.snapshot()).keys()].some((path) => isInside(cwd, join(checkout.root, path)));
  return isOld ? cwd : dirname(config);
}

function setupOf(suite: Suite | undefined): string[] {
  return [...new Set(suite?.providers.flatMap(({ setup }) => setup ?? []))];
}
