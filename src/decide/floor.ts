import { meanBy, scramble, sumBy } from '../support/numbers.ts';
import { groupBy, repeat } from '../support/values.ts';
import { upperBound } from './betting.ts';
import type { CaseLog } from './case-log.ts';
import { leavesLargeDrop } from './comparison.ts';
import type { Drawing } from './evidence.ts';
import type { Gauge, Reading } from './gauges.ts';
import { costOf, type Ledger, type Request } from './ledger.ts';
import { exceeds } from './limits.ts';
import { levelOf, PASS } from './measure.ts';
import type { DropReading, Effort } from './survey.ts';

interface Row {
  log: CaseLog;
  level: number;
}

/** The cases that screened under the floor, or the rest, with their fresh samples. */
interface Group {
  rows: Row[];
  isLow: boolean;
  values: number[];
  /** How far each fresh sample lay above its case's screen. */
  shifts: number[];
}

const FIRST_ROUND = 24;
const MAX_ROUND = 8000;

/** Holds the samples against a floor. An ungraded case can neither lift the rate over it nor confirm it under. */
export function readFloor(gauge: Gauge, alpha: number): Reading & { rows: Row[]; total: number } {
  const { measure, members, limit } = gauge;
  const rows = members.flatMap((log) => {
    const level = log.isUngraded ? undefined : limit < 1 ? log.head.fairLevel(measure) : log.head.level(measure);
    return level ? [{ log, level: level.mean }] : [];
  });
  const ungraded = members.filter((log) => log.isUngraded && (measure === PASS || log.base.level(measure))).length;
  const total = rows.length + ungraded;
  const value = total ? sumBy(rows, ({ level }) => level) / total : 1;
  if (!exceeds(limit, value)) return { status: 'within', value, rows, total };
  // Under a floor of 100%, one failure is proof.
  const firsts = rows.map(({ log, level }) => levelOf(measure, log.head.fair.slice(0, 1))?.mean ?? level);
  const atMost = limit < 1 ? upperBound(firsts, alpha) * rows.length : value * total;
  return { status: exceeds(limit, (atMost + ungraded) / total) ? 'over' : 'looks-over', value, rows, total };
}

/**
 * Confirms that head's mean is under a floor. The low and the high cases are bounded apart, the high ones by 100% at
 * worst, so a deterministic suite just under the floor is settled by redrawing little more than its failures.
 */
export function* holdFloor(gauge: Gauge, effort: Effort, ledger: Ledger): Drawing<DropReading> {
  const alpha = effort.alpha / 3;
  const { rows, total, ...screened } = readFloor(gauge, alpha);
  const { limit, measure } = gauge;
  const ungraded = total - rows.length;
  if (screened.status !== 'looks-over' || !exceeds(limit, screened.value + ungraded / total)) return screened;

  const groups = [...groupBy(rows, ({ level }) => level < limit)].map(
    ([isLow, members]): Group => ({ rows: members, isLow, values: [], shifts: [] }),
  );
  const overall = (of: (group: Group) => number) => sumBy(groups, (group) => group.rows.length * of(group)) / total;
  const isSteady = ({ shifts }: Group) => shifts.every((shift) => !exceeds(Math.abs(shift), 0));
  let value = screened.value;
  for (let size = FIRST_ROUND; size <= (effort.isBrief ? FIRST_ROUND : MAX_ROUND); size *= 1.5) {
    const highShare = groups.every(isSteady) ? 1 / 6 : 1;
    const rounds = groups.map((group) => ({
      group,
      picks: pick(group, Math.ceil(group.isLow ? size : size * highShare)),
    }));
    const turns = rounds.flatMap(({ group, picks }) => picks.map((row) => ({ group, row })));
    const requests = turns.map(({ row }): Request => ({ log: row.log, kind: 'head' }));
    // Only a whole round is a fair sample of its group.
    if (requests.some(({ log }) => log.keepsErroring) || exceeds(sumBy(requests, costOf), ledger.left)) break;
    const drawn = yield* ledger.draw(requests);
    if (drawn.length < turns.length) break;
    for (const [index, { group, row }] of turns.entries()) {
      const head = drawn[index]?.head;
      const sample = head && measure.ofOutcome(head);
      group.values.push(sample ?? 1);
      if (sample !== undefined) group.shifts.push(sample - row.level);
    }
    value = screened.value + overall(({ shifts }) => (shifts.length ? meanBy(shifts, (shift) => shift) : 0));
    const atMost = overall(({ values }) => upperBound(values, alpha)) + ungraded / total;
    if (exceeds(limit, atMost)) return { status: 'over', value: Math.min(value, atMost) };
    if (size > FIRST_ROUND && !exceeds(limit, value)) return { status: 'within', value };
  }
  const error = Math.hypot(...groups.map(({ rows, shifts }) => (rows.length / total) * errorOfMean(shifts)));
  const isOpen = !effort.isBrief && exceeds(limit, value) && leavesLargeDrop({ value: limit - value, error });
  return { status: exceeds(limit, value + 3 * error) ? 'looks-over' : 'within', value, isOpen };
}

function errorOfMean(values: readonly number[]): number {
  const centre = meanBy(values, (value) => value);
  return values.length ? Math.sqrt(sumBy(values, (value) => (value - centre) ** 2)) / values.length : 0;
}

/** Every case equally often where the round is large enough, else at random with replacement. */
function pick({ rows, values }: Group, size: number): Row[] {
  if (rows.length <= size) return repeat(rows, Math.round(size / rows.length)).flat();
  return Array.from({ length: size }, (_, turn) => rows[scramble(values.length + turn + 1) % rows.length] ?? []).flat();
}
