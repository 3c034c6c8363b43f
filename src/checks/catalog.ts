import { type Origin, refuse } from '../support/problems.ts';
import { didYouMean } from '../support/validate.ts';
import { CALL_CHECKS } from './call.ts';
import type { CheckType } from './check.ts';
import { CODE_CHECKS } from './code.ts';
import { CONTEXT_CHECKS } from './context.ts';
import { containsJson, isJson } from './json.ts';
import { MARKUP_CHECKS } from './markup.ts';
import { OVERLAP_CHECKS } from './overlap.ts';
import { isRefusal } from './refusal/refusal.ts';
import { RUBRIC_CHECKS } from './rubric.ts';
import { SIMILARITY_CHECKS } from './similar.ts';
import { TEXT_CHECKS } from './text.ts';
import { TOOL_CHECKS } from './tools.ts';

export const CHECK_TYPES = new Map<string, CheckType>(
  Object.entries({
    ...TEXT_CHECKS,
    'is-json': isJson,
    'contains-json': containsJson,
    ...MARKUP_CHECKS,
    'is-refusal': isRefusal,
    ...OVERLAP_CHECKS,
    ...CALL_CHECKS,
    ...TOOL_CHECKS,
    ...CODE_CHECKS,
    ...SIMILARITY_CHECKS,
    ...RUBRIC_CHECKS,
    ...CONTEXT_CHECKS,
  }),
);

/** What to do about the types of promptfoo's that are not supported. */
const ALTERNATIVES: [RegExp, string][] = [
  [/^(select-best|max-score|human)$/, 'The gate grades each answer on its own: use llm-rubric or g-eval.'],
  [
    /^(moderation|guardrails|classifier|pi|(agent|search)-rubric)$/,
    'Use llm-rubric, or call the service from a javascript or python check.',
  ],
  [/^(rouge-s|meteor)$/, 'Use rouge-n, rouge-l, bleu, gleu or similar.'],
  [
    /^(trace-|trajectory:|skill-used)/,
    'Traces are not collected. Return "toolCalls" from the app, and use trajectory:tool-used.',
  ],
  [/^((is|contains)-sql|webhook|ruby|perplexity(-score)?)$/, 'Write it as a javascript or python check.'],
];

/** Ours, or one of promptfoo's that is refused. */
export function isCheckName(type: string): boolean {
  return CHECK_TYPES.has(type) || ALTERNATIVES.some(([names]) => names.test(type));
}

/** `written` may start with `not-`. */
export function checkTypeOf(written: string, origin: Origin): CheckType {
  const type = written.replace(/^not-/, '');
  return (
    CHECK_TYPES.get(type) ??
    refuse(
      origin.at('type'),
      `The check "${written}" is not supported.`,
      ALTERNATIVES.find(([names]) => names.test(type))?.[1] ?? didYouMean(type, [...CHECK_TYPES.keys(), 'assert-set']),
    )
  );
}
