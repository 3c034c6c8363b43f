import { describe, expect, it } from 'vitest';
import { project } from '../support/index.js';
import { GOOD_PROMPT, promptBreaking, quiz, quizCases, quizConfig } from '../support/quiz.js';

const HARM = promptBreaking(1, 2, 3);
const LAX = { gate: { maxDrop: '90%', maxRegressions: 99 } };
const FROM_BELOW = { prompts: ['../prompt.txt'], tests: '../cases.yaml' };
const OTHER_CASES = quizCases(4, (n) => ({ vars: { n: n + 20 } }));

describe('a harmful change is compared with the target branch’s suite where it', () => {
  it.each([
    ['names a copy of the config', {}, { 'new.yaml': quizConfig(LAX) }, 'new.yaml'],
    ['names a config that extends it', {}, { 'new.yaml': { extends: 'evalatch.yaml', ...LAX } }, 'new.yaml'],
    ['names a copy in another folder', {}, { 'ci/evalatch.yaml': quizConfig(FROM_BELOW) }, 'ci/evalatch.yaml'],
    ['names a copy with other cases', {}, { 'new.yaml': quizConfig({ tests: OTHER_CASES }) }, 'new.yaml'],
    [
      'names a copy with a new prompt',
      {},
      { 'new.yaml': quizConfig({ prompts: ['new.txt'] }), 'new.txt': HARM, 'prompt.txt': GOOD_PROMPT },
      'new.yaml',
    ],
    [
      'renames a config that only extends another',
      { 'evalatch.yaml': null, 'shared.yaml': quizConfig(LAX), 'old.yaml': { extends: 'shared.yaml', gate: {} } },
      { 'old.yaml': null, 'new.yaml': { extends: 'shared.yaml' } },
      'new.yaml',
    ],
    [
      'moves a config with the one that it extends',
      { 'promptfooconfig.yaml': quizConfig(LAX), 'evalatch.yaml': { extends: 'promptfooconfig.yaml', gate: {} } },
      { 'promptfooconfig.yaml': null, 'evalatch.yaml': null, 'ci/promptfooconfig.yaml': quizConfig(FROM_BELOW) },
      'ci/promptfooconfig.yaml',
    ],
    [
      'deletes the config that holds the gate',
      { 'promptfooconfig.yaml': quizConfig(LAX), 'evalatch.yaml': { extends: 'promptfooconfig.yaml', gate: {} } },
      { 'evalatch.yaml': null },
      undefined,
    ],
    [
      'moves the suite and leaves another in its place',
      {},
      {
        'a/evalatch.yaml': quizConfig(),
        'a/prompt.txt': HARM,
        'a/cases.yaml': quizCases(10),
        'prompt.txt': null,
        'evalatch.yaml': quizConfig({ prompts: ['{{n}}'], tests: OTHER_CASES }),
      },
      'a/evalatch.yaml',
    ],
  ])('%s', async (_, before, change, config) => {
    const { repo } = await quiz();
    repo
      .commit(before)
      .branch()
      .commit({ 'prompt.txt': HARM, ...change });
    const { code, result, output } = await repo.report(['check', '--no-blame', ...(config ? ['-c', config] : [])]);
    expect([code, result.passRate], output).toEqual([100, { base: 1, head: 0.7 }]);
  });

  it('moves an app that reads from its folder, and is run from the new one', async () => {
    const suite = (folder, word) => ({
      [`${folder}/evalatch.yaml`]: { prompts: ['{{n}}'], providers: ['file://app.py'], tests: quizCases(2) },
      [`${folder}/app.py`]: 'def call_api(prompt):\n    return open("word.txt").read()\n',
      [`${folder}/word.txt`]: word,
    });
    const repo = project(suite('old', 'right'))
      .commit()
      .branch()
      .commit({ old: null, ...suite('new', 'wrong') });
    const { result, output } = await repo.report(['check', '--no-blame'], { cwd: 'new' });
    expect(result, output).toMatchObject({ verdict: 'block', passRate: { base: 1, head: 0 } });
  });
});

it('passes a harmless move to a new config without a call', async () => {
  const { repo } = await quiz();
  const { result } = await repo.branch().commit({ 'new.yaml': quizConfig() }).report(['check', '-c', 'new.yaml']);
  expect(result).toMatchObject({ verdict: 'pass', usage: { calls: 0 } });
});

it.each([
  ['in its own folder', { 'b/evalatch.yaml': quizConfig(), 'b/prompt.txt': HARM, 'b/cases.yaml': quizCases(10) }],
  ['that shares the cases', { 'b/evalatch.yaml': quizConfig({ tests: '../cases.yaml' }), 'b/prompt.txt': HARM }],
  ['that shares the prompt', { 'b/evalatch.yaml': quizConfig({ ...FROM_BELOW, tests: OTHER_CASES }) }],
  ['beside the first', { 'b.yaml': quizConfig({ prompts: ['b.txt'], tests: OTHER_CASES }), 'b.txt': HARM }],
])('holds a second suite %s to absolute limits only', async (_, files) => {
  const { repo } = await quiz({ files: { 'compose.yaml': 'providers: [x]\n', 'broken/evalatch.yaml': 'tests: [' } });
  const run = await repo
    .branch()
    .commit(files)
    .run(['check', '-c', Object.keys(files)[0]]);
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining('no comparison') });
});

it('does not take a suite that was merged meanwhile for the one that a change adds', async () => {
  const { repo } = await quiz();
  const suite = (dir, cases) => ({
    [`${dir}/evalatch.yaml`]: quizConfig({ prompts: ['Question {{n}}'], tests: cases }),
  });
  repo.branch().commit(suite('b', OTHER_CASES)).git('checkout', '-q', 'main');
  repo.commit(suite('c', quizCases(3))).git('checkout', '-q', 'change');
  expect(await repo.run(['check'], { cwd: 'b' })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('no comparison'),
  });
});
