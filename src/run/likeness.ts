/** Pairs things that have no name in common, by how alike they are. */

import { serviceOf } from '../providers/models/catalog.ts';
import { similarity } from '../text/similarity.ts';
import { words } from '../text/words.ts';

export interface Match<T> {
  before: T;
  after: T;
  likeness: number;
}

/** The words by which services name their tiers, the smallest first. A name with none of them is of the third. */
const TIERS = [
  ['nano', 'lite', 'tiny'],
  ['mini', 'luna', 'haiku', 'flash', 'small'],
  [],
  ['pro', 'opus', 'max', 'large', 'astra'],
];
const USUAL_TIER = 2;

/** The likest first, and each item once. Equally alike matches are taken in their order. */
export function likest<T>(matches: readonly Match<T>[]): Map<T, T> {
  const pairs = new Map<T, T>();
  const taken = new Set<T>();
  for (const { before, after } of matches.toSorted((a, b) => b.likeness - a.likeness)) {
    if (pairs.has(after) || taken.has(before)) continue;
    pairs.set(after, before);
    taken.add(before);
  }
  return pairs;
}

/** The service outweighs all else, and a tier outweighs half the name: `gpt-4o-mini` goes on as `gpt-6-luna`. */
export function modelLikeness(a: string, b: string): number {
  return 4 * Number(serviceOf(a) === serviceOf(b)) - Math.abs(tierOf(a) - tierOf(b)) / 2 + similarity(a, b);
}

function tierOf(id: string): number {
  const own = words(id);
  const tier = TIERS.findIndex((names) => names.some((name) => own.includes(name)));
  return tier < 0 ? USUAL_TIER : tier;
}
