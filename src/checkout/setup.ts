/** Runs the providers' `setup` commands in a checkout. */

import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { CallError } from '../net/call-error.ts';
import { isInside } from '../support/paths.ts';
import { refuse } from '../support/problems.ts';
import { type Environment, PYTHON_IN_VENV, UserCode } from '../workers/user-code.ts';
import { withOnPath } from './environment.ts';
import { bytesOf } from './files.ts';
import { INSTALL_TIMEOUT_MS } from './packages/installs.ts';
import type { Ecosystem } from './packages/manifests.ts';
import { programsOn } from './programs.ts';

export interface Setup {
  /** What messages call the side. */
  name: string;
  commands: string[];
  /** The config's folder in the checkout at `root`. */
  cwd: string;
  root: string;
  /** A folder of the side's own, for what would be installed for the whole machine. */
  prefix: string;
  /** The words of the suite's commands. */
  words: string[];
}

const INSTALLS: Record<Ecosystem, RegExp> = {
  node: /\b(npm|pnpm|bun) (ci|i|install)( +--?(?!g\b|global\b)\S+)* *($|[&;|])|\byarn( install)?( +--\S+)* *($|[&;|])/m,
  python: /\b(uv sync|(poetry|pdm|pipenv) (install|sync)|(-m|uv) venv|virtualenv)\b/,
};
const INSTALLS_GLOBALLY = /\b(go|cargo|pipx|tool) install\b|\bnpm\b.*\s(link|-g|--global)\b/;

let running: Promise<unknown> = Promise.resolve();

/** Whether the commands plainly install a project's packages, so that the side needs no others. */
export function installs(commands: readonly string[], ecosystem: Ecosystem): boolean {
  return commands.some((command) => INSTALLS[ecosystem].test(command));
}

/** Returns the environment in which the side finds what was installed. */
export async function setUp(setup: Setup, env: Environment): Promise<Environment> {
  const { commands, cwd, root, prefix } = setup;
  if (commands.length === 0) return env;
  const makesVenv = installs(commands, 'python');
  let own = makesVenv ? outsideActiveEnvironment(env, root) : env;
  if (commands.some((command) => INSTALLS_GLOBALLY.test(command))) own = installingInto(prefix, own);
  // One side at a time, since a build may take a lock or a port.
  const turn = running.then(() => run(setup, own));
  running = turn.catch(() => {});
  await turn;
  for (let dir = cwd; makesVenv && isInside(root, dir); dir = dirname(dir)) {
    const python = join(dir, '.venv', PYTHON_IN_VENV);
    if (existsSync(python)) return withOnPath(dirname(python), own);
  }
  return own;
}

async function run({ name, commands, cwd, root, words }: Setup, env: Environment): Promise<void> {
  const called = programsOn(words.length > 0 ? env.PATH : '').filter(
    (it) => words.includes(basename(it)) || words.includes(it),
  );
  const programs = called.filter((path) => !isInside(root, path));
  const before = programs.map(bytesOf);
  const shell = new UserCode(cwd, async () => ({ env: { ...env, PIP_REQUIRE_VIRTUALENV: '1' } }));
  for (const command of commands) {
    await shell.run(command, [], { cwd, timeoutMs: INSTALL_TIMEOUT_MS, shell: true }).catch((error) => {
      if (!(error instanceof CallError)) throw error;
      const fix =
        'The command must work in a clean copy of each side, which has ignored files only if "share" names them. For Python, it must make its own .venv.';
      refuse(undefined, `The setup of ${name} failed: ${error.message}`, fix);
    });
  }
  const replaced = programs.find((program, index) => bytesOf(program) !== before[index]);
  if (!replaced) return;
  const fix = 'Install it again. Then have "setup" build inside the repository, and call that by a relative path.';
  refuse(undefined, `The setup of ${name} replaced ${replaced}, which the other side runs too.`, fix);
}

/** Installed in the usual place, one side's program would replace the other's. */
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

/** Installing into the active Python environment would change the user's own. */
function outsideActiveEnvironment(
  { VIRTUAL_ENV, UV_NO_SYNC, UV_PROJECT_ENVIRONMENT, ...env }: Environment,
  root: string,
): Environment {
  const isActive = (path: string): boolean => !!VIRTUAL_ENV && isInside(VIRTUAL_ENV, path) && !isInside(root, path);
  const folders = env.PATH?.split(delimiter).filter((path) => !isActive(path));
  return { ...env, PATH: folders?.join(delimiter), POETRY_VIRTUALENVS_IN_PROJECT: 'true' };
}
