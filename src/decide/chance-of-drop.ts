import { spreadWealth } from './betting.ts';
import type { Comparison } from './comparison.ts';
import { exactChance, type Peers, peersChance, type Table } from './exact.ts';
import { levelOf, PASS } from './measure.ts';

const MAX_WEIGHT = 6;

/** A p-value for the drop, from base's fair samples and the first `size` of head's. */
export function chanceOfDrop(comparison: Comparison, size = Number.POSITIVE_INFINITY): number {
  const { rows, gauge } = comparison;
  if (gauge.measure === PASS) return exactChance(tablesOf(comparison, size));
  // A record keeps only its mean, so head's samples are cut into runs of the same length.
  const peers = rows.map(({ log, base }): Peers => {
    const runs = Math.floor(Math.min(size, log.head.fair.length) / base.samples);
    const runAt = (_: unknown, run: number) => log.head.fair.slice(run * base.samples, (run + 1) * base.samples);
    const heads = Array.from({ length: runs }, runAt).flatMap((run) => levelOf(gauge.measure, run)?.mean ?? []);
    return { base: base.mean, heads };
  });
  if (2 * peers.filter(({ heads }) => heads.length > 0).length > rows.length) return peersChance(peers);
  const gains = rows.map(
    ({ log, base }) => base.mean - (levelOf(gauge.measure, log.head.fair.slice(0, size))?.mean ?? base.mean),
  );
  return 1 / spreadWealth(gains);
}

export function tablesOf({ rows }: Comparison, size = Number.POSITIVE_INFINITY): Table[] {
  return rows.map(({ log, reference }) => {
    const [base, head] = [reference.count(reference.fair), log.head.count(log.head.fair.slice(0, size))];
    // A failure says more where failures are rare.
    const failing = 1 - (base.passes + head.passes) / (base.samples + head.samples);
    return { base, head, weight: Math.min(MAX_WEIGHT, Math.round(1 / failing)) };
  });
}
