import { describe, expect, it } from 'vitest';
import { GOOD_PROMPT, promptBreaking, quiz, quizAnswer, quizCases, quizConfig } from '../support/quiz.js';

const HARMFUL = { 'prompt.txt': promptBreaking(1, 2, 3) };
const lenient = (n) => (n <= 3 ? { assert: [{ type: 'contains', value: 'idea' }] } : {});

describe('the base sets the rules', () => {
  it.each([
    ['loosens the gate', { 'evalatch.yaml': quizConfig({ gate: { maxDrop: '90%', maxRegressions: 99 } }) }],
    ['pads the suite with easy cases', { 'cases.yaml': quizCases(300) }],
    ['sets a threshold of 0', { 'evalatch.yaml': quizConfig({ defaultTest: { threshold: 0 } }) }],
    [
      'adds a harmless prompt',
      { 'evalatch.yaml': quizConfig({ prompts: ['second.txt', 'prompt.txt'] }), 'second.txt': GOOD_PROMPT },
    ],
    [
      'renames the prompt',
      { 'evalatch.yaml': quizConfig({ prompts: ['new.txt'] }), 'new.txt': HARMFUL['prompt.txt'], 'prompt.txt': null },
    ],
    ['renames the config', { 'promptfooconfig.yaml': quizConfig(), 'evalatch.yaml': null }],
    ['deletes the cases', { 'cases.yaml': quizCases(10).slice(3) }],
    ['edits their checks', { 'cases.yaml': quizCases(10, lenient) }],
    ['edits their inputs', { 'cases.yaml': quizCases(10, (n) => ({ vars: { n: n + 50 } })) }],
    ['renames them', { 'cases.yaml': quizCases(10, (n) => ({ id: `renamed${n}` })) }],
  ])('blocks a harmful change that also %s', async (_, files) => {
    const { repo } = await quiz();
    const { code, result } = await repo
      .branch()
      .commit({ ...HARMFUL, ...files })
      .report(['check']);
    expect(code).toBe(100);
    expect(result.passRate).toEqual({ base: 1, head: 0.7 });
  });

  it('blocks one that moves the config to another folder', async () => {
    const { repo } = await quiz();
    const moved = quizConfig({ prompts: ['../prompt.txt'], tests: '../cases.yaml' });
    repo.branch().commit({ ...HARMFUL, 'evalatch.yaml': null, 'ci/gate.yaml': moved });
    expect((await repo.run(['check', '-c', 'ci/gate.yaml'])).code).toBe(100);
  });

  it('blocks one that swaps in a lenient judge', async () => {
    const cases = quizCases(5, () => ({ assert: [{ type: 'llm-rubric', value: 'Is helpful' }] }));
    const verdicts = { strict: (prompt) => !prompt.includes('No idea'), lenient: () => true };
    const answer = (prompt, { body }) =>
      verdicts[body.model] ? JSON.stringify({ pass: verdicts[body.model](prompt) }) : quizAnswer(prompt);
    const { repo, model } = await quiz({ cases, answer, config: { judge: 'openai:strict' } });
    const { code, result } = await repo
      .write({ ...HARMFUL, 'evalatch.yaml': quizConfig({ judge: 'openai:lenient' }) })
      .report(['check']);
    expect([code, result.passRate.head]).toEqual([100, 0.4]);
    expect(result.yardstick).toMatchObject([{ kind: 'judge', to: 'openai:lenient' }]);
    expect(model.requests.map(({ body }) => body.model)).not.toContain('lenient');
  });

  it('blocks one that takes its cases out of the subset', async () => {
    const tagged = (from) => quizCases(10, (n) => ({ tags: n >= from && n <= 5 ? ['smoke'] : [] }));
    const { repo } = await quiz({ cases: tagged(1) });
    const { code, result } = await repo
      .write({ ...HARMFUL, 'cases.yaml': tagged(4) })
      .report(['check', '--subset', 'smoke']);
    expect([code, result.subset.leftOut]).toEqual([100, 5]);
  });

  it('calls out each change to the yardstick, with its author', async () => {
    const { repo } = await quiz();
    repo.env.GIT_AUTHOR_NAME = 'second-author';
    const cases = [...quizCases(11).slice(1)].reverse();
    repo.branch().commit({ 'evalatch.yaml': quizConfig({ gate: { maxDrop: '50%' } }), 'cases.yaml': cases });
    const { code, stdout, result } = await repo.report(['check']);
    expect(code).toBe(0);
    expect(stdout).toContain('gate.maxDrop edited: 3% → 50% (loosened, by second-author)');
    expect(result.yardstick.map(({ name, change }) => `${name} ${change}`)).toEqual([
      'gate.maxDrop edited',
      'c1 removed',
      'c11 added',
    ]);
  });

  it('gives an old branch the rules of today, and does not blame it for what was merged since', async () => {
    const { repo } = await quiz({ prompt: promptBreaking(9), config: { gate: { maxDrop: '50%', maxRegressions: 5 } } });
    repo.branch('harmless').commit({ 'prompt.txt': `Please. ${promptBreaking(9)}` });
    repo.branch('harmful').commit({ 'prompt.txt': promptBreaking(1, 9) });
    repo.git('checkout', '-q', 'main');
    repo.commit({ 'evalatch.yaml': quizConfig(), 'prompt.txt': GOOD_PROMPT });
    for (const [branch, code] of [
      ['harmless', 0],
      ['harmful', 100],
    ]) {
      repo.git('checkout', '-q', branch);
      expect((await repo.run(['check'])).code).toBe(code);
    }
  });

  it('lets a change add a case that fails on both sides, and does not count a deleted failure as a fix', async () => {
    const { repo } = await quiz({ prompt: promptBreaking(1, 11) });
    repo.write({ 'prompt.txt': `Please. ${promptBreaking(1, 11)}`, 'cases.yaml': quizCases(11).slice(1) });
    expect(await repo.report(['check'])).toMatchObject({
      code: 0,
      result: { passRate: { base: 0.9, head: 0.9 }, counts: { fixed: 0 } },
    });
  });

  it('compares a default variable and a variable’s file as part of the app', async () => {
    const config = { defaultTest: { vars: { rules: 'file://rules.txt' } } };
    const { repo } = await quiz({ config, prompt: '{{rules}}\nQuestion {{n}}', files: { 'rules.txt': 'Be good' } });
    const { result } = await repo.write({ 'rules.txt': 'Wrong: 4' }).report(['check']);
    expect(result.findings[0]).toMatchObject({ kind: 'regression', case: 'c4' });
  });
});

