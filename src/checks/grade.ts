import type { Outcome, Status } from '../decide/evidence.ts';
import { exceeds } from '../decide/limits.ts';
import { CallError } from '../net/call-error.ts';
import { isAnswer, isGarbled } from '../providers/answer.ts';
import type { Answer } from '../providers/provider.ts';
import type { Reasons } from '../report/messages/reasons.ts';
import type { Case } from '../suite/suite.ts';
import { clamp, sumBy } from '../support/numbers.ts';
import { InputError, messageOf } from '../support/problems.ts';
import { excerpt } from '../text/excerpt.ts';
import { type Check, type Observation, type Observer, type Specimen, singleChecks, Ungradable } from './check.ts';

export interface CheckResult {
  check: Check;
  /** `skipped`: a judged check that a failed rule made pointless. */
  status: Status | 'skipped';
  score: number;
  /** The check measured a degree, rather than pass or fail. */
  isGraded: boolean;
  reason: string;
  /** Named scores that the user's code gave. */
  metrics?: Record<string, number>;
  /** Those of an `assert-set`. */
  results?: CheckResult[];
}

/** Pass, fail or error, from the checks on a sample. */
export interface Grade extends Outcome {
  /** The weighted mean of all checks. */
  overall: number;
  /** Why it did not pass. */
  reason?: string;
  results: CheckResult[];
}

export function ungraded(status: 'crash' | 'error', reason: string): Grade {
  return { status, overall: 0, reason: excerpt(reason, 1000), results: [] };
}

/** What is no answer fails every check, whatever it asks: a `not-` check would hold for it. Else `undefined`. */
export function unanswered(answer: Answer, checks: readonly Check[], say: Reasons): Grade | undefined {
  if (isAnswer(answer)) return undefined;
  const ranOut = answer.finishReason === 'length';
  if (!ranOut && singleChecks(checks).some(({ written }) => expectsNothing(written))) return undefined;
  const reason = say.noAnswer[answer.cutBy === 'default' ? 'cutOff' : ranOut ? 'ranOut' : 'empty'];
  const failed = (check: Check): CheckResult => ({
    check,
    status: 'fail',
    score: 0,
    isGraded: check.isJudged,
    reason,
    results: 'checks' in check.method ? check.method.checks.map(failed) : undefined,
  });
  const results = checks.map(failed);
  const score = results.some(({ isGraded }) => isGraded) ? 0 : undefined;
  return { status: 'fail', reason, overall: 0, score, metrics: metricsOf(results), results };
}

/** `equals: ""` is how a case says that silence is right. */
export function expectsNothing({ type, value }: Check['written']): boolean {
  return type === 'equals' && value === '';
}

/** Rules run first. Once one has failed the case, the judge is not paid. */
export async function grade(
  { checks, threshold }: Pick<Case, 'checks' | 'threshold'>,
  say: Reasons,
  specimenFor: (check: Check) => Specimen,
): Promise<Grade> {
  const run = (check: Check): Promise<CheckResult> =>
    'checks' in check.method
      ? grade(check.method, say, specimenFor).then((inner) => resultOfSet(check, inner))
      : observe(check, check.method, specimenFor(check));
  const ruled = new Map<Check, CheckResult>();
  for (const check of checks) if (!check.isJudged) ruled.set(check, await run(check));
  const isLost =
    threshold === undefined && [...ruled.values()].some(({ check, status }) => check.weight > 0 && status !== 'pass');
  const results = await Promise.all(
    checks.map((check) => ruled.get(check) ?? (isLost ? skipped(check, say) : run(check))),
  );

  const counted = results.filter(({ check }) => check.weight > 0);
  const overall = weightedMean(counted) ?? 1;
  const first = (status: Status): CheckResult | undefined => counted.find((result) => result.status === status);
  const failed = first('fail');
  // A failed check settles the case, unless a threshold lets the others outweigh it.
  const cause = (threshold === undefined ? failed : undefined) ?? first('error') ?? first('crash');
  const isUnderThreshold = threshold !== undefined && exceeds(threshold, overall);
  const shortfall = say.clauses([say.underThreshold(overall.toFixed(2), threshold), failed?.reason]);

  return {
    status: (cause?.status as Status | undefined) ?? (isUnderThreshold ? 'fail' : 'pass'),
    reason: cause?.reason ?? (isUnderThreshold ? shortfall : undefined),
    overall,
    score: withinUnit(weightedMean(counted.filter(({ isGraded }) => isGraded))),
    metrics: metricsOf(results),
    results,
  };
}

