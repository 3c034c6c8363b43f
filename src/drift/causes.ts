/** Puts each finding of a night down to its cause. */

import type { Finding } from '../decide/decision.ts';
import { levelOf, lostOverHalf, type Measure, metric, PASS, SCORE } from '../decide/measure.ts';
import { median, sumBy } from '../support/numbers.ts';
import { groupBy } from '../support/values.ts';
import { type Asking, graded, type Observed } from './evidence.ts';
import type { Logbook } from './logbook.ts';
import type { Attribution } from './result.ts';
import { attribute, isCloseCall } from './split.ts';

/** What a finding about a mean was measured over. */
interface Mean {
  members: Observed[];
  measure: Measure;
}

/** Of the baseline's commit, in multiples of a night's samples. */
const MOST_ROUNDS = 5;

/** Suspects get more samples than other cases, which would tilt a mean. So none keeps more than most have. */
export function withEvenSamples(cases: readonly Observed[]): Observed[] {
  const usual = median(cases.map(({ today }) => today.length));
  return cases.map((it) => ({ ...it, today: it.today.slice(0, usual) }));
}

export function attributeCase(observed: Observed): Attribution {
  const { subject, today } = observed;
  const hasLost = (measure: Measure): boolean =>
    lostOverHalf(
      levelOf(measure, subject.record ? [] : graded(observed.frozen), subject.record)?.mean,
      levelOf(measure, graded(today))?.mean,
    );
  return attribute([observed], !hasLost(PASS) && hasLost(SCORE) ? SCORE : PASS);
}

export function scopeOf({ kind, target, tag, metric: named }: Finding, rated: readonly Observed[]): Mean {
  const members = rated.filter(
    ({ subject }) => subject.target === target && (tag === undefined || subject.tags.includes(tag)),
  );
  return { members, measure: named === undefined ? (kind === 'score-drop' ? SCORE : PASS) : metric(named) };
}

/** Draws more of the baseline's commit while the cause of a drop is in doubt, as far as the budget goes. */
export function* settleCloseCalls(log: Logbook, means: readonly Mean[], samples: number, budget: number): Asking<void> {
  let left = budget;
  for (let size = 2 * samples; size <= MOST_ROUNDS * samples; size += samples) {
    const close = means.filter(({ members, measure }) => isCloseCall(withEvenSamples(members), measure));
    const cases = [...new Set(close.flatMap(({ members }) => members))].filter(canSplitChanges);
    left -= sumBy(cases, (it) => Math.max(0, size - it.frozen.length) * log.costOf(it));
    if (left < 0) return;
    yield* log.fill(cases, 'frozen', () => size);
  }
}

export function canSplitChanges({ commit, subject }: Observed): boolean {
  return commit === 'runnable' && subject.record !== undefined;
}

/** The causes of several findings together, the most frequent first. A judge that moved is always one. */
export function causesOf(findings: readonly Attribution[], hasJudgeMoved: boolean): Attribution {
  const named = [...findings.flatMap(({ causes }) => causes), ...(hasJudgeMoved ? (['judge'] as const) : [])];
  const causes = [...groupBy(named, (cause) => cause)].sort(([, one], [, other]) => other.length - one.length);
  const candidates = [...new Set(findings.flatMap((finding) => finding.candidates ?? []))];
  return { causes: causes.map(([cause]) => cause), candidates: candidates.length > 0 ? candidates : undefined };
}
