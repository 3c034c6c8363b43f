/** What deciding sees of a run: numbers only, so that simulated draws can stand in for real ones. */

/**
 * `crash`: the app, or a check's code, threw on this case. A new crash is a regression, even of a failing case.
 * `error`: an outage or an unreadable judge. It says nothing about either side.
 */
export type Status = 'pass' | 'fail' | 'crash' | 'error';

/** One graded sample. Every number is in [0, 1]. */
export interface Outcome {
  status: Status;
  /** The weighted mean of the graded checks; absent where every check is pass or fail. */
  score?: number;
  metrics?: Record<string, number>;
  /** Similarity to base's first answer; only where `maxOutputDrift` is set. */
  likeness?: number;
}

/** Samples on record. `score` and `metrics` are means. */
export interface Tally {
  samples: number;
  passes: number;
  score?: number;
  metrics?: Record<string, number>;
}

/** One case on one target, as both sides run it. */
export interface Subject {
  /** The case's id. Unique within its target. */
  case: string;
  /** Limits hold for each target apart, so that a harmless target can't dilute a harmed one. */
  target: string;
  tags: readonly string[];
  /** Added by the change. It can regress, but stays out of every rate: padding the suite buys nothing. */
  isNew: boolean;
  /** False for a case without checks, which counts for output drift only. */
  isChecked: boolean;
  /**
   * `runnable`: it can be drawn from. `same`: it sends head's request, so there is nothing to compare.
   * `recorded`: only `record` is known (a deployed endpoint). `absent`: only absolute limits apply.
   */
  base: 'runnable' | 'same' | 'recorded' | 'absent';
  /** The baseline's counts, where they describe today's base. */
  record?: Tally;
  /** The baseline's counts, where base has moved on since and the baseline's commit can be drawn from. */
  frozen?: Tally;
  /** What one sample takes out of the budget, judge included. */
  drawCost: number;
}

/**
 * A request for one more sample of a side, or for a fresh pair: head drawn together with base, or with the
 * baseline's commit. The n-th request of a kind for a subject always names the same stored sample.
 * `base` may be answered from an earlier comparison, and `fresh-base` may not.
 */
export interface Draw {
  subject: Subject;
  kind: 'head' | 'base' | 'fresh-base' | 'pair' | 'frozen-pair';
}

export function isPair({ kind }: Pick<Draw, 'kind'>): boolean {
  return kind === 'pair' || kind === 'frozen-pair';
}

/** The sides that the draw asked for. In a frozen pair, `base` is the baseline's commit. */
export interface Drawn {
  base?: Outcome;
  head?: Outcome;
  /** Base's sample may have been drawn for an earlier comparison. */
  isEarlier?: boolean;
}

/** A procedure that yields the draws it needs and is given their outcomes, in the same order. */
export type Drawing<Result, Ask = Draw, Got = Drawn> = Generator<Ask[], Result, Got[]>;
