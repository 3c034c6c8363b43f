import { sumBy } from '../support/numbers.ts';
import type { Count } from './decision.ts';

export interface Table {
  base: Count;
  head: Count;
  /** What one pass counts for: a whole number that must not depend on which side the passes came from. */
  weight?: number;
}

/** Chances of the whole numbers from `first` on. */
interface Distribution {
  first: number;
  chances: number[];
}

const NEGLIGIBLE = 1e-18;
/** Ranges are rounded up to this many steps, which keeps the sum's distribution short. */
const RANGE_STEPS = 6;
/** Values this close differ only by how a record was rounded. */
const ROUNDED = 1e-4;

/**
 * Fisher's one-sided exact test, stratified by case: the chance that head gets this few of the passes if, within each
 * case, every sample is as likely to have come from either side.
 */
export function exactChance(tables: readonly Table[]): number {
  const open = tables.filter(({ base, head }) => {
    const passes = base.passes + head.passes;
    return passes > 0 && passes < base.samples + head.samples;
  });
  const weighed = (value: (table: Table) => number): number => sumBy(open, (it) => (it.weight ?? 1) * value(it));
  const seen = weighed(({ head }) => head.passes);
  const expected = weighed(
    ({ base, head }) => ((base.passes + head.passes) * head.samples) / (base.samples + head.samples),
  );
  // Hoeffding's bound settles huge, clear cases without the convolution.
  const range = weighed(({ base, head, weight = 1 }) => weight * Math.min(base.samples, head.samples));
  const bound = Math.exp((-2 * Math.max(0, expected - seen) ** 2) / range);
  if (bound < NEGLIGIBLE) return bound;
  const { first, chances } = open.reduce(withTable, { first: 0, chances: [1] });
  return sumBy(chances.slice(0, Math.max(0, seen - first + 1)), (chance) => chance);
}

/** One value of base and some of head, each of which could as well have been base's if nothing changed. */
export interface Peers {
  base: number;
  heads: number[];
}

/**
 * The same test for values on any scale. Those in the upper half of their case's range count as passes, and a wide
 * range weighs more. With one value of head it is a sign test.
 */
export function peersChance(cases: readonly Peers[]): number {
  const spread = cases
    .map(({ base, heads }) => {
      const [low, high] = [Math.min(base, ...heads), Math.max(base, ...heads)];
      return { base, heads, middle: (low + high) / 2, range: high - low };
    })
    .filter(({ range }) => range > ROUNDED);
  const widest = spread.reduce((most, { range }) => Math.max(most, range), 0);
  return exactChance(
    spread.map(({ base, heads, middle, range }) => ({
      base: { samples: 1, passes: Number(base > middle) },
      head: { samples: heads.length, passes: heads.filter((head) => head > middle).length },
      weight: Math.ceil((RANGE_STEPS * range) / widest),
    })),
  );
}

/** The lowest chance that tables of these sizes can give: base passing every sample, and head none. */
export function bestChance(tables: readonly Table[]): number {
  return Math.exp(-sumBy(tables, ({ base, head }) => logChoose(base.samples + head.samples, base.samples)));
}

function headPasses({ base, head }: Table): Distribution {
  const passes = base.passes + head.passes;
  const first = Math.max(0, passes - base.samples);
  const all = logChoose(base.samples + head.samples, passes);
  const chances = Array.from({ length: Math.min(passes, head.samples) - first + 1 }, (_, step) =>
    Math.exp(logChoose(head.samples, first + step) + logChoose(base.samples, passes - first - step) - all),
  );
  return { first, chances };
}

function withTable(sum: Distribution, table: Table): Distribution {
  const { weight = 1 } = table;
  const own = headPasses(table);
  const chances = new Array<number>(sum.chances.length + weight * (own.chances.length - 1)).fill(0);
  own.chances.forEach((factor, step) => {
    const shift = weight * step;
    sum.chances.forEach((chance, index) => {
      chances[index + shift] = (chances[index + shift] ?? 0) + chance * factor;
    });
  });
  const from = chances.findIndex((chance) => chance > NEGLIGIBLE);
  const to = chances.findLastIndex((chance) => chance > NEGLIGIBLE);
  return { first: sum.first + weight * own.first + from, chances: chances.slice(from, to + 1) };
}

function logChoose(total: number, chosen: number): number {
  let log = 0;
  for (let step = 1; step <= Math.min(chosen, total - chosen); step++) log += Math.log((total - step + 1) / step);
  return log;
}
