/** Simulated nights. An answer is good or bad by its case's chance; a judge then grades it. */

import type { Outcome } from '../../src/decide/evidence.ts';
import { DEFAULT_LIMITS } from '../../src/decide/limits.ts';
import { causesOf } from '../../src/drift/causes.ts';
import type { Ask, Watched } from '../../src/drift/evidence.ts';
import { watchNight } from '../../src/drift/night.ts';
import type { Attribution, Cause } from '../../src/drift/result.ts';
import { tallyOf } from '../../src/run/tally.ts';
import { meanBy } from '../../src/support/numbers.ts';
import type { Random } from '../verdict/simulate.ts';
import { answerAll } from '../verdict/simulate.ts';

/** The cases' chances after the harm. */
export type Harm = (chances: readonly number[], random: Random) => number[];

export interface World {
  chances: readonly number[];
  /** The share of verdicts that the judge gets wrong on any night. */
  judgeNoise: number;
  /** What got worse, if anything did. A prompt is edited every night, harmfully or not. */
  cause?: Cause;
  harm?: Harm;
  answersAreLost?: boolean;
  budget?: number;
}

export interface Seen extends Attribution {
  verdict: 'pass' | 'block' | 'undecided';
  calls: number;
}

interface Graded {
  isGood: boolean;
  outcome: Outcome;
}

const SAMPLES = 5;
export const JUDGE_NOISE = 0.02;

/** Takes so many points off the pass rate, from every case alike. */
export function spread(points: number): Harm {
  return (chances) => {
    const kept = 1 - points / 100 / meanBy(chances, (chance) => chance);
    return chances.map((chance) => chance * kept);
  };
}

/** Breaks so many cases that always passed. */
export function broken(count: number): Harm {
  return (chances) => {
    let left = count;
    return chances.map((chance) => (chance === 1 && left-- > 0 ? 0 : chance));
  };
}

function outcomeOf(passes: boolean, noise: number, random: Random): Outcome {
  return passes !== random() < noise ? { status: 'pass', score: 1 } : { status: 'fail', score: 0 };
}

function drawBaseline({ chances, judgeNoise }: World, random: Random): Graded[][] {
  return chances.map((chance) =>
    Array.from({ length: SAMPLES }, () => {
      const isGood = random() < chance;
      return { isGood, outcome: outcomeOf(isGood, judgeNoise, random) };
    }),
  );
}

/** The luckiest of so many, as nightly refreshes leave it. */
export function bestBaseline(world: World, nights: number, random: Random): Graded[][] {
  const passesOf = (baseline: Graded[][]) => tallyOf(baseline.flat().map(({ outcome }) => outcome)).passes;
  const drawn = Array.from({ length: nights }, () => drawBaseline(world, random));
  return (
    drawn.map((baseline) => ({ baseline, passes: passesOf(baseline) })).sort((a, b) => b.passes - a.passes)[0]
      ?.baseline ?? []
  );
}

export function simulateNight(
  world: World,
  random: Random,
  { baseline = drawBaseline(world, random), bestOf = 1 } = {},
): Seen {
  const { chances, judgeNoise, cause } = world;
  const harmed = world.harm?.(chances, random) ?? chances;
  const watched = baseline.map((samples, index): Watched => {
    const outcomes = samples.map(({ outcome }) => outcome);
    const subject = { case: String(index), target: 'app', tags: [], isNew: false, isChecked: true, drawCost: 2 };
    return {
      subject: { ...subject, base: 'recorded', record: tallyOf(outcomes) },
      commit: 'runnable',
      isJudged: true,
      kept: world.answersAreLost ? [] : outcomes,
    };
  });
  let calls = 0;
  function answer({ watched: { subject }, source, index }: Ask): Outcome {
    const at = Number(subject.case);
    const [before = 0, after = 0] = [chances[at], harmed[at]];
    const isHarmed = cause === 'provider' || (cause === 'changes' && source === 'today');
    const isGood = source === 'regraded' ? baseline[at]?.[index]?.isGood : random() < (isHarmed ? after : before);
    const isRejected = cause === 'judge' && random() * before >= after;
    calls += source === 'regraded' ? 1 : 2;
    return outcomeOf(Boolean(isGood) && !isRejected, judgeNoise, random);
  }

  const limits = { ...DEFAULT_LIMITS, budget: world.budget ?? DEFAULT_LIMITS.budget };
  const night = watchNight({ watched, limits, samples: SAMPLES, bestOf });
  const { decision, findings, judgeMoved } = answerAll(night, answer).result;
  return { verdict: judgeMoved ? 'block' : decision.verdict, ...causesOf(findings, judgeMoved !== undefined), calls };
}

/** An alarm that names this cause and no other. */
export function namesOnly(cause: Cause, { verdict, causes, candidates }: Seen): boolean {
  return verdict === 'block' && causes.length === 1 && causes[0] === cause && !candidates;
}
