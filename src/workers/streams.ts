/** The user's code may return what is not there yet: promises, generators and streams, at any depth. */

import { isFields } from '../support/values.ts';
import { STREAM_KEY } from './protocol.ts';

const MOST_PIECES = 1_000_000;

const streams = new WeakSet<unknown[]>();

/** Marks a list as what a stream gave. It stays a list for code that wants data, and is joined where text is due. */
export function asStream(pieces: unknown[]): unknown[] {
  streams.add(pieces);
  return pieces;
}

export function isStream(value: unknown): value is unknown[] {
  return Array.isArray(value) && streams.has(value);
}

/** The value with each stream of text joined. */
export function joined(value: unknown): unknown {
  if (isStream(value) && value.every((piece) => typeof piece === 'string')) return value.join('');
  return mapParts(value, joined);
}

/** Marks the streams in a worker's reply. */
export function withStreams(value: unknown): unknown {
  const pieces = isFields(value) && value[STREAM_KEY];
  return Array.isArray(pieces) ? asStream(pieces.map(withStreams)) : mapParts(value, withStreams);
}

/** The value with everything in it awaited and read to its end. `mark` sets a stream's pieces apart from a list. */
export async function resolved(
  value: unknown,
  mark: (pieces: unknown[]) => unknown,
  via: unknown[] = [],
  key: unknown = 'output',
): Promise<unknown> {
  const ready = await value;
  if (typeof ready === 'function') return undefined;
  if (ready instanceof Error && key === 'output') throw ready;
  if (ready instanceof Error) return String(ready);
  if (ready instanceof Uint8Array) return Buffer.from(ready).toString();
  if (typeof ready !== 'object' || !ready || 'toJSON' in ready) return ready;
  if (via.includes(ready)) throw new Error('its result contains itself');
  const path = [...via, ready];
  const all = (items: unknown[]) => Promise.all(items.map((item, index) => resolved(item, mark, path, index)));

  const stream = streamIn(ready);
  if (stream) return mark(await all(await piecesOf(stream)));
  if (Array.isArray(ready) || ready instanceof Set) return all([...ready]);
  const entries = [...(ready instanceof Map ? ready : Object.entries(ready))].map(async ([name, item]) => {
    const part = await resolved(item, mark, path, name);
    // JSON would drop a missing output, and the rest of the reply would pass for the answer.
    return [name, name === 'output' ? (part ?? null) : part];
  });
  return Object.fromEntries(await Promise.all(entries));
}

/** A stream or an iterator itself, the body of a `Response` or a `Blob`, or the text of the AI SDK's `streamText`. */
function streamIn(value: object): AsyncIterable<unknown> | undefined {
  const { next, textStream, arrayBuffer, body, stream } = value as Record<string, unknown>;
  if (Symbol.asyncIterator in value || (Symbol.iterator in value && typeof next === 'function'))
    return value as AsyncIterable<unknown>;
  if (typeof arrayBuffer !== 'function') return textStream ? streamIn(Object(textStream)) : undefined;
  if ('ok' in value && !value.ok) throw new Error(`it returned a response with status ${Object(value).status}`);
  return typeof stream === 'function' ? stream.call(value) : ((body ?? []) as AsyncIterable<unknown>);
}

async function piecesOf(stream: AsyncIterable<unknown>): Promise<unknown[]> {
  const pieces: unknown[] = [];
  for await (const piece of stream) {
    if (piece instanceof Error) throw piece;
    if (pieces.push(piece) > MOST_PIECES) throw new Error('it returned a stream that does not end');
  }
  // A character may be split between two pieces.
  const isBytes = pieces.length > 0 && pieces.every((piece) => piece instanceof Uint8Array);
  if (isBytes) return [new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(pieces as Uint8Array[]))];
  return pieces.filter((piece) => piece !== undefined && piece !== null);
}

function mapParts(value: unknown, change: (part: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map(change);
  if (!isFields(value) || 'toJSON' in value) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, change(part)]));
}
