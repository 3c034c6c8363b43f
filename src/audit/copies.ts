/**
 * Finds copies of many passages in one pass over a text. Short pieces of each passage are indexed by a rolling hash,
 * and only where a piece turns up is the whole passage aligned. So the time is linear in the text and in the passages.
 */

import { clamp } from '../support/numbers.ts';
import { getOrAdd } from '../support/values.ts';
import { type Alignment, align, runLength } from './align.ts';
import { isDigit, type Letters, lettersOf, lineAt } from './letters.ts';

export interface Copy {
  /** Its place among the passages. */
  passage: number;
  line: number;
  /** The share of the passage that is there. */
  overlap: number;
}

interface Passage {
  index: number;
  bytes: Uint8Array;
  /** The bytes that may differ. */
  allowed: number;
  /** A near copy has an unchanged stretch at least this long. Chance hits rarely do. */
  leastRun: number;
  /** Counted over all texts. Its other pieces before this place would only lead to the same alignment. */
  triedUpTo: number;
}

interface Piece {
  passage: Passage;
  from: number;
  /** The bytes on either side, and those of them that a long enough run holds on one side at least. */
  ahead: number;
  behind: number;
  mask: number;
}

type Match = Alignment & { passage: Passage };

/** In bytes, and the shortest passage that can be found. */
const PIECE = 12;
const MOST_PIECES = 48;
/** A piece that more passages share is a phrase of their template, and says nothing about any one of them. */
const CROWD = 4;
const BASE = 0x01000193;
const OUTGOING = Array.from({ length: PIECE }).reduce((power: number) => Math.imul(power, BASE), 1);
const FILTER_BITS = 22;
/** One changed word weighs more in a short passage, where it is also more likely to change the meaning. */
const NEAR = { short: 0.85, long: 0.8, longFrom: 40 };

export class CopyFinder {
  readonly #pieces = new Map<number, Piece[]>();
  /** A bit for each hash that may be a piece's, which spares nearly every look-up. */
  readonly #filter = new Uint8Array(2 ** (FILTER_BITS - 3));
  /** The bytes of the texts that were searched before. */
  #searched = 0;

