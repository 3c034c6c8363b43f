/** The nights of `bench:drift`, end to end: the CLI, a git history, a baseline, and a model and a judge on loopback. */

import { parseArgs } from 'node:util';
import { rankOf } from '../../src/support/numbers.ts';
import { JUDGE, judgedAnswer, verdict } from '../../tests/support/judged.js';
import { Project } from '../../tests/support/repository.js';
import { listenAsModel } from '../../tests/support/server.js';
import { drawSuite, loadProfiles } from '../verdict/profiles.ts';
import { seeded } from '../verdict/simulate.ts';
import { printHeader, printRow } from '../verdict/table.ts';
import { JUDGE_NOISE, namesOnly, spread } from './nights.ts';

const option = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({
  options: { runs: option('50'), cases: option('30'), points: option('15'), profile: option('typical') },
});
const [runs, size, points] = [values.runs, values.cases, values.points].map(Number);
const { source, main, heldOut } = loadProfiles();
const profile = [...main, ...heldOut].find(({ name }) => name === values.profile);

const random = seeded(1);
let world;
let serial = 0;

function answer(prompt) {
  const [wording, index] = prompt.trim().split(' ');
  const isHarmed = world.cause === 'provider' || (world.cause === 'changes' && wording === 'edited');
  return `${random() < (isHarmed ? world.harmed : world.chances)[index] ? 'good' : 'bad'} ${index} ${serial++}`;
}

/** A stricter judge turns against the same answers every time. */
function grade(reply) {
  const [quality, index] = reply.split(' ');
  const isRejected = world.cause === 'judge' && (rankOf(reply) / 2 ** 32) * world.chances[index] >= world.harmed[index];
  return verdict((quality === 'good' && !isRejected) !== random() < JUDGE_NOISE);
}

const model = await listenAsModel((prompt) => {
  const reply = judgedAnswer(prompt);
  return reply === undefined ? answer(prompt) : grade(reply);
});
const config = {
  prompts: ['prompt.txt'],
  providers: ['openai:gpt-4o-mini-2024-07-18'],
  judge: JUDGE,
  defaultTest: { assert: [{ type: 'llm-rubric', value: 'Is good.' }] },
  tests: Array.from({ length: size }, (_, index) => ({ vars: { index } })),
};

async function night(cause) {
  const chances = drawSuite(profile, size, random);
  world = { chances, harmed: spread(points)(chances) };
  const repo = new Project({ 'evalatch.json': config, 'prompt.txt': 'first {{index}}' }, model.env).commit();
  await repo.run(['baseline']);
  repo.commit().commit({ 'prompt.txt': 'edited {{index}}' });
  world.cause = cause;
  const { result } = await repo.report(['drift']);
  repo.remove();
  model.requests.length = 0;
  if (result.problems.length > 0) throw new Error(`The night did not run: ${JSON.stringify(result.problems)}`);
  return result;
}

printHeader(`${size} ${profile.name} cases (${source}), ${points} points lost`, [
  'What got worse',
  'Not green',
  'Named alone',
]);
for (const cause of ['changes', 'provider', 'judge', undefined]) {
  const seen = [];
  while (seen.length < runs) seen.push(await night(cause));
  const count = (holds) => `${seen.filter(holds).length} of ${runs}`;
  printRow([
    cause ?? 'nothing',
    count((it) => it.verdict !== 'pass'),
    cause ? count((it) => namesOnly(cause, it)) : '',
  ]);
}
model.close();
