import { setTimeout as sleep } from 'node:timers/promises';
import { CallError } from '../net/call-error.ts';
import { InputError, messageOf } from '../support/problems.ts';
import { outputValue, withOutput } from './answer.ts';
import type { UserFunction } from './code.ts';
import type { Answer, Provider, Request } from './provider.ts';

/** `owner` names whose transform it is, should it fail. */
export async function transformed(
  answer: Answer,
  { prompt, vars }: Request,
  { run }: UserFunction,
  owner: string,
): Promise<Answer> {
  try {
    return withOutput(
      answer,
      await run(outputValue(answer), { vars, prompt: { raw: prompt }, metadata: answer.metadata }),
    );
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new CallError('crash', `The transform of ${owner} failed: ${messageOf(error)}`);
  }
}

export function withTransform(provider: Provider, code: UserFunction): Provider {
  const { key, isOpaque } = code;
  const apply = (answer: Answer, request: Request) => transformed(answer, request, code, provider.id);
  return {
    ...provider,
    settings: [provider.settings, key],
    transform: { callSettings: provider.settings, isOpaque, apply },
  };
}

/** Starts calls at least `delayMs` apart. */
export function withDelay(provider: Provider, delayMs: number): Provider {
  let nextStart = 0;
  return {
    ...provider,
    async call(request) {
      const start = Math.max(nextStart, performance.now());
      nextStart = start + delayMs;
      await sleep(start - performance.now());
      const answer = await provider.call(request);
      return { ...answer, latencyMs: answer.latencyMs ?? Math.round(performance.now() - start) };
    },
  };
}
