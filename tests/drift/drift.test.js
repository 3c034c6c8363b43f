import { describe, expect, it } from 'vitest';
import { project, seededRandom } from '../support/index.js';
import { JUDGE, judgedQuiz } from '../support/judged.js';
import { GOOD_PROMPT, promptBreaking, quiz, quizAnswer, quizCases, quizConfig } from '../support/quiz.js';

const wrongOn = (number) => (prompt) => quizAnswer(`Wrong: ${number}\n${prompt}`);

async function frozen(making = judgedQuiz()) {
  const made = await making;
  expect((await made.repo.run(['baseline'])).code).toBe(0);
  made.repo.commit();
  return made;
}

describe('drift', () => {
  it('draws afresh on a quiet night, and adds each night to the history', async () => {
    const { repo } = await frozen();
    for (const nights of [1, 2]) {
      const { code, result, stdout } = await repo.report(['drift']);
      expect(code).toBe(0);
      expect(stdout).toContain('STEADY');
      // A kept answer that equals tonight's shares its verdict.
      expect(result).toMatchObject({ causes: [], usage: { calls: 60, judgeCalls: 30 }, judge: { regraded: 12 } });
      expect(repo.json('evals/history.json').nights).toHaveLength(nights);
    }
  });

  it('names a merged change', async () => {
    const { repo } = await frozen();
    const { code, result, stdout } = await repo.commit({ 'prompt.txt': promptBreaking(2) }).report(['drift']);
    expect(code).toBe(100);
    expect(result).toMatchObject({ causes: ['changes'], split: { provider: { estimate: 0 }, judge: { estimate: 0 } } });
    expect(result.split.changes.estimate).toBeCloseTo(-1 / 6);
    expect(stdout).toMatch(/c2 .*merged changes.*\n.*\n.*The right answer to 2\n.*No idea about 2/);
  });

  it('names the provider that changed the model behind a name, beside a harmless change', async () => {
    const { repo, world } = await frozen();
    Object.assign(world, { answer: wrongOn(3), served: 'another-model' });
    const { code, result } = await repo
      .commit({ 'prompt.txt': `Please. ${GOOD_PROMPT}` })
      .report(['drift', '-o', 'n.md']);
    expect(code).toBe(100);
    expect(result.causes).toEqual(['provider']);
    expect(repo.read('n.md')).toMatch(/^## .*ALARM.*Cause: the provider.*now served by another-model/s);
    expect(repo.json('evals/history.json').nights[0]).toMatchObject({ isAlarm: true, broken: ['c3'] });
  });

  it('names a judge that became stricter, in Chinese too', async () => {
    const { repo, world } = await frozen(judgedQuiz({ config: { lang: 'zh' } }));
    world.passes = (answer) => !answer.endsWith('4');
    const { code, result, stdout } = await repo.report(['drift']);
    expect(code).toBe(100);
    expect(result).toMatchObject({ causes: ['judge'], judge: { nowFailing: 5, nowPassing: 0 } });
    expect(stdout).toContain('原因：评审模型。');
  });

  it('raises an alarm for a judge that lets failures through, and does not freeze its grades', async () => {
    const { repo, world } = await frozen(judgedQuiz({ prompt: promptBreaking(1, 2, 3, 4) }));
    world.passes = () => true;
    const { code, result } = await repo.report(['drift', '--update-baseline']);
    expect(code).toBe(100);
    expect(result).toMatchObject({ causes: ['judge'], judge: { moved: 'more-lenient' }, update: { status: 'alarm' } });
  });

  it('tells two causes apart on one night', async () => {
    const { repo, world } = await frozen();
    world.passes = (answer) => answer.includes('right') && !answer.endsWith('5');
    const { result } = await repo.commit({ 'prompt.txt': promptBreaking(1) }).report(['drift']);
    const causeOf = (id) => result.cases.find((it) => it.id === id).causes;
    expect([causeOf('c1'), causeOf('c5')]).toEqual([['changes'], ['judge']]);
  });

  it('never compares grades under two fingerprints: it grades the kept answers again', async () => {
    const { repo, world } = await frozen();
    world.passes = (answer, model) => model !== 'strict' || !answer.endsWith('1');
    const { result } = await repo.commit({ 'evalatch.yaml': quizConfig({ judge: 'openai:strict' }) }).report(['drift']);
    expect(result).toMatchObject({
      findings: [],
      judge: { replaces: JUDGE, nowFailing: 5 },
      split: { provider: { estimate: 0 } },
    });

    const lost = await repo.report(['drift', '--no-cache']);
    expect(lost).toMatchObject({ code: 1, result: { usage: { calls: 0 } } });
    expect(lost.output).toContain('nothing to compare');
  });

  it("says that it can't tell judge from provider without the answers, until a steady night stands in", async () => {
    const { repo, world } = await frozen();
    repo.write({ '.evalatch': null });
    const fair = world.passes;
    const strict = (answer) => !answer.endsWith('4');
    world.passes = strict;
    const blind = await repo.report(['drift']);
    expect(blind.result).toMatchObject({ verdict: 'block', causes: [], candidates: ['provider', 'judge'] });
    expect(blind.stdout).toContain("the provider or the judge; this run can't tell which");

    world.passes = fair;
    expect((await repo.run(['drift'])).code).toBe(0);
    world.passes = strict;
    const { result } = await repo.report(['drift']);
    expect(result).toMatchObject({ causes: ['judge'], judge: { answersFrom: expect.any(String) } });
  });

  it('needs no kept answer where rules grade, and marks a changed number', async () => {
    const world = { answer: (prompt) => `${quizAnswer(prompt)} is that refunds take 7 days` };
    const { repo } = await frozen(quiz({ cases: quizCases(3), answer: (prompt) => world.answer(prompt) }));
    world.answer = (prompt) => `${quizAnswer(prompt)} is that refunds take 70 days`;
    expect((await repo.run(['drift'])).stdout).toContain('c1: number 7 → 70');
    world.answer = wrongOn(1);
    expect((await repo.report(['drift', '--no-cache'])).result.causes).toEqual(['provider']);
  });

  it('names the provider where noisy scores fell and every case still passes', async () => {
    const world = { level: 0.9, random: seededRandom(1) };
    const cases = quizCases(8, () => ({ assert: [{ type: 'javascript', value: 'Number(output)' }] }));
    const { repo } = await frozen(quiz({ cases, answer: () => String(world.level - world.random() / 10) }));
    world.level = 0.7;
    const { result } = await repo.report(['drift']);
    expect(result).toMatchObject({ causes: ['provider'], findings: [{ kind: 'score-drop', confirmed: true }] });
  });

  it("runs the app of the baseline's commit", async () => {
    const app = (wrong) => `export default (prompt) => (prompt.endsWith('${wrong}') ? 'no' : 'right');`;
    const config = quizConfig({ providers: ['file://app.mjs'] });
    const repo = project({
      'evalatch.yaml': config,
      'prompt.txt': GOOD_PROMPT,
      'cases.yaml': quizCases(3),
      'app.mjs': app(9),
    });
    await frozen({ repo: repo.commit() });
    expect((await repo.commit({ 'app.mjs': app(2) }).report(['drift'])).result.causes).toEqual(['changes']);
  });

  it('measures merged changes against a tag', async () => {
    const { repo } = await quiz({ cases: quizCases(4), config: { gate: { baseline: 'v1' } } });
    repo.git('tag', 'v1');
    expect((await repo.run(['drift'])).code).toBe(0);
    const { result } = await repo.commit({ 'prompt.txt': promptBreaking(2) }).report(['drift']);
    expect(result).toMatchObject({ verdict: 'block', causes: ['changes'] });
  });

  it('reports waivers that expired or whose cases still fail', async () => {
    const waiver = (id, until) => ({
      by: 'a',
      reason: id,
      createdAt: '',
      until,
      findings: [{ kind: 'regression', case: id }],
    });
    const waivers = { formatVersion: 1, waivers: [waiver('c1', '2999-01-01'), waiver('c2', '2001-01-01')] };
    const { repo } = await frozen(quiz({ cases: quizCases(4) }));
    const run = await repo.commit({ 'prompt.txt': promptBreaking(1), 'evals/waivers.json': waivers }).report(['drift']);
    expect(run.code).toBe(0);
    expect(run.result.waivers).toMatchObject([
      { status: 'applied', stillFailing: ['c1'] },
      { status: 'expired', stillFailing: [] },
    ]);
    expect(run.stdout).toMatch(/still failing +c1\n.*expired/);
  });

  it('keeps the nights whose history file was never committed', async () => {
    const { repo } = await frozen(quiz({ cases: quizCases(2) }));
    await repo.run(['drift']);
    const { result } = await repo.write({ 'evals/history.json': null }).report(['drift']);
    expect(result.history).toHaveLength(2);
  });

  it('calls nothing without a baseline', async () => {
    const { repo, model } = await quiz();
    const { code, result } = await repo.report(['drift']);
    expect([code, result.verdict, model.requests.length]).toEqual([1, 'undecided', 0]);
  });
});

describe('drift --update-baseline', () => {
  it('records the first baseline, raises it, and lowers it only with a reason', async () => {
    const { repo, world } = await judgedQuiz({ count: 4 });
    const night = async (...args) => {
      const { code, result } = await repo.report(['drift', '--update-baseline', ...args]);
      return [code, result.update.status, repo.commit().json('evals/baseline.json').passRate];
    };
    world.answer = wrongOn(1);
    expect(await night()).toEqual([0, 'written', 75]);
    world.answer = quizAnswer;
    expect(await night()).toEqual([0, 'written', 100]);
    world.passes = (answer) => !answer.endsWith('2');
    expect(await night()).toEqual([100, 'alarm', 100]);
    expect(repo.json('evals/history.json').nights.at(-1).causes).toEqual(['judge']);
    expect(await night('--reason', 'The judge is right.')).toEqual([100, 'written', 75]);
    expect(repo.json('evals/baseline.json')).toMatchObject({ total: 20, lowered: { reason: 'The judge is right.' } });
    expect(await night()).toEqual([0, 'written', 75]);
  });

  it('writes nothing during an outage, and then pays only for what is missing', async () => {
    const { repo, world } = await frozen(judgedQuiz({ count: 4 }));
    world.answer = (prompt) => (prompt.endsWith('3') ? { status: 400, body: 'down' } : quizAnswer(prompt));
    const { code, result } = await repo.report(['drift', '--update-baseline', '--reason', 'Anyway.']);
    expect([code, result.update.status]).toEqual([1, 'errors']);
    expect(repo.git('status', '--porcelain')).toBe('');

    world.answer = quizAnswer;
    const again = await repo.report(['drift']);
    expect(again.code).toBe(0);
    expect(again.result.usage.calls - again.result.usage.judgeCalls).toBe(5);
  });

  it('is refused on another branch before any call', async () => {
    const { repo, model } = await quiz();
    const { code, output } = await repo.branch().run(['drift', '--update-baseline']);
    expect([code, model.requests.length]).toEqual([1, 0]);
    expect(output).toContain('not the default branch');
  });
});
