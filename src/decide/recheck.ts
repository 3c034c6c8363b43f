/**
 * Base's samples on record may be from an outage, or from before the provider improved. A failure among them must not
 * excuse a failure of head, or make head look like a fix, so base is drawn again first.
 */

import { sumBy } from '../support/numbers.ts';
import { type CaseLog, Side } from './case-log.ts';
import type { Drawing, Outcome } from './evidence.ts';
import type { Gauge } from './gauges.ts';
import { costOf, drawUnbudgeted, type Ledger, type Request } from './ledger.ts';
import { exceeds } from './limits.ts';
import { levelOf, type Measure, PASS, SCORE } from './measure.ts';
import type { Target } from './question.ts';
import { oddsOfBreak, SUSPICIOUS_ODDS, suspicionOf } from './suspicion.ts';
import { together } from './together.ts';

/** A lower score counts as a failure. Few scores are perfect, so a handful of the higher ones speak for the rest. */
const GOOD_SCORE = 0.8;
const GOOD_SCORES_REDRAWN = 12;
/** Giving only the failures a second chance would flatter a flaky base, so some lone passes get one too. */
const LONE_PASSES_REDRAWN = 200;
/** In standard errors: the rise that earns a second redraw, and the rise that sets a record aside. */
const LIKELY_RISE = 1.3;
const CLEAR_RISE = 2;
/** So many fresh samples in a row outweigh the record of one case. */
const SAMPLES_TO_OVERRULE = 4;

/** One fresh sample of base for each case whose record falls short, and that has had none. */
export function redraws(targets: readonly Target[], gauges: readonly Gauge[]): Request[] {
  const measures = measuresOf(gauges);
  return targets.flatMap(({ logs }) => {
    const imperfect = logs.filter((log) => restsOnRecord(log) && isUnder(log, measures, 1));
    const good = imperfect.filter((log) => !fallsShort(log, measures));
    const spared = new Set(good.slice(GOOD_SCORES_REDRAWN));
    return freshSamplesOf(imperfect.filter((log) => !spared.has(log)));
  });
}

/** Sets aside the records that fresh samples show to be too low. Each case is redrawn at most once outside the budget. */
export function* recheckBase(targets: readonly Target[], gauges: readonly Gauge[], ledger: Ledger): Drawing<void> {
  const measures = measuresOf(gauges);
  yield* drawUnbudgeted(redraws(targets, gauges));

  const risen: Gauge[] = [];
  for (const gauge of gauges.filter(comparesWithBase)) if (yield* hasRisen(gauge, measures, ledger)) risen.push(gauge);
  const outdated = new Set(
    risen
      .flatMap(({ members }) => members.filter(restsOnRecord))
      .filter((log) => isUnder(log, measures, 1) || isLone(log)),
  );
  yield* drawUnbudgeted(freshSamplesOf([...outdated]));
  for (const log of outdated) log.setRecordAside();

  const disputed = targets
    .flatMap(({ logs }) => logs)
    .filter(
      (log) =>
        restsOnRecord(log) && log.base.fresh.length > 0 && log.base.fresh.every((one) => disputes(one, log, measures)),
    );
  yield* together(disputed.map((log) => settleDispute(log, measures, ledger)));
}

/** Where the draws end first, the record does not get the benefit of the doubt. */
function* settleDispute(log: CaseLog, measures: readonly Measure[], ledger: Ledger): Drawing<void> {
  while (log.base.fresh.length < SAMPLES_TO_OVERRULE) {
    const [drawn] = yield* ledger.drawMore(log, 'fresh-base')(1);
    if (!drawn) break;
    if (drawn.base && !disputes(drawn.base, log, measures)) return;
  }
  log.setRecordAside();
}

