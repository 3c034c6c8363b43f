import * as z from 'zod';
import { type Allowance, DEFAULT_LIMITS } from '../decide/limits.ts';

function percentOf(text: string): number | undefined {
  const digits = /^(\d+(?:\.\d+)?)\s*%$/.exec(text.normalize('NFKC').trim())?.[1];
  return digits !== undefined && Number(digits) <= 100 ? Number(`${digits}e-2`) : undefined;
}

/** `3%` or `0.03`. A bare `3` or `1` could mean either, so it is refused. */
export const rate = z.union([z.string(), z.number()]).transform((value, context) => {
  const bare = String(value).trim() === '' ? Number.NaN : Number(value);
  const parsed = percentOf(String(value)) ?? (bare >= 0 && bare < 1 ? bare : undefined);
  if (parsed !== undefined) return parsed;
  const [percent, share] = bare >= 1 && bare <= 100 ? [bare, Number(`${bare}e-2`)] : [3, 0.03];
  const spellings = share === 1 ? '100%' : `${percent}% or ${share}${bare === 1 ? ' (or 100% for all)' : ''}`;
  context.addIssue({ code: 'custom', message: `is ${value}, which is not a clear rate: write ${spellings}` });
  return z.NEVER;
});

function allowanceOf(value: string | number, context: z.RefinementCtx): Allowance {
  if (typeof value === 'number' && Number.isInteger(value) && value >= 0) return { count: value };
  const share = typeof value === 'number' ? value : percentOf(value);
  if (share !== undefined && share >= 0 && share <= 1) return { share };
  context.addIssue({ code: 'custom', message: `is ${value}: write a number of cases (2) or a share of them (5%)` });
  return z.NEVER;
}

const countOrShare = z.union([z.string(), z.number()]);
const scopeLimits = { maxDrop: rate.optional(), minPassRate: rate.optional() };

export const gateSettings = z.strictObject({
  maxDrop: rate.default(DEFAULT_LIMITS.maxDrop),
  minPassRate: rate.optional(),
  maxRegressions: countOrShare
    .transform((value, context) => (value === 'net' ? value : allowanceOf(value, context)))
    .default(DEFAULT_LIMITS.maxRegressions),
  maxErrors: countOrShare.transform(allowanceOf).default(DEFAULT_LIMITS.maxErrors),
  maxOutputDrift: rate.optional(),
  /** `calls` limits confirming and blame. `usd` limits the whole run. Without them, both grow with the suite. */
  budget: z.strictObject({ calls: z.int().min(0).optional(), usd: z.number().min(0).optional() }).default({}),
  /** A file, or a git tag to freeze on. */
  baseline: z.string().optional(),
  /** With gold labels, for a judge to count as calibrated. */
  minJudgeAgreement: rate.optional(),
  /** False: a brittle case that flips blocks like any other. */
  placebo: z.boolean().default(true),
  /** The forge accounts whose waivers count. */
  approvers: z.array(z.string()).optional(),
  tags: z
    .record(z.string(), z.strictObject({ ...scopeLimits, samples: z.int().min(1).max(100).optional() }))
    .default({}),
  metrics: z.record(z.string(), z.strictObject(scopeLimits)).default({}),
});

export type GateSettings = z.output<typeof gateSettings>;

/** The git tag that `gate.baseline` names, where it names no file. */
export function baselineTag({ baseline }: GateSettings): string | undefined {
  return baseline?.endsWith('.json') ? undefined : baseline;
}
