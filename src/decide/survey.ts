import { meanBy, sumBy } from '../support/numbers.ts';
import { Portfolio, spreadWealth, Wealth } from './betting.ts';
import type { CaseLog } from './case-log.ts';
import {
  type Comparison,
  dropToRuleOut,
  type Estimate,
  leavesLargeDrop,
  looksOver,
  looksWithin,
  type Row,
  toReading,
} from './comparison.ts';
import type { Drawing } from './evidence.ts';
import type { Reading } from './gauges.ts';
import type { Ledger, Request } from './ledger.ts';
import { exceeds } from './limits.ts';
import { type Forecast, forecaster, stakeFor } from './noise.ts';
import { estimateOf, type Sides, type Stratum, stratify } from './strata.ts';

export interface Effort {
  /** This gauge's share of the false-block allowance. */
  alpha: number;
  /** The verdict is settled, or this finding waived, so only a few cheap draws are worth it. */
  isBrief: boolean;
}

export interface DropReading extends Reading {
  /** Each case's levels by the fresh pairs, where those replace the screen's. */
  levels?: Map<CaseLog, Sides>;
  /** What the draws could not rule out before they ended, and how much more budget would. */
  unresolved?: { drop: number; extraBudget: number };
  /** The draws ended with a large drop still plausible. */
  isOpen?: boolean;
}

const FIRST_ROUND = 40;
const BRIEF_ROUND = 16;
const GROWTH = 1.25;
const CLEARING_ODDS = 30;
/** While the budget lasts, a block takes this share of its allowance. That leaves room under 1% for undecided runs. */
const EARLY_SHARE = 0.25;
/** Too little to block on, but too much to pass when the budget ends. */
const FAIR_ODDS = 20;
/** Ends a survey whose draws are free. */
const MAX_PAIRS = 20_000;
const FEW_PAIRS = 150;
/** Fewer pairs than this say less than the screen did. */
const TOO_FEW_PAIRS = 30;

/** Draws fresh pairs across the cases until a drop past the limit is confirmed, or one of twice the limit ruled out. */
export function* survey(comparison: Comparison, { alpha, isBrief }: Effort, ledger: Ledger): Drawing<DropReading> {
  const { gauge } = comparison;
  const pairs = new PairBets(comparison);
  if (isBrief) {
    for (let round = 0; round < 3 && !pairs.harm.rejectsAt(alpha) && pairs.harm.now >= 1 + round; round++) {
      yield* pairs.drawRound(BRIEF_ROUND, ledger, { favourFallen: 3 / 4, reserve: 0 });
    }
    const isOver = pairs.harm.rejectsAt(alpha) && exceeds(pairs.estimate().value, gauge.limit);
    return toReading(
      isOver ? 'over' : pairs.harm.now >= 1 && looksOver(comparison) ? 'looks-over' : 'within',
      comparison,
    );
  }

  // The pairs may turn up a broken case, and confirming it takes draws too.
  const reserve = Math.min(ledger.left / 8, 120 * meanBy(comparison.rows, ({ log }) => log.subject.drawCost));
  for (let size = FIRST_ROUND, isCut = false; !isCut && pairs.count < MAX_PAIRS; size *= GROWTH) {
    isCut = !(yield* pairs.drawRound(size, ledger, { favourFallen: pairs.count ? 0 : 1 / 4, reserve }));
    const { value, error } = pairs.estimate();
    if (pairs.harm.rejectsAt(alpha * EARLY_SHARE) && exceeds(value - error / 2, gauge.limit))
      return pairs.reading('over');
    if (pairs.noHarm.now >= CLEARING_ODDS && looksWithin(gauge, { value, error })) return pairs.reading('within');
  }

  const { value, error } = pairs.estimate();
  const isPast = exceeds(value, gauge.limit);
  if (isPast && pairs.harm.rejectsAt(alpha)) return pairs.reading('over');
  if (isPast && pairs.harm.now >= FAIR_ODDS) return pairs.reading('looks-over');
  const isStarved = pairs.count < TOO_FEW_PAIRS;
  const agreesWithScreen = isPast && error < 1e-6;
  if (pairs.harm.now >= 1 && looksOver(comparison) && (isStarved || agreesWithScreen)) {
    return toReading('looks-over', comparison);
  }
  const reading = isStarved ? toReading('within', comparison) : pairs.reading('within');
  // Where suspects took most of the budget, their pairs are most of the evidence.
  if (pairs.count < FEW_PAIRS && exceeds(reading.value, gauge.limit) && oddsByAllPairs(comparison) >= 2 * FAIR_ODDS) {
    return { ...reading, status: 'looks-over' };
  }
  const isOpen = gauge.kind !== 'erosion' && leavesLargeDrop(isStarved ? comparison : { value, error }, gauge);
  return { ...reading, unresolved: unresolved(comparison, reading), isOpen };
}

function oddsByAllPairs({ rows, gauge: { measure } }: Comparison): number {
  const gains = rows
    .flatMap(({ log }) => log.pairs)
    .map(({ base, head }) => [base && measure.ofOutcome(base), head && measure.ofOutcome(head)])
    .map(([base, head]) => (base === undefined || head === undefined ? 0 : base - head));
  return spreadWealth(gains);
}

