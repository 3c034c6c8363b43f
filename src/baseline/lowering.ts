import { type Baseline, type BaselineEntry, hasFormerDefaultJudge } from '../records/baseline.ts';
import { pairLabels } from '../run/pairing.ts';
import { gradingKey, gradingKeyUnder } from '../run/trial.ts';
import { caseIn } from '../suite/framing.ts';
import type { Suite } from '../suite/suite.ts';
import { mean } from '../support/numbers.ts';
import { getOrAdd } from '../support/values.ts';

/**
 * Both pass rates, if `after` is the lower. Only the cases of `before` that the suite still grades alike count:
 * a hard new case or a stricter judge lowers nothing, while an entry that was just taken out counts as failing.
 */
export function lowering(before: Baseline, after: Baseline, suite: Suite): { from: number; to: number } | undefined {
  // `passRate` is rounded to a hundredth of a point.
  if (!before.targets)
    return before.passRate - after.passRate > 0.01
      ? { from: before.passRate / 100, to: after.passRate / 100 }
      : undefined;
  // Upgrading evalatch must not wipe the slate.
  const former = hasFormerDefaultJudge(before, suite.judge) ? before.judge?.fingerprint : undefined;
  const isCurrent = (id: string, { grading }: BaselineEntry): boolean => {
    const testCase = caseIn(suite, id);
    if (!testCase) return false;
    return (
      grading === gradingKey({ testCase, judge: suite.judge }) ||
      (former !== undefined && grading === gradingKeyUnder(testCase, former))
    );
  };
  const labels = pairLabels(Object.keys(before.targets), Object.keys(after.targets ?? {}));
  const [was, is] = [
    ratesByCase(before, [...labels.values()], isCurrent),
    ratesByCase(after, [...labels.keys()], isCurrent),
  ];
  const [from = 0, to = 0] = [was, is].map((rates) =>
    mean([...was.keys()].map((id) => mean(rates.get(id) ?? []) ?? 0)),
  );
  return from - to > 1e-9 ? { from, to } : undefined;
}

/** Over the targets that both baselines have. Where there is none, over all. */
function ratesByCase(
  { targets = {} }: Baseline,
  paired: readonly string[],
  counts: (id: string, entry: BaselineEntry) => boolean,
): Map<string, number[]> {
  const all = Object.entries(targets);
  const common = all.filter(([label]) => paired.includes(label));
  const rates = new Map<string, number[]>();
  for (const [, { cases }] of common.length > 0 ? common : all) {
    for (const [id, entry] of Object.entries(cases))
      if (counts(id, entry)) getOrAdd(rates, id, () => []).push(entry.passes / entry.samples);
  }
  return rates;
}
