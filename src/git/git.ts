import { execFile, spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { jobEnvironment } from '../support/forge-variables.ts';
import { refuse } from '../support/problems.ts';

export interface GitOptions {
  input?: string;
  env?: Record<string, string>;
}

/** Set inside a git hook, where they would override the folder that a command is run in. */
const HOOK_VARIABLES = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

function variablesWith(env: GitOptions['env']): NodeJS.ProcessEnv {
  return { ...jobEnvironment(), ...HOOK_VARIABLES, GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', ...env };
}

function run(cwd: string, args: string[], { input, env }: GitOptions): Promise<{ stdout: string; failure?: string }> {
  return new Promise((resolve) => {
    const child = execFile('git', args, { cwd, env: variablesWith(env), maxBuffer: 2 ** 30 }, (error, stdout, stderr) =>
      resolve({ stdout, failure: error ? stderr.trim() || error.message : undefined }),
    );
    child.stdin?.on('error', () => {}).end(input);
  });
}

export async function git(cwd: string, args: string[], options: GitOptions = {}): Promise<string> {
  const { stdout, failure } = await run(cwd, args, options);
  return failure === undefined ? stdout : refuse(undefined, `git ${args[0]} failed: ${failure}`);
}

/** For a caller that can't wait. */
export function gitSync(cwd: string, args: string[], { input, env }: GitOptions): void {
  const { status, error, stderr } = spawnSync('git', args, { cwd, input, env: variablesWith(env), maxBuffer: 2 ** 30 });
  if (status !== 0) refuse(undefined, `git failed: ${String(stderr ?? '').trim() || error?.message}`);
}

/** The trimmed answer to a question that may have none. */
export async function askGit(cwd: string, args: string[], options: GitOptions = {}): Promise<string | undefined> {
  const { stdout, failure } = await run(cwd, args, options);
  return failure === undefined ? stdout.trim() : undefined;
}

/** The items of a command that was run with `-z`. */
export async function gitList(cwd: string, args: string[]): Promise<string[]> {
  return (await git(cwd, args)).split('\0').slice(0, -1);
}

/** The top folder of the repository that holds `dir`. */
export async function findRepository(dir: string): Promise<string | undefined> {
  const { stdout, failure } = await run(dir, ['rev-parse', '--show-toplevel'], {});
  if (failure?.includes('dubious ownership')) refuse(undefined, failure);
  return failure === undefined ? realpathSync(stdout.trim()) : undefined;
}

export function commitOf(root: string, revision: string): Promise<string | undefined> {
  return askGit(root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]);
}

/** Who is at the keyboard, as git knows them. */
export async function gitUser(dir: string): Promise<string | undefined> {
  return (await askGit(dir, ['var', 'GIT_AUTHOR_IDENT']))?.replace(/ <.*/, '') || undefined;
}
