import { describe, expect, test } from 'vitest';
import { project } from '../support/index.js';
import { judgedQuiz } from '../support/judged.js';
import { GOOD_PROMPT, promptBreaking, quiz, quizCases, quizConfig } from '../support/quiz.js';

const GOLD = [
  { input: 'q', output: 'right', rubric: 'Gives the answer.', label: 'pass' },
  { input: 'q', output: 'no', rubric: 'Gives the answer.', label: 'fail' },
];
const RESULTS = { pass_rate: 1, results: [{ id: 'c1', score: 1 }] };
const CALL_FLAGS = ['-j', '2', '--no-cache', '--cache-dir', 'samples'];

describe('the shared flags', () => {
  const starts = { json: /^\{/, md: /^#/, html: /^<!doctype html>/, xml: /^<\?xml/, csv: /^\ufeff/ };

  test.each([
    ['validate'],
    ['baseline'],
    ['audit'],
    ['drift'],
    ['calibrate', 'gold.json'],
    ['compare', 'r.json', 'r.json'],
  ])('are taken by %s, with each format', async (command, ...files) => {
    const { repo } = await judgedQuiz({ count: 2, files: { 'gold.json': GOLD, 'r.json': RESULTS } });
    if (command === 'drift') await repo.run(['baseline']);
    const outputs = Object.keys(starts).flatMap((extension) => ['-o', `out.${extension}`]);
    const { code, output } = await repo.run([command, '-c', 'evalatch.yaml', ...CALL_FLAGS, ...outputs, ...files]);
    expect(code, output).toBe(0);
    for (const [extension, start] of Object.entries(starts)) expect(repo.read(`out.${extension}`)).toMatch(start);
    expect(repo.json('out.json').verdict).toBe('pass');
    expect(repo.read('out.xml')).toContain('failures="0" errors="0"');
  });

  test('give a red report of a suite that does not load', async () => {
    const { repo } = await quiz({ config: { gate: { maxDrop: 3 } } });
    const { code, result } = await repo.report(['validate', '-o', 'out.xml']);
    expect([code, result.verdict, result.problems[0].file]).toEqual([1, 'undecided', 'evalatch.yaml']);
    expect(repo.read('out.xml')).toMatch(/<error message=".*maxDrop/);
  });
});

test.each([
  ['eval', 'cases.json'],
  ['check', 'cases.json'],
  ['check', 'evals/baseline.json'],
  ['drift', 'evals/baseline.json'],
  ['audit', 'cases.json'],
  ['calibrate gold.json', 'gold.json'],
  ['compare r.json r.json', 'r.json'],
])('%s does not write its report over %s', async (command, file) => {
  const baseline = { passRate: 100, passes: 2, total: 2, updatedAt: '2026-12-01T08:00:00.000Z' };
  const files = { 'cases.json': quizCases(2), 'gold.json': GOLD, 'r.json': RESULTS, 'evals/baseline.json': baseline };
  const { repo, model } = await quiz({ config: { tests: 'file://cases.json' }, files });
  const { code, stderr } = await repo.run([...command.split(' '), '-o', file]);
  expect(stderr).toContain(`would overwrite ${file}`);
  expect([code, model.requests.length, repo.git('diff', '--stat')]).toEqual([1, 0, '']);
});

test.each([
  [{ model: 'openai:gpt-4o' }, 'model'],
  [{ id: 'openai:gpt-4o', confg: {} }, 'confg'],
  [{ text: 'openai:gpt-4o', embeding: 'openai:embedding:text-embedding-3-small' }, 'embeding'],
])('the judge %j is refused for its unknown key', async (judge, key) => {
  const { repo } = await quiz({ config: { judge } });
  const { code, stderr } = await repo.run(['validate']);
  expect([code, stderr.match(/Unknown key "\w+"/g)]).toEqual([1, [`Unknown key "${key}"`]]);
});

test.each(['baseline', 'drift'])('%s does not offer the --subset that it refuses', async (command) => {
  const { repo } = await quiz();
  expect((await repo.run([command, '--help'])).stdout).not.toContain('--subset');
  expect((await repo.run([command, '--subset', 'smoke'])).output).toContain('Leave out --subset');
});

test('a base that is not there comes with advice that can be followed', async () => {
  const repo = project({ 'evalatch.yaml': quizConfig(), 'prompt.txt': GOOD_PROMPT, 'cases.yaml': quizCases(1) });
  repo.git('init', '-q', '-b', 'main');
  expect((await repo.run(['check'])).stderr).toContain('has no commit yet');
  expect((await repo.commit().run(['check', '--base', 'HEAD~5'])).stderr).toContain('git fetch --unshallow');
});

test('a suite in a folder with spaces and Chinese is gated from outside its repository, on a detached HEAD', async () => {
  const { repo } = await quiz({ cases: quizCases(3) });
  repo.write({ '评 测/notes.txt': '' }).git('mv', 'evalatch.yaml', 'prompt.txt', 'cases.yaml', '评 测');
  const config = repo.commit().path('评 测/evalatch.yaml');
  await repo.run(['baseline', '-c', config], { cwd: '..' });
  repo.commit().git('checkout', '-q', '--detach');
  repo.commit({ '评 测/prompt.txt': promptBreaking(2) });
  const { code, result } = await repo.report(['check', '-c', config], { cwd: '..' });
  expect(code).toBe(100);
  expect(repo.path(`../${result.baseline.name}`)).toBe(repo.path('评 测/evals/baseline.json'));
});
