import { describe, expect, it } from 'vitest';
import { quiz, quizAnswer, quizCases, quizConfig } from '../support/quiz.js';

const SMALL = /mini|luna|haiku/;
/** Small models miss the first case, and `worse` ones the second. */
const answer = (prompt, { body: { model } }) =>
  quizAnswer(`${prompt}\nWrong: ${SMALL.test(model) ? 1 : ''} ${model.includes('worse') ? 2 : ''}`);
const suite = (config) => quiz({ cases: quizCases(5), answer, config });
const pairs = ({ result }) =>
  result.pairings
    .map(({ base, head, by }) =>
      [base, head]
        .map((it) => it.split(':').at(-1))
        .concat(by)
        .join(' '),
    )
    .sort();

describe('two models that are upgraded at once', () => {
  it('are paired by tier whatever their order, and every report says so', async () => {
    const { repo } = await suite({ providers: ['openai:gpt-4o', 'openai:gpt-4o-mini'] });
    repo.branch().write({ 'evalatch.yaml': quizConfig({ providers: ['openai:gpt-6-luna', 'openai:gpt-6-sol'] }) });
    const run = await repo.report(['check', '-o', 'comment.md', '-o', 'report.html']);
    expect([run.code, pairs(run)]).toEqual([0, ['gpt-4o gpt-6-sol likeness', 'gpt-4o-mini gpt-6-luna likeness']]);
    for (const text of [run.stdout, repo.read('comment.md'), repo.read('report.html')])
      expect(text).toContain('gpt-6-luna continues prompt.txt → openai:gpt-4o-mini (most alike)');
  });

  it('are paired by service first', async () => {
    const { repo, model } = await suite({ providers: ['openai:big', 'deepseek:mini'] });
    Object.assign(repo.env, { DEEPSEEK_BASE_URL: model.env.OPENAI_BASE_URL, DEEPSEEK_API_KEY: 'key' });
    const config = quizConfig({ providers: ['deepseek:big-2', 'openai:mini-2'], lang: 'zh' });
    const run = await repo.branch().write({ 'evalatch.yaml': config }).report(['check']);
    expect([run.code, pairs(run)]).toEqual([100, ['big mini-2 service', 'mini big-2 service']]);
    expect(run.stdout).toContain('同一服务');
  });

  it('hide no harm behind a look-alike that is added', async () => {
    const { repo } = await suite({ providers: ['openai:gpt-4o'] });
    repo.branch().write({ 'evalatch.yaml': quizConfig({ providers: ['openai:gpt-4o-2024-11-20', 'openai:worse'] }) });
    expect((await repo.run(['check'])).code).toBe(100);
  });

  it('keep their counts in the baseline', async () => {
    const { repo } = await suite({ providers: ['openai:gpt-4o', 'openai:gpt-4o-mini', 'openai:kept'] });
    await repo.run(['baseline']);
    repo.commit().commit({
      'evalatch.yaml': quizConfig({ providers: ['openai:gpt-6-luna', 'openai:gpt-6-worse', 'openai:kept'] }),
    });
    expect((await repo.run(['baseline'])).output).toContain('lower than the present one');
    const { result } = await repo.branch().write({ 'prompt.txt': 'Please. Question {{n}}' }).report(['check']);
    expect(result.findings).toMatchObject([{ kind: 'erosion', target: 'prompt.txt → openai:gpt-6-worse' }]);
  });
});

describe('two prompts that are reworded at once', () => {
  const [terse, warm] = [
    'Reply in one terse line. Wrong: 1\nQuestion {{n}}',
    'Greet the customer warmly.\nQuestion {{n}}',
  ];
  const inline = (prompts) => ({ 'evalatch.yaml': quizConfig({ prompts }) });
  const asParts = (prompts) => ({ 'prompt.txt': prompts.join('\n---\n') });

  it.each([
    ['in the config', inline],
    ['in one file', asParts],
  ])('are paired by their words, not by their places %s', async (_, written) => {
    const { repo } = await quiz({ cases: quizCases(5), files: written([terse, warm]) });
    const sound = await repo
      .branch()
      .write(written([`Please. ${warm}`, `Please. ${terse}`]))
      .report(['check']);
    expect([sound.code, sound.result.pairings.length]).toEqual([0, 2]);
    repo.write(written([`Wrong: 1\n${warm}`, terse.replace('Wrong: 1', '')]));
    expect((await repo.run(['check'])).code).toBe(100);
  });
});
