import { describe, expect, it } from 'vitest';
import { project } from '../support/index.js';
import { GOOD_PROMPT, promptBreaking, quiz, quizAnswer, quizCases, quizConfig } from '../support/quiz.js';

const FILE = 'evals/baseline.json';
const LOOSE = { gate: { maxDrop: '5%', maxRegressions: 10 } };

async function withBaseline(options) {
  const made = await quiz(options);
  expect((await made.repo.run(['baseline'])).code).toBe(0);
  made.repo.commit({ '.evalatch': null });
  made.model.requests.length = 0;
  return made;
}

describe('baseline', () => {
  it('records five samples a case, sorted, a line each, with no answers', async () => {
    const { repo } = await quiz({ prompt: promptBreaking(2), cases: quizCases(4).reverse() });
    await repo.run(['baseline']);
    const commit = repo.git('rev-parse', 'HEAD');
    expect(repo.json(FILE)).toMatchObject({
      formatVersion: 1,
      passRate: 75,
      passes: 15,
      total: 20,
      commit,
      updatedAt: expect.any(String),
    });
    expect(
      repo
        .read(FILE)
        .match(/^ +"c\d": \{"samples":5,"passes":\d.*/gm)
        .map((line) => line.trim().slice(1, 3)),
    ).toEqual(['c1', 'c2', 'c3', 'c4']);
    expect(repo.read(FILE)).not.toContain('answer');
  });

  it('is not written during an outage', async () => {
    const { repo } = await quiz({ answer: (prompt) => (prompt.endsWith('3') ? { status: 400 } : quizAnswer(prompt)) });
    expect(await repo.run(['baseline'])).toMatchObject({ code: 1, stderr: expect.stringContaining('5 of 50') });
    expect(repo.has(FILE)).toBe(false);
  });

  it('is recorded off the default branch only on purpose', async () => {
    const { repo, model } = await quiz();
    expect((await repo.branch().run(['baseline'])).code).toBe(1);
    expect(model.requests).toEqual([]);
    expect((await repo.run(['baseline', '--any-branch'])).code).toBe(0);
  });

  it('is lowered only with a signed reason, but may gain a failing case', async () => {
    const { repo } = await withBaseline({ prompt: promptBreaking(11) });
    expect((await repo.commit({ 'cases.yaml': quizCases(11) }).run(['baseline'])).code).toBe(0);
    const before = repo.read(FILE);
    expect((await repo.commit({ 'prompt.txt': promptBreaking(1, 11) }).run(['baseline'])).code).toBe(100);
    expect(repo.read(FILE)).toBe(before);
    await repo.branch().run(['baseline', '--any-branch', '--reason', 'Cheaper']);
    expect(repo.json(FILE).lowered).toMatchObject({ by: 'test-author', reason: 'Cheaper' });
    expect((await repo.run(['check'])).code).toBe(0);
  });
});

it('does not take stricter checks for a lowered baseline', async () => {
  const { repo } = await withBaseline();
  const stricter = quizCases(10, (n) => n < 4 && { assert: [{ type: 'contains', value: 'perfect' }] });
  expect((await repo.commit({ 'cases.yaml': stricter }).run(['baseline'])).code).toBe(0);
  expect(repo.json(FILE).passRate).toBe(70);
});

describe('check with a baseline', () => {
  it('does not draw base again, and compares a subset with its part of it', async () => {
    const { repo, model } = await withBaseline({
      prompt: promptBreaking(10),
      cases: quizCases(10, (n) => ({ tags: n < 5 ? ['smoke'] : [] })),
    });
    const { result } = await repo
      .write({ 'prompt.txt': `Please. ${promptBreaking(10)}` })
      .report(['check', '--subset', 'smoke']);
    expect(result).toMatchObject({ verdict: 'pass', passRate: { base: 1, head: 1 } });
    expect(model.requests.every(({ body }) => body.messages[0].content.startsWith('Please'))).toBe(true);
  });

  it('blocks breaking what main fixed after it was recorded', async () => {
    const { repo } = await withBaseline({ prompt: promptBreaking(1, 2, 3) });
    repo.commit({ 'prompt.txt': GOOD_PROMPT });
    expect(
      (
        await repo
          .branch()
          .commit({ 'prompt.txt': promptBreaking(1, 2, 3) })
          .run(['check'])
      ).code,
    ).toBe(100);
  });

  it('does not blame a change for the provider’s drift', async () => {
    let hasDrifted = false;
    const { repo } = await withBaseline({
      answer: (prompt) => (hasDrifted && /[12]$/.test(prompt) ? 'No idea' : quizAnswer(prompt)),
    });
    hasDrifted = true;
    expect((await repo.write({ 'prompt.txt': `Please. ${GOOD_PROMPT}` }).run(['check'])).code).toBe(0);
  });

  it.each([
    ['rewrites', (repo) => repo.read(FILE).replaceAll('"passes":5', '"passes":0')],
    [
      'empties',
      (repo) =>
        repo
          .read(FILE)
          .replace(/^ +"c[1-9]":.*\n/gm, '')
          .replace(/,(\n +\})/, '$1'),
    ],
    ['deletes', () => null],
  ])('blocks a change that %s it without a reason', async (_, contentOf) => {
    const { repo } = await withBaseline();
    expect((await repo.write({ [FILE]: contentOf(repo) }).report(['check'])).result.findings).toMatchObject([
      { kind: 'baseline-lowered' },
    ]);
  });

  it('refuses a damaged one, and one from a later version', async () => {
    const { repo } = await withBaseline();
    const whole = repo.read(FILE);
    for (const [content, message] of [
      [whole.slice(0, 200), 'damaged'],
      [whole.replace('"formatVersion": 1', '"formatVersion": 9'), 'Upgrade'],
    ]) {
      repo.commit({ [FILE]: content, 'prompt.txt': GOOD_PROMPT }).write({ 'prompt.txt': `Please. ${GOOD_PROMPT}` });
      expect(await repo.run(['check'])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    }
  });

  it('keeps two suites in one folder apart', async () => {
    const files = { 'other.yaml': quizConfig({ prompts: ['other.txt'] }), 'other.txt': `Other. ${GOOD_PROMPT}` };
    const { repo } = await withBaseline({ prompt: promptBreaking(1), files });
    await repo.run(['baseline', '-c', 'other.yaml']);
    repo.commit().write({ 'prompt.txt': `Please. ${promptBreaking(1)}`, 'other.txt': promptBreaking(1) });
    expect([(await repo.run(['check'])).code, (await repo.run(['check', '-c', 'other.yaml'])).code]).toEqual([0, 100]);
  });
});

describe('erosion', () => {
  const erode = (repo) =>
    repo
      .commit({ 'prompt.txt': promptBreaking(1, 2) })
      .branch()
      .commit({ 'prompt.txt': promptBreaking(1, 2, 3, 4) });

  it('adds up small losses against the baseline’s commit, also in a shallow clone', async () => {
    const { repo, model } = await withBaseline({ cases: quizCases(50), config: LOOSE });
    erode(repo);
    const clone = project({}, model.env);
    clone.git('clone', '-q', '--depth=1', '--no-single-branch', `file://${repo.dir}`, '.');
    const { stdout, result } = await clone.report(['check', '--base', 'main']);
    expect(result.findings).toMatchObject([{ kind: 'erosion', value: expect.closeTo(0.08, 1) }]);
    expect(stdout).toContain(repo.json(FILE).commit.slice(0, 7));
  });

  it('is measured against a git tag too', async () => {
    const { repo } = await quiz({ cases: quizCases(50), config: { gate: { ...LOOSE.gate, baseline: 'v1' } } });
    expect((await repo.write({ 'prompt.txt': promptBreaking(1) }).run(['check'])).stderr).toContain('tag "v1"');
    repo.git('tag', 'v1');
    expect((await erode(repo).report(['check'])).result.findings).toMatchObject([{ kind: 'erosion' }]);
  });

  it('is measured against the named file, even one with a pass rate alone', async () => {
    const summary = (passes) => ({ passRate: passes * 10, passes, total: 10, updatedAt: '2030-01-01T00:00:00.000Z' });
    const files = { [FILE]: summary(5), 'named.json': summary(10) };
    const prompt = promptBreaking(1, 2, 3, 4, 5);
    for (const [gate, findings] of [
      [{}, []],
      [{ baseline: 'named.json' }, [{ kind: 'erosion', value: expect.closeTo(0.5) }]],
    ]) {
      const { repo } = await quiz({ prompt, files, config: { gate } });
      expect((await repo.write({ 'prompt.txt': `Please. ${prompt}` }).report(['check'])).result.findings).toMatchObject(
        findings,
      );
    }
  });
});
