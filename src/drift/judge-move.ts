import { peersChance } from '../decide/exact.ts';
import { exceeds } from '../decide/limits.ts';
import { type Measure, PASS, SCORE } from '../decide/measure.ts';
import { meanBy } from '../support/numbers.ts';
import type { Observed } from './evidence.ts';
import type { JudgeReport } from './result.ts';
import { regradings } from './split.ts';

/** The chance of a false alarm, for each of two measures and two directions. */
const JUDGE_ALLOWANCE = 0.0005;

/** How much higher the same answers are graded now. */
export function judgeMove(cases: readonly Observed[], measure: Measure): number {
  const moves = cases.map((it) => regradings(it, measure)).filter(({ length }) => length > 0);
  return moves.length > 0 ? meanBy(moves, (own) => meanBy(own, (move) => move)) : 0;
}

/** While the judge stays what it was, a second grade of an answer is as likely to be the higher one as the lower. */
export function judgeMoved(cases: readonly Observed[], limit: number): JudgeReport['moved'] {
  for (const measure of [PASS, SCORE]) {
    const move = judgeMove(cases, measure);
    const along = cases
      .flatMap((it) => regradings(it, measure))
      .map((one) => ({ base: one * Math.sign(move), heads: [0] }));
    if (exceeds(Math.abs(move), limit) && peersChance(along) <= JUDGE_ALLOWANCE)
      return move < 0 ? 'stricter' : 'more-lenient';
  }
  return undefined;
}
