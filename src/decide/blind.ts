/** Where both sides fail, harm can't show. Too much of that is a fault of the set-up, and no reason to pass. */

import { clamp, sumBy } from '../support/numbers.ts';
import { repeat } from '../support/values.ts';
import type { CaseLog, Side } from './case-log.ts';
import type { Doubt } from './decision.ts';
import type { Drawing, Outcome } from './evidence.ts';
import type { Gauge, Reading } from './gauges.ts';
import type { Ledger, Request } from './ledger.ts';
import type { Target } from './question.ts';

type Readings = ReadonlyMap<Gauge, Reading>;

/** Of the cases that always pass in the baseline, the share that both sides may fail. */
const MOST_FAILING = 1 / 5;
/** Of each side. A suite that passes one time in ten fails them all once in 500 runs. */
const SAMPLES_WITHOUT_PASS = 30;
const FIRST_SAMPLES_WITHOUT_PASS = 6;
/** Shared by the cases that make up that fifth, so that a small suite needs more of each. */
const PAIRS_TO_CONFIRM = 12;
const PAIRS_A_CASE = { least: 2, most: 4 };
const CASES_TO_TRY_BASE_ON = 3;

const passes = ({ status }: Outcome): boolean => status === 'pass';
const crashes = ({ status }: Outcome): boolean => status === 'crash';

/** Why the samples at hand say nothing about this target, if they don't. */
export function blindness(target: Target, readings: Readings): Doubt | undefined {
  if (baseCrashes(target) || alwaysCrashed(knownCases(target).map(({ frozen }) => frozen)))
    return { kind: 'base-crashed' };
  if (passesNothing(target)) return { kind: 'no-pass', target: target.name };
  const { steady, failing, tooMany } = lostSinceBaseline(target, readings);
  const count = failing.filter((log) => log.subject.base === 'same' || log.base.fresh.length > 0).length;
  return count >= tooMany ? { kind: 'both-fail', target: target.name, count, of: steady.length } : undefined;
}

/** Draws more where the target looks blind, so that bad luck does not make it so. */
export function* confirmBlindness(target: Target, readings: Readings, ledger: Ledger): Drawing<void> {
  if (baseCrashes(target)) {
    const untried = knownCases(target).filter(({ subject, base }) => subject.base === 'runnable' && !base.all.length);
    yield* ledger.draw(untried.slice(0, CASES_TO_TRY_BASE_ON).map((log) => ({ log, kind: 'fresh-base' })));
    if (baseCrashes(target)) return;
  }
  for (const samples of [FIRST_SAMPLES_WITHOUT_PASS, SAMPLES_WITHOUT_PASS]) {
    if (!passesNothing(target)) break;
    const graded = checkedCases(target).filter((log) => !log.isSkipped && !log.isUngraded);
    const lacking = samples - sumBy(graded, ({ head }) => head.all.length);
    yield* ledger.draw(graded.flatMap((log) => moreOf(log, Math.ceil(lacking / graded.length))));
  }
  while (!passesNothing(target)) {
    const { failing, tooMany } = lostSinceBaseline(target, readings);
    if (failing.length < tooMany) return;
    const pairs = clamp(Math.ceil(PAIRS_TO_CONFIRM / tooMany), PAIRS_A_CASE.least, PAIRS_A_CASE.most);
    const lacking = ({ head, base, subject }: CaseLog) =>
      Math.max(1 + pairs - head.all.length, subject.base === 'runnable' ? pairs - base.fresh.length : 0);
    const requests = failing.slice(0, tooMany).flatMap((log) => moreOf(log, lacking(log)));
    if ((yield* ledger.draw(requests)).length === 0) return;
  }
}

function moreOf(log: CaseLog, count: number): Request[] {
  const kind = log.subject.base === 'runnable' ? 'pair' : 'head';
  return repeat<Request>({ log, kind }, log.keepsErroring ? 0 : Math.max(0, count));
}

/** Base's earlier passes count only where it has not been drawn since. A case that was not drawn may well pass. */
function passesNothing(target: Target): boolean {
  const logs = checkedCases(target);
  const isBaseDrawn = logs.some(({ base }) => base.fresh.length > 0);
  const mayPass = (log: CaseLog): boolean => {
    const { subject, base, head } = log;
    if (head.count().passes > 0 || (log.isSkipped && !head.record)) return true;
    return subject.base === 'runnable' && isBaseDrawn ? base.fresh.some(passes) : base.count().passes > 0;
  };
  return logs.some((log) => !log.isSkipped && !log.isUngraded) && !logs.some(mayPass);
}

function lostSinceBaseline({ name, logs }: Target, readings: Readings) {
  // Where the baseline's commit still passes them, the losses are erosion, which has a finding of its own.
  const isEroded = [...readings].some(
    ([{ kind, scope }, { status }]) => kind === 'erosion' && scope.target === name && status === 'over',
  );
  const steady = logs.filter(({ subject, isRated }) => {
    const counts = subject.record ?? (isEroded ? undefined : subject.frozen);
    return isRated && subject.base !== 'recorded' && counts && counts.samples > 0 && counts.passes === counts.samples;
  });
  const failing = steady.filter(
    ({ head, base, isUngraded }) => !isUngraded && head.all.length > 0 && ![...head.all, ...base.fresh].some(passes),
  );
  return { steady, failing, tooMany: Math.floor(steady.length * MOST_FAILING + 1e-9) + 1 };
}

/** Where the change leaves most cases alone, the few that ran don't speak for base. */
function baseCrashes(target: Target): boolean {
  const known = knownCases(target);
  const unchanged = known.filter(({ subject }) => subject.base === 'same').length;
  return 2 * unchanged <= known.length && alwaysCrashed(known.map(({ base }) => base));
}

function alwaysCrashed(sides: readonly Side[]): boolean {
  return sides.some(({ all }) => all.length > 0) && sides.every(({ all }) => all.every(crashes));
}

/** Base may well crash on cases written for a feature that it doesn't have. */
function knownCases({ logs }: Target): readonly CaseLog[] {
  return logs.some(({ subject }) => !subject.isNew) ? logs.filter(({ subject }) => !subject.isNew) : logs;
}

function checkedCases({ logs }: Target): CaseLog[] {
  return logs.filter(({ subject }) => subject.isChecked);
}
