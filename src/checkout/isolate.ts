import { lstatSync, rmSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CallError } from '../net/call-error.ts';
import { packageFile } from '../support/package.ts';
import { isInside } from '../support/paths.ts';
import { refuse } from '../support/problems.ts';
import { type Environment, UserCode } from '../workers/user-code.ts';
import type { Loan } from './borrow.ts';
import type { Checkout } from './checkout.ts';

const SETUP_TIMEOUT_MS = 20 * 60_000;
const INSTALLS = /\b(ci|i|install|sync|venv)\b|\byarn\s*($|[&;])/;
const INSTALLS_GLOBALLY = /\b(go|cargo|pipx|tool) install\b|\bnpm\b.*\s(link|-g|--global)\b/;

/** The guards catch what no variable shows: an editable install, a copy, a link, an absolute import. */
export const NODE_GUARD = `--import=${pathToFileURL(packageFile('assets/node/guard.mjs'))}`;
export const PYTHON_GUARD = packageFile('assets/python/guard');

/** The environment of a checkout's code. Whatever points into the working tree now points into the checkout. */
export function isolatedEnvironment(env: Environment, { root, original, translate }: Checkout): Environment {
  const isolated: Environment = {};
  for (const [name, value] of Object.entries(env)) {
    const paths = value?.includes(original) ? value.split(delimiter) : undefined;
    isolated[name] = paths?.map((path) => (isAbsolute(path) ? translate(path) : path)).join(delimiter) ?? value;
  }
  return {
    ...isolated,
    EVALATCH_WORKING_TREE: original,
    EVALATCH_CHECKOUT: root,
    PYTHONPATH: [PYTHON_GUARD, isolated.PYTHONPATH].filter(Boolean).join(delimiter),
    NODE_OPTIONS: [NODE_GUARD, isolated.NODE_OPTIONS].filter(Boolean).join(' '),
    // "uv run" would install the checkout into the borrowed environment, which head runs in too.
    UV_NO_SYNC: '1',
  };
}

/** Runs the providers' `setup` commands, after taking back each loan that they could write through. */
export async function setUp(
  commands: string[],
  { cwd, loans, prefix }: { cwd: string; loans: Loan[]; prefix: string },
  env: Environment,
): Promise<Environment> {
  if (commands.length === 0) return env;
  const installs = commands.some((command) => INSTALLS.test(command));
  for (const { path, kind } of loans) {
    if (kind === 'data' || (kind === 'dependencies' && installs)) rmSync(path, { recursive: true, force: true });
  }
  let own = installs ? outsideSharedEnvironment(env) : env;
  if (commands.some((command) => INSTALLS_GLOBALLY.test(command))) own = installingInto(prefix, own);
  const shell = new UserCode(cwd, async () => ({ ...own, PIP_REQUIRE_VIRTUALENV: '1' }));
  for (const command of commands) {
    try {
      await shell.run(command, [], { cwd, timeoutMs: SETUP_TIMEOUT_MS, shell: true });
    } catch (error) {
      if (!(error instanceof CallError)) throw error;
      refuse(
        undefined,
        `Base can't start: its setup ${error.message}`,
        'The command runs in a fresh checkout. For Python, it must make its own .venv.',
      );
    }
  }
  const venv = join(cwd, '.venv');
  return lstatSync(venv, { throwIfNoEntry: false })?.isDirectory() ? withOnPath(join(venv, 'bin'), own) : own;
}

/** Installed in the usual place, base's program would replace head's. */
function installingInto(prefix: string, env: Environment): Environment {
  const bin = join(prefix, 'bin');
  return {
    ...withOnPath(bin, env),
    ...(env.NPM_CONFIG_PREFIX && { NPM_CONFIG_PREFIX: prefix }),
    npm_config_prefix: prefix,
    GOBIN: bin,
    CARGO_INSTALL_ROOT: prefix,
    PIPX_HOME: join(prefix, 'pipx'),
    PIPX_BIN_DIR: bin,
    UV_TOOL_DIR: join(prefix, 'uv'),
    UV_TOOL_BIN_DIR: bin,
  };
}

function withOnPath(folder: string, env: Environment): Environment {
  return { ...env, PATH: [folder, env.PATH].filter(Boolean).join(delimiter) };
}

/** Installing base into the active Python environment would make head run base's code. */
function outsideSharedEnvironment({
  VIRTUAL_ENV,
  UV_NO_SYNC,
  UV_PROJECT_ENVIRONMENT,
  ...env
}: Environment): Environment {
  const isShared = (path: string): boolean =>
    !!VIRTUAL_ENV && isInside(VIRTUAL_ENV, path) && !isInside(env.EVALATCH_CHECKOUT ?? '', path);
  return {
    ...env,
    PATH: env.PATH?.split(delimiter)
      .filter((path) => !isShared(path))
      .join(delimiter),
  };
}
