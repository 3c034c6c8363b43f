/** Whether the judge and the baseline can be relied on. */

import { judgeFingerprint } from '../checks/judge-fingerprint.ts';
import { floatingAlias } from '../checks/judge-pinning.ts';
import { judgesOf } from '../checks/judges-in-use.ts';
import { gradersOf, promptPlace } from '../judge/graders.ts';
import type { Baseline } from '../records/baseline.ts';
import { calibratedIn } from '../records/calibration.ts';
import { recordPath } from '../records/paths.ts';
import { pairLabels } from '../run/pairing.ts';
import type { Side } from '../run/side.ts';
import { gradingKey, prepareTrials } from '../run/trial.ts';
import type { Suite } from '../suite/suite.ts';
import { DAY_MS } from '../support/days.ts';
import type { AuditFinding } from './result.ts';

const STALE_DAYS = 30;

export async function judgeHealth(suite: Suite, baseline: Baseline | undefined): Promise<AuditFinding[]> {
  const findings: AuditFinding[] = [];
  for (const [fingerprint, judge] of judgesOf(suite.cases, suite.judge)) {
    const about = [judge.id];
    const alias = floatingAlias(judge, baseline?.judge?.fingerprint === fingerprint ? baseline.judge.served : []);
    if (alias) findings.push({ kind: 'unpinned-judge', about, ...alias });
    if (suite.hasDefaultJudge && fingerprint === judgeFingerprint(suite.judge))
      findings.push({ kind: 'unnamed-judge', about });
  }
  const calibrated = calibratedIn(suite);
  for (const [fingerprint, grader] of gradersOf(suite.cases, suite.judge)) {
    if (calibrated.has(fingerprint)) continue;
    findings.push({ kind: 'uncalibrated-judge', about: [grader.judge.id], rubricPrompt: await promptPlace(grader) });
  }
  return findings;
}

/** Stale: it is old, or no longer describes some case as that is now sent and graded. */
export async function baselineHealth(side: Side, baseline: Baseline | undefined): Promise<AuditFinding[]> {
  if (!baseline) return [];
  const { suite } = side;
  const { targets, updatedAt } = baseline;
  const trials = targets ? (await prepareTrials(side)).filter(({ testCase }) => testCase.checks.length > 0) : [];
  const labels = pairLabels(
    Object.keys(targets ?? {}),
    suite.targets.map(({ label }) => label),
  );
  const outdated = trials.filter((trial) => {
    const entry = targets?.[labels.get(trial.target.label) ?? '']?.cases[trial.testCase.id];
    return entry?.key !== trial.key || entry.grading !== gradingKey(trial);
  }).length;
  const age = Math.floor((Date.now() - Date.parse(updatedAt ?? '')) / DAY_MS);
  const days = age > STALE_DAYS ? age : undefined;
  if (outdated === 0 && days === undefined) return [];
  const file = suite.workspace.nameOf(recordPath(suite, 'baseline'));
  return [{ kind: 'stale-baseline', about: [], file, outdated, of: trials.length, days }];
}
