import { sumBy } from '../support/numbers.ts';
import { groupBy } from '../support/values.ts';
import type { Subject } from './evidence.ts';

/** How far above the truth a target's pass rate on record may lie, where it is the best of so many runs. */
export function luckOf(subjects: readonly Subject[], bestOf = 1): number {
  if (bestOf <= 1) return 0;
  // A bound on the expected maximum of that many normal draws, and a fifth more:
  // lucky counts understate their own spread.
  const errors = 1.2 * Math.sqrt(2 * Math.log(bestOf));
  return errors * Math.max(0, ...[...groupBy(subjects, ({ target }) => target).values()].map(errorOfRecords));
}

function errorOfRecords(subjects: readonly Subject[]): number {
  const records = subjects.flatMap(({ record }) => record ?? []);
  const variance = sumBy(
    records,
    ({ passes, samples }) => (passes * (samples - passes)) / (samples ** 2 * Math.max(1, samples - 1)),
  );
  return Math.sqrt(variance) / (records.length || 1);
}
