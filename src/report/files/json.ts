import { toJson } from '../../support/json.ts';
import { redact } from '../../support/secrets.ts';

/** Stands in an object for the long list that `jsonWithList` writes piece by piece. */
export const LIST = '\u0000list';

/** Indented JSON, with the items of one long list on a line each. */
export function* jsonWithList(value: object, items: Iterable<unknown>): Generator<string> {
  const [before = '', after = ''] = redact(toJson(value, undefined, 2)).split(JSON.stringify(LIST));
  const indent = /( *)[^\n]*$/.exec(before.slice(before.lastIndexOf('\n') + 1))?.[1] ?? '';
  let separator = '';
  yield `${before}[`;
  for (const item of items) {
    yield `${separator}\n${indent}  ${redact(toJson(item))}`;
    separator = ',';
  }
  yield `\n${indent}]${after}\n`;
}

export function plainJson(value: object): string {
  return `${redact(toJson(value, undefined, 2))}\n`;
}