  /** The passages are distinct results of `lettersOf`. */
  constructor(passages: readonly Uint8Array[]) {
    const offered = passages.map(piecesOf);
    const sharing = new Map<number, number>();
    for (const pieces of offered) for (const hash of pieces.keys()) sharing.set(hash, (sharing.get(hash) ?? 0) + 1);
    for (const [index, bytes] of passages.entries()) {
      const { length } = bytes;
      const allowed = Math.floor(length * (1 - (length < NEAR.longFrom ? NEAR.short : NEAR.long)) + 1e-9);
      const passage = { index, bytes, allowed, leastRun: leastRunOf(bytes), triedUpTo: 0 };
      const rarest = [...(offered[index] ?? [])].sort(([a], [b]) => (sharing.get(a) ?? 0) - (sharing.get(b) ?? 0));
      for (const [hash, from] of rarest.filter(([it], rank) => rank === 0 || (sharing.get(it) ?? 0) <= CROWD)) {
        getOrAdd(this.#pieces, hash, () => []).push(pieceAt(passage, from));
        const bit = bitOf(hash);
        this.#filter[bit >> 3] = (this.#filter[bit >> 3] as number) | (1 << (bit & 7));
      }
    }
  }

  /** The best copy of each passage in this text. */
  find(written: string, isSought: (passage: number) => boolean = () => true): Copy[] {
    const letters = lettersOf(written);
    const best = new Map<Passage, Match>();
    for (const match of withoutLookalikes(this.#matches(letters, isSought))) {
      if (match.missed < (best.get(match.passage)?.missed ?? Infinity)) best.set(match.passage, match);
    }
    return [...best.values()].map(({ passage, start, missed }) => ({
      passage: passage.index,
      line: lineAt(letters, start),
      overlap: 1 - missed / passage.bytes.length,
    }));
  }

  #matches(letters: Letters, isSought: (passage: number) => boolean): Match[] {
    const { bytes } = letters;
    const filter = this.#filter;
    const matches: Match[] = [];
    const isOpen = new Map<Passage, boolean>();
    const before = this.#searched;
    this.#searched += bytes.length;
    let hash = 0;
    for (let end = 0; end < bytes.length; end++) {
      hash = (Math.imul(hash, BASE) + (bytes[end] as number)) | 0;
      if (end >= PIECE) hash = (hash - Math.imul(bytes[end - PIECE] as number, OUTGOING)) | 0;
      const bit = bitOf(hash);
      if (!((filter[bit >> 3] as number) & (1 << (bit & 7)))) continue;
      const at = end + 1 - PIECE;
      const pieces = this.#pieces.get(hash);
      if (!pieces) continue;
      const next = threeBytes(bytes, end + 1, 1);
      const previous = threeBytes(bytes, at - 1, -1);
      for (const piece of pieces) {
        // Most hits are by chance, and end here without a look at the passage, which is far away in memory.
        if ((piece.ahead ^ next) & piece.mask && (piece.behind ^ previous) & piece.mask) continue;
        const { passage, from } = piece;
        if (before + at < passage.triedUpTo) continue;
        const ahead = runLength(passage.bytes, from, bytes, at, 1);
        if (ahead < PIECE || ahead + runLength(passage.bytes, from - 1, bytes, at - 1, -1) < passage.leastRun) continue;
        // A closure here would be allocated for every chance hit.
        if (!isOpen.has(passage)) isOpen.set(passage, isSought(passage.index));
        if (!isOpen.get(passage)) continue;
        const found = align(passage.bytes, from, bytes, at, passage.allowed);
        passage.triedUpTo = before + (found?.end ?? at + ahead - PIECE);
        if (!found || !hasSameNumbers(passage.bytes, letters, found)) continue;
        isOpen.set(passage, found.missed > 0);
        matches.push({ ...found, passage });
      }
    }
    return matches;
  }
}

function pieceAt(passage: Passage, from: number): Piece {
  const { bytes, leastRun } = passage;
  const mask = (1 << (8 * clamp(Math.ceil((leastRun - PIECE) / 2), 0, 3))) - 1;
  return { passage, from, ahead: threeBytes(bytes, from + PIECE, 1), behind: threeBytes(bytes, from - 1, -1), mask };
}

/** As one number, the nearest lowest. */
function threeBytes(bytes: Uint8Array, at: number, step: 1 | -1): number {
  return (bytes[at] ?? 0) | ((bytes[at + step] ?? 0) << 8) | ((bytes[at + 2 * step] ?? 0) << 16);
}

function bitOf(hash: number): number {
  return Math.imul(hash, 0x9e3779b1) >>> (32 - FILTER_BITS);
}

function leastRunOf({ length }: Uint8Array): number {
  return Math.min(2 * PIECE, length / 3);
}

/** By hash, where each starts. They lie close enough for such a run to hold one, and the last ends with the passage. */
function piecesOf(bytes: Uint8Array): Map<number, number> {
  const last = bytes.length - PIECE;
  const stride = Math.max(2, Math.floor(leastRunOf(bytes)) - PIECE - 2, Math.ceil(last / MOST_PIECES));
  const pieces = new Map<number, number>();
  for (let next = 0; last >= 0 && next < last + stride; next += stride) {
    const from = Math.min(next, last);
    let hash = 0;
    for (let at = from; at < from + PIECE; at++) hash = (Math.imul(hash, BASE) + (bytes[at] as number)) | 0;
    if (!pieces.has(hash)) pieces.set(hash, from);
  }
  return pieces;
}

/** The same words with other numbers are another question, and "order 12" is not in "order 123". */
function hasSameNumbers(passage: Uint8Array, { bytes, continuesNumber }: Letters, { start, end }: Alignment): boolean {
  if (continuesNumber(start) || continuesNumber(end)) return false;
  return Buffer.compare(passage.filter(isDigit), bytes.subarray(start, end).filter(isDigit)) === 0;
}

/**
 * A place in the text is a near copy of one passage at most.
 * Where several fit, it is their template, or a copy of the closest.
 */
function withoutLookalikes(matches: Match[]): Match[] {
  const places: Match[][] = [];
  let middle = -1;
  for (const match of matches.sort((a, b) => a.start - b.start)) {
    if (match.start > middle) {
      places.push([]);
      middle = (match.start + match.end) / 2;
    }
    places.at(-1)?.push(match);
  }
  return places.flatMap((rivals) => {
    const [closest, next] = rivals.sort((a, b) => a.missed - b.missed);
    if (!closest || closest.missed === 0) return rivals.filter(({ missed }) => missed === 0);
    return !next || rivals.length === 2 || 2 * closest.missed < next.missed ? [closest] : [];
  });
}
