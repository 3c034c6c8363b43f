import type { Decision } from '../../src/decide/decision.ts';
import { type Draw, type Drawing, type Drawn, isPair, type Subject } from '../../src/decide/evidence.ts';
import { scramble, sumBy } from '../../src/support/numbers.ts';

export type Random = () => number;

/** Uniform numbers in [0, 1), the same for the same seed. */
export function seeded(seed: number): Random {
  const key = scramble(seed + 1);
  let counter = 0;
  return () => scramble(scramble(++counter) ^ key) / 2 ** 32;
}

export interface Run {
  decision: Decision;
  calls: number;
  batches: Draw[][];
}

/** Answers every draw that a decision asks for, and counts the samples. */
export function drive(drawing: Drawing<Decision>, answer: (draw: Draw) => Drawn): Run {
  const { result, batches } = answerAll(drawing, answer);
  const calls = sumBy(batches, (batch) => sumBy(batch, (draw) => (isPair(draw) ? 2 : 1)));
  return { decision: result, calls, batches };
}

/** Runs a procedure to its end with no waiting, and keeps what it asked for. */
export function answerAll<Result, Ask, Got>(
  procedure: Drawing<Result, Ask, Got>,
  answer: (ask: Ask) => Got,
): { result: Result; batches: Ask[][] } {
  const batches: Ask[][] = [];
  for (let step = procedure.next(); ; step = procedure.next(step.value.map(answer))) {
    if (step.done) return { result: step.value, batches };
    batches.push(step.value);
  }
}

/** A case with a check, which both sides can run. */
export function plainSubject(id: string): Subject {
  return { case: id, target: 'app', tags: [], isNew: false, isChecked: true, base: 'runnable', drawCost: 1 };
}