function unresolved({ gauge, rows, total }: Comparison, { interval }: Reading): DropReading['unresolved'] {
  const drop = dropToRuleOut(gauge);
  const variance = drop + meanBy(rows, ({ base, head }) => (base.mean - head.mean) ** 2);
  const pairs = variance * ((3 * rows.length) / total / drop) ** 2;
  const extraBudget = Math.ceil(pairs * 2 * meanBy(rows, ({ log }) => log.subject.drawCost));
  return { drop: Math.max(drop, interval?.[1] ?? 0), extraBudget };
}

interface Turn extends Request {
  stratum: Stratum;
  row: Row;
  index: number;
}

/** Two opposite bets on the same fresh pairs. Each stake depends only on the screen and on earlier pairs. */
class PairBets {
  /** Grows if head is worse. This is the test that blocks. */
  readonly harm = new Portfolio();
  /** Grows if head is less than twice the limit worse. */
  readonly noHarm = new Wealth();
  count = 0;
  /** How much more head has risen above base than forecast: noise that the record didn't show. */
  private surprise = 0;
  private readonly comparison: Comparison;
  private readonly strata: Stratum[];
  private readonly forecast: ReturnType<typeof forecaster>;
  /** The forecasts stake most on steady cases. Half the wealth stakes alike on all, for harm to flaky ones alone. */
  private readonly flatStake: number;

  constructor(comparison: Comparison) {
    this.comparison = comparison;
    this.strata = stratify(comparison.rows);
    this.forecast = forecaster(comparison);
    const forecasts = comparison.rows.map(({ base }) => this.forecast(base));
    this.flatStake = stakeFor(
      meanBy(forecasts, ({ drop }) => drop),
      2 * meanBy(forecasts, ({ variance }) => variance),
    );
  }

  /** Returns whether the whole round was drawn. */
  *drawRound(size: number, ledger: Ledger, plan: { favourFallen: number; reserve: number }): Drawing<boolean> {
    const turns = this.deal(size, plan.favourFallen);
    const missing = turns.filter(({ log, kind, index }) => !log.surveyed[kind]?.[index] && !log.keepsErroring);
    const drawn = yield* ledger.draw(missing, { reserve: plan.reserve });
    for (const [position, { log, kind, index }] of missing.entries()) {
      const pair = drawn[position];
      log.surveyed[kind] ??= [];
      if (pair) log.surveyed[kind][index] = pair;
    }
    const before = this.count;
    const unpaid = missing[drawn.length];
    for (const turn of unpaid ? turns.slice(0, turns.indexOf(unpaid)) : turns) this.bet(turn);
    return !unpaid && this.count > before;
  }

  estimate(): Estimate {
    return estimateOf(this.strata, this.comparison.total);
  }

  reading(status: Reading['status']): DropReading {
    const { value, error } = this.estimate();
    const unseen = (Math.SQRT2 * this.comparison.rows.length) / this.comparison.total / this.count;
    const levels = new Map(this.strata.flatMap((stratum) => stratum.levels()));
    return { ...toReading(status, { value, error: Math.hypot(error, unseen) }), levels };
  }

  /** Shares a round out by weight, interleaved so that a round cut short by the budget is still balanced. */
  private deal(size: number, favourFallen: number): Turn[] {
    const weights = sumBy(this.strata, ({ weight }) => weight);
    return this.strata
      .flatMap((stratum, position) => {
        const favour = position === 0 && stratum.screened > 0 ? favourFallen : 0;
        const count = Math.ceil(size * (favour + ((1 - favourFallen) * stratum.weight) / weights));
        return stratum.deal(count).map(({ row, index }, order) => {
          const kind: Turn['kind'] = row.reference === row.log.frozen ? 'frozen-pair' : 'pair';
          return { stratum, row, index, log: row.log, kind, place: order / count };
        });
      })
      .sort((one, other) => one.place - other.place);
  }

  private bet({ stratum, row, log, kind, index }: Turn): void {
    const { measure } = this.comparison.gauge;
    const pair = log.surveyed[kind]?.[index];
    const [base, head] = [pair?.base && measure.ofOutcome(pair.base), pair?.head && measure.ofOutcome(pair.head)];
    if (base === undefined || head === undefined) return;
    const forecast = this.forecastOf(stratum, row);
    const { drop } = forecast;
    const variance = forecast.variance + Math.max(0, this.surprise) / (this.count + 15);
    this.surprise += Math.max(0, head - base) ** 2 - forecast.variance;
    const edge = Math.max(drop, stratum.expectedDrop(Math.max(drop, stratum.screened / 2)));
    this.harm.betEach([stakeFor(edge, 2 * variance), this.flatStake], base - head);
    this.noHarm.bet(stakeFor(drop, 2 * variance), drop - (base - head));
    stratum.add(row, { base, head });
    this.count++;
  }

  private forecastOf(stratum: Stratum, row: Row): Forecast {
    const earlier = stratum.pairsOf(row);
    const samples = row.base.samples + earlier.length;
    const total = row.base.mean * row.base.samples + sumBy(earlier, ({ base }) => base);
    return this.forecast({ mean: total / samples, samples });
  }
}
