import { median, sumBy } from '../support/numbers.ts';
import { repeat } from '../support/values.ts';
import { spreadWealth } from './betting.ts';
import { type Comparison, compare, dropToRuleOut, intervalOf, looksDeterministic, toReading } from './comparison.ts';
import type { Drawing, Outcome } from './evidence.ts';
import { exactChance, type Peers, peersChance, type Table } from './exact.ts';
import type { Gauge } from './gauges.ts';
import { costOf, type Ledger, type Request } from './ledger.ts';
import { exceeds, type Limits } from './limits.ts';
import { levelOf, PASS } from './measure.ts';
import type { DropReading, Effort } from './survey.ts';

interface Look {
  /** Head samples a case. */
  size: number;
  /** Of the gauge's allowance. */
  share: number;
  /** The highest p-value at which the next look is still paid for. */
  worthGoingOn: number;
}

/** In multiples of the record's size. Beyond `most`, the record's own noise leaves little to gain. */
const LAST_LOOK = { least: 1.5, most: 5, ofBudget: 0.7 };
const FEWEST_SAMPLES = 4;
const MAX_WEIGHT = 6;

/** For a base that can't be run: head's samples meet the record in an exact test. */
export function* dropAgainstRecord(
  gauge: Gauge,
  { alpha, isBrief }: Effort,
  ledger: Ledger,
  limits: Limits,
): Drawing<DropReading> {
  let comparison = compare(gauge);
  let unresolved: DropReading['unresolved'];
  for (const { size, share, worthGoingOn } of looksAt(comparison, limits)) {
    const requests = comparison.rows.flatMap(({ log, head }) =>
      repeat<Request>({ log, kind: 'head' }, log.errors ? 0 : Math.max(0, size - head.samples)),
    );
    if (requests.length > 0 && isBrief) break;
    const cost = sumBy(requests, costOf);
    if (exceeds(cost, ledger.left)) {
      const drop = Math.max(dropToRuleOut(gauge), intervalOf(comparison)[1]);
      unresolved = { drop, extraBudget: Math.ceil(cost - ledger.left) };
      break;
    }
    yield* ledger.draw(requests, { isFair: true });
    comparison = compare(gauge);
    const { value, error } = comparison;
    if (size > 1 && !exceeds(value + error / 2, gauge.limit)) break;
    const chance = chanceOfDrop(comparison, size);
    if (exceeds(value, gauge.limit) && chance <= alpha * share) return toReading('over', comparison);
    if (chance > worthGoingOn) break;
  }
  const looksOver = exceeds(comparison.value, gauge.limit) && looksDeterministic(comparison);
  return { ...toReading(looksOver ? 'looks-over' : 'within', comparison), unresolved };
}

/** Fixed before any sample is seen. The early looks only cut a clear case short, so the last gets most of the allowance. */
function looksAt({ rows }: Comparison, { budget, samples: screened = 1 }: Limits): Look[] {
  const first = { size: 1, share: 0.05, worthGoingOn: Number.POSITIVE_INFINITY };
  const even = Math.max(FEWEST_SAMPLES, screened, median(rows.map(({ base }) => base.samples)));
  const roundCost = sumBy(rows, ({ log }) => log.subject.drawCost);
  const last = Math.min(LAST_LOOK.most * even, screened + Math.floor((LAST_LOOK.ofBudget * budget) / roundCost));
  if (!(last >= LAST_LOOK.least * even)) return [first, { size: even, share: 0.95, worthGoingOn: 0 }];
  return [
    first,
    { size: even, share: 0.15, worthGoingOn: 0.2 },
    { size: Math.round(Math.sqrt(even * last)), share: 0.05, worthGoingOn: 0.06 },
    { size: last, share: 0.75, worthGoingOn: 0 },
  ];
}

/** A p-value for the drop, from base's fair samples and the first `size` of head's. */
export function chanceOfDrop(comparison: Comparison, size = Number.POSITIVE_INFINITY): number {
  const { rows, gauge } = comparison;
  if (gauge.measure === PASS) return exactChance(tablesOf(comparison, size));
  const meanOf = (outcomes: Outcome[]): number[] => {
    const level = levelOf(gauge.measure, outcomes);
    return level?.samples === outcomes.length ? [level.mean] : [];
  };
  // A record keeps only its mean, so head's samples are cut into runs of the same length.
  const peers = rows.map(({ log, base }): Peers => {
    const runs = Math.floor(Math.min(size, log.head.fair.length) / base.samples);
    const runAt = (_: unknown, run: number) => log.head.fair.slice(run * base.samples, (run + 1) * base.samples);
    return { base: base.mean, heads: Array.from({ length: runs }, runAt).flatMap(meanOf) };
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
