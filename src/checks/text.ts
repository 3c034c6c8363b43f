import * as z from 'zod';
import { messageOf, refuse } from '../support/problems.ts';
import { validate } from '../support/validate.ts';
import { asText, isSameJson, isScalar, parseJson } from '../support/values.ts';
import { quote } from '../text/excerpt.ts';
import { spacedWords } from '../text/words.ts';
import { inTurnWithTimeLimit } from '../workers/inline.ts';
import type { Assertion, CheckType } from './check.ts';

/** An empty needle is in every answer, so it is refused rather than passed. */
export function needleOf(value: unknown, { type, origin }: Assertion): string {
  const isText = typeof value === 'boolean' || (isScalar(value) && value !== '');
  if (isText) return String(value);
  const fix = Array.isArray(value)
    ? 'For a list, use contains-any or contains-all. Put quotes around text in [brackets].'
    : undefined;
  return refuse(origin.at('value'), `"${type}" needs some text as its value.`, fix);
}

/** A list, or one text with commas between its items. */
export function needlesOf(assertion: Assertion): string[] {
  const { value } = assertion;
  const items =
    typeof value === 'string'
      ? value
          .split(',')
          .map((item) => item.trim())
          .filter(Boolean)
      : [value].flat(2);
  return (items.length > 0 ? items : [undefined]).map((item) => needleOf(item, assertion));
}

/** A list, or one text that may itself hold commas. */
export function textsOf(assertion: Assertion): string[] {
  return Array.isArray(assertion.value) ? needlesOf(assertion) : [needleOf(assertion.value, assertion)];
}

function containing(quantity: 'one' | 'any' | 'all', { ignoreCase = false } = {}): CheckType {
  const fold = (text: string): string => (ignoreCase ? text.toLowerCase() : text);
  return {
    compile(assertion) {
      const needles = quantity === 'one' ? [needleOf(assertion.value, assertion)] : needlesOf(assertion);
      return ({ answer, say }) => {
        const listed = (texts: string[]): string => say.list(texts.map((text) => quote(text)));
        const output = fold(answer.output);
        const missing = needles.filter((needle) => !output.includes(fold(needle)));
        const holds = quantity === 'any' ? missing.length < needles.length : missing.length === 0;
        if (needles.length === 1) return { holds, expectation: say.expect.contain(listed(needles)) };
        const found = needles.filter((needle) => !missing.includes(needle));
        const detail =
          quantity === 'all' ? !holds && say.saw.missing(listed(missing)) : holds && say.saw.found(listed(found));
        return { holds, expectation: say.expect.containSome(quantity, listed(needles)), detail: detail || undefined };
      };
    },
  };
}

const equals: CheckType = {
  compile({ value, origin }) {
    if (value === undefined) refuse(origin, '"equals" needs a value.');
    const quoted = quote(asText(value));
    return ({ answer: { output }, say }) => ({
      holds:
        typeof value === 'object' && !isScalar(value) ? isSameJson(parseJson(output), value) : output === String(value),
      expectation: say.expect.equal(quoted),
    });
  },
};

const startsWith: CheckType = {
  compile(assertion) {
    const start = needleOf(assertion.value, assertion);
    return ({ answer, say }) => ({
      holds: answer.output.startsWith(start),
      expectation: say.expect.startWith(quote(start)),
    });
  },
};

const regex: CheckType = {
  compile(assertion) {
    const source = needleOf(assertion.value, assertion);
    try {
      const pattern = new RegExp(source);
      return async ({ answer, say }) => ({
        holds: await inTurnWithTimeLimit(() => pattern.test(answer.output)),
        expectation: say.expect.match(pattern),
      });
    } catch (error) {
      return refuse(
        assertion.origin.at('value'),
        `${messageOf(error)}.`,
        'Patterns are JavaScript regular expressions, without flags.',
      );
    }
  },
};

const bounds = z
  .strictObject({ min: z.int().min(0).optional(), max: z.int().min(0).optional() })
  .refine(
    ({ min, max }) => (min ?? max) !== undefined && (min ?? 0) <= (max ?? Infinity),
    'needs a min, a max, or both in order',
  );

/** The value is an exact count, or `{ min, max }`. */
function counting(unit: 'characters' | 'words', countIn: (text: string) => number): CheckType {
  return {
    compile({ value, origin }) {
      const exact = /^\d+$/.test(String(value)) ? { min: Number(value), max: Number(value) } : undefined;
      const { min = 0, max = Infinity } = exact ?? validate(bounds, value, origin.at('value'));
      return ({ answer, say }) => {
        const count = countIn(answer.output);
        return {
          holds: count >= min && count <= max,
          expectation: say.expect[unit](min, max),
          detail: say.saw.count(count),
        };
      };
    },
  };
}

export const TEXT_CHECKS: Record<string, CheckType> = {
  contains: containing('one'),
  'contains-any': containing('any'),
  'contains-all': containing('all'),
  icontains: containing('one', { ignoreCase: true }),
  'icontains-any': containing('any', { ignoreCase: true }),
  'icontains-all': containing('all', { ignoreCase: true }),
  'starts-with': startsWith,
  equals,
  regex,
  // In characters as people count them: an emoji or a rare Chinese character is one, not two.
  length: counting('characters', (text) => text.replace(/[\udc00-\udfff]/g, '').length),
  'word-count': counting('words', (text) => spacedWords(text).length),
};
