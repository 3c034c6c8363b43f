/** Sets each of today's trials beside what the baseline knows of it. */

import type { Kept, KeptAnswers } from '../baseline/kept-answers.ts';
import type { Context } from '../checkout/side.ts';
import type { Subject } from '../decide/evidence.ts';
import { frozenCommit } from '../gate/reference.ts';
import type { Baseline } from '../records/baseline.ts';
import { baselineEntry, hasFormerDefaultJudge } from '../records/baseline.ts';
import { hasSameInput } from '../run/case-edits.ts';
import { trialOn } from '../run/case-versions.ts';
import { pairLabels, pairTargets } from '../run/pairing.ts';
import { gradingKey, gradingKeyUnder, type Trial } from '../run/trial.ts';
import { caseIn } from '../suite/framing.ts';
import { InputError, type Problem, refuse } from '../support/problems.ts';
import { once } from '../support/values.ts';
import type { Watched } from './evidence.ts';

export interface Planned extends Watched {
  trial: Trial;
  /** The case as the baseline's commit runs it, where that is another request. */
  frozenTrial?: Trial;
  /** Its target, as the baseline calls it. */
  label: string;
  /** The baseline has counts for it that were graded as it is now, and none of their answers is kept. */
  lacksAnswers: boolean;
  /** Where its kept answers are not the baseline's own: the night that they are from. */
  answersFrom?: string;
}

export interface NightPlan {
  entries: Planned[];
  /** Today's labels, with the baseline's. */
  labels: Map<string, string>;
  /** The baseline's, if it had to be looked for. */
  commit?: string;
  warnings: Problem[];
}

/** `reference` is the baseline file, or the git tag that is frozen on. */
export async function planNight(
  context: Context,
  trials: readonly Trial[],
  reference: Baseline | string | undefined,
  keptAnswers: KeptAnswers,
): Promise<NightPlan> {
  const { suite } = context.head;
  const isTag = typeof reference === 'string';
  const file = isTag ? undefined : reference;
  const labels = pairLabels(
    Object.keys(file?.targets ?? {}),
    suite.targets.map(({ label }) => label),
  );
  const plan: NightPlan = { entries: [], labels, warnings: [] };
  const frozenTrialOf = frozenTrials(context, reference, plan);
  let isElsewhere = false;

  for (const trial of trials) {
    const { testCase, target } = trial;
    const label = labels.get(target.label) ?? target.label;
    const entry = baselineEntry(file, label, testCase.id);
    const isJudged = testCase.checks.some((check) => check.isJudged);
    const found = entry && (await keptAnswers.get(label, testCase.id));
    const kept: Kept | undefined = found?.grading === entry?.grading ? found : undefined;
    const isGradedAlike = entry?.grading === gradingKey(trial);
    const hasSameChecks = file?.judge && entry?.grading === gradingKeyUnder(testCase, file.judge.fingerprint);
    const needsRegrading = Boolean(!isGradedAlike && hasSameChecks && kept && !kept.night);
    // With no kept answers to grade again, the counts of a former default judge are the best there is.
    const holdsCounts =
      isGradedAlike || Boolean(hasSameChecks && !needsRegrading && hasFormerDefaultJudge(file, suite.judge));
    const isRecorded = holdsCounts || needsRegrading;

    const hasMoved = isTag || (isRecorded && entry?.key !== trial.key);
    const frozenTrial = hasMoved ? await frozenTrialOf(trial) : trial;
    const commit = !frozenTrial ? 'lost' : frozenTrial.key === trial.key ? 'same' : 'runnable';
    isElsewhere ||= hasMoved && !isTag && commit === 'same';
    const isCompared = isRecorded || (isTag && commit === 'runnable');
    const subject: Subject = {
      case: testCase.id,
      target: target.label,
      tags: testCase.tags,
      isNew: !isCompared,
      isChecked: true,
      base: isTag && isCompared ? 'runnable' : 'recorded',
      record: holdsCounts ? entry : undefined,
      drawCost: 1,
    };
    plan.entries.push({
      subject,
      commit,
      isJudged,
      kept: isJudged && isRecorded ? (kept?.samples.map(({ outcome }) => outcome) ?? []) : [],
      needsRegrading,
      trial,
      frozenTrial: commit === 'runnable' ? frozenTrial : undefined,
      label,
      lacksAnswers: isGradedAlike && !kept,
      answersFrom: kept?.night,
    });
  }
  // With nothing to compare, the absolute limits hold over all cases.
  if (plan.entries.every(({ subject }) => subject.isNew))
    for (const { subject } of plan.entries) subject.base = 'absent';
  if (isElsewhere) {
    plan.warnings.push({
      message:
        "The baseline's commit no longer sends what the baseline recorded, so something outside git differs, such as a variable or an address. That counts as the provider's part.",
    });
  }
  return plan;
}

/** Checks the baseline's commit out when it is first needed. Without it the night goes on, and splits less. */
function frozenTrials(
  context: Context,
  reference: Baseline | string | undefined,
  plan: NightPlan,
): (trial: Trial) => Promise<Trial | undefined> {
  const { head } = context;
  const load = once(async () => {
    try {
      const { root, isInGit } = await head.tree();
      if (!isInGit) refuse(undefined, 'This is not a git repository.');
      plan.commit = await frozenCommit(head, reference, { root, tip: 'HEAD' });
      const { sideAt } = await import('../checkout/side.ts');
      const side =
        (await sideAt(plan.commit, 'baseline', context)) ??
        refuse(undefined, "The baseline's commit has no such suite.");
      return { side, targets: pairTargets(side.suite, head.suite) };
    } catch (error) {
      if (!(error instanceof InputError) || typeof reference === 'string') throw error;
      const [{ message = '', fix = undefined } = {}] = error.problems;
      plan.warnings.push({ message: `Merged changes can't be told from the provider. ${message}`, fix });
      return undefined;
    }
  });
  return async ({ target, testCase, judge, provider }) => {
    // An endpoint runs today's code, whichever commit calls it.
    const frozen = provider.kind === 'endpoint' ? undefined : await load();
    const frozenTarget = frozen?.targets.get(target);
    if (!frozen || !frozenTarget) return undefined;
    // An edit to the case's input is a merged change too.
    const old = caseIn(frozen.side.suite, testCase.id);
    const borrowed =
      old && !hasSameInput(old, testCase) ? { ...testCase, written: old.written, vars: old.vars } : testCase;
    return trialOn(frozen.side, frozenTarget, { testCase: borrowed, owner: head.suite, judge });
  };
}
