/** Puts a night's reading into the form that reports take. */

import type { KeptAnswers } from '../baseline/kept-answers.ts';
import { judgeFingerprint } from '../checks/judge-fingerprint.ts';
import { judgesOf } from '../checks/judges-in-use.ts';
import { looksWorse } from '../decide/decision.ts';
import { PASS } from '../decide/measure.ts';
import { attributeFloor } from '../gate/limits.ts';
import type { SampleReport } from '../gate/result.ts';
import { ownVars, summarise, verdictOf } from '../gate/summarise.ts';
import type { Baseline } from '../records/baseline.ts';
import type { Night } from '../records/history.ts';
import type { FileWaiver } from '../records/waivers.ts';
import type { Sampler } from '../run/sampler.ts';
import type { Suite } from '../suite/suite.ts';
import { clamp } from '../support/numbers.ts';
import { ANSWER_KEPT, excerpt } from '../text/excerpt.ts';
import type { Waivers } from '../waivers/waivers.ts';
import { attributeCase, causesOf } from './causes.ts';
import type { NightDrawer } from './drawing.ts';
import type { NightReading } from './night.ts';
import type { NightPlan, Planned } from './plan.ts';
import type { DriftCase, DriftResult, JudgeReport, Served, WaiverReview } from './result.ts';
import { regradings } from './split.ts';

export interface Tonight {
  suite: Suite;
  baseline?: Baseline;
  plan: NightPlan;
  sampler: Sampler;
  kept: KeptAnswers;
  drawer: NightDrawer;
  waivers: Waivers;
  written: FileWaiver[];
}

export async function describeNight(tonight: Tonight, reading: NightReading): Promise<DriftResult> {
  const { suite, plan, drawer, waivers, sampler } = tonight;
  const { decision, observed, split, scoreSplit, judgeMoved } = reading;
  const planned = new Map(observed.map(({ subject }, index) => [subject, plan.entries[index] as Planned]));
  const earlier = new Map<Planned, SampleReport[]>();
  for (const entry of plan.entries) earlier.set(entry, await earlierAnswers(entry, tonight));
  const summary = summarise(decision, ({ subject }) => {
    const entry = planned.get(subject) as Planned;
    const { testCase } = entry.trial;
    return {
      name: testCase.name,
      vars: ownVars(testCase),
      base: earlier.get(entry) ?? [],
      head: drawer.todayOf(entry).map(({ report }) => report),
    };
  });
  const byCase = new Map(observed.map((it) => [`${it.subject.target} ${it.subject.case}`, it]));
  const cases = summary.cases.map((report): DriftCase => {
    const own = byCase.get(`${report.target} ${report.id}`);
    return own && looksWorse(report) ? { ...report, ...attributeCase(own) } : report;
  });

  const findings = reading.findings.flatMap((finding) =>
    attributeFloor(finding, suite.gate).map((worded) => ({ ...finding, ...worded, waiver: waivers.accept(worded) })),
  );
  const uncompared = plan.entries.filter(({ subject }) => subject.isNew).length;
  return {
    ...summary,
    kind: 'drift',
    verdict: judgeMoved ? 'block' : verdictOf({ ...summary, findings }),
    ...causesOf(
      findings.filter(({ waiver }) => !waiver),
      judgeMoved !== undefined,
    ),
    comparison: uncompared < plan.entries.length ? 'made' : 'none',
    maxDrop: suite.gate.maxDrop,
    findings,
    split,
    scoreSplit,
    judge: judgeReport(tonight, reading),
    served: servedModels(tonight),
    uncompared,
    waivers: reviewWaivers(tonight, cases),
    usage: sampler.usage,
    history: [],
    cases,
  };
}

/** The baseline's own answers, else those of its commit tonight, else those of the night that stands in. */
async function earlierAnswers(entry: Planned, { kept, drawer }: Tonight): Promise<SampleReport[]> {
  const own = entry.subject.isNew ? undefined : await kept.get(entry.label, entry.subject.case);
  const frozen = drawer.frozenOf(entry);
  if (!own || (own.night && frozen.length > 0)) return frozen;
  return own.samples.map(({ answer, outcome: { status, score } }) => {
    return { status, score, answer: excerpt(answer.output, ANSWER_KEPT), checks: [] };
  });
}

