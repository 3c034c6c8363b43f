/** Temporary folders. Each is named after its process, so that a later run can clear up after one that was killed. */

import { spawn } from 'node:child_process';
import { mkdtempSync, readdirSync, readlinkSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { constants, hostname, setPriority, tmpdir } from 'node:os';
import { join } from 'node:path';
import { digest, ignoringErrors, once } from './values.ts';

const REMOVAL = { recursive: true, force: true, maxRetries: 3 };
const LONGEST_REMOVAL_MS = 300_000;
const DISCARDED = '.discarded';
const scratchDirs = new Set<string>();

/** Containers may share a temporary folder, and a process id means something in only one of them. */
const prefix = once(() => {
  const place = `${hostname()} ${ignoringErrors(() => readlinkSync('/proc/self/ns/pid'))}`;
  return `evalatch-${digest(place).slice(0, 6)}-`;
});

const clearAbandoned = once(() => {
  for (const name of ignoringErrors(() => readdirSync(tmpdir())) ?? []) {
    const owner = name.startsWith(prefix()) && Number.parseInt(name.slice(prefix().length), 10);
    if (!owner || isRunning(owner)) continue;
    const dir = join(tmpdir(), name);
    // Its remover may still be at work.
    const isInHand = () => name.endsWith(DISCARDED) && Date.now() - statSync(dir).ctimeMs < LONGEST_REMOVAL_MS;
    ignoringErrors(() => isInHand() || rmSync(dir, REMOVAL));
  }
});

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** It is removed at exit at the latest. */
export function makeScratchDir(): string {
  clearAbandoned();
  const dir = realpathSync(mkdtempSync(join(tmpdir(), `${prefix()}${process.pid}-`)));
  if (scratchDirs.size === 0) process.on('exit', removeScratchDirs);
  scratchDirs.add(dir);
  return dir;
}

/** A large one takes seconds to remove, so another process does that and the verdict does not wait. */
export function removeScratchDir(dir: string, { isLarge = false } = {}): void {
  if (isLarge) {
    renameSync(dir, dir + DISCARDED);
    removeInBackground(dir + DISCARDED);
  } else rmSync(dir, REMOVAL);
  scratchDirs.delete(dir);
  if (scratchDirs.size === 0) process.off('exit', removeScratchDirs);
}

function removeInBackground(dir: string): void {
  const script = `require('node:fs').rmSync(process.argv[1], ${JSON.stringify(REMOVAL)})`;
  const [command, ...args] = process.platform === 'win32' ? [process.execPath, '-e', script] : ['rm', '-rf'];
  const remover = spawn(command, [...args, dir], { cwd: tmpdir(), detached: true, stdio: 'ignore' });
  remover.on('error', () => {}).unref();
  ignoringErrors(() => remover.pid && setPriority(remover.pid, constants.priority.PRIORITY_LOW));
}

function removeScratchDirs(): void {
  for (const dir of scratchDirs) removeScratchDir(dir);
}
