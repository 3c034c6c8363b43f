export function sumBy<Item>(items: Iterable<Item>, value: (item: Item) => number): number {
  let total = 0;
  for (const item of items) total += value(item);
  return total;
}

/** NaN where there are no items. */
export function meanBy<Item>(items: readonly Item[], value: (item: Item) => number): number {
  return sumBy(items, value) / items.length;
}

export function sum(values: Iterable<number>): number {
  return sumBy(values, (value) => value);
}

export function mean(values: readonly number[]): number | undefined {
  return values.length > 0 ? sum(values) / values.length : undefined;
}

/** The lower of the two in the middle, so that it is one of the values. 0 where there are none. */
export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[(values.length - 1) >> 1] ?? 0;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

/** Spreads 32 bits evenly, so that neighbouring inputs land far apart. */
export function scramble(bits: number): number {
  const once = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}

/** A pseudo-random rank for an id, the same on every run and machine. */
export function rankOf(id: string): number {
  let bits = 0x811c9dc5;
  for (let index = 0; index < id.length; index++) bits = Math.imul(bits ^ id.charCodeAt(index), 0x01000193);
  return scramble(bits);
}
