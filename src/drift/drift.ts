import { leakRefusal } from '../audit/findings.ts';
import { requireDefaultBranch } from '../baseline/default-branch.ts';
import { type GradedSlot, KeptAnswers } from '../baseline/kept-answers.ts';
import { type BaselineOptions, DEFAULT_SAMPLES, samplesOf, saveBaseline, ungradedOf } from '../baseline/record.ts';
import type { Context } from '../checkout/side.ts';
import { limitsOf } from '../gate/limits.ts';
import { emptyResult } from '../gate/summarise.ts';
import { type Baseline, readBaseline } from '../records/baseline.ts';
import { contenders } from '../records/history.ts';
import { recordPath } from '../records/paths.ts';
import { signature } from '../records/signature.ts';
import { readWaivers } from '../records/waivers.ts';
import { checkOutputs, spareInputs, writeOutputs } from '../report/files/outputs.ts';
import { Budget, callsOf } from '../run/budget.ts';
import { openSampler, type Sampler } from '../run/sampler.ts';
import { loadHead, type Side } from '../run/side.ts';
import { prepareTrials } from '../run/trial.ts';
import { warningsOf } from '../run/warnings.ts';
import { baselineTag } from '../suite/gate-settings.ts';
import { withCleanup } from '../support/cleanup.ts';
import { locate } from '../support/locate.ts';
import { InputError, type Problem, refuse } from '../support/problems.ts';
import { Waivers } from '../waivers/waivers.ts';
import { describeNight, nightOf, type Tonight } from './describe.ts';
import { NightDrawer } from './drawing.ts';
import { Journal } from './journal.ts';
import { watchNight } from './night.ts';
import { type Planned, planNight } from './plan.ts';
import type { BaselineUpdate, DriftResult } from './result.ts';

export interface DriftOptions extends BaselineOptions {
  /** Also writes tonight's samples as the baseline, unless there is something against that. */
  updateBaseline?: boolean;
}

const RECORD_AGAIN = 'Record one with "evalatch drift --update-baseline" or "evalatch baseline".';

/** The nightly run: has the suite moved since the baseline, and what moved it? Bad input gives an undecided result. */
export async function drift(options: DriftOptions = {}): Promise<DriftResult> {
  checkOutputs('drift', options);
  let head: Side | undefined;
  const result = await withCleanup(async (defer): Promise<DriftResult> => {
    let sampler: Sampler | undefined;
    try {
      head = await loadHead(options, defer);
      spareInputs(options, head.suite.workspace.inputs.files);
      sampler = await openSampler(head.suite, options, defer);
      return await runNight({ head, options, defer }, sampler, options);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const empty = { ...emptyResult(), ...(sampler && { usage: sampler.usage }), findings: [], waivers: [] };
      const problems = await locate(error.problems);
      return {
        ...empty,
        kind: 'drift',
        lang: head?.suite.lang ?? error.lang ?? 'en',
        causes: [],
        served: [],
        uncompared: 0,
        history: [],
        problems,
      };
    }
  });
  await writeOutputs(result, options, head);
  return result;
}

