import { clamp, sumBy } from '../support/numbers.ts';
import type { CaseLog, Side } from './case-log.ts';
import type { Interval } from './decision.ts';
import type { Gauge, Reading } from './gauges.ts';
import { exceeds } from './limits.ts';
import { type Level, PASS } from './measure.ts';

/** One case of a mean that may have dropped, by its fair samples. */
export interface Row {
  log: CaseLog;
  /** Base, or the frozen baseline. */
  reference: Side;
  base: Level;
  head: Level;
}

export interface Estimate {
  value: number;
  /** The standard error. */
  error: number;
}

export interface Comparison extends Estimate {
  gauge: Gauge;
  rows: Row[];
  /** The denominator: the rows, and the cases that are unchanged or ungraded. */
  total: number;
}

export function compare(gauge: Gauge): Comparison {
  const { measure, members } = gauge;
  const rows: Row[] = [];
  let total = 0;
  for (const log of members) {
    const reference = referenceOf(log, gauge);
    const [base, head] = [reference?.fairLevel(measure), log.head.fairLevel(measure)];
    if (reference && base && head) rows.push({ log, reference, base, head });
    // An undrawn case may not have a named metric at all, and must not water it down.
    const isUnknown = log.isSkipped && !log.base.record && gauge.scope.metric === undefined;
    if (measure === PASS || base || log.base.fairLevel(measure) || isUnknown) total++;
  }
  return { gauge, rows, total, ...estimateDrop(rows, total) };
}

function referenceOf(log: CaseLog, { kind }: Gauge): Side | undefined {
  if (kind === 'erosion' && log.frozen.record) return log.isUngraded ? undefined : log.frozen;
  // Where the baseline still describes base, base stands in for the baseline's commit.
  const isInBaseline = log.subject.record && log.subject.base === 'runnable';
  return log.isCompared && (kind !== 'erosion' || isInBaseline) ? log.base : undefined;
}

export function estimateDrop(rows: readonly Pick<Row, 'base' | 'head'>[], total: number): Estimate {
  if (rows.length === 0) return { value: 0, error: 0 };
  const drop = sumBy(rows, ({ base, head }) => base.mean - head.mean);
  const squares = sumBy(rows, ({ base, head }) => (base.mean - head.mean - drop / rows.length) ** 2);
  // Two flips that were never seen keep a suite without any from claiming certainty.
  const unseen = 2 * (rows.length / sumBy(rows, ({ head }) => head.samples)) ** 2;
  return { value: drop / total, error: Math.sqrt(squares + unseen) / total };
}

/** An approximate 95% interval, for people to read. No block rests on it. */
export function intervalOf({ value, error }: Estimate): Interval {
  return [clamp(value - 2 * error, -1, 1), clamp(value + 2 * error, -1, 1)];
}

export function toReading(status: Reading['status'], estimate: Estimate): Reading {
  return { status, value: estimate.value, interval: intervalOf(estimate) };
}

/** The drop that a pass should rule out: twice the limit. */
export function dropToRuleOut({ limit }: Gauge): number {
  return Math.max(2 * limit, 0.02);
}

/**
 * Whether the plain estimate is within the limit, and clear of the drop to rule out. The bets that clear a change
 * expect harm to hit steady cases too; this guards against harm that hits only flaky ones.
 */
export function looksWithin(gauge: Gauge, estimate: Estimate): boolean {
  return !exceeds(estimate.value, gauge.limit) && plausibleDrop(estimate) < dropToRuleOut(gauge);
}

/** Twice the default limit. The default budget is not sized to rule out less, so a tighter limit does not demand it. */
const LARGE_DROP = 0.06;

export function leavesLargeDrop(estimate: Estimate, gauge?: Gauge): boolean {
  return plausibleDrop(estimate) >= Math.max(gauge ? dropToRuleOut(gauge) : 0, LARGE_DROP);
}

/** A one-sided 95% bound. */
function plausibleDrop({ value, error }: Estimate): number {
  return value + 1.65 * error;
}

/** Whether every case gave the same result on every sample of a side. */
export function looksDeterministic({ rows, gauge }: Comparison): boolean {
  return rows.every(({ log, reference }) => !reference.varies(gauge.measure) && !log.head.varies(gauge.measure));
}

/** Whether the samples at hand are past the limit by more than their noise explains. */
export function looksOver(comparison: Comparison): boolean {
  const { value, error, gauge } = comparison;
  return exceeds(value, gauge.limit) && (value > 3 * error || looksDeterministic(comparison));
}
