/** What the gate concludes. `check -o x.json` writes it, and every report is a pure function of it. */

import type { Blame } from '../blame/result.ts';
import type { CheckResult } from '../checks/grade.ts';
import type { CaseState, Count, Doubt, Finding, Interval, Rates, Verdict } from '../decide/decision.ts';
import type { Status } from '../decide/evidence.ts';
import type { Night } from '../records/history.ts';
import type { Language } from '../report/messages/index.ts';
import type { Pairing } from '../run/pairing.ts';
import type { Usage } from '../run/usage.ts';
import type { LocatedProblem } from '../support/problems.ts';
import type { Pivot } from '../text/similarity.ts';

export const RESULT_VERSION = 1;

export interface Waiver {
  by: string;
  reason: string;
  /** The last day. A waiver from the forge has none: it ends with its commit. */
  until?: string;
}

export interface ListedWaiver extends Waiver {
  /** `unverified`: `gate.approvers` is set, and nothing shows that one of them signed it. */
  status: 'applied' | 'unused' | 'expired' | 'unverified';
}

/** A reason to block that no limit measures. */
export interface RuleFinding {
  /**
   * `yardstick`: cases that pass only by the change's edits to them or no longer fit, and targets that it removes.
   * `baseline-lowered`: the change lowers or removes the baseline without a signed reason.
   * `uncalibrated-judge`: the change puts in a judge that has no passing calibration record.
   * `leak`: the change lets a prompt show the input or the reference answer of these cases.
   * `broken-base`: the suite does not load on the target branch, or its app crashes on every case there.
   * `retired-model`: these models are switched off, and nothing on record can stand in for their answers.
   */
  kind: 'yardstick' | 'baseline-lowered' | 'uncalibrated-judge' | 'leak' | 'broken-base' | 'retired-model';
  /** The ids of the cases, or the names of whatever else it is about. A waiver covers these and no others. */
  about: string[];
  /** Where it is about one case. */
  case?: string;
}

export type GateFinding = (Finding | RuleFinding) & { waiver?: Waiver };

export interface SampleReport {
  status: Status;
  /** Its start, where `isClipped`. Absent where the call failed. */
  answer?: string;
  isClipped?: boolean;
  /** The model stopped at its token limit. */
  wasCutOff?: boolean;
  score?: number;
  reason?: string;
  checks: (Pick<CheckResult, 'status' | 'score' | 'reason'> & { type: string })[];
}

export interface CaseSide extends Count {
  /** The samples seen in this run. `samples` and `passes` also count the baseline's. */
  drawn: SampleReport[];
}

export interface CaseReport {
  id: string;
  name: string;
  target: string;
  tags: readonly string[];
  /** Its variables, cut short. */
  input: Record<string, string>;
  /** Where it is written, from the repository's top folder. Given for the cases that findings name. */
  file?: string;
  line?: number;
  state: CaseState;
  isNew?: boolean;
  base: CaseSide;
  head: CaseSide;
  /** How far head's answer is from base's, from 0 to 1, where base repeats itself. */
  drift?: number;
  /** Numbers and negations that changed in an answer that is otherwise much the same. */
  pivots?: Pivot[];
}

/** An edit to what measures the app. It counts once merged. */
export interface YardstickChange {
  kind: 'gate' | 'judge' | 'case' | 'target' | 'baseline' | 'waivers';
  change: 'added' | 'removed' | 'edited';
  /** The setting, case, target or file. */
  name: string;
  from?: string;
  to?: string;
  isLoosening?: boolean;
  /** From the repository's top folder. */
  file?: string;
  authors: string[];
}

export interface PromptChange {
  name: string;
  /** From the repository's top folder; absent for a prompt written into the config. */
  file?: string;
  base: string;
  head: string;
}

export interface SideName {
  name: string;
  commit?: string;
  hasUncommittedEdits?: boolean;
}

export interface GateResult {
  formatVersion: typeof RESULT_VERSION;
  kind: 'gate';
  verdict: Verdict;
  createdAt: string;
  lang: Language;
  description?: string;
  /**
   * `unchanged`: the change touches nothing that the cases depend on.
   * `none`: base has no suite, so only absolute limits hold.
   */
  comparison: 'made' | 'unchanged' | 'none';
  /** The flags with which the commands that a report suggests mean this run, ready for a shell. */
  flags?: { waive: string; blame: string };
  base?: SideName;
  head?: SideName;
  /** The baseline that was used. Its `passRate` is in [0, 1], like every rate here. */
  baseline?: { name: string; commit?: string; passRate?: number; updatedAt?: string };
  /** Over the cases that base has too. */
  passRate: { base?: number; head?: number };
  /** The same in cases: a case that passes half of its samples counts as half. */
  passes?: { base: number; head: number; total: number };
  /** Base less head. */
  drop?: { estimate: number; interval: Interval };
  maxDrop: number;
  /** The mean of the cases' drifts. */
  outputDrift?: number;
  /** Those with a `waiver` don't block. */
  findings: GateFinding[];
  doubts: Doubt[];
  /** Which hunks broke the cases. Absent unless the change is blocked for cases that got worse. */
  blame?: Blame;
  /** Why the gate could not run. */
  problems: LocatedProblem[];
  warnings: LocatedProblem[];
  /** On a pass that ran out of budget: the drop that it could not rule out, and the budget that would. */
  unresolved?: { drop: number; calls: number; usd?: number };
  /** Where it is undecided for want of budget: the limits to set. */
  neededBudget?: { calls?: number; usd?: number };
  counts: Record<CaseState, number>;
  tags: Record<string, Rates>;
  targets: string[];
  /** Which of base's targets each of head's was held against, where no name said so. */
  pairings?: Pairing[];
  /** Base's models that are switched off. Head met the baseline, or the `successor` of a judge graded both sides. */
  retired?: { role: 'model' | 'judge'; id: string; successor: string }[];
  subset?: { tags: string[]; leftOut: number };
  prompts: PromptChange[];
  yardstick: YardstickChange[];
  waivers: ListedWaiver[];
  usage: Usage;
  /** The latest nightly runs, oldest first. */
  history?: Night[];
  /** The worst first. Cases with nothing to compare are only counted. */
  cases: CaseReport[];
}
