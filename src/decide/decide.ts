import { MEANS_ALLOWANCE } from './allowance.ts';
import { confirmBlindness } from './blind.ts';
import { compare } from './comparison.ts';
import type { Decision } from './decision.ts';
import type { Drawing } from './evidence.ts';
import { holdFloor, readFloor } from './floor.ts';
import { type Gauge, gaugesOf } from './gauges.ts';
import { Ledger } from './ledger.ts';
import { exceeds, type Limits } from './limits.ts';
import { holdOutputDrift } from './output-drift.ts';
import { changedTargets, hasSomethingToGate, openLogs, type Question, type Target } from './question.ts';
import { recheckBase } from './recheck.ts';
import { dropAgainstRecord } from './recorded-drop.ts';
import { allowedRegressions, HANDFUL, RegressionHunt, raiseSuspicions } from './regressions.ts';
import { screen } from './screen.ts';
import { secondLook } from './second-look.ts';
import { type DropReading, type Effort, survey } from './survey.ts';
import { SUSPICIOUS_ODDS, SUSPICIOUS_ODDS_LATER } from './suspicion.ts';
import { together } from './together.ts';
import { conclude, type Inquiry, isBlocked } from './verdict.ts';

export type { Question };

/** Screens every changed case, then confirms what looks worse with fresh draws. docs/verdict.md has the method. */
export function* decide(question: Question): Drawing<Decision> {
  const { limits } = question;
  const logs = openLogs(question);
  const targets = hasSomethingToGate(question) ? changedTargets(logs) : [];
  const inquiry: Inquiry = { question, logs, targets, readings: new Map() };
  const planned = targets.flatMap((target) => gaugesOf(target, limits));
  yield* screen(targets, planned, limits);
  const ledger = new Ledger(limits.budget);
  yield* recheckBase(targets, planned, ledger);

  const gauges = planned.filter((gauge) => !isDrop(gauge) || compare(gauge).rows.length > 0);
  const hunt = new RegressionHunt(targets, limits, ledger);
  function* settleCases(odds: number, among: readonly Target[] = targets): Drawing<void> {
    for (const target of targets) raiseSuspicions(target, odds);
    for (const target of among) if (!isBlocked(inquiry)) yield* hunt.settle(target);
  }
  const isBrief = ({ kind, scope }: Gauge) => isBlocked(inquiry) || (question.isWaived?.({ kind, ...scope }) ?? false);

  // Where many regressions are allowed, the mean is the cheaper way to a block, so it goes first.
  const meanGoesFirst = (target: Target) =>
    allowedRegressions(target, limits) > HANDFUL &&
    gauges.some((gauge) => gauge.scope.target === target.name && isDrop(gauge) && screensOver(gauge));
  const casesFirst = targets.filter((target) => !meanGoesFirst(target));
  yield* settleCases(SUSPICIOUS_ODDS, casesFirst);

  const open: Gauge[] = [];
  for (const gauge of gauges) {
    const isClear = isDrop(gauge) && (isBrief(gauge) ? !screensOver(gauge) : yield* secondLook(gauge, ledger));
    if (!isClear) open.push(gauge);
  }
  yield* settleCases(SUSPICIOUS_ODDS_LATER, casesFirst);

  // Pairs are drawn after the screen has spoken, so the gauges that it cleared can pass their shares on to these.
  const share = MEANS_ALLOWANCE / gauges.length;
  const pairedShare = (share * gauges.filter(usesPairs).length) / open.filter(usesPairs).length;
  for (const gauge of open) {
    // Any of the runs that competed might have become the record, so they divide its share.
    const alpha = usesPairs(gauge) ? pairedShare : share / (isDrop(gauge) ? (question.bestOf ?? 1) : 1);
    const effort = { alpha, isBrief: isBrief(gauge) };
    inquiry.readings.set(gauge, yield* hold(gauge, effort, ledger, limits));
  }
  yield* settleCases(SUSPICIOUS_ODDS_LATER);
  if (!isBlocked(inquiry)) {
    yield* together(targets.map((target) => confirmBlindness(target, inquiry.readings, ledger)));
    yield* settleCases(SUSPICIOUS_ODDS_LATER);
  }
  for (const target of targets) yield* hunt.revisitWaived(target);

  // Any failure drawn on the way counts against a floor of 100%.
  for (const gauge of gauges) {
    if (gauge.kind === 'min-pass-rate' && gauge.limit >= 1) inquiry.readings.set(gauge, readFloor(gauge, share));
  }
  return { ...conclude(inquiry), budgetLeft: ledger.left };
}

function hold(gauge: Gauge, effort: Effort, ledger: Ledger, limits: Limits): Drawing<DropReading> {
  if (gauge.kind === 'min-pass-rate') return holdFloor(gauge, effort, ledger);
  if (gauge.kind === 'output-drift') return holdOutputDrift(gauge, effort, ledger);
  return usesPairs(gauge) ? survey(compare(gauge), effort, ledger) : dropAgainstRecord(gauge, effort, ledger, limits);
}

function isDrop({ kind }: Gauge): boolean {
  return kind !== 'min-pass-rate' && kind !== 'output-drift';
}

function usesPairs(gauge: Gauge): boolean {
  return (
    isDrop(gauge) && (gauge.kind === 'erosion' || gauge.members.every(({ subject }) => subject.base !== 'recorded'))
  );
}

function screensOver(gauge: Gauge): boolean {
  return exceeds(compare(gauge).value, gauge.limit);
}
