import { closest, distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import { withoutLongIntegers } from './json.ts';
import { InputError, type Origin, type Problem } from './problems.ts';

/** Checks a value against a schema, with a problem at the right line for each mismatch. */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, origin: Origin): z.output<Schema> {
  // Parsing is several times faster without a wording of our own.
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  // Where a schema has no place for a long integer, as for an id, its digits may do as text.
  const retried = schema.safeParse(withLongIdsAsText(value, result.error.issues), { error: explain });
  if (retried.success) return retried.data;
  const { issues } = retried.error;
  throw new InputError(issues.flatMap((issue) => problemsOf(issue, origin)));
}

function withLongIdsAsText(value: unknown, issues: readonly z.core.$ZodIssue[]): unknown {
  const at = (path: PropertyKey[]): unknown => path.reduce((part, key) => Object(part)[key], value);
  const refused = new Set<unknown>();
  for (const { path } of issues) withoutLongIntegers(at(path), (long) => refused.add(long));
  return refused.size > 0 ? withoutLongIntegers(value, (long) => (refused.has(long) ? long.digits : long)) : value;
}

export function didYouMean(word: string, known: readonly string[]): string | undefined {
  const nearest = known.length > 0 ? closest(word, known) : undefined;
  const isNear = nearest && distance(word.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, word.length / 4);
  return isNear ? `Did you mean "${nearest}"?` : undefined;
}

/** Stricter than `didYouMean`, for where a near miss is an error: a slip of one letter, or of two in a long word. */
export function isMisspelling(word: string, known: readonly string[]): boolean {
  const sorted = (text: string): string => [...text].sort().join('');
  const typed = word.toLowerCase();
  const isSlip = (name: string): boolean =>
    distance(typed, name) <= (name.length > 8 ? 2 : 1) ||
    (typed.length === name.length && sorted(typed) === sorted(name));
  return !known.includes(word) && known.some((name) => isSlip(name.toLowerCase()));
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') return Object.keys((issue.inst as z.ZodObject).shape).join(', ');
  if (issue.code === 'invalid_value') return `must be ${issue.values.join(' or ')}`;
  if (issue.code !== 'invalid_type') return undefined;
  const names: Fields = { string: 'text', array: 'a list', object: 'a map', record: 'a map', int: 'a whole number' };
  const expected = names[issue.expected] ?? `a ${issue.expected}`;
  return issue.input === undefined ? `is missing (expected ${expected})` : `must be ${expected}`;
}

type Fields = Record<string, string>;

function problemsOf(issue: z.core.$ZodIssue, origin: Origin): Problem[] {
  const place = origin.at(...issue.path);
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({
      origin: place.at(key),
      message: `Unknown key "${key}".`,
      fix: didYouMean(key, issue.message.split(', ')) ?? `The keys here are: ${issue.message}.`,
    }));
  }
  if (issue.code === 'invalid_union') {
    // The alternative that got past the value's type is the one that was meant.
    const meant = issue.errors.find((issues) =>
      issues.every((it) => it.path.length > 0 || it.code === 'custom' || it.code === 'unrecognized_keys'),
    );
    if (meant) return meant.flatMap((inner) => problemsOf(inner, place));
    const forms = issue.errors.flat().map(({ message }) => /^must be (.*)/.exec(message)?.[1]);
    if (forms.length > 0 && forms.every(Boolean))
      return problemsOf({ code: 'custom', path: [], message: `must be ${[...new Set(forms)].join(' or ')}` }, place);
  }
  const key = place.keys.findLast((it) => typeof it === 'string');
  const subject = key ? `"${String(key)}"` : 'This';
  return [{ origin: place, message: `${subject}${/^[a-z]/.test(issue.message) ? '' : ':'} ${issue.message}.` }];
}
