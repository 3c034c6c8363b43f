import { expect, test } from 'vitest';
import { project } from '../support/index.js';
import { GOOD_PROMPT, promptBreaking, quiz, quizCases, quizConfig } from '../support/quiz.js';

test('the commands that a block suggests act on the same suite, and the pass says what its rates leave out', async () => {
  const files = { 'my suite.yaml': quizConfig() };
  const { repo } = await quiz({ cases: quizCases(3), files });
  repo.write({ 'prompt.txt': promptBreaking(2) });
  const check = ['check', '-c', 'my suite.yaml', '--base', 'main'];
  const { stdout } = await repo.run([...check, '-o', 'out.md']);
  for (const report of [stdout, repo.read('out.md')]) {
    expect(report).toContain("evalatch waive -c 'my suite.yaml' --reason");
    expect(report).toContain("evalatch blame -c 'my suite.yaml' --base main -o fix.patch");
  }
  await repo.run(['waive', '-c', 'my suite.yaml', '--reason', 'Intended']);
  const waived = await repo.run(check);
  expect([waived.code, waived.stdout]).toEqual([0, expect.stringContaining('The rates leave out 1 waived case.')]);
});

test('a pass that compared nothing says why: no change, or a candidate given to both sides', async () => {
  const { repo } = await quiz({ cases: quizCases(2) });
  expect((await repo.run(['check'])).output).toContain('--base HEAD~1');
  expect((await repo.run(['check', '-r', 'openai:gpt-4o'])).output).toContain('hold for base too');
  const { code, stderr } = await repo.write({ 'new.txt': GOOD_PROMPT }).run(['check', '-p', 'new.txt']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('is read on both sides')]);
});

test('a prompt that never gets the input of its cases is pointed out', async () => {
  const cases = ['Where is it?', 'Can I return it?'].map((input) => ({ input, expect: 'text' }));
  const repo = project({
    'evalatch.yaml': quizConfig({ providers: ['openai:gpt-6-luna'] }),
    'prompt.txt': 'You are a clerk.',
    'cases.yaml': cases,
  });
  expect((await repo.run(['validate'])).stdout).toContain('Put {{input}} into the prompt.');
  expect((await repo.write({ 'prompt.txt': 'Clerk: {{input}}' }).run(['validate'])).stdout).not.toContain('warning');
});

test('an id column names the cases, in findings and in waivers, unless its value repeats', async () => {
  const rows = ['id,n,__expected', ...['007,1', 'order,2', 'order,3'].map((row) => `${row},contains: right`)];
  const { repo } = await quiz({ config: { tests: 'file://cases.csv' }, files: { 'cases.csv': rows.join('\n') } });
  const { result } = await repo.write({ 'prompt.txt': promptBreaking(1) }).report(['check']);
  expect(result.findings).toContainEqual(expect.objectContaining({ kind: 'regression', case: '007' }));
  expect(result.cases.filter(({ id }) => id.startsWith('case-'))).toHaveLength(2);
  await repo.run(['waive', '007', '--reason', 'Intended']);
  expect((await repo.run(['check'])).code).toBe(0);
});

test('the repair of a config that is broken in every commit of the target branch is undecided, with the way forward', async () => {
  const { repo } = await quiz({ config: { gate: { maxDrop: 3 } } });
  const { code, stderr } = await repo.write({ 'evalatch.yaml': quizConfig() }).run(['check']);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/main:evalatch\.yaml.*does not load on main/s)]);
});
