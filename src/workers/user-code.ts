import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CallError } from '../net/call-error.ts';
import { withoutForgeVariables } from '../support/forge-variables.ts';
import { packageFile } from '../support/package.ts';
import { isInside } from '../support/paths.ts';
import { refuse } from '../support/problems.ts';
import { getOrAdd, once } from '../support/values.ts';
import { type Child, startChild } from './children.ts';
import { WorkerPool } from './pool.ts';
import type { WorkerCall } from './protocol.ts';

export type Environment = Record<string, string | undefined>;

export interface CodeCall extends Omit<WorkerCall, 'id'> {
  timeoutMs: number;
  python?: string;
  /** It runs none of the user's code, so it need not wait for a site that the code was moved to. */
  isInert?: boolean;
}

const MOST_WORKERS = 8;
const LARGEST_OUTPUT = 32 * 2 ** 20;
export const PYTHON_IN_VENV = process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python';

/** Where a side's code runs, if that is not among the files that its suite was read from. */
export interface Site {
  env: Environment;
  /** A file or folder of the suite, as the code finds it. */
  translate?(path: string): string;
  /** The working tree's ignored paths that `setup` has made there, from the top folder. */
  made?: string[];
  /** The form that a command line takes there. */
  adapt?(words: string[], cwd: string): string[];
}

/** Runs one side's code, always in other processes: a crash stays there, and the two sides never share a module. */
export class UserCode {
  readonly #pools = new Map<string, WorkerPool>();
  readonly #firstSite: () => Promise<Site>;
  #site: () => Promise<Site>;
  /** What was set after the first process had started. */
  #later?: Environment;
  #beforeStop?: () => Promise<unknown>;

  constructor(
    private readonly cwd: string,
    site: () => Promise<Site>,
  ) {
    this.#firstSite = this.#lazily(site);
    this.#site = this.#firstSite;
  }

  /** Ends the processes that run, so that all code from now on runs at this site. */
  async moveTo(site: () => Promise<Site>): Promise<void> {
    await this.#stopPools();
    this.#pools.clear();
    this.#later = undefined;
    this.#site = this.#lazily(site);
  }

  #lazily(site: () => Promise<Site>): () => Promise<Site> {
    return once(() => {
      this.#later ??= {};
      return site();
    });
  }

  /** A path of the suite as its code finds it, once that code is ready to run. */
  async pathOf(path: string): Promise<string> {
    return (await this.#site()).translate?.(path) ?? path;
  }

  async madeBySetup(): Promise<string[]> {
    return (await this.#site()).made ?? [];
  }

  /** For the processes that start from now on. */
  addEnv(variables: Environment): void {
    if (this.#later) Object.assign(this.#later, variables);
  }

  /** Its failure is not reported: the run is over by then. */
  beforeStop(task: () => Promise<unknown>): void {
    this.#beforeStop = task;
  }

  #environment(prepared: Environment): Environment {
    // The store's address may hold a password.
    const { EVALATCH_CACHE_DIR, ...env } = withoutForgeVariables({ ...prepared, ...this.#later });
    // Python tells a stale .pyc by size and whole seconds, which a quick edit can leave unchanged.
    return { ...env, PYTHONDONTWRITEBYTECODE: '1' };
  }

  /** Calls a function in a JavaScript, TypeScript or Python file. Throws a `CallError` if it fails. */
  async call({ timeoutMs, python, isInert, ...call }: CodeCall): Promise<unknown> {
    const site = isInert ? this.#firstSite : this.#site;
    const { env: prepared, adapt, translate = (path) => path } = await site();
    const isOurs = isInside(packageFile('assets'), call.file);
    const [file, cwd] = [isOurs ? call.file : translate(call.file), translate(this.cwd)];
    const pool = getOrAdd(this.#pools, `${site === this.#site} ${file}`, () => {
      const env = this.#environment(prepared);
      const isPython = file.endsWith('.py');
      const named = isPython ? (python ?? findPython(isOurs ? cwd : dirname(file), env)) : process.execPath;
      const [command = named] = (isPython && adapt?.([named], cwd)) || [];
      const worker = isPython ? packageFile('assets/python/worker.py') : packageFile('dist/node-worker.js');
      return new WorkerPool(() => startChild(command, [worker], { cwd, env }), {
        most: MOST_WORKERS,
        canShare: !isPython,
      });
    });
    return pool.call({ ...call, file }, timeoutMs).finally(() => heedAlarm(prepared));
  }

  /** Runs a command to its end, and returns what it printed. */
  async run(
    command: string,
    args: string[],
    options: { cwd: string; timeoutMs: number; shell?: boolean },
  ): Promise<string> {
    const site = await this.#site();
    const [env, cwd] = [this.#environment(site.env), await this.pathOf(options.cwd)];
    const [program = command, ...words] = site.adapt?.([command, ...args], cwd) ?? [command, ...args];
    let child: Child;
    try {
      child = startChild(program, words, { cwd, shell: options.shell, env });
    } catch (error) {
      throw new CallError('rejected', `Can't pass this input to ${command}: ${(error as NodeJS.ErrnoException).code}.`);
    }
    let stdout = '';
    let overrun: string | undefined;
    const abandon = (reason: string): void => {
      overrun = reason;
      child.kill();
    };
    child.process.stdin.end();
    child.process.stdout.setEncoding('utf8').on('data', (text: string) => {
      stdout += text;
      if (stdout.length > LARGEST_OUTPUT) abandon('printed more than 32 MB.');
    });
    const timer = setTimeout(abandon, options.timeoutMs, `gave no answer in ${options.timeoutMs / 1000} s.`);
    const { ok, summary } = await child.ended;
    clearTimeout(timer);
    heedAlarm(env);
    if (!ok || overrun) throw new CallError('crash', `${command} ${overrun ?? summary}`);
    return stdout;
  }

  async stop(): Promise<void> {
    await this.#beforeStop?.().catch(() => {});
    await this.#stopPools();
  }

  async #stopPools(): Promise<void> {
    await Promise.all(Array.from(this.#pools.values(), (pool) => pool.stop()));
  }
}

/** A side's processes note in a file what they could not be kept from: an app may swallow an error and answer anyway. */
function heedAlarm({ EVALATCH_ALARM: alarm }: Environment): void {
  const [program] = alarm && existsSync(alarm) ? readFileSync(alarm, 'utf8').split('\n') : [];
  if (!program) return;
  refuse(
    undefined,
    `Both sides would run ${program}, which is made from the repository, so they can't be compared.`,
    'Give the provider a "setup" command that builds or installs it, and call it by its name or by a relative path.',
  );
}

/** The interpreter that is named, else the active environment's, else the nearest `.venv` from this folder up. */
export function findPython(folder: string, env: Environment): string {
  const named = env.EVALATCH_PYTHON || env.PROMPTFOO_PYTHON;
  if (named) return named;
  const environments = env.VIRTUAL_ENV ? [env.VIRTUAL_ENV] : [];
  for (let dir = folder; dir !== dirname(dir); dir = dirname(dir))
    environments.push(join(dir, '.venv'), join(dir, 'venv'));
  const found = environments.map((dir) => join(dir, PYTHON_IN_VENV)).find((path) => existsSync(path));
  return found ?? (process.platform === 'win32' ? 'python' : 'python3');
}
