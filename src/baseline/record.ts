import { leakRefusal } from '../audit/findings.ts';
import { usesSuitesJudge } from '../checks/check.ts';
import { judgeFingerprint } from '../checks/judge-fingerprint.ts';
import { BASELINE_VERSION, type Baseline, baselineText, readBaseline } from '../records/baseline.ts';
import { recordPath } from '../records/paths.ts';
import { signature } from '../records/signature.ts';
import { checkOutputs, spareInputs, writeOutputs } from '../report/files/outputs.ts';
import type { Language } from '../report/messages/index.ts';
import { percent } from '../report/numbers.ts';
import type { RunOptions } from '../run/options.ts';
import { openSampler, type Sampler } from '../run/sampler.ts';
import { resumeAttempt } from '../run/second-chance.ts';
import { loadHead, type Side } from '../run/side.ts';
import { tallyOf } from '../run/tally.ts';
import { gradingKey, prepareTrials } from '../run/trial.ts';
import { noUsage, type Usage } from '../run/usage.ts';
import { warningsOf } from '../run/warnings.ts';
import { baselineTag } from '../suite/gate-settings.ts';
import type { Case, Suite } from '../suite/suite.ts';
import { type Defer, withCleanup } from '../support/cleanup.ts';
import { saveFile } from '../support/paths.ts';
import { type LocatedProblem, refuse } from '../support/problems.ts';
import { redact } from '../support/secrets.ts';
import { getOrAdd, groupBy } from '../support/values.ts';
import { requireDefaultBranch } from './default-branch.ts';
import { type GradedSlot, KeptAnswers } from './kept-answers.ts';
import { lowering } from './lowering.ts';

export interface BaselineOptions extends RunOptions {
  /** Of each case. */
  samples?: number;
  /** Accepts a result below the present baseline. */
  reason?: string;
  by?: string;
  /** Record although this is not the default branch. */
  anyBranch?: boolean;
}

export interface RecordedBaseline {
  file: string;
  /** Absent where a leak stopped it before anything was drawn. */
  baseline?: Baseline;
  /** Set where nothing was written: a prompt leaks a case, or the result is lower and no reason was given. */
  refusal?: LocatedProblem;
  usage: Usage;
  warnings: LocatedProblem[];
}

export interface BaselineResult extends RecordedBaseline {
  kind: 'baseline';
  createdAt: string;
  lang: Language;
  verdict: 'pass' | 'block';
}

export const DEFAULT_SAMPLES = 5;
/** With a larger share of its cases crashing, the app is down. */
const MOST_CRASHING = 0.5;

/** Records how the working tree does on every case, for later changes to be held against. */
export function recordBaseline(options: BaselineOptions = {}): Promise<BaselineResult> {
  checkOutputs('baseline', options);
  return withCleanup(async (defer) => {
    const side = await loadHead(options, defer);
    spareInputs(options, side.suite.workspace.inputs.files);
    const recorded = await record(side, options, defer);
    const verdict = recorded.refusal ? 'block' : 'pass';
    const createdAt = new Date().toISOString();
    const result: BaselineResult = { kind: 'baseline', createdAt, lang: side.suite.lang, verdict, ...recorded };
    await writeOutputs(result, options, side);
    return result;
  });
}

async function record(side: Side, options: BaselineOptions, defer: Defer): Promise<RecordedBaseline> {
  const { suite } = side;
  const tag = baselineTag(suite.gate);
  if (options.subset)
    refuse(
      undefined,
      'A baseline holds the whole suite.',
      'Leave out --subset: a subset is compared with its part of it.',
    );
  if (tag)
    refuse(
      undefined,
      `gate.baseline names the git tag "${tag}", so there is no file to write.`,
      'Move the tag instead.',
    );
  if (!options.anyBranch) await requireDefaultBranch(side);
  // A damaged file is refused before any call is paid for.
  readBaseline(suite);

  const trials = (await prepareTrials(side)).filter(({ testCase }) => testCase.checks.length > 0);
  if (trials.length === 0) refuse(undefined, 'No case has a check, so there is nothing to record.');
  const refusal = await leakRefusal(suite);
  const file = suite.workspace.nameOf(recordPath(suite, 'baseline'));
  if (refusal) return { file, refusal, usage: noUsage(), warnings: [] };
  const sampler = await openSampler(suite, options, defer);
  const noteFailure = await resumeAttempt(sampler, side);
  sampler.expect(trials);
  const draws = trials.flatMap((trial) =>
    Array.from({ length: samplesOf(suite, trial.testCase, options.samples) }, (_, slot) => ({ trial, slot })),
  );
  const graded = await sampler.each(draws, async ({ trial, slot }) => ({
    trial,
    slot,
    grade: (await sampler.draw(trial, slot)).grade,
  }));
  if (graded.some(({ grade }) => grade.status !== 'pass')) await noteFailure('failures');
  const saved = await saveBaseline(side, sampler, graded, options);
  return { ...saved, usage: sampler.usage, warnings: await warningsOf(suite, sampler) };
}