async function runNight(context: Context, sampler: Sampler, options: DriftOptions): Promise<DriftResult> {
  const { head } = context;
  const { suite } = head;
  const { gate } = suite;
  const tag = baselineTag(gate);
  const baseline = tag ? undefined : readBaseline(suite);
  await requireSense(head, tag ?? baseline, options);
  const trials = (await prepareTrials(head)).filter(({ testCase }) => testCase.checks.length > 0);
  if (trials.length === 0) refuse(undefined, 'No case has a check, so there is nothing to measure.');

  const written = readWaivers(suite);
  const waivers = new Waivers({ written, merged: written, gate });
  const kept = new KeptAnswers(sampler.store, baseline);
  const plan = await planNight(context, trials, tag ?? baseline, kept);
  if (baseline?.targets && !options.updateBaseline && plan.entries.every(({ subject }) => subject.isNew))
    refuse(undefined, 'No case is graded as it was for the baseline, so there is nothing to compare.', RECORD_AGAIN);
  const budget = new Budget(
    gate.budget,
    plan.entries.map(({ trial }) => callsOf(trial)),
  );
  for (const { subject, trial } of plan.entries) subject.drawCost = budget.costOf(callsOf(trial), undefined);
  sampler.expect(plan.entries.flatMap(({ trial, frozenTrial = [] }) => [trial, frozenTrial].flat()));

  const journal = await Journal.open(head, sampler.store);
  const drawer = new NightDrawer({ sampler, kept, budget, at: journal.at });
  const tonight: Tonight = { suite, baseline, plan, sampler, kept, drawer, waivers, written };
  const reading = await drawer.run(
    watchNight({
      watched: plan.entries,
      limits: { ...limitsOf(gate, budget, baseline), maxOutputDrift: undefined },
      isWaived: waivers.excuses,
      samples: options.samples ?? DEFAULT_SAMPLES,
      bestOf: contenders(journal.earlier, baseline),
    }),
  );
  const tree = await head.tree();
  const name = tag ?? suite.workspace.nameOf(recordPath(suite, 'baseline'));
  const commit = plan.commit ?? baseline?.commit;
  const result: DriftResult = {
    ...(await describeNight(tonight, reading)),
    lang: suite.lang,
    description: suite.description,
    head: {
      name: 'HEAD',
      commit: await tree.commit(),
      hasUncommittedEdits: (await head.hasUncommittedEdits()) || undefined,
    },
    base: tag || baseline ? { name, commit } : undefined,
    baseline:
      tag || baseline
        ? { name, commit, passRate: baseline && baseline.passRate / 100, updatedAt: baseline?.updatedAt }
        : undefined,
    history: journal.earlier,
  };

  const notes: Problem[] = [];
  if (tag) {
    notes.push({
      message: `The tag ${tag} holds no counts, so only merged changes are measured.`,
      fix: 'Use a baseline file to watch the provider and the judge too.',
    });
  }
  // The gate's screen looks for base's answer in the first slot, so the next change need not pay for it.
  for (const entry of plan.entries) {
    const [first] = drawer.todayOf(entry);
    if (first) await sampler.lend(first.trial, first.slot, 0);
  }
  if (result.verdict === 'pass') await keepStandIns(tonight, journal.at, options);
  if (options.updateBaseline) result.update = await updateBaseline(head, tonight, result, options, notes);
  // A night with errors stays open, so that running it again pays only for what is missing.
  const isFinished = result.verdict === 'block' || !result.doubts.some(({ kind }) => kind === 'errors');
  if (isFinished) result.history = await journal.close(nightOf(result, journal.at));
  return { ...result, warnings: await warningsOf(suite, sampler, [...plan.warnings, ...notes]) };
}

/** Whatever would waste the night is refused before it is paid for. */
async function requireSense(
  head: Side,
  reference: Baseline | string | undefined,
  options: DriftOptions,
): Promise<void> {
  if (options.subset) refuse(undefined, 'drift runs the whole suite.', 'Leave out --subset.');
  if (!options.updateBaseline) {
    if (!reference) refuse(undefined, 'There is no baseline to compare with.', RECORD_AGAIN);
    if (options.reason !== undefined) refuse(undefined, '--reason goes with --update-baseline.');
    return;
  }
  if (typeof reference === 'string')
    refuse(
      undefined,
      `gate.baseline names the git tag "${reference}", so there is no file to write.`,
      'Leave out --update-baseline.',
    );
  if (!options.anyBranch) await requireDefaultBranch(head);
  if (options.reason !== undefined) await signature(head.suite, options);
}

/** The samples that every case got. Those drawn to confirm a suspicion would bias the counts. */
function fairSamples({ suite, drawer }: Tonight, entries: readonly Planned[], { samples }: DriftOptions): GradedSlot[] {
  return entries.flatMap((entry) => drawer.todayOf(entry).slice(0, samplesOf(suite, entry.trial.testCase, samples)));
}

/** Where the baseline's answers are lost, a quiet night's let later nights tell the judge from the provider. */
async function keepStandIns(tonight: Tonight, night: string, options: DriftOptions): Promise<void> {
  const { plan, kept, sampler } = tonight;
  const samples = fairSamples(
    tonight,
    plan.entries.filter(({ lacksAnswers }) => lacksAnswers),
    options,
  );
  const sound = samples.filter(({ grade }) => grade.status === 'pass' || grade.status === 'fail');
  await kept.keep(sampler, sound, { night, labels: plan.labels });
}

async function updateBaseline(
  head: Side,
  tonight: Tonight,
  { verdict }: DriftResult,
  options: DriftOptions,
  notes: Problem[],
): Promise<BaselineUpdate> {
  const { suite, plan, sampler } = tonight;
  const file = suite.workspace.nameOf(recordPath(suite, 'baseline'));
  const samples = fairSamples(tonight, plan.entries, options);
  if (ungradedOf(samples).length > 0) return { file, status: 'errors' };
  if (verdict !== 'pass' && options.reason === undefined) return { file, status: 'alarm' };
  const leak = await leakRefusal(suite);
  if (leak) {
    notes.push(leak);
    return { file, status: 'leaks' };
  }
  const { refusal } = await saveBaseline(head, sampler, samples, options);
  return { file, status: refusal ? 'lower' : 'written' };
}
