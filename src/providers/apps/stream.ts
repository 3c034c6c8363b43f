/** Puts an answer together from the events in which an app streamed it. */

import { errorMessage } from '../../net/classify.ts';
import type { EventStream, StreamEvent } from '../../net/events.ts';
import { asList, asText, type Fields, isFields } from '../../support/values.ts';
import { excerpt } from '../../text/excerpt.ts';
import { toolAnswer } from '../models/openai-chat.ts';
import type { Answer, ToolCall } from '../provider.ts';
import { toolCallsIn } from '../tool-calls.ts';

/** Where an event's text is, among services, frameworks and home-made formats. */
const TEXT_FIELDS = [
  ...['choices', 'candidates', 'delta', 'textDelta', 'message', 'content', 'parts', 'text'],
  ...['token', 'chunk', 'answer', 'response', 'reply', 'output', 'data', 'refusal'],
];
const IS_ERROR = /(^|[._-])(error|failed|abort)$/;
const IS_END = /(^|[._-])(done|end|finish(ed)?|final|stop|completed?|incomplete|result|close)$/;
/** Events that go with an answer and are no part of it. */
const IS_ASIDE =
  /think|thought|reason|tool|function|input.json|signature|ping|heartbeat|status|progress|source|citation|meta|usage|step|start|created|added|other|^data-/;

/** Formats that always say when they are over: by what they are known, and what ends them. */
const ENDINGS: [opens: (event: Event) => unknown, ends: (event: Event) => unknown][] = [
  [({ fields }) => /^chat\.completion/.test(String(fields.object)) || firstOf(fields.choices).delta, hasFinishReason],
  [({ fields }) => fields.candidates, hasFinishReason],
  [({ fields }) => fields.done === false, ({ fields }) => fields.done],
  [({ kind }) => /^(message_start|content_block_delta)$/.test(kind), ({ kind }) => kind === 'message_stop'],
  [({ kind }) => kind.startsWith('response.'), ({ kind }) => /^response\.(completed|incomplete)$/.test(kind)],
  [({ kind }) => kind === 'text-start', ({ kind }) => kind === 'finish'],
];

interface Event extends StreamEvent {
  /** Its name or its own `type`, in small letters. */
  kind: string;
  fields: Fields;
}

/** Why a stream holds no whole answer, to follow "the stream". `undefined` for a sound one. */
export function faultIn({ events: sent, isCutShort }: EventStream): string | undefined {
  const events = sent.map(withKind);
  const failed = events.find(({ kind, fields }) => (IS_ERROR.test(kind) || fields.error) && !/tool/.test(kind));
  if (failed) return `has an error: ${errorMessage(asText(failed.data))}`;
  if (events.some(({ fields }) => firstOf(fields.choices).finish_reason === 'error')) return 'ended with an error.';
  const lacksEnd = ENDINGS.some(([opens, ends]) => events.some(opens) && !events.some(ends));
  return isCutShort || (lacksEnd && !events.some(isDone)) ? 'stopped before its end.' : undefined;
}

/** Throws where the events are in no form that is known. */
export function streamedAnswer({ events: sent }: EventStream): Answer {
  const events = sent.map(withKind).filter((event) => !isDone(event));
  const spoken = events.filter(({ kind }) => !IS_ASIDE.test(kind) && !IS_END.test(kind));
  const pieces = spoken.flatMap(({ data }) => textIn(data) ?? []);
  // The last event may repeat the whole text, or be the only one to have it.
  const whole = events
    .filter(({ kind }) => IS_END.test(kind) && !IS_ASIDE.test(kind))
    .map(({ fields }) => textIn(fields));
  const text = pieces.join('') || whole.findLast(Boolean) || '';
  const calls = callsIn(events);
  if (calls.length > 0)
    return toolAnswer(
      text,
      calls.map((call) => ({ type: 'function', function: call })),
    );

  const isKnown = pieces.length > 0 || ENDINGS.some(([opens]) => events.some(opens));
  if (text || isKnown || !spoken[0]) return { output: text };
  throw new Error(`no text was found in events such as ${excerpt(asText(spoken[0].data), 100)}`);
}

function withKind(event: StreamEvent): Event {
  const fields = isFields(event.data) ? event.data : {};
  const kind = [fields.type, fields.event, event.name].find((name) => typeof name === 'string') ?? '';
  return { ...event, fields, kind: (IS_ERROR.test(event.name ?? '') ? 'error' : kind).toLowerCase() };
}

function isDone({ data }: Event): boolean {
  return typeof data === 'string' && data.trim() === '[DONE]';
}

function hasFinishReason({ fields }: Event): unknown {
  return firstOf(fields.choices).finish_reason ?? firstOf(fields.candidates).finishReason;
}

function firstOf(list: unknown): Fields {
  return Object(asList(list)[0]);
}

function textIn(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) {
    const texts = value.flatMap((item) => textIn(item) ?? []);
    return texts.length > 0 ? texts.join('') : undefined;
  }
  if (!isFields(value) || value.thought === true || IS_ASIDE.test(String(value.type ?? ''))) return undefined;
  const texts = TEXT_FIELDS.map((name) => textIn(value[name]));
  return texts.find(Boolean) ?? texts.find((text) => text !== undefined);
}

/** OpenAI and Anthropic send a call's arguments in pieces, by its index. Other formats send it whole. */
function callsIn(events: Event[]): ToolCall[] {
  const calls = new Map<unknown, ToolCall>();
  const add = (index: unknown, name: unknown, piece: unknown): void => {
    const call = calls.get(index) ?? { name: '', arguments: '' };
    calls.set(index, { name: call.name || asText(name ?? ''), arguments: call.arguments + asText(piece ?? '') });
  };
  for (const { kind, fields } of events) {
    const [block, delta] = [Object(fields.content_block), Object(firstOf(fields.choices).delta ?? fields.delta)];
    if (block.type === 'tool_use') add(fields.index, block.name, '');
    else if (delta.partial_json !== undefined) add(fields.index, '', delta.partial_json);
    else if (delta.tool_calls) {
      for (const { index, id, function: call } of asList(delta.tool_calls))
        add(index ?? id, call?.name, call?.arguments);
    } else if (!/added|delta|arguments|result|output-/.test(kind)) {
      const holder = fields.item ?? fields.message ?? firstOf(fields.candidates).content ?? fields;
      for (const call of toolCallsIn(isFields(holder) ? holder : fields, /^tool.?(call|use)$/.test(kind)))
        calls.set(call, call);
    }
  }
  return [...calls.values()].map((call) => ({ ...call, arguments: call.arguments || '{}' }));
}
