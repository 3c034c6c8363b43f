import { describe, expect, it } from 'vitest';
import { floatingAlias } from '../../src/checks/judge-pinning.ts';
import { startModel, startServer } from '../support/index.js';
import { JUDGE, judgedAnswer, judgedQuiz, verdict } from '../support/judged.js';
import { quizCases, quizConfig } from '../support/quiz.js';

const GOLD = ['right', 'wrong'].map((output) => ({ input: 'q', output, rubric: 'r', label: output === 'right' }));
const aliasOf = (id, served) => floatingAlias({ id, model: { name: id.replace(/^\w+:/, '') } }, served);
const kinds = ({ result }) => result.findings.map(({ kind }) => kind);

describe('floating aliases', () => {
  it.each([
    ['openai:gpt-5.5', 'openai:gpt-5.5-2026-04-23'],
    ['openai:gpt-4o-mini', undefined],
    ['anthropic:claude-haiku-4-5', 'anthropic:claude-haiku-4-5-20251001'],
    ['openai:gpt-5.6', undefined],
    ['google:gemini-flash-latest', undefined],
    ['qwen:qwen-plus', undefined],
    ['deepseek:deepseek-flash', undefined],
    ['azure:my-judge', undefined],
  ])('%s floats', (id, pinned) => expect(aliasOf(id)).toEqual({ pinned }));

  it.each([
    'openai:gpt-5.5-2026-04-23',
    'openai:gpt-4-0613',
    'anthropic:claude-sonnet-5-5',
    'anthropic:claude-opus-4-6',
    'anthropic:claude-haiku-4-5-20251001',
    'google:gemini-3.6-flash',
    'qwen:qwen-plus-2025-07-28',
  ])('%s is pinned', (id) => expect(aliasOf(id)).toBeUndefined());

  it('prefers the dated model that was served, unless it has an end date', () => {
    expect(aliasOf('openai:gpt-5.5', ['gpt-5.5-2026-09-01'])).toEqual({ pinned: 'openai:gpt-5.5-2026-09-01' });
    expect(aliasOf('openai:gpt-4o', ['gpt-4o-2024-11-20'])).toEqual({ pinned: undefined });
  });

  it('is named by validate', async () => {
    const { repo } = await judgedQuiz({ config: { judge: 'openai:gpt-5.5' } });
    expect((await repo.run(['validate'])).stdout).toMatch(/floating alias.*\n.*openai:gpt-5.5-2026-04-23/);
  });
});

describe('the fingerprint', () => {
  it('is the same through another gateway and key, and differs by model, settings and written server', async () => {
    const { repo, model } = await judgedQuiz({ files: { 'gold.json': GOLD } });
    const gateway = await startModel((prompt) => verdict(judgedAnswer(prompt) === 'right'));
    const fingerprintOf = async (judge, env) => {
      const { result } = await repo
        .write({ 'evalatch.yaml': quizConfig({ judge }) })
        .report(['calibrate', 'gold.json'], { env });
      return result.judges[0].fingerprint;
    };
    const own = await fingerprintOf(JUDGE);
    expect(await fingerprintOf(JUDGE, { ...gateway.env, OPENAI_API_KEY: 'another-key' })).toBe(own);
    expect(
      await fingerprintOf({ id: JUDGE, config: { apiBaseUrl: '{{env.GATEWAY}}/v1' } }, { GATEWAY: gateway.url }),
    ).toBe(own);
    for (const config of [{ temperature: 0.7 }, { apiBaseUrl: `${gateway.url}/v1` }])
      expect(await fingerprintOf({ id: JUDGE, config })).not.toBe(own);
    expect(await fingerprintOf('openai:other', model.env)).not.toBe(own);
  });
});

describe('the default judge', () => {
  it.each(['OPENAI', 'ANTHROPIC', 'GEMINI', 'DASHSCOPE', 'MISTRAL'])(
    'is pinned, and reads the key of %s',
    async (service) => {
      const { repo } = await judgedQuiz({ config: { judge: undefined }, files: { 'gold.json': GOLD } });
      const server = await startServer(() => ({ status: 401 }));
      const env = {
        OPENAI_API_KEY: '',
        [`${service}_API_KEY`]: 'own-key',
        [`${service}_BASE_URL`]: `${server.url}/v1`,
      };
      expect((await repo.report(['audit'], { env })).result.findings.map(({ kind }) => kind)).not.toContain(
        'unpinned-judge',
      );
      await repo.run(['calibrate', 'gold.json'], { env });
      expect(JSON.stringify(server.requests[0].headers)).toContain('own-key');
    },
  );
});

describe('an embedding model', () => {
  const EMBEDDER = 'openai:text-embedding-3-small';
  const rubric = { type: 'llm-rubric', value: 'Gives the answer.' };

  it.each([
    ['evalatch.yaml:6', { config: { judge: EMBEDDER } }],
    ['evalatch.yaml:8', { config: { judge: { text: JUDGE, embedding: EMBEDDER } } }],
    ['cases.yaml:7', { cases: quizCases(1, () => ({ assert: [{ ...rubric, provider: EMBEDDER }] })) }],
    ['cases.yaml:2', { config: { judge: undefined }, cases: { meta: { judge_model: EMBEDDER }, cases: quizCases(1) } }],
    ['--judge', {}, ['eval', '--grader', EMBEDDER]],
    ['--judge', { files: { 'gold.json': GOLD } }, ['calibrate', 'gold.json', '--judge', EMBEDDER]],
  ])('is refused as a judge at %s, before any call', async (place, suite, args = ['eval']) => {
    const { repo, model } = await judgedQuiz(suite);
    const { code, stderr } = await repo.run(args);
    expect([code, model.requests.length]).toEqual([1, 0]);
    expect(stderr).toMatch(new RegExp(`^${place}: error: .* embedding model`));
  });

  it('names no judge under options.provider', async () => {
    const config = { judge: undefined, defaultTest: { options: { provider: EMBEDDER } } };
    const { repo } = await judgedQuiz({ config });
    expect(kinds(await repo.report(['audit']))).toContain('unnamed-judge');
    repo.write({ 'cases.yaml': { meta: { judge_model: JUDGE }, cases: quizCases(1, () => ({ assert: [rubric] })) } });
    expect((await repo.report(['audit'])).result.findings).toMatchObject([{ about: [JUDGE] }]);
  });
});

