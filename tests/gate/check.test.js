import { describe, expect, it } from 'vitest';
import { project, seededRandom, startModel } from '../support/index.js';
import { GOOD_PROMPT, promptBreaking, quiz, quizAnswer, quizCases, quizConfig } from '../support/quiz.js';

const HARMLESS = `Please. ${GOOD_PROMPT}`;
const kinds = ({ findings }) => [...new Set(findings.map(({ kind }) => kind))].sort();

describe('check', () => {
  it('passes a harmless edit for a few calls a case', async () => {
    const { repo, model } = await quiz();
    const { code, result } = await repo.branch().commit({ 'prompt.txt': HARMLESS }).report(['check']);
    expect(code).toBe(0);
    expect(result).toMatchObject({
      verdict: 'pass',
      findings: [],
      passRate: { base: 1, head: 1 },
      usage: { calls: model.requests.length },
    });
    expect(model.requests.length).toBeLessThanOrEqual(40);
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  it('blocks a harmful edit, shows both answers, and replays the verdict for free', async () => {
    const { repo, model } = await quiz({ cases: quizCases(2) });
    repo.write({ 'prompt.txt': promptBreaking(1, 2) });
    const { code, stdout, result } = await repo.report(['check', '-o', 'report.md']);
    expect(code).toBe(100);
    expect(stdout).toMatch(/c1 .*\n.*expected to contain "right"\n.*The right answer to 1\n.*No idea about 1/);
    expect(stdout).toContain('BLOCKED');
    expect(result.findings.flatMap((finding) => finding.case ?? []).sort()).toEqual(['c1', 'c2']);
    expect(repo.read('report.md')).toMatch(/^## .*BLOCKED/);

    const paid = model.requests.length;
    const again = await repo.report(['check', '-j', '1']);
    expect(again.result).toMatchObject({ findings: result.findings, usage: { calls: 0, costUsd: 0 } });
    expect(model.requests).toHaveLength(paid);
  });

  it('needs no call and no key for a change that touches nothing relevant', async () => {
    const { repo, model } = await quiz();
    const run = await repo
      .branch()
      .commit({ 'README.md': 'Hello' })
      .report(['check'], { env: { OPENAI_API_KEY: '' } });
    expect(run).toMatchObject({ code: 0, result: { comparison: 'unchanged' } });
    expect(model.requests).toEqual([]);
  });

  it('names the key that a relevant change lacks, and still writes the report', async () => {
    const { repo, model } = await quiz();
    const run = await repo.write({ 'prompt.txt': HARMLESS }).report(['check'], { env: { OPENAI_API_KEY: '' } });
    expect(run).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('OPENAI_API_KEY'),
      result: { verdict: 'undecided' },
    });
    expect(model.requests).toEqual([]);
  });

  it('passes known failures, and lists them', async () => {
    const { repo } = await quiz({ prompt: promptBreaking(1, 2, 3, 4) });
    const { code, stdout } = await repo.write({ 'prompt.txt': `Please. ${promptBreaking(1, 2, 3, 4)}` }).run(['check']);
    expect(code).toBe(0);
    expect(stdout).toMatch(/Known failures +c1, c2, c3, c4/);
  });

  it('tells a low pass rate from a drop', async () => {
    const { repo } = await quiz({ prompt: promptBreaking(1, 2, 3), config: { gate: { minPassRate: '90%' } } });
    const { result } = await repo.write({ 'prompt.txt': `Please. ${promptBreaking(1, 2, 3)}` }).report(['check']);
    expect(kinds(result)).toEqual(['min-pass-rate']);
  });

  it('passes exactly at a limit, and blocks one case past it', async () => {
    const { repo } = await quiz({ cases: quizCases(100), config: { gate: { maxDrop: '3%', maxRegressions: 3 } } });
    expect((await repo.write({ 'prompt.txt': promptBreaking(1, 2, 3) }).run(['check'])).code).toBe(0);
    expect((await repo.write({ 'prompt.txt': promptBreaking(1, 2, 3, 4) }).run(['check'])).code).toBe(100);
  });

  it('gives a confirmed drop an interval that does not reach a gain', async () => {
    const { repo } = await quiz({ cases: quizCases(30) });
    const { result } = await repo.write({ 'prompt.txt': promptBreaking(1) }).report(['check']);
    expect(result.findings).toContainEqual(expect.objectContaining({ kind: 'pass-rate-drop', confirmed: true }));
    expect(result.drop.interval[0]).toBeGreaterThanOrEqual(0);
  });

  it('blocks a swapped model that is worse', async () => {
    const answer = (prompt, { body }) => (body.model === 'small' ? 'No idea' : quizAnswer(prompt));
    const { repo } = await quiz({ answer });
    const { code, result } = await repo
      .write({ 'evalatch.yaml': quizConfig({ providers: ['openai:small'] }) })
      .report(['check']);
    expect(code).toBe(100);
    expect(result.passRate).toEqual({ base: 1, head: 0 });
  });

  it('blocks a judge’s score that falls although the cases still pass', async () => {
    const cases = quizCases(10, () => ({ assert: [{ type: 'llm-rubric', value: 'Is helpful' }] }));
    const answer = (prompt, { body }) =>
      body.model === 'judge'
        ? JSON.stringify({ pass: true, score: prompt.includes('No idea') ? 0.72 : 0.95 })
        : quizAnswer(prompt);
    const { repo } = await quiz({ cases, answer, config: { judge: 'openai:judge' } });
    const { result } = await repo.write({ 'prompt.txt': promptBreaking('all') }).report(['check']);
    expect(result).toMatchObject({ verdict: 'block', passRate: { head: 1 }, findings: [{ kind: 'score-drop' }] });
  });

  it('shows drift and a changed number, and blocks on drift only where its limit is set', async () => {
    const answer = (prompt) =>
      prompt.includes('Other')
        ? 'right, but in wholly different words'
        : `The right time for a refund is ${prompt.includes('Long') ? 70 : 7} days`;
    const { repo } = await quiz({ answer });
    expect((await repo.write({ 'prompt.txt': `Long ${GOOD_PROMPT}` }).run(['check'])).stdout).toContain(
      'number 7 → 70',
    );
    const shown = await repo.write({ 'prompt.txt': `Other ${GOOD_PROMPT}` }).report(['check']);
    expect(shown.code).toBe(0);
    expect(shown.result.outputDrift).toBeGreaterThan(0.7);

    repo.commit({ 'prompt.txt': GOOD_PROMPT, 'evalatch.yaml': quizConfig({ gate: { maxOutputDrift: '25%' } }) });
    expect(kinds((await repo.write({ 'prompt.txt': `Other ${GOOD_PROMPT}` }).report(['check'])).result)).toEqual([
      'output-drift',
    ]);
  });

  it('holds a critical tag to its own floor, with more samples', async () => {
    let turn = 0;
    const answer = (prompt) => (/Please.*Question 1$/s.test(prompt) && ++turn === 4 ? 'No idea' : quizAnswer(prompt));
    const cases = quizCases(10, (n) => ({ tags: n === 1 ? ['safety'] : [] }));
    const { repo } = await quiz({
      cases,
      answer,
      config: { gate: { tags: { safety: { minPassRate: '100%', samples: 5 } } } },
    });
    const { result } = await repo.write({ 'prompt.txt': HARMLESS }).report(['check']);
    expect(result.findings).toMatchObject([{ kind: 'min-pass-rate', tag: 'safety' }]);
  });

  it('screens with repeats, and counts a case as passing where enough of them do', async () => {
    let turn = 0;
    const answer = (prompt) =>
      /Please.*Question 1$/s.test(prompt) && ++turn % 3 === 0 ? 'No idea' : quizAnswer(prompt);
    const { repo } = await quiz({ answer, config: { gate: { minPassRate: '100%' } } });
    const check = async (...flags) => (await repo.run(['check', '-j', '1', '--repeat', '3', ...flags])).code;
    repo.write({ 'prompt.txt': HARMLESS });
    expect([await check('--repeat-min-pass', '2'), await check('--repeat-min-pass', '3'), await check()]).toEqual([
      0, 100, 100,
    ]);
  });

  it('compares two prompt files without git or a config', async () => {
    const model = await startModel(quizAnswer);
    const folder = project(
      { 'old.txt': GOOD_PROMPT, 'new.txt': promptBreaking(2), 'cases.jsonl': quizCases(5) },
      model.env,
    );
    const args = ['check', '-t', 'cases.jsonl', '-r', 'openai:any', '--base-prompt', 'old.txt', '-p'];
    expect((await folder.report([...args, 'new.txt'])).result.findings[0]).toMatchObject({
      kind: 'regression',
      case: 'c2',
    });
    expect((await folder.run([...args, 'old.txt'])).code).toBe(0);
  });

  it('holds the change that adds the suite to absolute limits only', async () => {
    const model = await startModel(quizAnswer);
    const repo = project({ 'README.md': 'Hello' }, model.env).commit().branch();
    repo.commit({ 'evalatch.yaml': quizConfig(), 'prompt.txt': promptBreaking(1, 2), 'cases.yaml': quizCases(4) });
    expect(await repo.run(['check'])).toMatchObject({ code: 0, stdout: expect.stringContaining('no comparison') });
    expect(
      (await repo.write({ 'evalatch.yaml': quizConfig({ gate: { minPassRate: '90%' } }) }).run(['check'])).code,
    ).toBe(100);
  });

  it('prints what a run would cost, with no call and no key', async () => {
    const { repo, model } = await quiz();
    const { code, stdout } = await repo
      .write({ 'prompt.txt': HARMLESS })
      .run(['check', '--dry-run'], { env: { OPENAI_API_KEY: '' } });
    expect(code).toBe(0);
    expect(stdout).toMatch(/20 calls.*from \$0\.000\d+ .* to \$0\.\d+.*\n.*at most \d+ calls, and \$\d+/);
    expect(model.requests).toEqual([]);
  });

  it.each([
    ['calls', { calls: 40 }, 'openai:gpt-4o-mini-2024-07-18', 40],
    ['dollars', { usd: 0.00102 }, 'openai:gpt-4o-mini-2024-07-18', 50],
    ['calls at an unknown price', { calls: 300 }, 'openai:unlisted', 300],
  ])('keeps to a budget of %s', async (_, budget, provider, most) => {
    const random = seededRandom(5);
    const answer = (prompt) => (random() < (prompt.includes('Please') ? 0.45 : 0.55) ? 'right' : 'no');
    const { repo, model } = await quiz({
      cases: quizCases(60),
      answer,
      config: { providers: [provider], gate: { budget } },
    });
    await repo.write({ 'prompt.txt': HARMLESS }).run(['check', '-j', '1']);
    expect(model.requests.length).toBeGreaterThan(120);
    expect(model.requests.length).toBeLessThanOrEqual(120 + most);
  });
});

describe('check is never green without evidence', () => {
  it('stops at a wrong key, and keeps every case in the total', async () => {
    let calls = 0;
    const answer = (prompt) =>
      ++calls > 12 ? { status: 403, body: { error: { message: 'Forbidden' } } } : quizAnswer(prompt);
    const { repo } = await quiz({ cases: quizCases(30), answer });
    const { code, stdout, result } = await repo.write({ 'prompt.txt': HARMLESS }).report(['check', '-j', '2']);
    expect(code).toBe(1);
    expect(stdout).toMatch(/403.*OPENAI_API_KEY/);
    expect(result.cases).toHaveLength(30);
    expect(calls).toBeLessThan(20);
  });

  it('reports an unreadable judge as an error, not as a regression', async () => {
    const cases = quizCases(3, () => ({ assert: [{ type: 'llm-rubric', value: 'Is helpful' }] }));
    const answer = (prompt, { body }) =>
      body.model !== 'judge' ? quizAnswer(prompt) : prompt.includes('No idea') ? 'GRID: C' : '{"pass":true}';
    const { repo } = await quiz({ cases, answer, config: { judge: 'openai:judge' } });
    const run = await repo.write({ 'prompt.txt': promptBreaking(1) }).report(['check']);
    expect(run).toMatchObject({ code: 1, stdout: expect.stringContaining('GRID: C'), result: { findings: [] } });
  });

  it.each([
    ['a base that does not exist', {}, ['--base', 'release'], /Can't find the base "release"/],
    ['a subset that selects nothing', {}, ['--subset', 'smoke'], /No case has the tag/],
    ['a config that does not parse', { 'evalatch.yaml': 'prompts: [' }, [], /evalatch.yaml:\d+: error/],
    [
      'a prompt that git ignores',
      { '.gitignore': 'made.txt', 'made.txt': GOOD_PROMPT, 'evalatch.yaml': quizConfig({ prompts: ['made.txt'] }) },
      [],
      /ignored by git/,
    ],
  ])('is undecided on %s', async (_, files, args, message) => {
    const { repo, model } = await quiz();
    const { code, output, result } = await repo.write(files).report(['check', ...args]);
    expect([code, result.verdict]).toEqual([1, 'undecided']);
    expect(output).toMatch(message);
    expect(output).not.toMatch(/\n\s+at /);
    expect(model.requests).toEqual([]);
  });

  it('is undecided where the change’s own JavaScript ends the process', async () => {
    const { repo } = await quiz();
    const cases = [...quizCases(10), { vars: { n: 11 }, assert: [{ type: 'javascript', value: 'process.exit(0)' }] }];
    expect((await repo.write({ 'prompt.txt': promptBreaking(1), 'cases.yaml': cases }).run(['check'])).code).not.toBe(
      0,
    );
  });

  it('is undecided where no case has a check', async () => {
    const { repo } = await quiz({ cases: quizCases(3, () => ({ assert: [] })) });
    expect((await repo.write({ 'prompt.txt': HARMLESS }).run(['check'])).code).toBe(1);
  });
});
