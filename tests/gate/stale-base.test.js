import { describe, expect, it } from 'vitest';
import { GOOD_PROMPT, promptBreaking, quiz, quizAnswer, quizCases } from '../support/quiz.js';

const REWORDED = { 'prompt.txt': `Please. ${GOOD_PROMPT}` };
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

/** A quiz whose model apologises for the cases in `outage.cases`, whatever the prompt. */
async function quizWithOutage(cases, options) {
  const outage = { cases };
  const answer = (prompt) =>
    outage.cases.includes(Number(/Question (\d+)/.exec(prompt)[1])) ? 'Sorry, try later' : quizAnswer(prompt);
  return { outage, ...(await quiz({ cases: quizCases(20), answer, ...options })) };
}

async function recordBaseline(repo) {
  expect((await repo.run(['baseline'])).code).toBe(0);
  repo.commit();
}

describe('a failure of base that is only on record', () => {
  it('excuses no break where the store has it from an outage', async () => {
    const { repo, outage } = await quizWithOutage(range(1, 16));
    await repo.write(REWORDED).run(['check']);
    outage.cases = [];
    const { code, result } = await repo.write({ 'prompt.txt': promptBreaking(...range(1, 10)) }).report(['check']);
    expect(code).toBe(100);
    expect(result).toMatchObject({ passRate: { base: 1, head: 0.5 }, counts: { fixed: 0 } });
    expect((await repo.report(['check'])).result).toMatchObject({ findings: result.findings, usage: { calls: 0 } });
  });

  it.each([1, 6])('excuses no break of %i that failed in the baseline and recovered', async (count) => {
    const { repo, outage } = await quizWithOutage(range(1, count));
    await recordBaseline(repo);
    outage.cases = [];
    const { code, result } = await repo.write({ 'prompt.txt': promptBreaking(...range(1, count)) }).report(['check']);
    expect([code, result.counts.broken + result.counts.suspect]).toEqual([100, count]);

    const harmless = await repo.write(REWORDED).report(['check']);
    expect(harmless).toMatchObject({ code: 0, result: { passRate: { base: 1, head: 1 }, counts: { fixed: 0 } } });
  });

  it.each([0.6, 0.85])('hides no drop of a score that has risen from %s', async (low) => {
    const day = { score: low };
    const answer = (prompt) => `${prompt.includes('Please') ? low : day.score}`;
    const cases = quizCases(20, () => ({ assert: [{ type: 'javascript', value: 'Number(output)' }] }));
    const { repo } = await quiz({ cases, answer });
    await recordBaseline(repo);
    day.score = 0.98;
    expect((await repo.write(REWORDED).report(['check'])).result.findings).toMatchObject([{ kind: 'score-drop' }]);
  });

  it('costs a cold run nothing, and the next change one call for each known failure', async () => {
    const { repo } = await quizWithOutage(range(1, 10), { cases: quizCases(150) });
    const callsFor = async (word) =>
      (await repo.write({ 'prompt.txt': `${word} ${GOOD_PROMPT}` }).report(['check'])).result.usage.calls;
    expect([await callsFor('Please.'), await callsFor('Please.'), await callsFor('Kindly.')]).toEqual([300, 0, 160]);
  });

  it('leaves nothing to redraw after shards', async () => {
    const { repo } = await quizWithOutage(range(1, 10), { cases: quizCases(150) });
    repo.write(REWORDED);
    for (const shard of ['1/2', '2/2']) await repo.run(['check', '--shard', shard]);
    expect((await repo.report(['check'])).result).toMatchObject({ verdict: 'pass', usage: { calls: 0 } });
  });
});

describe('a blind gate', () => {
  it('is undecided where no case passes on either side, and a repair passes', async () => {
    const { repo } = await quiz({ prompt: promptBreaking('all') });
    const { code, stdout } = await repo.write({ 'prompt.txt': `Please. ${promptBreaking('all')}` }).run(['check']);
    expect(code).toBe(1);
    expect(stdout).toMatch(/No case passes on either side.*a key, a service/s);
    expect((await repo.write(REWORDED).run(['check'])).code).toBe(0);
  });

  it('is undecided although the store remembers a base that passed', async () => {
    const { repo, outage } = await quizWithOutage([]);
    await repo.write({ 'prompt.txt': `Kindly. ${GOOD_PROMPT}` }).run(['check']);
    outage.cases = range(1, 20);
    expect((await repo.write(REWORDED).report(['check'])).result.doubts).toMatchObject([{ kind: 'no-pass' }]);
  });

  it('is undecided where both sides fail over a fifth of what always passed, until that is recorded', async () => {
    const { repo, outage } = await quizWithOutage([]);
    await recordBaseline(repo);
    outage.cases = range(1, 4);
    expect((await repo.write({ 'prompt.txt': `Kindly. ${GOOD_PROMPT}` }).run(['check'])).code).toBe(0);

    outage.cases = range(1, 5);
    const { code, stdout, result } = await repo.write(REWORDED).report(['check']);
    expect([code, result.doubts]).toMatchObject([1, [{ kind: 'both-fail', count: 5, of: 20 }]]);
    expect(stdout).toContain('evalatch baseline --no-cache --reason');

    repo.write({ 'prompt.txt': GOOD_PROMPT });
    expect((await repo.run(['baseline', '--no-cache', '--reason', 'The service dropped them'])).code).toBe(0);
    expect((await repo.commit().write(REWORDED).run(['check'])).code).toBe(0);
  });

  it('is undecided in compare too', async () => {
    const { repo } = await quiz({ prompt: promptBreaking('all') });
    await repo.run(['eval', '-o', 'run.json']);
    const { code, result } = await repo.report(['compare', 'run.json', 'run.json']);
    expect([code, result.doubts]).toMatchObject([1, [{ kind: 'no-pass' }]]);
  });
});

it('takes a check that throws, and an answer that is empty, on both sides for known failures', async () => {
  const throwing = { assert: [{ type: 'javascript', value: 'JSON.parse(output).ok' }] };
  const cases = quizCases(10, (n) => (n === 1 ? throwing : {}));
  const answer = (prompt) => (/Question 2$/.test(prompt) ? '' : quizAnswer(prompt));
  const { repo } = await quiz({ cases, answer });
  const { code, stdout } = await repo.write(REWORDED).run(['check']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/Known failures +c1, c2/);
  expect((await repo.write({ 'prompt.txt': promptBreaking(3) }).run(['check'])).code).toBe(100);
});
