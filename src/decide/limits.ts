/** A number of cases, or a share of them. */
export type Allowance = { count: number } | { share: number };

/** Limits that can be set for the whole suite, a tag or a named metric. Rates are in [0, 1]. */
export interface ScopeLimits {
  maxDrop?: number;
  minPassRate?: number;
}

export interface TagLimits extends ScopeLimits {
  /** Head samples that the screen draws for each case. */
  samples?: number;
}

export interface Limits extends TagLimits {
  maxDrop: number;
  /** `net`: as many as the change fixes. */
  maxRegressions: Allowance | 'net';
  maxErrors: Allowance;
  maxOutputDrift?: number;
  tags: Record<string, TagLimits>;
  metrics: Record<string, ScopeLimits>;
  /** For everything after the screen, in the unit of `Subject.drawCost`. */
  budget: number;
  /** Whether a budget that ends before a drop is ruled out leaves the run undecided. Otherwise the pass says so. */
  mustRuleOut?: boolean;
}

export const DEFAULT_LIMITS: Limits = {
  maxDrop: 0.03,
  maxRegressions: { count: 0 },
  maxErrors: { count: 0 },
  tags: {},
  metrics: {},
  budget: 2000,
};

const ROUNDING = 1e-9;

/** Exactly at a limit passes, whatever floating point makes of 1 − 0.97. */
export function exceeds(value: number, limit: number): boolean {
  return value > limit + ROUNDING;
}

export function allowedCases(allowance: Allowance, total: number): number {
  return 'count' in allowance ? allowance.count : Math.floor(allowance.share * total + ROUNDING);
}
