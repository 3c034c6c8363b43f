/** The scenarios of `bench:verdict`, end to end: the CLI, a git history, a baseline and a model on loopback. */

import { parseArgs } from 'node:util';
import { sumBy } from '../../src/support/numbers.ts';
import { Project } from '../../tests/support/repository.js';
import { listenAsModel } from '../../tests/support/server.js';
import { drawSuite, loadProfiles } from './profiles.ts';
import { SCENARIOS } from './scenarios.ts';
import { seeded } from './simulate.ts';
import { printHeader, printRow } from './table.ts';

const option = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({ options: { runs: option('60'), cases: option('100'), profile: option('typical') } });
const [runs, size] = [Number(values.runs), Number(values.cases)];
const { source, main, heldOut } = loadProfiles();
const profile = [...main, ...heldOut].find(({ name }) => name === values.profile);

const random = seeded(1);
let today;
const model = await listenAsModel((prompt) => {
  const [side, index] = prompt.trim().split(/\s+/);
  return random() < today[side][index] ? 'right' : 'wrong';
});
const tests = Array.from({ length: size }, (_, index) => ({
  vars: { index },
  assert: [{ type: 'equals', value: 'right' }],
}));
const config = { prompts: ['prompt.txt'], providers: ['openai:gpt-4o-mini-2024-07-18'], tests };

async function trial(scenario) {
  const world = scenario.world(drawSuite(profile, size, random));
  const repo = new Project({ 'evalatch.json': config, 'prompt.txt': 'base {{index}}' }, model.env).commit();
  today = { base: world.recorded };
  await repo.run(['baseline', '--no-cache']);
  today = world;
  repo.commit().write({ 'prompt.txt': 'head {{index}}' });
  const [{ result }, { result: again }] = [
    await repo.report(['check', '--no-blame']),
    await repo.report(['check', '--no-blame']),
  ];
  repo.remove();
  model.requests.length = 0;
  if (result.problems.length > 0 || !result.baseline)
    throw new Error(`The gate did not run: ${JSON.stringify(result.problems)}`);
  const isHit = result.verdict === 'block' || (result.verdict === 'undecided' && scenario.counts === 'red');
  return { isHit, calls: result.usage.calls, isReplayed: again.verdict === result.verdict && again.usage.calls === 0 };
}

printHeader(`${size} ${values.profile} cases (${source})`, [
  'Scenario',
  'Red or blocked',
  'Calls a case',
  'Re-run free and alike',
]);
for (const scenario of SCENARIOS.filter(({ goal }) => goal)) {
  const trials = [];
  while (trials.length < runs) trials.push(await trial(scenario));
  const total = (field) => sumBy(trials, (one) => Number(one[field]));
  const calls = (total('calls') / runs / size).toFixed(2);
  printRow([scenario.name, `${total('isHit')} of ${runs}`, calls, `${total('isReplayed')} of ${runs}`]);
}
model.close();
