import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { redact } from '../support/secrets.ts';
import { once } from '../support/values.ts';
import { excerpt } from '../text/excerpt.ts';

export interface Child {
  process: ChildProcessWithoutNullStreams;
  /** Resolves, with a sentence on how it went, when the process is gone. */
  ended: Promise<{ ok: boolean; summary: string }>;
  /** Ends the process and those that it started. */
  kill(): void;
}

const OWN_GROUP = process.platform !== 'win32';
const running = new Set<Child>();

/** Starts a process that will not outlive this one. */
export function startChild(
  command: string,
  args: string[],
  options: { cwd: string; env: NodeJS.ProcessEnv; shell?: boolean },
): Child {
  const started = spawn(command, args, { ...options, detached: OWN_GROUP });
  let stderr = '';
  started.stderr.setEncoding('utf8').on('data', (text: string) => {
    // Cut first, a secret would be past recognising.
    stderr = redact(stderr + text).slice(-4000);
  });
  // A process that dies early is reported by `ended`, not by its broken pipe.
  started.stdin.on('error', () => {});

  const child: Child = {
    process: started,
    ended: new Promise((resolve) => {
      const end = (ok: boolean, summary: string): void => {
        running.delete(child);
        tellWatchdog();
        if (running.size === 0) process.off('exit', killAll);
        resolve({ ok, summary });
      };
      started.on('error', (error) => end(false, `could not start: ${error.message}`));
      started.on('exit', () => child.kill());
      started.on('close', (code, signal) => {
        const lastWords = excerpt(stderr.trim().split('\n').slice(-3).join('\n'), 600);
        end(code === 0, `exited with ${signal ?? `code ${code}`}${lastWords && `: ${lastWords}`}`);
      });
    }),
    kill() {
      try {
        if (started.pid) process.kill(OWN_GROUP ? -started.pid : started.pid, 'SIGKILL');
      } catch {
        // It has ended already.
      }
    },
  };
  if (running.size === 0) process.on('exit', killAll);
  running.add(child);
  tellWatchdog();
  return child;
}

/** A kill leaves this process no time to end its children. The watchdog ends those last named when its input closes. */
const watchdog = once(() => {
  const script = 'while read -r line; do groups=$line; done; for group in $groups; do kill -9 "-$group"; done';
  const started = spawn('/bin/sh', ['-c', script], {
    cwd: '/',
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  started.on('error', () => {}).unref();
  return (started.stdin as Socket).on('error', () => {}).unref();
});

/** Windows ends a process's children by itself. */
function tellWatchdog(): void {
  if (OWN_GROUP) watchdog().write(`${Array.from(running, (child) => child.process.pid).join(' ')}\n`);
}

function killAll(): void {
  for (const child of running) child.kill();
}
