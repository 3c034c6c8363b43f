import { CallError } from '../../net/call-error.ts';
import { eventsIn } from '../../net/events.ts';
import { messageOf } from '../../support/problems.ts';
import { asText, type Fields, isFields } from '../../support/values.ts';
import { isStream } from '../../workers/streams.ts';
import { answerWith } from '../answer.ts';
import type { Answer } from '../provider.ts';
import { tokensIn } from '../tokens.ts';
import { reportedCalls } from '../tool-calls.ts';
import { faultIn, streamedAnswer } from './stream.ts';

/** An app returns its answer, or promptfoo's `{ output, error, tokenUsage, cost, metadata }`. */
export function answerFromApp(reply: unknown, id: string): Answer {
  const isEnvelope = isFields(reply) && ('output' in reply || !!reply.error || Object.keys(reply).length === 0);
  const fields: Fields = isEnvelope ? reply : { output: reply };
  const { output, error, tokenUsage, cost, isRefusal, finishReason, latencyMs, model } = fields;
  if (error) throw new CallError('crash', `${id} returned an error: ${asText(error)}`);
  if (output === undefined || output === null) throw new CallError('crash', `${id} returned no output.`);
  const answer = isStream(output) ? fromPieces(output, id) : answerWith(output);
  const metadata = isFields(fields.metadata) ? fields.metadata : undefined;
  const calls = fields.toolCalls ?? fields.tool_calls ?? metadata?.toolCalls ?? metadata?.tool_calls;
  return {
    ...answer,
    toolCalls: reportedCalls(calls) ?? answer.toolCalls,
    finishReason: typeof finishReason === 'string' ? finishReason : undefined,
    refused: isRefusal === true || undefined,
    model: typeof model === 'string' ? model : undefined,
    cutBy: fields.cutBy === 'service' ? 'service' : undefined,
    tokens: tokensIn(tokenUsage ?? fields.token_usage ?? fields.usage),
    usd: typeof cost === 'number' ? cost : undefined,
    latencyMs: typeof latencyMs === 'number' ? latencyMs : undefined,
    metadata,
  };
}

/** An app may stream text, the events of its model, or the very bytes that it would send to a browser. */
function fromPieces(pieces: unknown[], id: string): Answer {
  const text = pieces.every((piece) => typeof piece === 'string') ? pieces.join('') : undefined;
  const events = pieces.map((piece) => ({ data: isFields(piece) ? piece : asText(piece) }));
  const stream = text === undefined ? { events } : eventsIn(text);
  // Tokens that add up to lines of JSON are the answer itself: events come whole.
  const areTokens = text !== undefined && pieces.slice(0, -1).some((piece) => !String(piece).endsWith('\n'));
  if (!stream || areTokens) return answerWith(text);
  const fault = faultIn(stream);
  if (fault) throw new CallError('crash', `The stream from ${id} ${fault}`);
  try {
    return streamedAnswer(stream);
  } catch (error) {
    throw new CallError('crash', `Can't read the stream from ${id}: ${messageOf(error)}. Let it yield text.`);
  }
}
