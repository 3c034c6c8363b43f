/** The reasoning of a nightly run, as a pure procedure that asks for draws. docs/drift.md has the method. */

import type { Decision, Finding } from '../decide/decision.ts';
import { allowedCases, exceeds } from '../decide/limits.ts';
import { levelOf, lostOverHalf, type Measure, metric, PASS, SCORE } from '../decide/measure.ts';
import type { Question } from '../decide/question.ts';
import { tallyOf } from '../run/tally.ts';
import { median, sumBy } from '../support/numbers.ts';
import { groupBy } from '../support/values.ts';
import { type Asking, graded, type Observed, type Watched } from './evidence.ts';
import { judgeMove, judgeMoved } from './judge-move.ts';
import { Logbook } from './logbook.ts';
import { withRoomForLuck } from './luck.ts';
import type { Attribution, JudgeReport, Split } from './result.ts';
import { attribute, isCloseCall, splitOf } from './split.ts';

export interface NightQuestion extends Omit<Question, 'subjects'> {
  watched: readonly Watched[];
  /** Of each case, before anything looks worse. */
  samples: number;
}

export interface NightReading {
  decision: Decision;
  findings: (Finding & Attribution)[];
  /** In the order of the question. */
  observed: Observed[];
  split?: Split;
  scoreSplit?: Split;
  judgeMoved?: JudgeReport['moved'];
}

/** What a finding about a mean was measured over. */
interface Mean {
  members: Observed[];
  measure: Measure;
}

/** Of the baseline's commit and of the kept answers, while nothing looks worse: enough for the trend. */
const QUIET_SAMPLES = 2;
const SAMPLES_OF_BROKEN_CASE = 10;
const SOLID_RECORD = 0.75;
const MOST_ROUNDS = 5;

export function* watchNight(question: NightQuestion): Asking<NightReading> {
  const log = new Logbook(question.watched);
  const observed = log.cases;
  const limits = withRoomForLuck(question.limits, observed, question.bestOf ?? 1);
  const withKept = observed.filter(({ kept }) => kept.length > 0);

  yield* log.fill(withKept, 'regraded', (it) => Math.min(it.kept.length, it.needsRegrading ? Infinity : QUIET_SAMPLES));
  for (const { subject, regraded } of withKept.filter(({ needsRegrading }) => needsRegrading))
    subject.record = graded(regraded).length > 0 ? tallyOf(graded(regraded)) : undefined;
  const decision = yield* log.decide({ ...question, limits: { ...limits, samples: question.samples } });
  dismissThinRecords(decision);

  const isQuiet = decision.findings.length === 0;
  const looksMoved = [PASS, SCORE].some((measure) =>
    exceeds(Math.abs(judgeMove(withKept, measure)), limits.maxDrop / 2),
  );
  if (!isQuiet || looksMoved) yield* log.fill(withKept, 'regraded', ({ kept }) => kept.length);
  const broken = new Set(decision.findings.map((it) => `${it.target} ${it.case}`));
  const isMeanOver = decision.findings.some(({ kind }) => kind !== 'regression');
  const changed = observed.filter(canSplitChanges);
  const samplesOfOthers = isMeanOver ? question.samples : QUIET_SAMPLES;
  yield* log.fill(changed, 'frozen', ({ subject }) =>
    broken.has(`${subject.target} ${subject.case}`) ? SAMPLES_OF_BROKEN_CASE : samplesOfOthers,
  );

  const rated = observed.filter(
    ({ subject: { case: id, target } }) => !question.isWaived?.({ kind: 'regression', target, case: id }),
  );
  const drops = decision.findings.filter((finding) => finding.case === undefined && !question.isWaived?.(finding));
  yield* settleCloseCalls(
    log,
    drops.map((finding) => scopeOf(finding, rated)),
    question.samples,
    decision.budgetLeft ?? 0,
  );

  const unread = withKept.filter(({ regraded }) => graded(regraded).length < regraded.length).length;
  const allowed = allowedCases(limits.maxErrors, observed.length);
  if (unread > allowed && !decision.doubts.some(({ kind }) => kind === 'errors'))
    decision.doubts.push({ kind: 'errors', count: unread, limit: allowed });
  const even = withEvenSamples(rated);
  const byCase = new Map(observed.map((it) => [`${it.subject.target} ${it.subject.case}`, it]));
  return {
    decision,
    findings: decision.findings.map((finding) => {
      const own = byCase.get(`${finding.target} ${finding.case}`);
      if (own) return { ...finding, ...attributeCase(own) };
      const { members, measure } = scopeOf(finding, even);
      return { ...finding, ...attribute(members, measure) };
    }),
    observed,
    split: splitOf(even, PASS),
    scoreSplit: splitOf(even, SCORE),
    judgeMoved: judgeMoved(withKept, limits.maxDrop),
  };
}

/**
 * A case that the baseline often failed too can't be shown to have broken, however many samples tonight buys.
 * It is flaky, and no reason to leave the night undecided.
 */
function dismissThinRecords(decision: Decision): void {
  for (const decided of decision.cases) {
    const { state, base, subject } = decided;
    if (state === 'suspect' && subject.record && base.passes > 0 && base.passes < SOLID_RECORD * base.samples)
      decided.state = 'flaky';
  }
  if (decision.cases.some(({ state }) => state === 'suspect')) return;
  decision.doubts = decision.doubts.filter((it) => it.kind !== 'inconclusive' || it.suspected.kind !== 'regression');
  if (decision.verdict === 'undecided' && decision.doubts.length === 0) decision.verdict = 'pass';
}

/** Suspects get more samples than other cases, which would tilt a mean. So none keeps more than most have. */
function withEvenSamples(cases: readonly Observed[]): Observed[] {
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

function scopeOf({ kind, target, tag, metric: named }: Finding, rated: readonly Observed[]): Mean {
  const members = rated.filter(
    ({ subject }) => subject.target === target && (tag === undefined || subject.tags.includes(tag)),
  );
  return { members, measure: named === undefined ? (kind === 'score-drop' ? SCORE : PASS) : metric(named) };
}

/** Draws more of the baseline's commit while the cause of a drop is in doubt, as far as the budget goes. */
function* settleCloseCalls(log: Logbook, means: readonly Mean[], samples: number, budget: number): Asking<void> {
  let left = budget;
  for (let size = 2 * samples; size <= MOST_ROUNDS * samples; size += samples) {
    const close = means.filter(({ members, measure }) => isCloseCall(withEvenSamples(members), measure));
    const cases = [...new Set(close.flatMap(({ members }) => members))].filter(canSplitChanges);
    left -= sumBy(cases, (it) => Math.max(0, size - it.frozen.length) * log.costOf(it));
    if (left < 0) return;
    yield* log.fill(cases, 'frozen', () => size);
  }
}

function canSplitChanges({ commit, subject }: Observed): boolean {
  return commit === 'runnable' && subject.record !== undefined;
}

/** The causes of several findings together, the most frequent first. A judge that moved is always one. */
export function causesOf(findings: readonly Attribution[], hasJudgeMoved: boolean): Attribution {
  const named = [...findings.flatMap(({ causes }) => causes), ...(hasJudgeMoved ? (['judge'] as const) : [])];
  const causes = [...groupBy(named, (cause) => cause)].sort(([, one], [, other]) => other.length - one.length);
  const candidates = [...new Set(findings.flatMap((finding) => finding.candidates ?? []))];
  return { causes: causes.map(([cause]) => cause), candidates: candidates.length > 0 ? candidates : undefined };
}