describe('two case files that name different judges', () => {
  it('are refused, unless the suite has a judge of its own', async () => {
    const fileOf = (judge, n) => ({ meta: { judge_model: judge }, cases: quizCases(2).slice(n, n + 1) });
    const files = { 'a.yaml': fileOf(JUDGE, 0), 'b.yaml': fileOf('openai:another', 1) };
    const { repo } = await judgedQuiz({ config: { judge: undefined, tests: Object.keys(files) }, files });
    expect((await repo.run(['eval'])).stderr).toMatch(/^b\.yaml:2: error: .*a\.yaml/);
    expect((await repo.run(['eval', '--grader', JUDGE])).code).toBe(0);
  });
});

describe('stored results', () => {
  it("carry the judge's fingerprint, so that a lenient judge can't vouch for a new answer", async () => {
    const { repo, world } = await judgedQuiz({ count: 2 });
    await repo.run(['eval', '-o', 'base.json']);
    Object.assign(world, { answer: () => 'No idea', passes: () => true });
    await repo.run(['eval', '-o', 'head.json', '--grader', 'openai:lenient', '--no-cache']);
    expect(repo.json('head.json').results.results[0].evalatch).toMatchObject({
      judges: [{ id: 'openai:lenient' }],
      judgedBy: ['lenient'],
    });
    expect(kinds(await repo.report(['compare', 'base.json', 'head.json']))).toEqual(['yardstick']);
  });
});

describe('a change of judge in check', () => {
  it("blocks until a record passes the target branch's bar", async () => {
    const { repo, world } = await judgedQuiz({ files: { 'gold.json': GOLD } });
    repo.branch().write({ 'evalatch.yaml': quizConfig({ judge: 'openai:other' }) });
    const blocked = await repo.report(['check']);
    expect([blocked.code, kinds(blocked)]).toEqual([100, ['uncalibrated-judge']]);
    expect(blocked.stdout).toContain('The judge changes to openai:other');

    const fair = world.passes;
    world.passes = (answer) => answer === 'right' || answer === 'subtle';
    const bad = ['wrong', 'worse', 'subtle'].map((output) => ({ ...GOLD[1], output }));
    repo.write({ 'hard.json': [GOLD[0], ...bad] });
    expect((await repo.run(['calibrate', 'hard.json', '--min-agreement', '10%', '--no-cache'])).code).toBe(0);
    expect((await repo.run(['check'])).code).toBe(100);
    world.passes = fair;
    await repo.run(['calibrate', 'gold.json']);
    expect((await repo.run(['check'])).code).toBe(0);
  });

  it("counts a check's own judge", async () => {
    const { repo } = await judgedQuiz({ count: 2 });
    const assert = (n) => [
      { type: 'llm-rubric', value: 'Gives the answer.', provider: n === 1 ? 'openai:other' : undefined },
    ];
    const run = await repo
      .branch()
      .write({ 'cases.yaml': quizCases(2, (n) => ({ assert: assert(n) })) })
      .report(['check']);
    expect(run.result.findings).toMatchObject([{ kind: 'uncalibrated-judge', about: ['openai:other'] }]);
  });

  it('counts a judge that one check had, and that takes over the others', async () => {
    const provider = (n) => (n === 1 ? 'openai:other' : undefined);
    const cases = quizCases(2, (n) => ({
      assert: [{ type: 'llm-rubric', value: 'Is right.', provider: provider(n) }],
    }));
    const { repo } = await judgedQuiz({ cases });
    repo.branch().write({ 'evalatch.yaml': quizConfig({ judge: 'openai:other' }) });
    expect(kinds(await repo.report(['check']))).toEqual(['uncalibrated-judge']);
  });

  it('goes by the latest measurement, not by an older pass on the target branch', async () => {
    const { repo, world } = await judgedQuiz({ files: { 'gold.json': GOLD } });
    await repo.run(['calibrate', 'gold.json', '--judge', 'openai:other']);
    repo
      .commit()
      .branch()
      .write({ 'evalatch.yaml': quizConfig({ judge: 'openai:other' }) });
    expect(kinds(await repo.report(['check']))).toEqual([]);
    world.passes = () => true;
    await repo.run(['calibrate', 'gold.json', '--no-cache']);
    expect(kinds(await repo.report(['check']))).toEqual(['uncalibrated-judge']);
  });

  it('is no finding where no check is judged', async () => {
    const { repo } = await judgedQuiz({ cases: quizCases(2) });
    const run = await repo
      .branch()
      .write({ 'evalatch.yaml': quizConfig({ judge: 'openai:other' }) })
      .report(['check']);
    expect([run.code, kinds(run)]).toEqual([0, []]);
  });
});
