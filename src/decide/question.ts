import { groupBy } from '../support/values.ts';
import { CaseLog } from './case-log.ts';
import type { MeasuredKind, Scope } from './decision.ts';
import type { Subject } from './evidence.ts';
import type { Limits } from './limits.ts';

export interface Question {
  subjects: readonly Subject[];
  limits: Limits;
  /** How many runs the records may be the best of, since a lower baseline never replaces a higher one. */
  bestOf?: number;
  /** Waived cases keep running, but neither settle the verdict nor count in the mean. */
  isWaived?: (finding: Scope & { kind: MeasuredKind }) => boolean;
}

export interface Target {
  name: string;
  /** In a pseudo-random order that depends on the ids alone. */
  logs: CaseLog[];
}

/** One log for each subject, in the order of the subjects. */
export function openLogs({ subjects, isWaived }: Question): CaseLog[] {
  return subjects.map((subject) => {
    const waived = isWaived?.({ kind: 'regression', target: subject.target, case: subject.case });
    return new CaseLog(subject, waived ?? false);
  });
}

export function hasSomethingToGate({ subjects, limits }: Question): boolean {
  return subjects.some(({ isChecked }) => isChecked || limits.maxOutputDrift !== undefined);
}

/** The targets with a changed case, by name. */
export function changedTargets(logs: readonly CaseLog[]): Target[] {
  return [...groupBy(logs, ({ subject }) => subject.target)]
    .filter(([, members]) => members.some(({ subject }) => subject.base !== 'same'))
    .sort(([one], [other]) => byText(one, other))
    .map(([name, members]) => ({
      name,
      logs: members.sort((one, other) => one.rank - other.rank || byText(one.subject.case, other.subject.case)),
    }));
}

/** By code unit, not by locale: every machine must ask for the same draws. */
export function byText(one: string, other: string): number {
  return Number(one > other) - Number(one < other);
}
