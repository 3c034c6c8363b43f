import { describe, expect, it } from 'vitest';
import { judgedQuiz } from '../support/judged.js';
import { promptBreaking, quiz, quizAnswer, quizCases, quizConfig } from '../support/quiz.js';

const ofKind = ({ result }, kind) => result.findings.filter((finding) => finding.kind === kind);
const named = (run, kind) => ofKind(run, kind).map(({ about }) => about);

describe('audit', () => {
  it('finds nothing in a healthy suite, with no call and no key', async () => {
    const { repo, model } = await quiz();
    const { code, result } = await repo.report(['audit', '--strict', '-o', 'audit.md'], {
      env: { OPENAI_API_KEY: '' },
    });
    expect([code, model.requests.length]).toEqual([0, 0]);
    expect(result).toMatchObject({ findings: [], cases: 10, checks: { total: 10, rules: 10 } });
    expect(repo.read('audit.md')).toContain('Nothing found.');
  });

  it("lists duplicates and cases that can't fail, which block only under --strict", async () => {
    const edits = [
      { vars: { n: 'Hello there' } },
      { vars: { n: 'ｈello  there.' } },
      { assert: [] },
      { threshold: 0 },
      {
        assert: [
          { type: 'regex', value: '.*' },
          { type: 'javascript', value: 'true' },
        ],
      },
      { assert: [{ type: 'regex', value: '\\d' }] },
    ];
    const { repo } = await quiz({ cases: quizCases(6, (n) => edits[n - 1]) });
    const run = await repo.report(['audit']);
    expect([run.code, named(run, 'duplicate'), named(run, 'cannot-fail')]).toEqual([
      0,
      [['c1', 'c2']],
      [['c3', 'c4', 'c5']],
    ]);
    expect((await repo.run(['audit', '--strict'])).code).toBe(100);
  });

  it('reads flaky cases from the baseline, and tells when that is stale', async () => {
    let asked = 0;
    const answer = (prompt) => (prompt.endsWith('2') && asked++ % 2 ? 'no' : quizAnswer(prompt));
    const { repo } = await quiz({ cases: quizCases(3), answer });
    await repo.run(['baseline']);
    const fresh = await repo.report(['audit']);
    expect([named(fresh, 'flaky'), named(fresh, 'stale-baseline')]).toEqual([[['c2']], []]);

    const old = {
      ...repo.json('evals/baseline.json'),
      updatedAt: new Date(Date.now() - 40.5 * 86_400_000).toISOString(),
    };
    const stale = await repo.write({ 'cases.yaml': quizCases(4), 'evals/baseline.json': old }).report(['audit']);
    expect(stale.stdout).toContain('is 40 days old and no longer describes 1 of 4 cases');
  });

  it('names a judge that floats, is uncalibrated, or is not named', async () => {
    const { repo } = await judgedQuiz({ config: { judge: 'openai:gpt-5.5' } });
    expect((await repo.report(['audit'])).result).toMatchObject({
      checks: { rules: 0 },
      findings: [{ kind: 'unpinned-judge', pinned: 'openai:gpt-5.5-2026-04-23' }, { kind: 'uncalibrated-judge' }],
    });
    repo.write({
      'evalatch.yaml': quizConfig(),
      'gold.json': ['right', 'wrong'].map((output) => ({ input: '', output, rubric: 'r', label: output === 'right' })),
    });
    await repo.run(['calibrate', 'gold.json']);
    expect((await repo.report(['audit'])).result.findings).toMatchObject([{ kind: 'unnamed-judge' }]);
  });

  it('finds a key in the config and does not repeat it', async () => {
    const key = `sk-${'a1B2'.repeat(8)}`;
    const configs = [
      { apiKey: key },
      { apiKey: '{{env.OPENAI_API_KEY}}' },
      { apiKeyEnvar: 'OPENAI_API_KEY', max_tokens: 100 },
    ];
    const { repo } = await quiz({ config: { providers: configs.map((config) => ({ id: 'openai:gpt-4o', config })) } });
    const run = await repo.report(['audit']);
    expect([run.code, run.result.findings]).toMatchObject([
      100,
      [{ about: ['apiKey'], file: 'evalatch.yaml', line: 6 }],
    ]);
    expect(run.output + JSON.stringify(run.result)).not.toContain(key);
  });

  it('suggests smoke cases that cover every tag, and favours those that caught a regression', async () => {
    const tags = (n) => [['refunds', 'billing', 'safety'][n % 3], ...(n === 3 ? ['smoke'] : [])];
    const { repo } = await quiz({ cases: quizCases(12, (n) => ({ tags: tags(n) })) });
    await repo.write({ 'prompt.txt': promptBreaking(7, 10) }).run(['check']);
    const suggested = async (size) => (await repo.report(['audit', '--suggest-smoke', size])).result.smoke;
    expect(named(await repo.report(['audit']), 'no-smoke-case')).toEqual([['billing', 'safety']]);

    const [two, three, six] = [await suggested('2'), await suggested('3'), await suggested('6')];
    expect(two.uncovered).toHaveLength(1);
    expect([three.uncovered, three.cases.filter(({ caught }) => caught).length]).toEqual([[], 1]);
    expect(six.cases.map(({ id }) => id)).toEqual(expect.arrayContaining(['c3', 'c7', 'c10']));
    expect(new Set(six.cases.map(({ id }) => id)).size).toBe(6);
  });
});
