import { describe, expect, it } from 'vitest';
import { GOOD_PROMPT, promptBreaking, quiz, quizAnswer, quizCases } from '../support/quiz.js';

const REWORDED = { 'prompt.txt': `Please. ${GOOD_PROMPT}` };
const filled = (template, number) => template.replace('{{n}}', number);

/** These cases pass on the very prompt that they were written against, and on no other. */
const borderline =
  (...numbers) =>
  (prompt) => {
    const number = numbers.find((it) => new RegExp(`Question ${it}\\b`).test(prompt));
    return number && prompt !== filled(GOOD_PROMPT, number) ? 'No idea' : quizAnswer(prompt);
  };

describe('the placebo', () => {
  it('passes a flip that spacing causes too, shows it, and replays for free', async () => {
    const { repo } = await quiz({ cases: quizCases(20), answer: borderline(7) });
    const { code, stdout, result } = await repo.write(REWORDED).report(['check']);
    expect(code).toBe(0);
    expect(stdout).toMatch(/brittle.*c7/);
    expect(result).toMatchObject({ findings: [], counts: { brittle: 1 }, passRate: { base: 1, head: 1 } });
    expect((await repo.report(['check'])).result).toMatchObject({ verdict: 'pass', usage: { calls: 0 } });
  });

  it.each([
    ['is turned off', { config: { gate: { placebo: false } } }, REWORDED],
    ['meets a critical tag', { config: { gate: { tags: { safety: { samples: 2 } } } } }, REWORDED],
    ['meets a case that broke outright as well', {}, { 'prompt.txt': promptBreaking(3) }],
    ['meets too many flips', { answer: borderline(1, 2, 7) }, REWORDED],
  ])('excuses nothing where it %s', async (_, options, edit) => {
    const cases = quizCases(20, () => ({ tags: ['safety'] }));
    const { repo } = await quiz({ cases, answer: borderline(7), ...options });
    expect((await repo.write(edit).run(['check'])).code).toBe(100);
  });

  it('does not excuse harm that spacing happens to undo', async () => {
    const answer = (prompt) => (/^Please.*Question 7$/s.test(prompt) ? 'No idea' : quizAnswer(prompt));
    const { repo } = await quiz({ cases: quizCases(20), answer });
    expect((await repo.write(REWORDED).run(['check'])).code).toBe(100);
  });

  it.each([
    ['any', (prompt) => /^\S.*\S\n(\S.*\S\n)?Question \d+$/.test(prompt)],
    ['some', (prompt) => !/\r| \n|\n\n/.test(prompt)],
  ])('hides no harm from a model that fails on %s change of spacing', async (_, isTolerated) => {
    const { repo } = await quiz({
      cases: quizCases(20),
      answer: (prompt) => (isTolerated(prompt) ? quizAnswer(prompt) : 'Unknown'),
    });
    expect((await repo.write({ 'prompt.txt': promptBreaking(3) }).run(['check'])).code).toBe(100);
  });
});
