import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf, refuse } from '../../support/problems.ts';
import { ignoringErrors } from '../../support/values.ts';

type Content = string | Buffer | Iterable<string>;

const WRITE_SIZE = 2 ** 16;

/** Writes the whole report or leaves the old one. `write-file-atomic` would need all of a large one in memory. */
export function writeReport(path: string, content: Content): void {
  const real = ignoringErrors(() => fs.realpathSync(path)) ?? path;
  const draft = join(dirname(real), `.${basename(real)}.${process.pid}.tmp`);
  try {
    fs.mkdirSync(dirname(real), { recursive: true });
    const old = fs.statSync(real, { throwIfNoEntry: false });
    // A pipe or a device can't be replaced.
    if (old && !old.isFile()) writePieces(real, content);
    else {
      writePieces(draft, content, old?.mode);
      fs.renameSync(draft, real);
    }
  } catch (error) {
    ignoringErrors(() => fs.rmSync(draft));
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    refuse(undefined, `Can't write ${path}: ${messageOf(error)}`);
  }
}

function writePieces(path: string, content: Content, mode?: number): void {
  const file = fs.openSync(path, 'w', mode);
  try {
    const isWhole = typeof content === 'string' || Buffer.isBuffer(content);
    let pending = '';
    for (const piece of isWhole ? [] : content) {
      pending += piece;
      if (pending.length < WRITE_SIZE) continue;
      fs.writeFileSync(file, pending);
      pending = '';
    }
    fs.writeFileSync(file, isWhole ? content : pending);
  } finally {
    fs.closeSync(file);
  }
}
