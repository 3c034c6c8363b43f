/** JSON that keeps every digit of a long integer, such as a 19-digit id, which `JSON.parse` would round. */

import { randomUUID } from 'node:crypto';

type Replacer = (key: string, item: unknown) => unknown;

/**
 * An integer past 2^53. It is no BigInt because those make `JSON.stringify` throw: code that knows nothing of this
 * class sees its digits as text, and `toJson` writes it as a number.
 */
export class LongInteger {
  constructor(readonly digits: string) {}

  toString(): string {
    return this.digits;
  }

  toJSON(): string {
    return this.digits;
  }
}

/** Carries a long integer through `JSON.parse` and `JSON.stringify` as a string that no input can imitate. */
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');
const MAY_HOLD_LONG = /(?:^|[\s,:[-])\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** The digits of a number that is a long integer, also where it is written with `.0`. */
export function longDigits(text: string): string | undefined {
  const digits = /^(-?[1-9]\d{15,})(?:\.0+)?$/.exec(text)?.[1];
  return digits && !Number.isSafeInteger(Number(digits)) ? digits : undefined;
}

/** As `JSON.parse`, which it leaves to refuse bad text. */
export function fromJson(text: string): unknown {
  const rounded = JSON.parse(text);
  if (!MAY_HOLD_LONG.test(text)) return rounded;
  const marked = text.replace(STRING_OR_NUMBER, (token) => {
    const digits = longDigits(token);
    return digits ? `"${MARK}${digits}"` : token;
  });
  if (marked === text) return rounded;
  return JSON.parse(marked, (_, item) =>
    typeof item === 'string' && item.startsWith(MARK) ? new LongInteger(item.slice(MARK.length)) : item,
  );
}

/** As `JSON.stringify`, but a long integer or a BigInt is written as a number. */
export function toJson(value: unknown, replace?: Replacer, indent?: number): string {
  try {
    const json = JSON.stringify(value, replace, indent);
    if (!/"-?\d{16,}"/.test(json)) return json;
  } catch {
    // A BigInt, or else a fault that the second attempt meets again.
  }
  function mark(this: Record<string, unknown>, key: string, item: unknown): unknown {
    if (this[key] instanceof LongInteger || typeof item === 'bigint') return `${MARK}${item}`;
    return replace ? replace(key, item) : item;
  }
  return JSON.stringify(value, mark, indent).replace(MARKED, '$1');
}

/** The value with each long integer replaced, by default by its digits as text. Parts without one are not copied. */
export function withoutLongIntegers(value: unknown, replace: (long: LongInteger) => unknown = String): unknown {
  if (value instanceof LongInteger) return replace(value);
  if (!Array.isArray(value) && (value as object | undefined)?.constructor !== Object) return value;
  let copy: object | undefined;
  for (const [key, item] of Object.entries(value as object)) {
    const replaced = withoutLongIntegers(item, replace);
    if (Object.is(replaced, item)) continue;
    copy ??= Array.isArray(value) ? [...value] : { ...(value as object) };
    Reflect.set(copy, key, replaced);
  }
  return copy ?? value;
}
