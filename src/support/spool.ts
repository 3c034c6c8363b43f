import { appendFileSync, closeSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { makeScratchDir } from './scratch.ts';
import { once } from './values.ts';

const CHARACTERS_IN_MEMORY = 32 * 2 ** 20;
const SHORT = 256;

/** Keeps texts in memory up to a limit, and the rest in a temporary file that lasts as long as the process. */
export class Spool {
  readonly #file = once(() => join(makeScratchDir(), 'spool'));
  #inMemory = 0;
  #onDisk = 0;

  keep(text: string): () => string {
    return this.moveOut(text) ?? constant(text);
  }

  /** The way to read the text back, or `undefined` if there is still room for it in memory. */
  moveOut(text: string): (() => string) | undefined {
    this.#inMemory += text.length;
    if (this.#inMemory <= CHARACTERS_IN_MEMORY || text.length <= SHORT) return undefined;
    const [offset, length] = [this.#onDisk, Buffer.byteLength(text)];
    appendFileSync(this.#file(), text);
    this.#onDisk += length;
    return this.#read.bind(this, offset, length);
  }

  #read(offset: number, length: number): string {
    const [file, bytes] = [openSync(this.#file(), 'r'), Buffer.allocUnsafe(length)];
    readSync(file, bytes, 0, length, offset);
    closeSync(file);
    return bytes.toString();
  }
}

function constant(text: string): () => string {
  return () => text;
}
