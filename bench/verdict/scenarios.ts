import { meanBy } from '../../src/support/numbers.ts';

/** Each case's pass probability when the baseline was recorded, on base today, and on head. */
export interface World {
  recorded: number[];
  base: number[];
  head: number[];
}

export interface Scenario {
  name: string;
  /** Whether only a block counts, or undecided too. */
  counts: 'blocked' | 'red';
  goal?: { atMost?: number; atLeast?: number };
  world(chances: number[]): World;
}

const change = (base: number[], head: number[]): World => ({ recorded: base, base, head });

/** Every probability times the same factor. */
function scaled(chances: number[], lost: number): number[] {
  const factor = Math.max(0, 1 - lost / meanBy(chances, (chance) => chance));
  return chances.map((chance) => chance * factor);
}

/** Every case's odds times the same factor, so that only cases that were flaky already get worse. */
function shifted(chances: number[], lost: number): number[] {
  const by = (factor: number) => chances.map((chance) => (chance * factor) / (chance * factor + 1 - chance));
  const goal = meanBy(chances, (chance) => chance) - lost;
  let [low, high] = [0, 1];
  for (let step = 0; step < 16; step++) {
    if (meanBy(by((low + high) / 2), (chance) => chance) > goal) high = (low + high) / 2;
    else low = (low + high) / 2;
  }
  return by(high);
}

export function spread(lost: number): Scenario {
  return {
    name: `${Math.round(lost * 100)} points, spread`,
    counts: 'red',
    world: (chances) => change(chances, scaled(chances, lost)),
  };
}

function replacing(before: number[], after: number[]): Scenario['world'] {
  return (chances) => change([...before, ...chances.slice(before.length)], [...after, ...chances.slice(after.length)]);
}

export const SCENARIOS: Scenario[] = [
  { name: 'Unchanged', counts: 'red', goal: { atMost: 0.01 }, world: (chances) => change(chances, chances) },
  {
    name: 'Provider drifted',
    counts: 'red',
    goal: { atMost: 0.01 },
    world: (chances) => ({ recorded: chances, base: scaled(chances, 0.06), head: scaled(chances, 0.06) }),
  },
  { name: 'One case 100% → 0', counts: 'blocked', goal: { atLeast: 0.99 }, world: replacing([1], [0]) },
  {
    name: 'Three broken, three fixed',
    counts: 'blocked',
    goal: { atLeast: 0.99 },
    world: replacing([1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]),
  },
  { name: 'One case 95% → 10%', counts: 'blocked', goal: { atLeast: 0.85 }, world: replacing([0.95], [0.1]) },
  { ...spread(0.06), goal: { atLeast: 0.9 } },
  {
    name: 'Up to 6 points, flaky cases only',
    counts: 'red',
    world: (chances) => change(chances, shifted(chances, 0.06)),
  },
  {
    name: 'One recovered, then broken',
    counts: 'blocked',
    goal: { atLeast: 0.99 },
    world: (chances) => ({ ...replacing([1], [0])(chances), recorded: [0, ...chances.slice(1)] }),
  },
  {
    name: 'Base gained 6, head loses them',
    counts: 'red',
    world: (chances) => ({ recorded: scaled(chances, 0.06), base: chances, head: scaled(chances, 0.06) }),
  },
];