export function samplesOf({ gate }: Suite, { tags }: Case, samples = DEFAULT_SAMPLES): number {
  return Math.max(samples, ...tags.map((tag) => gate.tags[tag]?.samples ?? 0));
}

/** A case that always crashes is a known failure, so long as others show that the app runs. */
export function ungradedOf(graded: readonly GradedSlot[]): GradedSlot[] {
  const byTrial = [...groupBy(graded, ({ trial }) => trial).values()];
  const crashing = byTrial.filter((own) => own.every(({ grade }) => grade.status === 'crash'));
  const known = new Set(crashing.length <= byTrial.length * MOST_CRASHING ? crashing.flat() : []);
  return graded.filter((it) => it.grade.status === 'error' || (it.grade.status === 'crash' && !known.has(it)));
}

/** Writes these samples as the baseline, unless one has an error, or they lower it without a reason. */
export async function saveBaseline(
  side: Side,
  sampler: Sampler,
  graded: readonly GradedSlot[],
  signer: Pick<BaselineOptions, 'reason' | 'by'>,
): Promise<Pick<RecordedBaseline, 'file' | 'baseline' | 'refusal'>> {
  const { suite } = side;
  const errors = ungradedOf(graded);
  if (errors[0]) {
    const message = `No baseline was written: ${errors.length} of ${graded.length} samples could not be graded. ${errors[0].grade.reason}`;
    refuse(
      errors[0].trial.testCase.origin,
      message,
      'Run it again once that is mended; finished calls are not paid for twice.',
    );
  }
  const before = readBaseline(suite);
  const baseline = await baselineOf(side, sampler, graded);
  const path = recordPath(suite, 'baseline');
  const file = suite.workspace.nameOf(path);
  const lower = before && lowering(before, baseline, suite);
  if (lower && signer.reason === undefined) {
    const message = `No baseline was written: the result is lower than the present one, ${percent(lower.from)} → ${percent(lower.to)}.`;
    return { file, baseline, refusal: { file, message, fix: 'If that is accepted, say why with --reason "…".' } };
  }
  if (lower)
    baseline.lowered = { ...(await signature(suite, signer)), from: before.passRate, at: new Date().toISOString() };
  await new KeptAnswers(sampler.store, baseline).keep(sampler, graded);
  await saveFile(path, redact(baselineText(baseline)));
  return { file, baseline };
}

async function baselineOf(side: Side, sampler: Sampler, graded: readonly GradedSlot[]): Promise<Baseline> {
  const targets = new Map<string, NonNullable<Baseline['targets']>[string]>();
  for (const [trial, own] of groupBy(graded, (sample) => sample.trial)) {
    const { label, provider } = trial.target;
    const { cases } = getOrAdd(targets, label, () => ({
      served: sampler.served(provider),
      cases: Object.create(null),
    }));
    cases[trial.testCase.id] = {
      ...tallyOf(own.map(({ grade }) => grade)),
      key: trial.key,
      grading: gradingKey(trial),
    };
  }
  const { judge, cases } = side.suite;
  const usesJudge = cases.some(({ checks }) => usesSuitesJudge(checks));
  const { passes, samples: total } = tallyOf(graded.map(({ grade }) => grade));
  return {
    formatVersion: BASELINE_VERSION,
    passRate: Number(((100 * passes) / total).toFixed(2)),
    passes,
    total,
    updatedAt: new Date().toISOString(),
    commit: await (await side.tree()).commit(),
    uncommitted: (await side.hasUncommittedEdits()) || undefined,
    judge: usesJudge
      ? { id: judge.id, fingerprint: judgeFingerprint(judge), served: sampler.served(judge) }
      : undefined,
    targets: Object.fromEntries(targets),
  };
}