function resultOfSet(check: Check, { status, overall, score, reason = '', results }: Grade): CheckResult {
  return { check, status, score: overall, isGraded: score !== undefined, reason, results };
}

function lossIn(answer: Answer): 'cutOff' | 'garbled' | undefined {
  if (answer.cutBy === 'service') return 'cutOff';
  return isGarbled(answer) ? 'garbled' : undefined;
}

async function observe(check: Check, observer: Observer, specimen: Specimen): Promise<CheckResult> {
  // The part that is missing might have held what must not be there.
  const loss = check.isNegated && lossIn(specimen.answer);
  if (loss) return { check, status: 'fail', score: 0, isGraded: check.isJudged, reason: specimen.say.noAnswer[loss] };
  try {
    const observation = await observer(specimen);
    const pass = observation.holds !== check.isNegated;
    const isGraded = observation.score !== undefined;
    const degree = observation.score ?? Number(observation.holds);
    const score = check.isNegated ? 1 - degree : degree;
    return {
      check,
      status: pass ? 'pass' : 'fail',
      score,
      isGraded,
      reason: pass ? excerpt(observation.detail ?? '', 1000) : explain(check, observation, specimen.say),
      metrics: observation.metrics,
    };
  } catch (error) {
    if (error instanceof InputError) throw error;
    // A judge's fault is never the app's; a check that throws may well have been given a bad answer.
    const isOutage = check.isJudged || (error instanceof CallError && error.failure !== 'crash');
    const status = error instanceof Ungradable ? error.status : isOutage ? 'error' : 'crash';
    return {
      check,
      status,
      score: 0,
      isGraded: false,
      reason: excerpt(specimen.say.couldNotGrade(check.type, messageOf(error)), 1000),
    };
  }
}

function skipped(check: Check, say: Reasons): CheckResult {
  return { check, status: 'skipped', score: 0, isGraded: true, reason: say.notJudged };
}

function explain({ type, isNegated }: Check, { expectation, detail }: Observation, say: Reasons): string {
  const expected = expectation && say.expected(expectation, isNegated);
  return excerpt(say.about(type, say.clauses([expected, detail])), 1000);
}

function metricsOf(results: CheckResult[]): Record<string, number> | undefined {
  const all = withInnerResults(results);
  const measured = all.filter(({ check, status }) => check.metric !== undefined && status !== 'skipped');
  const named = all.flatMap(({ metrics }) => (metrics ? Object.entries(metrics) : []));
  if (measured.length + named.length === 0) return undefined;
  const meanOf = (metric?: string): number =>
    withinUnit(weightedMean(measured.filter(({ check }) => check.metric === metric))) ?? 0;
  return Object.fromEntries([
    ...named.map(([name, score]) => [name, withinUnit(score)]),
    ...measured.map(({ check }) => [check.metric, meanOf(check.metric)]),
  ]);
}

function withInnerResults(results: CheckResult[]): CheckResult[] {
  return results.flatMap((result) => (result.results ? [result, ...withInnerResults(result.results)] : result));
}

/** Checks of weight 0 only measure, so among themselves they count equally. */
function weightedMean(results: CheckResult[]): number | undefined {
  if (results.length === 0) return undefined;
  const total = sumBy(results, ({ check }) => check.weight);
  return sumBy(results, ({ check, score }) => score * (total ? check.weight : 1)) / (total || results.length);
}

function withinUnit(score: number | undefined): number | undefined {
  return score === undefined ? undefined : clamp(score, 0, 1);
}
