import type { Side } from './case-log.ts';
import type { Count } from './decision.ts';
import type { Outcome, Tally } from './evidence.ts';
import type { Table } from './exact.ts';
import { lostOverHalf, PASS, RUNS, SCORE } from './measure.ts';

/** A case that seems to have lost over half, reduced to samples that hold up and samples that don't. */
export interface Suspicion extends Table {
  holds: (outcome: Outcome) => boolean;
  /** Whether it is the pass rate that fell. Otherwise the graded score did, or a failing case began to crash. */
  isOfPasses: boolean;
  loss: number;
  /** Base's samples that are sure to have held up. A record says nothing of crashes. */
  proven?: Count;
}

const passes = ({ status }: Outcome): boolean => status === 'pass';

/** With the sides swapped, this finds fixes. */
export function suspicionOf(base: Side, head: Side): Suspicion | undefined {
  for (const measure of [PASS, SCORE, RUNS]) {
    const [before, after] = [base.level(measure)?.mean ?? 0, head.level(measure)?.mean ?? 1];
    if (!lostOverHalf(before, after)) continue;
    const loss = before - after;
    if (measure === PASS)
      return { holds: passes, isOfPasses: true, loss, base: base.count(), proven: base.count(), head: head.count() };
    const holds = (outcome: Outcome) => !lostOverHalf(before, measure.ofOutcome(outcome) ?? Number(passes(outcome)));
    const count = ({ all, record }: Side) => {
      const samples = record?.samples ?? 0;
      return counted(
        { samples, passes: lostOverHalf(before, record && measure.ofRecord(record)) ? 0 : samples },
        all,
        holds,
      );
    };
    const proven = measure === SCORE ? provenBy(base.record) : undefined;
    return { holds, isOfPasses: false, loss, base: count(base), proven, head: count(head) };
  }
  return undefined;
}

/** A record keeps only the mean score. No score is above 1, so only so many can have been under half of that mean. */
function provenBy(record: Tally | undefined): Count | undefined {
  if (record?.score === undefined) return undefined;
  const { samples, score } = record;
  return { samples, passes: samples - Math.floor((samples * (1 - score)) / (1 - score / 2)) };
}

export function counted(count: Count, outcomes: readonly (Outcome | undefined)[], holds: Suspicion['holds']): Count {
  const graded = outcomes.filter((outcome): outcome is Outcome => outcome !== undefined && outcome.status !== 'error');
  return { samples: count.samples + graded.length, passes: count.passes + graded.filter(holds).length };
}

/** The odds of a break from which a case is a suspect. */
export const SUSPICIOUS_ODDS = 1.5;
/** Later rounds look at every case again and again, so they ask for more. */
export const SUSPICIOUS_ODDS_LATER = 8;

type Prior = [passes: number, failures: number];
const WORKING: Prior = [5, 0.7];
const BROKEN: Prior = [0.6, 6];
const FLAKY: Prior = [1, 0.8];

/**
 * How much better "worked on base, broken on head" explains the counts than "equally flaky on both".
 * These odds only choose where calls go. They never confirm anything, so the priors can't cause a false block.
 */
export function oddsOfBreak({ base, head }: Table): number {
  const pooled = { samples: base.samples + head.samples, passes: base.passes + head.passes };
  return Math.exp(logChance(base, WORKING) + logChance(head, BROKEN) - logChance(pooled, FLAKY));
}

function logChance({ samples, passes }: Count, [forPass, forFailure]: Prior): number {
  let log = 0;
  for (let seen = 0; seen < samples; seen++) {
    log += Math.log((seen < passes ? forPass + seen : forFailure + seen - passes) / (forPass + forFailure + seen));
  }
  return log;
}
