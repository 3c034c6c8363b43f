import type { Subject } from './evidence.ts';

export type Verdict = 'pass' | 'block' | 'undecided';

export type Interval = [low: number, high: number];

/** What a limit was held against. A finding about one case names it. */
export interface Scope {
  target?: string;
  case?: string;
  tag?: string;
  metric?: string;
}

export type MeasuredKind =
  /** A case lost over half its pass rate or score, and more cases did than `maxRegressions` allows. */
  | 'regression'
  | 'pass-rate-drop'
  /** The mean of graded scores, or of a named metric, fell past `maxDrop`. */
  | 'score-drop'
  | 'min-pass-rate'
  | 'output-drift'
  /** Head is more than `maxDrop` below the frozen baseline, whatever base does. */
  | 'erosion';

/** One reason to block, with its evidence. Reports put it into words. */
export interface Finding extends Scope {
  kind: MeasuredKind;
  /** What was measured: the drop, head's rate for `min-pass-rate`, the drift for `output-drift`. */
  value: number;
  /** For `regression`, the number of cases allowed. */
  limit: number;
  interval?: Interval;
  /** False where the limit was held against recorded values that could not be drawn again. */
  confirmed: boolean;
}

/** Why there is no verdict. */
export type Doubt =
  | { kind: 'errors'; count: number; limit: number }
  /** Base crashed on every draw, so it is broken rather than beaten. */
  | { kind: 'base-crashed' }
  | { kind: 'nothing-to-gate' }
  /** No case passes on either side, so harm would not show. */
  | { kind: 'no-pass'; target: string }
  /** Both sides fail `count` of the cases that always pass in the baseline, so harm to those would not show. */
  | { kind: 'both-fail'; target: string; count: number; of: number }
  /** The run was stopped short of a limit on dollars. */
  | { kind: 'over-budget'; spent: number; limit: number }
  /** The budget ran out while a limit looked passed, or before a drop was ruled out. */
  | { kind: 'inconclusive'; suspected: Finding };

/**
 * `broken`: confirmed worse. `suspect`: looks broken, but the verdict was clear without confirming it.
 * `brittle`: flipped, but spacing alone flips it too; the gate's placebo says so.
 * `failing`: on both sides. `skipped`: nothing to compare, so never drawn.
 */
export type CaseState =
  'passing' | 'failing' | 'broken' | 'suspect' | 'fixed' | 'flaky' | 'brittle' | 'ungraded' | 'skipped';

export interface Count {
  samples: number;
  passes: number;
}

export interface CaseDecision {
  subject: Subject;
  state: CaseState;
  base: Count;
  head: Count;
}

/** Pass rates over the cases that base has too; absent where no case has a graded sample on that side. */
export interface Rates {
  cases: number;
  base?: number;
  head?: number;
  /** Base less head, with a confidence interval. Cases that the change leaves alone count as no drop. */
  drop?: { estimate: number; interval: Interval };
}

export interface Decision {
  verdict: Verdict;
  /** Waived findings are listed too; they don't count towards the verdict. */
  findings: Finding[];
  doubts: Doubt[];
  rates: Rates;
  ratesByTag: Record<string, Rates>;
  cases: CaseDecision[];
  /** On a pass that ran out of budget: the drop that it could not rule out, and the budget that would. */
  unresolved?: { drop: number; budget: number };
  /** Where it is undecided for want of budget: a budget that is likely to do. */
  neededBudget?: number;
  /** What confirming did not spend. */
  budgetLeft?: number;
}

/** Confirmed or not. */
export function looksWorse({ state }: { state: CaseState }): boolean {
  return state === 'broken' || state === 'suspect';
}
