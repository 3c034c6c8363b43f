import { median, sumBy } from '../support/numbers.ts';
import { repeat } from '../support/values.ts';
import { chanceOfDrop } from './chance-of-drop.ts';
import {
  type Comparison,
  compare,
  dropToRuleOut,
  intervalOf,
  leavesLargeDrop,
  looksDeterministic,
  toReading,
} from './comparison.ts';
import type { Drawing } from './evidence.ts';
import type { Gauge } from './gauges.ts';
import { costOf, type Ledger, type Request } from './ledger.ts';
import { exceeds, type Limits } from './limits.ts';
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

/** For a base that can't be run: head's samples meet the record in an exact test. */
export function* dropAgainstRecord(
  gauge: Gauge,
  { alpha, isBrief }: Effort,
  ledger: Ledger,
  limits: Limits,
): Drawing<DropReading> {
  let comparison = compare(gauge);
  const { looks, lacking } = plan(comparison, limits);
  const unconfirmed = (extraBudget: number): DropReading => {
    const looksOver = exceeds(comparison.value, gauge.limit) && looksDeterministic(comparison);
    const drop = Math.max(dropToRuleOut(gauge), intervalOf(comparison)[1]);
    const unresolved = extraBudget > 0 ? { drop, extraBudget: Math.ceil(extraBudget) } : undefined;
    return { ...toReading(looksOver ? 'looks-over' : 'within', comparison), unresolved };
  };
  for (const { size, share, worthGoingOn } of looks) {
    const requests = comparison.rows.flatMap(({ log, head }) =>
      repeat<Request>({ log, kind: 'head' }, log.errors ? 0 : Math.max(0, size - head.samples)),
    );
    if (requests.length > 0 && isBrief) return unconfirmed(0);
    const cost = sumBy(requests, costOf);
    // Until head has as many samples as the record, it is the budget that leaves a drop open, not the record's noise.
    const isOpen =
      comparison.rows.some(({ base, head }) => head.samples < base.samples) && leavesLargeDrop(comparison, gauge);
    if (exceeds(cost, ledger.left)) return { ...unconfirmed(cost - ledger.left), isOpen };
    yield* ledger.draw(requests, { isFair: true });
    comparison = compare(gauge);
    const { value, error } = comparison;
    if (size > 1 && !exceeds(value + error / 2, gauge.limit)) return unconfirmed(0);
    const chance = chanceOfDrop(comparison, size);
    if (exceeds(value, gauge.limit) && chance <= alpha * share) return toReading('over', comparison);
    if (chance > worthGoingOn) return unconfirmed(0);
  }
  return unconfirmed(lacking);
}

/**
 * The looks are fixed before any sample is seen. The early ones only cut a clear case short, so the last gets most of
 * the allowance. `lacking` is the budget that the largest look would take beyond this one.
 */
function plan({ rows }: Comparison, { budget, samples: screened = 1 }: Limits): { looks: Look[]; lacking: number } {
  const even = Math.max(FEWEST_SAMPLES, screened, median(rows.map(({ base }) => base.samples)));
  const budgetPerSample = sumBy(rows, ({ log }) => log.subject.drawCost) / LAST_LOOK.ofBudget;
  const lacking = (LAST_LOOK.most * even - screened) * budgetPerSample - budget;
  const last = lacking > 0 ? screened + Math.floor(budget / budgetPerSample) : LAST_LOOK.most * even;
  const first = { size: 1, share: 0.05, worthGoingOn: Number.POSITIVE_INFINITY };
  if (last < LAST_LOOK.least * even) return { looks: [first, { size: even, share: 0.95, worthGoingOn: 0.2 }], lacking };
  const looks = [
    first,
    { size: even, share: 0.15, worthGoingOn: 0.2 },
    { size: Math.round(Math.sqrt(even * last)), share: 0.05, worthGoingOn: 0.06 },
    { size: last, share: 0.75, worthGoingOn: 0.06 },
  ];
  return { looks, lacking };
}