function judgeReport(
  { suite, baseline, plan }: Tonight,
  { observed, judgeMoved }: NightReading,
): JudgeReport | undefined {
  const judged = plan.entries.filter(({ isJudged }) => isJudged);
  const inUse = judgesOf(suite.cases, suite.judge);
  const judge = inUse.get(judgeFingerprint(suite.judge)) ?? inUse.values().next().value;
  if (!judge) return undefined;
  const moves = observed.flatMap((it) => regradings(it, PASS));
  const wasAnother = baseline?.judge && baseline.judge.fingerprint !== judgeFingerprint(suite.judge);
  return {
    id: judge.id,
    fingerprint: judgeFingerprint(judge),
    replaces: wasAnother ? baseline.judge?.id : undefined,
    regraded: moves.length,
    nowFailing: moves.filter((move) => move < 0).length,
    nowPassing: moves.filter((move) => move > 0).length,
    answersFrom: judged.find(({ answersFrom }) => answersFrom)?.answersFrom,
    casesWithoutAnswers: judged.filter(({ lacksAnswers }) => lacksAnswers).length,
    moved: judgeMoved,
  };
}

function servedModels({ suite, baseline, plan, sampler }: Tonight): Served[] {
  const targets = suite.targets.map(({ label, provider }) => ({
    name: label,
    before: baseline?.targets?.[plan.labels.get(label) ?? label]?.served ?? [],
    now: sampler.served(provider),
  }));
  const judge = {
    name: suite.judge.id,
    isJudge: true,
    before: baseline?.judge?.served ?? [],
    now: sampler.served(suite.judge),
  };
  return [...targets, ...(baseline?.judge ? [judge] : [])].filter(({ now }) => now.length > 0);
}

/** The gate lists the file's waivers first, in their order. */
function reviewWaivers({ waivers, written }: Tonight, cases: readonly DriftCase[]): WaiverReview[] {
  const failing = cases.filter(({ head }) => head.passes < head.samples / 2);
  return waivers.listed.map((listed, index) => {
    const waived = written[index]?.findings ?? [];
    const isCovered = ({ id, target }: DriftCase): boolean =>
      waived.some(
        (it) =>
          (it.case === id || (it.kind === 'yardstick' && it.about?.includes(id))) && (it.target ?? target) === target,
      );
    return { ...listed, stillFailing: [...new Set(failing.filter(isCovered).map(({ name }) => name))] };
  });
}

/** The history's line for a night that has a pass rate. */
export function nightOf(result: DriftResult, at: string): Night {
  const { head, verdict, causes, passRate, baseline, split, tags, cases, served, update, usage } = result;
  // Adding 0 turns -0 into 0.
  const short = (rate: number | undefined): number => Number((rate ?? 0).toFixed(4)) + 0;
  const byTag = Object.entries(tags).flatMap(([tag, rates]) =>
    rates.head === undefined ? [] : [[tag, short(rates.head)]],
  );
  const broken = [...new Set(cases.filter(({ state }) => state === 'broken').map(({ id }) => id))];
  const part = (name: keyof NonNullable<typeof split>): number => clamp(short(split?.[name].estimate), -1, 1);
  return {
    at,
    commit: head?.commit,
    isAlarm: verdict === 'block',
    causes,
    passRate: short(passRate.head),
    baseline: baseline && { passRate: short(passRate.base ?? baseline.passRate), updatedAt: baseline.updatedAt },
    split: split && {
      changes: part('changes'),
      provider: part('provider'),
      judge: part('judge'),
      unsplit: part('unsplit'),
    },
    tags: byTag.length > 0 ? Object.fromEntries(byTag) : undefined,
    broken: broken.length > 0 ? broken : undefined,
    served: [...new Set(served.flatMap(({ now }) => now))],
    offeredAsBaseline: update?.status === 'written' || update?.status === 'lower' || undefined,
    calls: usage.calls,
    costUsd: Number(usage.costUsd.toFixed(6)),
  };
}
