import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CallError } from '../net/call-error.ts';
import { withoutForgeVariables } from '../support/forge-variables.ts';
import { packageFile } from '../support/package.ts';
import { refuse } from '../support/problems.ts';
import { getOrAdd, once } from '../support/values.ts';
import { type Child, startChild } from './children.ts';
import { WorkerPool } from './pool.ts';
import type { WorkerCall } from './protocol.ts';

export type Environment = Record<string, string | undefined>;

export interface CodeCall extends Omit<WorkerCall, 'id'> {
  timeoutMs: number;
  python?: string;
}

const MOST_WORKERS = 8;
const LARGEST_OUTPUT = 32 * 2 ** 20;
const PYTHON_IN_VENV = process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python';

/** Runs one side's code, always in other processes: a crash stays there, and the two sides never share a module. */
export class UserCode {
  /** A checkout may run a command line in another form. */
  adapt?: (words: string[], cwd: string) => Promise<string[]>;
  readonly #pools = new Map<string, WorkerPool>();
  readonly #prepared: () => Promise<Environment>;
  /** What was set after the first process had started. */
  #later?: Environment;
  #beforeStop?: () => Promise<unknown>;

  constructor(
    private readonly cwd: string,
    environment: () => Promise<Environment>,
  ) {
    this.#prepared = once(() => {
      this.#later = {};
      return environment();
    });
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
  async call({ timeoutMs, python, ...call }: CodeCall): Promise<unknown> {
    const prepared = await this.#prepared();
    const pool = getOrAdd(this.#pools, call.file, () => {
      const env = this.#environment(prepared);
      const isPython = call.file.endsWith('.py');
      const command = isPython ? (python ?? findPython(call.file, env)) : process.execPath;
      const worker = isPython ? packageFile('assets/python/worker.py') : packageFile('dist/node-worker.js');
      return new WorkerPool(() => startChild(command, [worker], { cwd: this.cwd, env }), {
        most: MOST_WORKERS,
        canShare: !isPython,
      });
    });
    return pool.call(call, timeoutMs).finally(() => heedAlarm(prepared));
  }

  /** Runs a command to its end, and returns what it printed. */
  async run(
    command: string,
    args: string[],
    options: { cwd: string; timeoutMs: number; shell?: boolean },
  ): Promise<string> {
    const env = this.#environment(await this.#prepared());
    const [program = command, ...words] = (await this.adapt?.([command, ...args], options.cwd)) ?? [command, ...args];
    let child: Child;
    try {
      child = startChild(program, words, { cwd: options.cwd, shell: options.shell, env });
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
    await Promise.all(Array.from(this.#pools.values(), (pool) => pool.stop()));
  }
}

/** Base's processes note in a file what they could not be kept from: an app may swallow an error and answer anyway. */
function heedAlarm({ EVALATCH_ALARM: alarm }: Environment): void {
  const [program] = alarm && existsSync(alarm) ? readFileSync(alarm, 'utf8').split('\n') : [];
  if (!program) return;
  refuse(
    undefined,
    `Base would run ${program}, which holds this change, so the two can't be compared.`,
    'Give the provider a "setup" command that builds or installs it, and call it by its name or by a relative path.',
  );
}

/** The interpreter that is named, else the active environment's, else the nearest `.venv` above the file. */
function findPython(file: string, env: Environment): string {
  const named = env.EVALATCH_PYTHON || env.PROMPTFOO_PYTHON;
  if (named) return named;
  const environments = env.VIRTUAL_ENV ? [env.VIRTUAL_ENV] : [];
  for (let dir = dirname(file); dir !== dirname(dir); dir = dirname(dir))
    environments.push(join(dir, '.venv'), join(dir, 'venv'));
  const found = environments.map((dir) => join(dir, PYTHON_IN_VENV)).find((path) => existsSync(path));
  return found ?? (process.platform === 'win32' ? 'python' : 'python3');
}
