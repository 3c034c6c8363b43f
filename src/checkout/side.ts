import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { RunOptions } from '../run/options.ts';
import { Side } from '../run/side.ts';
import { CONFIG_NAMES } from '../suite/config.ts';
import { loadSuite } from '../suite/load.ts';
import type { Suite } from '../suite/suite.ts';
import type { Defer } from '../support/cleanup.ts';
import { refuse } from '../support/problems.ts';
import { asList, fingerprint, once } from '../support/values.ts';
import type { Environment } from '../workers/user-code.ts';
import { borrowIgnored } from './borrow.ts';
import { type Checkout, checkOut } from './checkout.ts';
import { isolatedEnvironment } from './isolate.ts';

/** What it takes to load head's suite as it stood at another commit. */
export interface Context {
  head: Side;
  options: RunOptions;
  defer: Defer;
}

/** `undefined` where the commit has no such suite. `name` stands before its file names in messages. */
export async function sideAt(commit: string, name: string, context: Context): Promise<Side | undefined> {
  const { root } = await context.head.tree();
  const { inputs, runsCode } = context.head.suite.workspace;
  const expected = runsCode ? undefined : [...inputs.files];
  return sideIn(await checkOut(root, commit, context.defer, expected), name, context);
}

export async function sideIn(
  checkout: Checkout,
  name: string,
  { head, options, defer }: Context,
): Promise<Side | undefined> {
  const loans = await borrowIgnored(checkout);
  const config = head.suite.configPath && (await counterpartOf(head.suite.configPath, checkout, head));
  if (head.suite.configPath && !config) return undefined;
  const cwd = checkout.translate(head.suite.workspace.cwd);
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

function setupOf(suite: Suite | undefined): string[] {
  return [...new Set(suite?.providers.flatMap(({ setup }) => setup ?? []))];
}

/** Renaming or moving the config must not make a suite look new. */
async function counterpartOf(configPath: string, checkout: Checkout, head: Side): Promise<string | undefined> {
  const same = checkout.translate(configPath);
  const alike = CONFIG_NAMES.includes(basename(configPath))
    ? CONFIG_NAMES.map((name) => join(dirname(same), name))
    : [];
  for (const path of [same, ...alike]) checkout.need(path);
  const found = [same, ...alike].find((path) => existsSync(path));
  if (found) return found;

  checkout.need();
  const kept = await (await head.tree()).snapshot();
  const gone = [...(await checkout.snapshot()).keys()].filter(
    (path) => !kept.has(path) && /\.(ya?ml|json|[cm]?[jt]s)$/.test(path),
  );
  const [config, ...others] = gone.filter((path) => looksLikeConfig(join(checkout.root, path)));
  if (others.length > 0) {
    refuse(
      undefined,
      `Can't tell which config this one replaces: ${[config, ...others].join(', ')}.`,
      'Move one config at a time.',
    );
  }
  return config && join(checkout.root, config);
}

function looksLikeConfig(path: string): boolean {
  const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
  return (
    CONFIG_NAMES.includes(basename(path)) ||
    (/\b(providers|targets)["']?:/.test(text) && /\b(tests|scenarios)["']?:/.test(text))
  );
}
