import { decide } from '../../src/decide/decide.ts';
import type { Verdict } from '../../src/decide/decision.ts';
import type { Outcome, Subject } from '../../src/decide/evidence.ts';
import { exactChance } from '../../src/decide/exact.ts';
import { DEFAULT_LIMITS, exceeds } from '../../src/decide/limits.ts';
import { limitsOf } from '../../src/gate/limits.ts';
import { Budget } from '../../src/run/budget.ts';
import { type GateSettings, gateSettings } from '../../src/suite/gate-settings.ts';
import { meanBy } from '../../src/support/numbers.ts';
import { repeat } from '../../src/support/values.ts';
import type { World } from './scenarios.ts';
import { drive, plainSubject, type Random } from './simulate.ts';

export interface Rule {
  name: string;
  /** All that decides its figures for a suite of this size. Rules that agree on it are measured once. */
  inputs?(size: number): unknown;
  run(world: World, random: Random): { verdict: Verdict; calls: number; rounds: number };
}

const PASSED: Outcome = { status: 'pass' };
const FAILED: Outcome = { status: 'fail' };

function passes(chance: number, samples: number, random: Random): number {
  let count = 0;
  for (let sample = 0; sample < samples; sample++) if (random() < chance) count++;
  return count;
}

export interface Conditions {
  /** Samples a case. */
  baseline?: number;
  /** Without a baseline: whether base's first samples are in the store, from the time of `World.recorded`. */
  isWarm?: boolean;
  /** Of a call, where it is known. */
  usd?: number;
  budget?: GateSettings['budget'];
}

/** The shipped decision and budget. */
export function shipped(name: string, { baseline = 5, isWarm = false, usd, budget: set = {} }: Conditions = {}): Rule {
  const settings = gateSettings.parse({ budget: set });
  const budgetFor = (size: number) => new Budget(settings.budget, repeat(1, size));
  return {
    name,
    inputs: (size) => [baseline, isWarm, limitsOf(settings, budgetFor(size)), budgetFor(size).costOf(1, usd)],
    run({ recorded, base, head }, random) {
      const budget = budgetFor(recorded.length);
      // Spreading would give every subject a shape of its own, and halve the speed.
      const subjects = recorded.map(
        (chance, index): Subject =>
          Object.assign(plainSubject(String(index)), {
            record: baseline ? { samples: baseline, passes: passes(chance, baseline, random) } : undefined,
            drawCost: budget.costOf(1, usd),
          }),
      );
      const sample = (chance = 0) => (random() < chance ? PASSED : FAILED);
      const { decision, calls, batches } = drive(
        decide({ subjects, limits: limitsOf(settings, budget) }),
        ({ subject, kind }) => {
          const index = Number(subject.case);
          if (kind === 'head') return { head: sample(head[index]) };
          if (kind === 'pair') return { base: sample(base[index]), head: sample(head[index]) };
          const isEarlier = kind === 'base' && isWarm;
          return { base: sample((isEarlier ? recorded : base)[index]), isEarlier };
        },
      );
      const stored = isWarm && !baseline ? recorded.length : 0;
      return { verdict: decision.verdict, calls: calls - stored, rounds: batches.length };
    },
  };
}

type Passes = { base: number; head: number }[];

function fixedSize(name: string, samples: number, isBaseFresh: boolean, blocks: (cases: Passes) => boolean): Rule {
  return {
    name,
    run(world, random) {
      const cases = (isBaseFresh ? world.base : world.recorded).map((chance, index) => ({
        base: passes(chance, samples, random),
        head: passes(world.head[index] ?? 0, samples, random),
      }));
      return {
        verdict: blocks(cases) ? 'block' : 'pass',
        calls: cases.length * samples * (isBaseFresh ? 2 : 1),
        rounds: 1,
      };
    },
  };
}

function fell(cases: Passes, value: (passes: number) => number): boolean {
  return exceeds(
    meanBy(cases, ({ base, head }) => value(base) - value(head)),
    DEFAULT_LIMITS.maxDrop,
  );
}

function pairedTests(cases: Passes): boolean {
  const tables = cases.map(({ base, head }) => ({
    base: { samples: 10, passes: base },
    head: { samples: 10, passes: head },
  }));
  const halved = tables.filter(({ base, head }) => head.passes < base.passes / 2);
  if (halved.some((table) => exactChance([table]) <= 0.005 / cases.length)) return true;
  return fell(cases, (count) => count / 10) && exactChance(tables) <= 0.005;
}

export const OTHER_RULES: [Rule, ...Rule[]] = [
  fixedSize('One run, 3 points', 1, false, (cases) => fell(cases, (count) => count)),
  fixedSize('One run, any flipped case', 1, false, (cases) => cases.some(({ base, head }) => base > head)),
  fixedSize('Two of three, 3 points', 3, false, (cases) => fell(cases, (count) => Number(count >= 2))),
  fixedSize('Ten fresh runs a side, exact tests', 10, true, pairedTests),
];
