/** Which way is looser, for every key of `gate`. */

import { type Allowance, allowedCases } from '../decide/limits.ts';
import { DEFAULT_MIN_AGREEMENT } from '../records/calibration.ts';
import { Budget } from '../run/budget.ts';
import type { GateSettings } from '../suite/gate-settings.ts';
import type { Case } from '../suite/suite.ts';
import { sumBy } from '../support/numbers.ts';

type Settings = Omit<GateSettings, 'budget' | 'tags' | 'metrics'> &
  GateSettings['budget'] &
  Pick<GateSettings['tags'][string], 'samples'>;

/** A value is `undefined` where it is not set. */
type IsLooser<Value> = (from: Value | undefined, to: Value | undefined, cases: readonly Case[]) => boolean;

const higher =
  (unset: number): IsLooser<number> =>
  (from = unset, to = unset) =>
    to > from;
const lower =
  (unset: number): IsLooser<number> =>
  (from = unset, to = unset) =>
    to < from;

/** `net` allows any number to a change that fixes as many, and none to one that fixes nothing. */
const allowsMore: IsLooser<Allowance | 'net'> = (from = { count: 0 }, to = { count: 0 }, { length }) => {
  if (to === 'net') return true;
  if (from === 'net') return allowedCases(to, length) > 0;
  return 'share' in from && 'share' in to
    ? to.share > from.share
    : allowedCases(to, length) > allowedCases(from, length);
};

/** A smaller budget rules out less harm before the gate passes. */
const affordsLess =
  (unit: 'calls' | 'usd'): IsLooser<number> =>
  (from, to, cases) => {
    const calls = cases.map(({ checks }) => 1 + sumBy(checks, ({ judgeCalls }) => judgeCalls));
    return lower(new Budget({}, calls)[unit])(from, to, cases);
  };

const account = (name: string): string => name.replace(/^@/, '').toLowerCase();

/** By the last part of a key, so a tag's or a metric's limit goes by the same rule as the suite's. */
const IS_LOOSER: { [Key in keyof Required<Settings>]: IsLooser<NonNullable<Settings[Key]>> } = {
  maxDrop: higher(Infinity),
  maxOutputDrift: higher(Infinity),
  maxRegressions: allowsMore,
  maxErrors: allowsMore,
  minPassRate: lower(0),
  minJudgeAgreement: lower(DEFAULT_MIN_AGREEMENT),
  samples: lower(1),
  calls: affordsLess('calls'),
  usd: affordsLess('usd'),
  placebo: (_, to) => to === true,
  // Nothing here shows that another baseline is as high.
  baseline: (from, to) => (from ?? 'evals/baseline.json') !== (to ?? 'evals/baseline.json'),
  approvers: (from, to) => from !== undefined && !to?.every((name) => from.map(account).includes(account(name))),
};

/** `name` is dotted, as in `gate.tags.safety.maxDrop`. `cases` are those that the new value will hold. */
export function loosens(name: string, from: unknown, to: unknown, cases: readonly Case[]): boolean {
  const isLooser = IS_LOOSER[name.slice(name.lastIndexOf('.') + 1) as keyof Settings] as IsLooser<unknown>;
  return isLooser(from, to, cases);
}
