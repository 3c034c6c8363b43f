/** The reasoning of a nightly run, as a pure procedure that asks for draws. docs/drift.md has the method. */

import type { Decision, Finding } from '../decide/decision.ts';
import { allowedCases, exceeds } from '../decide/limits.ts';
import { PASS, SCORE } from '../decide/measure.ts';
import type { Question } from '../decide/question.ts';
import { tallyOf } from '../run/tally.ts';
import { attributeCase, canSplitChanges, scopeOf, settleCloseCalls, withEvenSamples } from './causes.ts';
import { type Asking, graded, type Observed, type Watched } from './evidence.ts';
import { judgeMove, judgeMoved } from './judge-move.ts';
import { Logbook } from './logbook.ts';
import { withRoomForLuck } from './luck.ts';
import type { Attribution, JudgeReport, Split } from './result.ts';
import { attribute, splitOf } from './split.ts';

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

/** Of the baseline's commit and of the kept answers, while nothing looks worse: enough for the trend. */
const QUIET_SAMPLES = 2;
const SAMPLES_OF_BROKEN_CASE = 10;
const SOLID_RECORD = 0.75;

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
