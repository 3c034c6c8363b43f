import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import table from '../../src/providers/models/catalog.json' with { type: 'json' };
import { endOf } from '../../src/providers/models/catalog.ts';
import { endWarnings } from '../../src/run/model-warnings.ts';
import { ROOT, startModel, startServer } from '../support/index.js';
import { JUDGE, judgedAnswer, judgedQuiz, verdict } from '../support/judged.js';
import { promptBreaking, quizAnswer, quizConfig } from '../support/quiz.js';

const GOLD = ['right', 'wrong'].map((output) => ({ input: 'q', output, rubric: 'r', label: output === 'right' }));
const providerOf = (id) => ({ id, model: { name: id.replace(/^\w+:((chat|responses|messages|embedding):)?/, '') } });
const kinds = ({ result }) => result.findings.map(({ kind }) => kind);

describe('the table of models', () => {
  it('suggests none that has an end date, and neither do the docs', () => {
    const pages = readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md') && name !== 'models.md');
    const files = ['README.md', 'README.zh.md', ...pages.map((name) => `docs/${name}`)];
    const shown = files.flatMap((name) => readFileSync(join(ROOT, name), 'utf8').match(/\b[a-z]+:[\w:./-]*\w/g) ?? []);
    const ids = [...table.defaults.map(({ id }) => id), table.embedder, ...shown];
    expect(ids.filter((id) => endOf(providerOf(id)))).toEqual([]);
    for (const { id } of table.defaults) expect(readFileSync(join(ROOT, 'docs/models.md'), 'utf8')).toContain(id);
  });

  it.each([
    ['openai:chat:gpt-4o-mini', '2027-01-14'],
    ['openai:ft:gpt-4o-mini-2024-07-18:shop::abc', '2027-01-14'],
    ['azure:chat:gpt-4o', '2027-04-14'],
    ['dashscope:qwen-plus-2025-07-28', '2026-10-10'],
    ['openai:qwen-plus', '2027-03-01'],
    ['openrouter:anthropic/claude-sonnet-4.5', '2026-11-30'],
    ['gemini:models/gemini-2.5-flash', '2026-12-01'],
    ['openai:qwen3-30b-a3b', undefined],
    ['ollama:gpt-4o', undefined],
  ])('knows the end of %s', (id, day) => expect(endOf(providerOf(id))?.day).toBe(day));

  it.each([
    ['2026-10-15', undefined],
    ['2026-10-16', 'The model openai:gpt-4o ends on 2027-01-14, in 90 days.'],
    ['2027-01-14', 'The model openai:gpt-4o ended on 2027-01-14.'],
  ])('gives 90 days of notice: %s', (today, message) => {
    vi.setSystemTime(`${today}T12:00:00Z`);
    onTestFinished(() => vi.useRealTimers());
    expect(endWarnings({ providers: [providerOf('openai:gpt-4o')], cases: [], lang: 'en' })[0]?.message).toBe(message);
  });

  it('is heard in validate, audit and the comment, for a model and for a judge', async () => {
    const { repo } = await judgedQuiz({ count: 1, config: { providers: ['openai:chat:o3-mini'], judge: 'openai:o1' } });
    await repo.run(['check', '-o', 'comment.md']);
    for (const text of [
      (await repo.run(['validate'])).stdout,
      (await repo.run(['audit'])).stdout,
      repo.read('comment.md'),
    ])
      expect(text).toMatch(/judge .*o1.* ended on 2026-10-23.*gpt-6-luna.*model .*o3-mini.* ended on/s);
  });
});

describe('a suite whose records were made by the former default judge', () => {
  const FORMER = 'openai:gpt-4o-mini-2024-07-18';
  const configOf = (more) => ({ 'evalatch.yaml': quizConfig({ providers: ['openai:model'], ...more }) });

  /** The records are those of a release that took that judge by default. Its store is gone. */
  async function upgraded(config) {
    const made = await judgedQuiz({ files: { ...configOf({ ...config, judge: FORMER }), 'gold.json': GOLD } });
    await made.repo.run(['baseline', '--no-cache']);
    await made.repo.run(['calibrate', 'gold.json', '--no-cache']);
    made.repo.commit(configOf(config));
    return made;
  }

  it('is told so, and still has its baseline in check, drift and baseline', async () => {
    const { repo } = await upgraded();
    const quiet = await repo.run(['drift']);
    expect([quiet.code, quiet.stdout]).toEqual([0, expect.stringContaining(`was made with ${FORMER}`)]);
    repo.commit({ 'prompt.txt': promptBreaking(1, 2) });
    expect((await repo.run(['drift'])).code).toBe(100);
    expect((await repo.run(['baseline'])).output).toContain('lower than the present one');
    const eroded = await repo
      .branch()
      .write({ 'prompt.txt': `Please. ${promptBreaking(1, 2)}` })
      .report(['check']);
    expect([kinds(eroded), eroded.stdout]).toEqual([['erosion'], expect.stringContaining('default judge is now')]);
  });

  it('goes on gating an endpoint', async () => {
    let wrong = '';
    const app = await startServer(({ body }) => ({ body: quizAnswer(`${wrong}\n${body.prompt}`) }));
    const { repo } = await upgraded({ providers: [{ id: app.url, config: { body: { prompt: '{{prompt}}' } } }] });
    expect((await repo.branch().commit({ 'app.py': '1' }).run(['check'])).code).toBe(0);
    wrong = 'Wrong: 2';
    expect((await repo.commit({ 'app.py': '2' }).run(['check'])).code).toBe(100);
  });

  it('can name the former judge or the new one, and another by a waiver', async () => {
    const { repo } = await upgraded();
    repo.branch();
    for (const judge of [FORMER, 'openai:gpt-6-luna'])
      expect((await repo.write(configOf({ judge })).run(['check'])).code).toBe(0);
    expect(kinds(await repo.write(configOf({ judge: 'openai:other' })).report(['check']))).toEqual([
      'uncalibrated-judge',
    ]);
    await repo.run(['waive', '--reason', 'Moving on']);
    expect((await repo.run(['check'])).code).toBe(0);
  });
});

it("a base URL that is written in a judge's own env makes it another judge", async () => {
  const { repo } = await judgedQuiz({ count: 1 });
  const other = await startModel((prompt) => verdict(judgedAnswer(prompt) !== undefined));
  const judgedAt = (url) => ({ 'evalatch.yaml': quizConfig({ judge: { id: JUDGE, env: { OPENAI_BASE_URL: url } } }) });
  repo.branch().env.GATEWAY = other.url;
  expect(kinds(await repo.write(judgedAt(other.url.replace('127.0.0.1', 'localhost'))).report(['check']))).toEqual([
    'uncalibrated-judge',
  ]);
  expect(kinds(await repo.write(judgedAt('{{env.GATEWAY}}/v1')).report(['check']))).toEqual([]);
});
