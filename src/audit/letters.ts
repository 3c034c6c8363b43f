/** Text reduced to its letters and digits, so that spacing, punctuation, case, width and script hide no copy. */

import { simplified } from './simplified.ts';

/** As UTF-8, in which a Chinese character weighs as much as three letters: about what it says. */
export interface Letters {
  bytes: Uint8Array;
  /** Where each line starts. */
  lineStarts: number[];
  /** Whether the byte at this place is a digit that continues a number. */
  continuesNumber(at: number): boolean;
}

const NOT_A_LETTER = /[^\p{L}\p{N}]/gu;
/** As JSON, YAML, source code and HTML write them. Those without a number stand for spacing and punctuation. */
const ESCAPE =
  /\\(?:u([\da-fA-F]{4})|u\{([\da-fA-F]{1,5})\}|U000([\da-fA-F]{5})|x([\da-fA-F]{2})|[nrt])|&(?:#(x[\da-fA-F]{1,5}|\d{1,6})|[a-z]{2,6});/g;
const NEWLINE = 10;

const encoder = new TextEncoder();
const folded = new Array<Uint8Array | undefined>(0x10000).fill(undefined);

/** Decomposing makes an accent a mark of its own, which is then dropped with the punctuation. */
function fold(point: number): Uint8Array {
  const bare = String.fromCodePoint(point).normalize('NFKD').toLowerCase().replace(NOT_A_LETTER, '');
  const bytes = encoder.encode(simplified(bare.normalize('NFC')));
  if (point < folded.length) folded[point] = bytes;
  return bytes;
}

export function isDigit(byte: number | undefined): boolean {
  return byte !== undefined && byte >= 48 && byte <= 57;
}

function unescaped(_: string, short?: string, braced?: string, long?: string, byte?: string, entity?: string): string {
  const point = Number(entity ? `0${entity}` : `0x${short ?? braced ?? long ?? byte ?? 0}`);
  return point > 32 ? String.fromCodePoint(point) : ' ';
}

export function lettersOf(written: string): Letters {
  const text = written.replace(ESCAPE, unescaped);
  let bytes = new Uint8Array(Buffer.byteLength(text));
  let continuing = new Uint8Array((bytes.length >> 3) + 1);
  const lineStarts = [0];
  let length = 0;
  let isAfterDigit = false;
  for (let index = 0; index < text.length; index++) {
    const point = text.codePointAt(index) as number;
    if (point > 0xffff) index++;
    if (point === NEWLINE) lineStarts.push(length);
    const letters = (point <= 0xffff && folded[point]) || fold(point);
    // A ligature or a unit sign unfolds into more than it took.
    if (length + letters.length > bytes.length) {
      bytes = grown(bytes, 2 * bytes.length + letters.length);
      continuing = grown(continuing, (bytes.length >> 3) + 1);
    }
    const isNumber = letters.length > 0 && isDigit(letters[0]);
    if (isNumber && isAfterDigit) continuing[length >> 3] = (continuing[length >> 3] as number) | (1 << (length & 7));
    isAfterDigit = isNumber;
    for (let at = 0; at < letters.length; at++) bytes[length++] = letters[at] as number;
  }
  const marks = continuing;
  return {
    bytes: bytes.subarray(0, length),
    lineStarts,
    continuesNumber: (at) => Boolean((marks[at >> 3] ?? 0) & (1 << (at & 7))),
  };
}

/** The line of the text, from 1, that holds this byte. */
export function lineAt({ lineStarts }: Letters, at: number): number {
  let [low, high] = [0, lineStarts.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((lineStarts[middle] as number) <= at) low = middle;
    else high = middle;
  }
  return low + 1;
}

function grown(bytes: Uint8Array, length: number): Uint8Array<ArrayBuffer> {
  const larger = new Uint8Array(length);
  larger.set(bytes);
  return larger;
}
