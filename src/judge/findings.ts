import { judgeFingerprint } from '../checks/judge-fingerprint.ts';
import { judgesOf } from '../checks/judges-in-use.ts';
import type { RuleFinding } from '../gate/result.ts';
import type { Sides } from '../gate/sides.ts';
import type { Provider } from '../providers/provider.ts';
import { calibratedIn } from '../records/calibration.ts';
import type { Trial } from '../run/trial.ts';
import { caseIn } from '../suite/framing.ts';
import type { Suite } from '../suite/suite.ts';
import { type Grader, gradersOf } from './graders.ts';

/**
 * A judge or a `rubricPrompt` that takes over from another needs a passing calibration record. So do `standIns`,
 * which grade this very change in the place of a retired judge.
 */
export function judgeFindings({ base, head, rules }: Sides, standIns: [string, Grader][]): RuleFinding[] {
  if (!base || base === head) return [];
  const changed = [...replacements(base.suite, head.suite), ...standIns];
  if (changed.length === 0) return [];
  const calibrated = calibratedIn(head.suite, rules.suite);
  const about = [...new Set(changed.filter(([key]) => !calibrated.has(key)).map(([, { judge }]) => judge.id))];
  return about.length > 0 ? [{ kind: 'uncalibrated-judge', about }] : [];
}

/** The graders of these trials whose judge is one of `judges`. */
export function gradersAmong(trials: readonly Trial[], judges: readonly Provider[]): [string, Grader][] {
  if (judges.length === 0) return [];
  const graders = new Map(trials.flatMap(({ testCase, judge }) => [...gradersOf([testCase], judge)]));
  return [...graders].filter(([, { judge }]) => judges.includes(judge));
}

/** A suite's first judge replaces none. */
function replacements(base: Suite, head: Suite): [fingerprint: string, grader: Grader][] {
  const before = gradersOf(base.cases, base.judge);
  if (before.size === 0) return [];
  const after = gradersOf(head.cases, head.judge);
  const judgesBefore = judgesOf(base.cases, base.judge);
  const isNewJudge = ({ judge }: Grader): boolean => !judgesBefore.has(judgeFingerprint(judge));
  const tookOverCases = new Set(
    head.cases.flatMap((testCase) => {
      const earlier = caseIn(base, testCase.id);
      const had = earlier && gradersOf([earlier], base.judge);
      if (!had?.size) return [];
      const has = gradersOf([testCase], head.judge);
      const added = [...has].filter(([key]) => !had.has(key));
      return added.filter(([, grader]) => hasLost(had, has) || isNewJudge(grader)).map(([key]) => key);
    }),
  );
  // Editing a case's variables gives it a new id, so its old judge is found among those that left.
  const hasLeft = hasLost(before, after);
  const suitesJudge = judgeFingerprint(head.judge);
  const isSuitesNew = ({ judge }: Grader): boolean =>
    judgeFingerprint(judge) === suitesJudge && suitesJudge !== judgeFingerprint(base.judge);
  return [...after].filter(
    ([key, grader]) => tookOverCases.has(key) || (!before.has(key) && (hasLeft || isSuitesNew(grader))),
  );
}

function hasLost(before: Map<string, Grader>, after: Map<string, Grader>): boolean {
  return [...before.keys()].some((key) => !after.has(key));
}
