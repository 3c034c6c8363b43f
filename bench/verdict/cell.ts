import { rankOf } from '../../src/support/numbers.ts';
import { getOrAdd } from '../../src/support/values.ts';
import { drawSuite, type Profile } from './profiles.ts';
import type { Rule } from './rules.ts';
import type { Scenario } from './scenarios.ts';
import { seeded } from './simulate.ts';

export interface Setting {
  rule: Rule;
  profile: Profile;
  size: number;
  trials: number;
  seed: number;
}

export interface Cell {
  /** The share of trials that were blocked or red, whichever the scenario counts. */
  rate: number;
  callsPerCase: number;
  rounds: number;
}

const measured = new Map<string, Cell>();

export function measure(setting: Setting, scenario: Scenario): Cell {
  const { rule, profile, size, trials, seed } = setting;
  const key = JSON.stringify([rule.inputs?.(size) ?? rule.name, profile.name, size, trials, seed, scenario.name]);
  return getOrAdd(measured, key, () => simulate(setting, scenario));
}

/** Each trial draws a new suite from the profile, a new baseline and new samples. */
function simulate({ rule, profile, size, trials, seed }: Setting, scenario: Scenario): Cell {
  const random = seeded(rankOf(`${seed} ${profile.name} ${size} ${scenario.name}`));
  const totals = { hits: 0, calls: 0, rounds: 0 };
  for (let trial = 0; trial < trials; trial++) {
    const chances = drawSuite(profile, size, random);
    const { verdict, calls, rounds } = rule.run(scenario.world(chances), random);
    if (verdict === 'block' || (verdict === 'undecided' && scenario.counts === 'red')) totals.hits++;
    totals.calls += calls;
    totals.rounds += rounds;
  }
  return { rate: totals.hits / trials, callsPerCase: totals.calls / trials / size, rounds: totals.rounds / trials };
}
