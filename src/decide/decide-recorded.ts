import { CASES_ALLOWANCE, MEANS_ALLOWANCE } from './allowance.ts';
import type { CaseLog } from './case-log.ts';
import { chanceOfDrop, tablesOf } from './chance-of-drop.ts';
import { compare, intervalOf, toReading } from './comparison.ts';
import type { Decision } from './decision.ts';
import type { Outcome, Subject } from './evidence.ts';
import { bestChance, exactChance } from './exact.ts';
import { readFloor } from './floor.ts';
import { type Gauge, gaugesOf, type Reading } from './gauges.ts';
import { exceeds } from './limits.ts';
import { PASS } from './measure.ts';
import { driftingCases, isStable, readDrift } from './output-drift.ts';
import { changedTargets, hasSomethingToGate, openLogs, type Question } from './question.ts';
import { suspicionOf } from './suspicion.ts';
import { conclude } from './verdict.ts';

/** A subject whose samples are all there already. Give it `base: 'runnable'`, or `'absent'` if base has no results. */
export interface RecordedSubject extends Subject {
  outcomes: { base: readonly Outcome[]; head: readonly Outcome[] };
}

export interface RecordedQuestion extends Question {
  subjects: readonly RecordedSubject[];
}

/**
 * Decides on stored results. Where there are repeats enough for an exact test to be able to block, that test decides.
 * Elsewhere the limits apply to the recorded values, and the findings are unconfirmed.
 */
export function decideRecorded(question: RecordedQuestion): Decision {
  const logs = openLogs(question);
  for (const [index, log] of logs.entries()) {
    const outcomes = question.subjects[index]?.outcomes;
    for (const base of outcomes?.base ?? []) log.add('base', { base }, true);
    for (const head of outcomes?.head ?? []) log.add('head', { head }, true);
  }
  const targets = hasSomethingToGate(question) ? changedTargets(logs) : [];
  const compared = targets.flatMap((target) => target.logs.filter((log) => log.isCompared));
  for (const log of compared) log.ruling = rule(log, CASES_ALLOWANCE / compared.length);

  const gauges = targets
    .flatMap((target) => gaugesOf(target, question.limits))
    .filter((gauge) => gauge.kind !== 'score-drop' || compare(gauge).rows.length > 0);
  const readings = new Map(gauges.map((gauge) => [gauge, read(gauge, MEANS_ALLOWANCE / gauges.length)]));
  return conclude({ question, logs, targets, readings, takesValuesAsRecorded: true });
}

function rule({ base, head }: CaseLog, alpha: number): CaseLog['ruling'] {
  const suspicion = suspicionOf(base, head);
  if (!suspicion) return undefined;
  if (!suspicion.isOfPasses || bestChance([suspicion]) > alpha) return 'suspect';
  return exactChance([suspicion]) <= alpha ? 'broken' : 'cleared';
}

function read(gauge: Gauge, alpha: number): Reading {
  if (gauge.kind === 'output-drift') {
    return readDrift(
      gauge,
      driftingCases(gauge).filter((log) => isStable(gauge, log)),
      1,
    );
  }
  if (gauge.kind === 'min-pass-rate') {
    const { status, value, rows, total } = readFloor(gauge, alpha);
    const onlyByErrors = !exceeds(gauge.limit, value + 1 - rows.length / total);
    return { status: onlyByErrors ? 'within' : status, value };
  }
  const comparison = compare(gauge);
  if (!exceeds(comparison.value, gauge.limit)) return toReading('within', comparison);
  if (chanceOfDrop(comparison) <= alpha) return toReading('over', comparison);
  // The test must be able to see a drop just past the limit: the fewest broken cases that make one.
  const fewest = tablesOf(comparison).slice(0, Math.floor(gauge.limit * comparison.total + 1e-9) + 1);
  const hasRepeats = comparison.rows.every(({ base, head }) => base.samples > 1 && head.samples > 1);
  const couldBlock = gauge.measure === PASS && hasRepeats && bestChance(fewest) <= alpha;
  const isShownPast = exceeds(intervalOf(comparison)[0], gauge.limit);
  return toReading(couldBlock && !isShownPast ? 'within' : 'looks-over', comparison);
}
