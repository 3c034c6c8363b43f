/** What calibrating concludes. `calibrate -o x.json` writes it. Every rate is in [0, 1]. */

import type { Interval, Verdict } from '../decide/decision.ts';
import type { Language } from '../report/messages/index.ts';
import type { Usage } from '../run/usage.ts';
import type { LocatedProblem } from '../support/problems.ts';

export type Label = 'pass' | 'fail';

/** `unclear`: the judge answered, but never with a verdict that could be read. That counts against it. */
export type Ruling = Label | 'unclear';

/** With its 95% interval. */
export interface Share {
  rate: number;
  count: number;
  of: number;
  interval: Interval;
}

export interface Agreement {
  agreement: Share;
  /** Cohen's. Absent where labels and verdicts are all one and the same. */
  kappa?: number;
  /** Of the rows labelled fail, those that the judge passed. Absent where there are none to count. */
  falsePasses?: Share;
  /** Of the rows labelled pass, those that the judge failed. */
  falseFails?: Share;
  /** Of the rows, those that got the same verdict when asked again. */
  selfAgreement: Share;
  /** Rows by label, then by the judge's verdict. */
  confusion: Record<Label, Record<Ruling, number>>;
}

export interface Disagreement {
  /** The row's `id`, else its number. */
  row: string;
  line?: number;
  /** These three are cut short. */
  input: string;
  output: string;
  rubric: string;
  label: Label;
  verdict: Ruling;
  /** When asked again. */
  secondVerdict: Ruling;
  reason: string;
}

export interface JudgeCalibration extends Agreement {
  id: string;
  /** Where the user's own prompt is set, as `file:line`, if the judge was measured with one. */
  rubricPrompt?: string;
  fingerprint: string;
  served: string[];
  /** Where `id` is an alias that the provider can move: the pinned id, if one is known. */
  floating?: { pinned?: string };
  passes: boolean;
  /** Absent where the price is unknown. */
  usdPerGrade?: number;
  disagreements: Disagreement[];
}

export interface CalibrationResult {
  formatVersion: 1;
  kind: 'calibration';
  /** `pass` where all the suite's judges do, or one of several candidates; `undecided` where one lacked gold rows. */
  verdict: Verdict;
  createdAt: string;
  lang: Language;
  gold: { file: string; rows: number };
  minAgreement: number;
  judges: JudgeCalibration[];
  /** Given several judges: the id of the cheapest that passes. */
  cheapest?: string;
  /** The calibration record that was written. */
  record?: string;
  warnings: LocatedProblem[];
  usage: Usage;
}
