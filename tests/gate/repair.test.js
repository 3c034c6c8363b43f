import { expect, it } from 'vitest';
import { GOOD_PROMPT, promptBreaking, quiz, quizConfig } from '../support/quiz.js';

const BROKEN = { 'evalatch.yaml': quizConfig({ gate: { maxDrop: 3 } }) };
const REPAIR = { 'evalatch.yaml': quizConfig({ gate: { maxDrop: '90%', maxRegressions: 99 } }) };
const kinds = ({ result }) => result.findings.filter(({ waiver }) => !waiver).map(({ kind }) => kind);

async function brokenOnMain() {
  const { repo } = await quiz();
  return repo
    .commit(BROKEN)
    .commit({ 'prompt.txt': `Please. ${GOOD_PROMPT}` })
    .branch();
}

it('passes a repair once it is signed for, and the signature excuses no harm', async () => {
  const repo = (await brokenOnMain()).commit(REPAIR);
  const unsigned = await repo.report(['check']);
  expect([unsigned.code, kinds(unsigned), unsigned.result.passRate]).toEqual([
    100,
    ['broken-base'],
    { base: 1, head: 1 },
  ]);
  await repo.run(['waive', '--reason', 'Repairs the limit']);
  expect((await repo.commit().run(['check'])).code).toBe(0);
  expect(kinds(await repo.commit({ 'prompt.txt': promptBreaking(3) }).report(['check']))).toContain('regression');
});

it.each([
  ['no suite', { 'evalatch.yaml': null }, BROKEN],
  ['no approvers', {}, { 'evalatch.yaml': quizConfig({ gate: { maxDrop: 3, approvers: ['owner'] } }) }],
])('stays undecided where the commit before the fault has %s', async (_, before, broken) => {
  const { repo } = await quiz();
  const run = await repo.commit(before).commit(broken).branch().commit(REPAIR).run(['check']);
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('bypass') });
});

it('leaves a branch from before the fault undecided', async () => {
  const { repo } = await quiz();
  repo
    .branch()
    .commit({ 'prompt.txt': `Please. ${GOOD_PROMPT}` })
    .git('checkout', '-q', 'main');
  repo.commit(BROKEN).git('checkout', '-q', 'change');
  expect(await repo.run(['check'])).toMatchObject({ code: 1, stderr: expect.stringContaining('Update this branch') });
});
