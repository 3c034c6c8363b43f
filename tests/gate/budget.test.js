import { describe, expect, it } from 'vitest';
import { completion, seededRandom } from '../support/index.js';
import { GOOD_PROMPT, promptBreaking, quiz, quizAnswer, quizCases } from '../support/quiz.js';

const REWORDED = { 'prompt.txt': `Please. ${GOOD_PROMPT}` };
const UNPRICED = { providers: ['openai:unlisted'] };
/** The stand-in reports 25 tokens a call. */
const costing = (usd) => ({ providers: [{ id: 'openai:priced', config: { cost: usd / 25 } }] });
const numberIn = (prompt) => Number(/Question (\d+)/.exec(prompt)?.[1]);
const dryRun = async (repo, ...flags) => (await repo.report(['check', '--dry-run', ...flags])).result;

/** A model that passes with the chance that `chanceOf(case number, isHead)` gives. */
function byChance(chanceOf, seed = 1) {
  const random = seededRandom(seed);
  return (prompt) => (random() < chanceOf(numberIn(prompt), prompt.includes('Please')) ? 'right' : 'no');
}

describe('the default budget', () => {
  it('finds 10 points spread over 100 cases at an unknown price', async () => {
    const answer = byChance((_, isHead) => (isHead ? 0.8 : 0.9));
    const { repo } = await quiz({ cases: quizCases(100), answer, config: UNPRICED });
    expect((await repo.write(REWORDED).run(['check', '--no-blame', '-j', '1'])).code).toBe(100);
  });

  it.each([
    ['an unknown price', UNPRICED],
    ["gpt-4o's price", costing(0.0075)],
  ])(
    'passes a harmless change to 1,000 cases, a fifth of them flaky, at %s',
    async (_, config) => {
      const { repo } = await quiz({ cases: quizCases(1000), answer: byChance((n) => (n % 5 ? 1 : 0.6)), config });
      expect((await repo.write(REWORDED).run(['check', '-j', '1'])).code).toBe(0);
    },
    120_000,
  );

  it.each([0.21, 20])('confirms one outright break at $%s a call', async (usd) => {
    const { repo } = await quiz({ config: costing(usd) });
    const { code, result } = await repo.write({ 'prompt.txt': promptBreaking(3) }).report(['check']);
    expect(code).toBe(100);
    expect(result.findings[0]).toMatchObject({ case: 'c3', confirmed: true });
    expect(result.usage.calls).toBeLessThan(100);
  });

  it('is undecided where it ends before a drop is ruled out, and the line that it gives settles that', async () => {
    const config = costing(5);
    const { repo } = await quiz({ answer: byChance(() => 0.5, 2), config });
    const { code, stdout, result } = await repo.write(REWORDED).report(['check', '-j', '1']);
    expect(code).toBe(1);
    const { calls, usd } = result.neededBudget;
    expect(stdout).toContain(`gate: { budget: { calls: ${calls}, usd: ${usd} } }`);

    const suite = { prompts: ['file://prompt.txt'], tests: 'file://cases.yaml', ...config };
    repo.commit({ 'prompt.txt': GOOD_PROMPT, 'evalatch.yaml': { ...suite, gate: { budget: result.neededBudget } } });
    expect((await repo.write(REWORDED).run(['check', '-j', '1'])).code).toBe(0);
  });
});

describe('a budget that is set', () => {
  it('never passes a drop that it shows to be wholly past the limit', async () => {
    const gate = { budget: { calls: 0 }, maxRegressions: '100%' };
    // One flaky case keeps the suite from looking deterministic.
    let turn = 0;
    const answer = (prompt) =>
      prompt.includes('Please') && (numberIn(prompt) > 90 || (numberIn(prompt) === 1 && turn++ % 2)) ? 'no' : 'right';
    const { repo } = await quiz({ cases: quizCases(100), answer, config: { gate } });
    const { code, stdout, result } = await repo.write(REWORDED).report(['check', '--repeat', '2']);
    expect(result.drop.interval[0]).toBeGreaterThan(0.03);
    expect(code).toBe(1);
    expect(stdout).toMatch(/gate: \{ budget: \{ calls: \d+ \} \}/);
  });

  it('stops a reasoning model within the screen, and says how much it would take', async () => {
    const usage = { prompt_tokens: 20, completion_tokens: 5000 };
    const answer = (prompt) => ({ body: { ...completion(quizAnswer(prompt)), usage } });
    const providers = [{ id: 'openai:thinker', config: { inputCost: 1e-6, outputCost: 1e-5 } }];
    const { repo, model } = await quiz({
      cases: quizCases(300),
      answer,
      config: { providers, gate: { budget: { usd: 5 } } },
    });
    const { screen, total } = await dryRun(repo.write(REWORDED));
    expect([screen.usd < 30, screen.mostUsd > 30, total.usd]).toEqual([true, true, 5]);

    const { code, stdout, result } = await repo.report(['check']);
    expect(code).toBe(1);
    expect(result.doubts).toMatchObject([{ kind: 'over-budget', limit: 5 }]);
    expect(model.requests).toHaveLength(99);
    expect(result.neededBudget.usd).toBeGreaterThan(30);
    expect(stdout).toContain(`usd: ${result.neededBudget.usd}`);
    expect((await repo.report(['check'])).result).toMatchObject({ verdict: 'undecided', usage: { calls: 0 } });
  });

  it('warns that dollars bound nothing at an unknown price', async () => {
    const { repo } = await quiz({ config: { ...UNPRICED, gate: { budget: { usd: 1 } } } });
    expect((await repo.write(REWORDED).run(['check'])).output).toContain('price is unknown');
  });
});

describe('--dry-run bounds the calls', () => {
  it('of an app that reports its price', async () => {
    const app = `export default class { id() { return 'app'; }
      async callApi(prompt) { return { output: Math.random() < (prompt.includes('Please') ? 0.4 : 0.5) ? 'right' : 'no', cost: 0.0001 }; } }`;
    const { repo } = await quiz({
      cases: quizCases(25),
      files: { 'app.mjs': app },
      config: { providers: ['file://app.mjs'] },
    });
    const { total } = await dryRun(repo.write(REWORDED));
    const { usage } = (await repo.report(['check'])).result;
    expect(usage.calls).toBeGreaterThan(50);
    expect(usage.calls).toBeLessThanOrEqual(total.calls);
  });

  it('where the first answers and every verdict take three attempts, with repeats', async () => {
    const attempts = new Map();
    let empty = 0;
    const answer = (prompt, { body }) => {
      attempts.set(prompt, (attempts.get(prompt) ?? 0) + 1);
      if (body.model === 'judge' && attempts.get(prompt) % 3) return 'Hmm';
      // Empty replies are asked for again only while they are rare.
      if (body.model !== 'judge' && attempts.get(prompt) % 3 && empty++ < 4) return '';
      return body.model === 'judge' ? JSON.stringify({ pass: !prompt.includes('No idea') }) : quizAnswer(prompt);
    };
    const cases = quizCases(4, () => ({ assert: [{ type: 'llm-rubric', value: 'Is helpful' }] }));
    const config = { judge: 'openai:judge', gate: { budget: { calls: 10 }, maxErrors: '100%' } };
    const { repo, model } = await quiz({ cases, answer, config });
    const { screen, total } = await dryRun(repo.write({ 'prompt.txt': promptBreaking(1) }), '--repeat', '2');
    await repo.run(['check', '--repeat', '2', '-j', '1']);
    expect(model.requests.length).toBeGreaterThan(screen.calls + 10);
    expect(model.requests.length).toBeLessThanOrEqual(total.calls);
  }, 60_000);
});