/** Whether this sample of base is far above its record, or shows a loss of head's that the record hides. */
function disputes(outcome: Outcome, { base, head }: CaseLog, measures: readonly Measure[]): boolean {
  const rise = (measure: Measure) => (measure.ofOutcome(outcome) ?? 0) - (base.earlierLevel(measure)?.mean ?? 1);
  const wasFlaky = ![0, 1, undefined].includes(base.earlierLevel(PASS)?.mean);
  if (wasFlaky ? exceeds(rise(PASS), 0.5) : measures.some((measure) => exceeds(rise(measure), 1 - GOOD_SCORE)))
    return true;
  const alone = new Side();
  alone.all.push(outcome);
  const pooled = suspicionOf(base, head);
  return suspicionOf(alone, head) !== undefined && !(pooled && oddsOfBreak(pooled) >= SUSPICIOUS_ODDS);
}

/** Whether base's mean is now above its record by enough to hide half of the drop that is allowed. */
function* hasRisen(gauge: Gauge, measures: readonly Measure[], ledger: Ledger): Drawing<boolean> {
  if (riseOf(gauge, measures) < LIKELY_RISE) return false;
  const lone = gauge.members.filter(isLone);
  const passes = freshSamplesOf(lone);
  yield* drawUnbudgeted(passes.slice(0, LONE_PASSES_REDRAWN));
  // With a fresh sample of each case, nothing is lost with the record.
  if (lone.length > 0 && passes.length <= LONE_PASSES_REDRAWN) return true;

  const first = riseOf(gauge, measures);
  if (first < LIKELY_RISE || first >= CLEAR_RISE) return first >= CLEAR_RISE;
  const once = gauge.members.filter((log) => restsOnRecord(log) && log.base.fresh.length === 1);
  const again = once.map((log): Request => ({ log, kind: 'fresh-base' }));
  if (exceeds(sumBy(again, costOf), ledger.left / 3)) return false;
  yield* ledger.draw(again);
  return riseOf(gauge, measures) >= CLEAR_RISE;
}

/** In standard errors, or 0 where it is too small to matter. */
function riseOf({ members, measure, limit }: Gauge, measures: readonly Measure[]): number {
  const imperfect = members.filter((log) => restsOnRecord(log) && (isUnder(log, [measure], 1) || isLone(log)));
  const good = new Set(imperfect.filter((log) => !fallsShort(log, measures)));
  const weightOfGood = good.size / sumBy(good, ({ base }) => Number(base.fresh.length > 0));
  const rises = imperfect.flatMap((log) => {
    const [now, before] = [levelOf(measure, log.base.fresh), log.base.earlierLevel(measure)];
    return now && before ? (now.mean - before.mean) * (good.has(log) ? weightOfGood : 1) : [];
  });
  const rise = sumBy(rises, (one) => one);
  const measured = sumBy(members, ({ base }) => Number(base.level(measure) !== undefined));
  return exceeds(rise / measured, limit / 2) ? rise / Math.sqrt(sumBy(rises, (one) => one ** 2)) : 0;
}

function freshSamplesOf(logs: readonly CaseLog[]): Request[] {
  return logs
    .filter(({ base, errors }) => base.fresh.length + errors === 0)
    .map((log) => ({ log, kind: 'fresh-base' }));
}

function restsOnRecord({ subject, base }: CaseLog): boolean {
  return subject.base === 'runnable' && subject.isChecked && base.earlierLevel(PASS) !== undefined;
}

function isLone(log: CaseLog): boolean {
  return restsOnRecord(log) && log.base.earlierLevel(PASS)?.samples === 1;
}

function fallsShort(log: CaseLog, measures: readonly Measure[]): boolean {
  return isUnder(log, [PASS], 1) || isUnder(log, measures, GOOD_SCORE);
}

function isUnder({ base }: CaseLog, measures: readonly Measure[], level: number): boolean {
  return measures.some((measure) => exceeds(level, base.earlierLevel(measure)?.mean ?? 1));
}

function comparesWithBase({ kind }: Gauge): boolean {
  return kind === 'pass-rate-drop' || kind === 'score-drop';
}

function measuresOf(gauges: readonly Gauge[]): Measure[] {
  return [...new Set([PASS, SCORE, ...gauges.filter(comparesWithBase).map(({ measure }) => measure)])];
}