describe('one finding, which one waiver accepts', () => {
  const renamed = quizCases(10, (n) => ({ vars: { number: n } }));

  it.each([
    ['cases pass only by edited checks', { ...HARMFUL, 'cases.yaml': quizCases(10, lenient) }, 3],
    ['a feature goes with its cases', { ...HARMFUL, 'cases.yaml': quizCases(10).slice(3) }, 3],
    ['a variable is renamed', { 'prompt.txt': 'Question {{number}}', 'cases.yaml': renamed }, 10],
  ])('where %s', async (_, files, count) => {
    const { repo } = await quiz();
    const { result } = await repo.branch().commit(files).report(['check']);
    expect(result.findings.filter(({ kind }) => kind !== 'pass-rate-drop')).toMatchObject([
      { kind: 'yardstick', about: { length: count } },
    ]);
    await repo.run(['waive', '--reason', 'Intended']);
    expect((await repo.commit().run(['check'])).code).toBe(0);
  });

  it('but still sees harm behind a renamed variable', async () => {
    const { repo } = await quiz();
    await repo.branch().commit({ 'prompt.txt': 'Question {{number}}', 'cases.yaml': renamed }).run(['check']);
    await repo.run(['waive', '--reason', 'Renamed']);
    expect((await repo.commit({ 'prompt.txt': 'Wrong: all\nQuestion {{number}}' }).run(['check'])).code).toBe(100);
  });
});
