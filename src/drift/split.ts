/**
 * Today's level less the baseline's is the sum of three steps, each of which changes one thing:
 * the baseline's answers graded again (the judge), its requests sent again (the provider),
 * today's commit (the changes).
 */

import type { Outcome } from '../decide/evidence.ts';
import { exceeds } from '../decide/limits.ts';
import { type Measure, PASS } from '../decide/measure.ts';
import { meanBy, sumBy } from '../support/numbers.ts';
import { graded, type Observed } from './evidence.ts';
import type { Attribution, Cause, Move, Split } from './result.ts';

/** A mean with the variance of that mean. */
interface Estimate {
  value: number;
  variance: number;
}

type Part = keyof Split;
type Steps = Record<Part, Estimate> & { candidates: Cause[] };

const CAUSES: Cause[] = ['changes', 'provider', 'judge'];
const NONE: Estimate = { value: 0, variance: 0 };
const Z_95 = 1.96;
/** A lesser cause is named where it is this many standard errors from nothing, and this share of the main one. */
const LESSER = { errors: 3.5, share: 0.25 };
/** In standard errors. */
const CLEAR_LEAD = 2;

/** Each case weighs the same. `undefined` where no case has the measure on both sides. */
export function splitOf(cases: readonly Observed[], measure: Measure): Split | undefined {
  const all = cases.flatMap((observed) => stepsOf(observed, measure) ?? []);
  if (all.length === 0) return undefined;
  const moveOf = (part: Part): Move => {
    const { value, variance } = overCases(all, part);
    const reach = Z_95 * Math.sqrt(variance);
    return { estimate: value, interval: [Math.max(-1, value - reach), Math.min(1, value + reach)] };
  };
  return {
    changes: moveOf('changes'),
    provider: moveOf('provider'),
    judge: moveOf('judge'),
    unsplit: moveOf('unsplit'),
  };
}

/** Whether more samples of the baseline's commit could change which step lost most. */
export function isCloseCall(cases: readonly Observed[], measure: Measure): boolean {
  const all = cases.flatMap((observed) => stepsOf(observed, measure) ?? []);
  const [first = NONE, ...others] = worstFirst(all);
  // Those samples count for the changes and against the provider, so their noise enters a lead twice.
  const noise = 2 * Math.sqrt(overCases(all, 'changes').variance);
  return others.some(({ value }) => value - first.value < CLEAR_LEAD * noise);
}

/** For a loss that is established: the step that lost most, and any other that clearly lost too. */
export function attribute(cases: readonly Observed[], measure: Measure): Attribution {
  const all = cases.flatMap((observed) => stepsOf(observed, measure) ?? []);
  const losses = worstFirst(all).filter(({ value }) => exceeds(-value, 0));
  const most = losses[0]?.value ?? 0;
  const named = losses
    .filter(
      ({ value, variance }, rank) =>
        rank === 0 || (value <= LESSER.share * most && -value > LESSER.errors * Math.sqrt(variance)),
    )
    .map(({ part }) => part);
  const candidates = new Set(all.flatMap((steps) => (steps.unsplit.value < 0 ? steps.candidates : [])));
  return {
    causes: named.filter((part) => part !== 'unsplit'),
    candidates: named.includes('unsplit') ? CAUSES.filter((cause) => candidates.has(cause)) : undefined,
  };
}

/** For each kept answer that was graded again: its new grade less its old one. */
export function regradings({ kept, regraded }: Observed, measure: Measure): number[] {
  return regraded.flatMap((now, index) => {
    const then = kept[index];
    const [before, after] = [then && measure.ofOutcome(then), measure.ofOutcome(now)];
    return now.status === 'error' || before === undefined || after === undefined ? [] : after - before;
  });
}

function worstFirst(all: readonly Steps[]): (Estimate & { part: Part })[] {
  return [...CAUSES, 'unsplit' as const]
    .map((part) => ({ part, ...overCases(all, part) }))
    .sort((one, other) => one.value - other.value);
}

function overCases(all: readonly Steps[], part: Part): Estimate {
  const count = all.length || 1;
  return {
    value: sumBy(all, (steps) => steps[part].value) / count,
    variance: sumBy(all, (steps) => steps[part].variance) / count ** 2,
  };
}

function stepsOf(observed: Observed, measure: Measure): Steps | undefined {
  const { subject, isJudged, needsRegrading } = observed;
  const today = levelOf(observed.today, measure);
  // An old commit that only crashes now has lost a dependency, which says nothing about the provider.
  const ran = observed.frozen.some(({ status }) => status === 'pass' || status === 'fail');
  const frozen = observed.commit === 'same' ? today : ran ? levelOf(observed.frozen, measure) : undefined;
  if (!today) return undefined;
  const changes = frozen && frozen !== today ? difference(today, frozen) : NONE;
  const steps: Steps = { changes, provider: NONE, judge: NONE, unsplit: NONE, candidates: [] };
  const recorded = subject.record && measure.ofRecord(subject.record);
  if (!subject.record || recorded === undefined) return subject.base === 'runnable' && frozen ? steps : undefined;

  const { samples } = subject.record;
  const now = frozen ?? today;
  // Of a score, the record keeps no spread; tonight's stands in.
  const spread = measure === PASS ? (recorded * (1 - recorded)) / Math.max(1, samples - 1) : now.variance;
  const sinceRecord = difference(now, { value: recorded, variance: spread });
  const judge = estimateOf(regradings(observed, measure));
  const rest = judge && !needsRegrading ? difference(sinceRecord, judge) : sinceRecord;
  const mayBeJudge = isJudged && !judge && !isBrokenByRules(observed, recorded, now.value);
  const candidates = CAUSES.filter((cause) => ({ changes: !frozen, provider: true, judge: mayBeJudge })[cause]);
  return { ...steps, judge: judge ?? NONE, [candidates.length > 1 ? 'unsplit' : 'provider']: rest, candidates };
}

/** Where every failure of a broken case is a rule's, the judge had no part in it. */
function isBrokenByRules({ commit, today, frozen }: Observed, before: number, after: number): boolean {
  const failures = (commit === 'runnable' ? frozen : today).filter(({ status }) => status === 'fail');
  return after < before / 2 && failures.length > 0 && failures.every(({ failedRule }) => failedRule);
}

function levelOf(outcomes: readonly Outcome[], measure: Measure): Estimate | undefined {
  return estimateOf(graded(outcomes).flatMap((outcome) => measure.ofOutcome(outcome) ?? []));
}

function estimateOf(values: readonly number[]): Estimate | undefined {
  const { length } = values;
  if (length === 0) return undefined;
  const value = meanBy(values, (it) => it);
  return { value, variance: sumBy(values, (it) => (it - value) ** 2) / (length * Math.max(1, length - 1)) };
}

function difference(after: Estimate, before: Estimate): Estimate {
  return { value: after.value - before.value, variance: after.variance + before.variance };
}
