/** Splits a streamed body into its events: server-sent events, lines of JSON, or the data stream of AI SDK 4. */

import { createParser } from 'eventsource-parser';
import { type Fields, isFields, parseJson } from '../support/values.ts';

export interface StreamEvent {
  name?: string;
  /** An object, or a piece of text. */
  data: Fields | string;
}

export interface EventStream {
  events: StreamEvent[];
  /** It stops in the middle of an event. */
  isCutShort?: boolean;
}

const SSE_START = /^\s*(?:(?::|event:|id:|retry:).*[\r\n]+)*data:/;
const AI_SDK_PARTS: Record<string, string> = { 0: 'text', 3: 'error', 9: 'tool-call', d: 'finish' };

/** `undefined` for a body that is not a stream. Many servers stream under the type of plain text or of JSON. */
export function eventsIn(text: string, contentType = ''): EventStream | undefined {
  if (/event-stream/i.test(contentType) && !/^\s*[^\s:deir]/.test(text)) return serverSent(text);
  if (SSE_START.test(text) && /\n\r?\n|^data: ?\{/m.test(text)) return serverSent(text);
  const lines = text.split(/\r?\n/).filter((line) => line.trim());
  if (/^(0:"|3:"|f:\{")/.test(text) && lines.every((line) => /^\w:/.test(line))) {
    const parts = lines.map((line) => ({ name: AI_SDK_PARTS[line.charAt(0)] ?? 'other', data: line.slice(2) }));
    return { events: parts.map(parsed), isCutShort: parts.some(({ data }) => parseJson(data) === undefined) };
  }
  const isJsonLines = /ndjson|jsonl|json-?lines|stream\+json/i.test(contentType);
  if (!isJsonLines && (lines.length < 2 || !isFields(parseJson(lines[0] ?? '')) || !lines.every(opensObject)))
    return undefined;
  return { events: lines.map((data) => parsed({ data })), isCutShort: lines.some((it) => parseJson(it) === undefined) };
}

function serverSent(text: string): EventStream {
  const sent: { name?: string; data: string }[] = [];
  // Some servers leave out the empty line after the last event.
  createParser({ onEvent: ({ event, data }) => sent.push({ name: event, data }) }).feed(`${text}\n\n`);
  const events = sent.map(parsed);
  const last = events.at(-1)?.data;
  const isLastWhole = typeof last !== 'string' || last === '[DONE]' || /[\r\n]$/.test(text);
  const hasBrokenJson = events.some(({ data }) => typeof data === 'string' && /^\{\s*"[^"]*"\s*:/.test(data));
  return { events, isCutShort: !isLastWhole || (hasBrokenJson && events.some(({ data }) => isFields(data))) };
}

/** A number or `true` is a piece of text like any other. */
function parsed({ name, data }: { name?: string; data: string }): StreamEvent {
  const value = /^\s*["{]/.test(data) ? parseJson(data) : undefined;
  return { name, data: isFields(value) || typeof value === 'string' ? value : data };
}

function opensObject(line: string): boolean {
  return line.startsWith('{');
}
