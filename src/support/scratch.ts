/** Temporary folders. Each is named after its process, so that a later run can clear up after one that was killed. */

import { spawn } from 'node:child_process';
import { mkdtempSync, readdirSync, readlinkSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { digest, ignoringErrors, once } from './values.ts';

const REMOVAL = { recursive: true, force: true, maxRetries: 3 };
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
    if (name.endsWith(DISCARDED)) removeInBackground(join(tmpdir(), name));
    else ignoringErrors(() => rmSync(join(tmpdir(), name), REMOVAL));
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
  const remover = spawn(process.execPath, ['-e', script, dir], { cwd: tmpdir(), detached: true, stdio: 'ignore' });
  remover.on('error', () => {}).unref();
}

function removeScratchDirs(): void {
  for (const dir of scratchDirs) removeScratchDir(dir);
}
