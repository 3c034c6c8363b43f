import { hash } from 'node:crypto';
import { fromJson, LongInteger, toJson, withoutLongIntegers } from './json.ts';

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof LongInteger);
}

export function isScalar(value: unknown): value is string | number | LongInteger {
  return typeof value === 'string' || typeof value === 'number' || value instanceof LongInteger;
}

export function asList<T>(value: T | readonly T[] | null | undefined): T[] {
  return value === undefined || value === null ? [] : Array.isArray(value) ? value : [value as T];
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : (toJson(value) ?? '');
}

export function ignoringErrors<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

/** `undefined` where the text is not JSON. An integer past 2^53 is a `LongInteger`. */
export function parseJson(text: string): unknown {
  return ignoringErrors(() => fromJson(text));
}

/** A copy of a nested value with each string replaced. */
export function mapStrings(value: unknown, replace: (text: string) => unknown): unknown {
  if (typeof value === 'string') return replace(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, replace));
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, replace)]));
}

export function sortKeys<T>(fields: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(fields).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** JSON that is the same whatever order the keys were written in. */
export function canonicalJson(value: unknown): string {
  return toJson(value, (_, item) => (isFields(item) ? sortKeys(item) : item));
}

/** Whatever the order of their keys. A long integer equals its digits as text, which is how JavaScript holds one. */
export function isSameJson(a: unknown, b: unknown): boolean {
  return canonicalJson(withoutLongIntegers(a)) === canonicalJson(withoutLongIntegers(b));
}

/** A 128-bit content address. */
export function digest(content: string | Buffer): string {
  return hash('sha256', content, 'hex').slice(0, 32);
}

export function fingerprint(value: unknown): string {
  return digest(canonicalJson(value));
}

export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

export function getOrAdd<K, V>(map: Map<K, V>, key: K, make: () => V): V {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as V;
}

export function repeat<Item>(item: Item, times: number): Item[] {
  return Array.from({ length: times }, () => item);
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Multiset difference. */
export function without(items: readonly string[], removed: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const item of removed) counts.set(item, (counts.get(item) ?? 0) + 1);
  return items.filter((item) => {
    const count = counts.get(item) ?? 0;
    counts.set(item, count - 1);
    return count <= 0;
  });
}
