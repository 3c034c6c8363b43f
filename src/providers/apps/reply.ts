import { CallError } from '../../net/call-error.ts';
import { asText, type Fields, isFields } from '../../support/values.ts';
import { answerWith } from '../answer.ts';
import type { Answer } from '../provider.ts';
import { tokensIn } from '../tokens.ts';
import { toolCallsIn } from '../tool-calls.ts';

/** An app returns its answer, or promptfoo's `{ output, error, tokenUsage, cost, metadata }`. */
export function answerFromApp(reply: unknown, id: string): Answer {
  const isEnvelope = isFields(reply) && ('output' in reply || !!reply.error || Object.keys(reply).length === 0);
  const fields: Fields = isEnvelope ? reply : { output: reply };
  const { output, error, tokenUsage, cost, isRefusal, finishReason, latencyMs, model } = fields;
  if (error) throw new CallError('crash', `${id} returned an error: ${asText(error)}`);
  if (output === undefined || output === null) throw new CallError('crash', `${id} returned no output.`);
  const metadata = isFields(fields.metadata) ? fields.metadata : undefined;
  const calls = fields.toolCalls ?? fields.tool_calls ?? metadata?.toolCalls ?? metadata?.tool_calls;
  return {
    ...answerWith(output),
    toolCalls: Array.isArray(calls) ? toolCallsIn(calls, true) : undefined,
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
