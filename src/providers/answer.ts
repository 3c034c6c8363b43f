import { asText, type Fields, parseJson } from '../support/values.ts';
import { joined } from '../workers/streams.ts';
import { withoutThinking } from './messages.ts';
import type { Answer } from './provider.ts';
import { toolCallsIn } from './tool-calls.ts';

const GARBLED_SHARE = 0.02;

export function answerWith(value: unknown): Answer {
  const output = joined(value);
  return { output: asText(output), isStructured: typeof output !== 'string' || undefined };
}

/** It says nothing and does nothing. A tool call is an answer, and so is a refusal that the service marks as one. */
export function isBlank({ output, toolCalls, refused }: Answer): boolean {
  return !refused && !toolCalls?.length && !/[^\s\p{Cc}\p{Cf}]/u.test(withoutThinking(output));
}

/** Whether there is anything to grade. */
export function isAnswer(answer: Answer): boolean {
  return answer.cutBy !== 'default' && !isBlank(answer);
}

/** Text read in the wrong encoding is full of replacement characters or NULs. A sound one may quote a stray one. */
export function isGarbled({ output }: Answer): boolean {
  const lost = output.length - output.replaceAll('\uFFFD', '').replaceAll('\0', '').length;
  return lost >= Math.max(2, output.length * GARBLED_SHARE);
}

/** The answer with what a transform made of its output. */
export function withOutput(answer: Answer, output: unknown): Answer {
  if (output === undefined || output === null) throw new Error('it returned nothing');
  const calls = toolCallsIn(output);
  return { ...answer, ...answerWith(output), toolCalls: calls.length > 0 ? calls : answer.toolCalls };
}

/** The output as the user's code gets it. */
export function outputValue({ output, isStructured }: Answer): unknown {
  return isStructured ? parseJson(output) : output;
}

/** The answer under promptfoo's names, which the user's code was written for. */
export function providerResponse(answer: Answer): Fields {
  const { tokens, usd, refused, finishReason, latencyMs, metadata, toolCalls } = answer;
  return {
    output: outputValue(answer),
    tokenUsage: tokens && { prompt: tokens.input, completion: tokens.output, total: tokens.input + tokens.output },
    cost: usd,
    isRefusal: refused,
    finishReason,
    latencyMs,
    metadata,
    toolCalls,
  };
}
