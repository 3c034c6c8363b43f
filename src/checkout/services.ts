/** Servers that were started from the working tree. Only Linux tells which they are. */

import { readdirSync, readlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Snapshot } from '../git/snapshot.ts';
import { isInside, relativePath } from '../support/paths.ts';
import { ignoringErrors } from '../support/values.ts';
import { bytesOf } from './files.ts';

const LISTENING = '0A';

/** The first of these ports on which a process listens that runs one of the repository's files from the working tree. */
export function portServedFrom(root: string, tracked: Snapshot, ports: readonly number[]): number | undefined {
  if (ports.length === 0) return undefined;
  const sockets = new Map<string, number>();
  for (const line of ['tcp', 'tcp6'].flatMap((table) => bytesOf(`/proc/net/${table}`).split('\n'))) {
    const [, address = '', , state, , , , , , inode] = line.trim().split(/\s+/);
    const port = Number.parseInt(address.split(':')[1] ?? '', 16);
    if (state === LISTENING && ports.includes(port)) sockets.set(`socket:[${inode}]`, port);
  }
  for (const pid of sockets.size > 0 ? readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : []) {
    const cwd = ignoringErrors(() => readlinkSync(`/proc/${pid}/cwd`));
    if (
      !cwd ||
      !isInside(root, cwd) ||
      !bytesOf(`/proc/${pid}/cmdline`)
        .split('\0')
        .some((word) => isOwn(word, cwd))
    )
      continue;
    for (const descriptor of ignoringErrors(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      const port = sockets.get(ignoringErrors(() => readlinkSync(join(`/proc/${pid}/fd`, descriptor))) ?? '');
      if (port) return port;
    }
  }
  return undefined;

  /** A script, a module as in `uvicorn shop.main:app`, or a build. */
  function isOwn(word: string, cwd: string): boolean {
    const module = word.replace(/:.*/, '').replaceAll('.', '/');
    const paths = [word, ...['', 'src/'].flatMap((at) => [`${at}${module}.py`, `${at}${module}/__init__.py`])];
    const named = paths.map((path) => relativePath(root, resolve(cwd, path)));
    return named.some(
      (path) =>
        /\.(py|[cm]?[jt]s|rb|php)$/.test(path) &&
        (tracked.has(path) || /^([^.]*\/)?(dist|build)\//.test(path.replace(/.*node_modules.*/, ''))),
    );
  }
}
