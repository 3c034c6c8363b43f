import type { GateSettings } from '../suite/gate-settings.ts';
import { mean, sum, sumBy } from '../support/numbers.ts';
import { Purse } from './purse.ts';
import type { Sample } from './sampler.ts';
import type { Trial } from './trial.ts';

/**
 * The default, in samples. Ruling out a drop in a noisy suite takes the fixed part for each target, whatever its size. Clearing the
 * flaky cases that look broken takes the rest. docs/verdict.md has the measurements.
 */
const DEFAULT_SAMPLES = { fixed: 3000, perCase: 2 };
/** The default limit on dollars is this much for each of those samples, so dearer samples are fewer. */
const DEFAULT_USD_A_SAMPLE = 0.01;
/** However dear they are, the default pays for so many samples. The fixed part confirms one outright break. */
const FEWEST_SAMPLES = { fixed: 200, perCase: 2 };

/** The calls that one sample takes, if none is repeated. */
export function callsOf({ testCase, conversation }: Trial): number {
  return 1 + (conversation?.turns.length ?? 0) + sumBy(testCase.checks, ({ judgeCalls }) => judgeCalls);
}

/** What a sample cost when it was drawn, even if that was in an earlier run. `undefined` where a price is unknown. */
export function priceOf({ answer, judged }: Sample): number | undefined {
  const prices = [answer, ...judged].map((reply) => reply?.usd);
  return prices.includes(undefined) ? undefined : sumBy(prices, (usd) => usd ?? 0);
}

export function meanPrice(prices: readonly (number | undefined)[]): number | undefined {
  return prices.includes(undefined) ? undefined : mean(prices as number[]);
}

/**
 * The limit on calls and the limit on dollars, as one allowance in calls. Stored samples count like new ones,
 * so a re-run stops where the first run did and gives its verdict.
 */
export class Budget {
  readonly calls: number;
  readonly usd: number;
  /** The calls that the limit on dollars leaves at any price. None where that limit is set. */
  readonly fewestCalls: number;
  /** Whether `calls` is set below the default, with which the user accepts that a drop may stay open. */
  readonly isCutShort: boolean;
  /** Holds the whole run to `budget.usd`, where that is set. */
  readonly purse: Purse;

  /** `callsByCase`: what one sample takes, for each case that is compared. Each of the `targets` has its own limits. */
  constructor({ calls, usd }: GateSettings['budget'], callsByCase: readonly number[] = [], targets = 1) {
    const longest = callsByCase.reduce((most, one) => Math.max(most, one), 1);
    const fewest = FEWEST_SAMPLES.fixed * longest + FEWEST_SAMPLES.perCase * sum(callsByCase);
    const samples = DEFAULT_SAMPLES.fixed * Math.max(1, targets) + DEFAULT_SAMPLES.perCase * callsByCase.length;
    const usual = Math.ceil(Math.max(samples * (mean(callsByCase) ?? 1), fewest));
    this.calls = calls ?? usual;
    this.usd = usd ?? samples * DEFAULT_USD_A_SAMPLE;
    this.fewestCalls = usd === undefined ? fewest : 0;
    this.isCutShort = this.calls < usual;
    this.purse = new Purse(usd);
  }

  /** What a sample takes out of the allowance: its share of whichever limit it uses up sooner. */
  costOf(calls: number, usd: number | undefined): number {
    if (this.calls === 0 || !usd) return calls;
    return Math.max(calls, this.calls * Math.min(usd / this.usd, calls / this.fewestCalls));
  }

  /** What is left of an allowance, once the dollars that the screen took are counted too. */
  affordable(left: number): number {
    return Math.min(left, this.calls * this.purse.shareLeft);
  }
}
