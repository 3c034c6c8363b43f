import { rankOf } from '../../src/support/numbers.ts';
import { drawSuite, type Profile } from '../verdict/profiles.ts';
import { type Random, seeded } from '../verdict/simulate.ts';
import { type Harm, simulate, type World } from './simulate.ts';

const CASES = 30;
/** A case must work to be broken. */
const WORKING = 0.7;

export interface Scenario {
  name: string;
  hunks: number;
  /** Given the hunks and the working cases, each in random order. */
  harms(hunks: number[], cases: number[]): Harm[];
}

const oneHunk =
  (broken: number, chance = 0): Scenario['harms'] =>
  (hunks, cases) => [{ hunks: hunks.slice(0, 1), cases: cases.slice(0, broken), chance }];

export const SCENARIOS: Scenario[] = [
  { name: 'One of 8 hunks breaks 1 case', hunks: 8, harms: oneHunk(1) },
  { name: 'One of 8 breaks 3 cases', hunks: 8, harms: oneHunk(3) },
  { name: 'One of 8 breaks 10 cases', hunks: 8, harms: oneHunk(10) },
  { name: 'One of 8 breaks every case', hunks: 8, harms: oneHunk(CASES) },
  { name: 'One of 8 brings 3 cases to 10%', hunks: 8, harms: oneHunk(3, 0.1) },
  { name: 'One of 8 brings 10 cases to 30%', hunks: 8, harms: oneHunk(10, 0.3) },
  { name: 'One of 64 breaks 3 cases', hunks: 64, harms: oneHunk(3) },
  {
    name: 'Two of 8 break 3 cases only together',
    hunks: 8,
    harms: (hunks, cases) => [{ hunks: hunks.slice(0, 2).sort(), cases: cases.slice(0, 3), chance: 0 }],
  },
  {
    name: 'Two of 8 each break the same 3 cases',
    hunks: 8,
    harms: (hunks, cases) => hunks.slice(0, 2).map((hunk) => ({ hunks: [hunk], cases: cases.slice(0, 3), chance: 0 })),
  },
  {
    name: 'Three of 8 break 2 cases each',
    hunks: 8,
    harms: (hunks, cases) =>
      hunks.slice(0, 3).map((hunk, n) => ({ hunks: [hunk], cases: cases.slice(2 * n, 2 * n + 2), chance: 0 })),
  },
];

export const NO_NOISE: Profile = { name: 'no noise', chances: [1] };

export interface Figures {
  /** Shares of the blocked trials: the harmful hunks were named and no other; a harmless one was named. */
  exact: number;
  wrong: number;
  meanCalls: number;
  mostCalls: number;
}

/** Each trial draws a new suite from the profile. Trials that the gate does not block don't count. */
export function measure(scenario: Scenario, profile: Profile, trials: number, seed: number): Figures {
  const random = seeded(rankOf(`${seed} ${profile.name} ${scenario.name}`));
  const figures = { exact: 0, wrong: 0, meanCalls: 0, mostCalls: 0 };
  for (let blocked = 0; blocked < trials; ) {
    const world = worldOf(scenario, profile, random);
    const trial = simulate(world, random);
    if (!trial) continue;
    blocked++;
    const harmful = world.harms.map(({ hunks }) => hunks);
    const isHarmless = (hunk: number) => !harmful.flat().includes(hunk);
    if (trial.named.join(' ') === harmful.map(String).sort().join(' ')) figures.exact++;
    if (trial.charges.some(({ hunks }) => hunks.some(isHarmless))) figures.wrong++;
    figures.meanCalls += trial.calls / trials;
    figures.mostCalls = Math.max(figures.mostCalls, trial.calls);
  }
  return { ...figures, exact: figures.exact / trials, wrong: figures.wrong / trials };
}

function worldOf({ hunks, harms }: Scenario, profile: Profile, random: Random): World {
  const chances = drawSuite(profile, CASES, random);
  const shuffled = (count: number) =>
    Array.from({ length: count }, (_, index) => ({ index, rank: random() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ index }) => index);
  const working = shuffled(CASES).filter((index) => (chances[index] ?? 0) >= WORKING);
  return { chances, hunks, harms: harms(shuffled(hunks), working) };
}
