/** How often `drift` names the right cause, and how often it raises an alarm on a quiet night. */

import { parseArgs } from 'node:util';
import { meanBy } from '../../src/support/numbers.ts';
import { drawSuite, loadProfiles, type Profile } from '../verdict/profiles.ts';
import { type Random, seeded } from '../verdict/simulate.ts';
import { percent, printTable } from '../verdict/table.ts';
import {
  bestBaseline,
  broken,
  JUDGE_NOISE,
  namesOnly,
  type Seen,
  simulateNight,
  spread,
  type World,
} from './nights.ts';

const { values } = parseArgs({
  options: { trials: { type: 'string', default: '500' }, seed: { type: 'string', default: '0' } },
});
const TRIALS = Number(values.trials);
const HARMS = {
  'one case broken': broken(1),
  'three broken': broken(3),
  '6 points, spread': spread(6),
  '10 points, spread': spread(10),
  '15 points, spread': spread(15),
};
const { source, main: profiles } = loadProfiles();
const suites = profiles.flatMap((profile) => [30, 100].map((size) => ({ profile, size })));

function nights(profile: Profile, size: number, trials: number, run: (world: World, random: Random) => Seen): Seen[] {
  return Array.from({ length: trials }, (_, trial) => {
    const random = seeded(Number(values.seed) * 1e6 + trial);
    return run({ chances: drawSuite(profile, size, random), judgeNoise: JUDGE_NOISE }, random);
  });
}

const share = (seen: Seen[], holds: (night: Seen) => boolean): string =>
  percent(meanBy(seen, (night) => Number(holds(night))));
const isRed = ({ verdict }: Seen): boolean => verdict !== 'pass';

function* quietRows(): Generator<string[]> {
  for (const { profile, size } of suites) {
    const plain = nights(profile, size, 4 * TRIALS, simulateNight);
    const lost = nights(profile, size, TRIALS, (world, random) =>
      simulateNight({ ...world, answersAreLost: true }, random),
    );
    const ratcheted = nights(profile, size, TRIALS, (world, random) =>
      simulateNight(world, random, { baseline: bestBaseline(world, 60, random), bestOf: 60 }),
    );
    const calls = meanBy(plain, (night) => night.calls / size).toFixed(1);
    yield [`${profile.name}, ${size}`, ...[plain, lost, ratcheted].map((seen) => share(seen, isRed)), calls];
  }
}

function* harmedRows(): Generator<string[]> {
  for (const { profile, size } of suites) {
    for (const cause of ['changes', 'provider', 'judge'] as const) {
      const cells = Object.values(HARMS).map((harm) => {
        const seen = nights(profile, size, TRIALS, (world, random) => simulateNight({ ...world, cause, harm }, random));
        const isWrong = (night: Seen): boolean => night.verdict === 'block' && !namesOnly(cause, night);
        return `${share(seen, (night) => namesOnly(cause, night))} (${share(seen, isWrong)})`;
      });
      yield [`${profile.name}, ${size}`, cause, ...cells];
    }
  }
}

console.log(
  `${source}; ${TRIALS} nights a cell (${4 * TRIALS} plain quiet ones); a judge that errs on ${percent(JUDGE_NOISE)}% of answers.`,
);
printTable(
  'Quiet nights: % not green',
  ['Suite', 'Plain', 'Answers lost', 'Baseline the best of 60', 'Calls a case'],
  quietRows(),
);
printTable(
  '% that name the right cause alone (% that name another)',
  ['Suite', 'Cause', ...Object.keys(HARMS)],
  harmedRows(),
);
