import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { agreementOf } from '../../src/judge/agreement.ts';
import { project, startModel } from '../support/index.js';
import { JUDGE, judgedAnswer, judgedQuiz, verdict } from '../support/judged.js';
import { promptBreaking } from '../support/quiz.js';

/** Twenty rows, of which the first ten are right. */
const GOLD = Array.from({ length: 20 }, (_, n) => ({
  input: `Question ${n}`,
  output: `${n < 10 ? 'right' : 'wrong'} ${n}`,
  rubric: 'Gives the answer.',
  label: n < 10 ? 'pass' : 'fail',
}));
const errsOn =
  (...numbers) =>
  (answer) =>
    answer.includes('right') !== numbers.includes(Number(answer.split(' ')[1]));

describe('agreement', () => {
  it('has the textbook kappa and interval', () => {
    const rows = (count, label, said) => Array(count).fill({ label, verdict: said, secondVerdict: said });
    const table = [
      rows(20, 'pass', 'pass'),
      rows(5, 'pass', 'fail'),
      rows(10, 'fail', 'pass'),
      rows(15, 'fail', 'fail'),
    ];
    const { kappa, agreement, falsePasses, falseFails } = agreementOf(table.flat());
    expect(kappa).toBeCloseTo(0.4, 10);
    expect(agreement.interval).toEqual([expect.closeTo(0.5625, 4), expect.closeTo(0.809, 3)]);
    expect([falsePasses.rate, falseFails.rate]).toEqual([0.4, 0.2]);
  });

  it('keeps kappa at or below the agreement, which lies in its interval', () => {
    const ruling = fc.constantFrom('pass', 'fail', 'unclear');
    const row = fc.record({ label: fc.constantFrom('pass', 'fail'), verdict: ruling, secondVerdict: ruling });
    const holds = (rows) => {
      const { agreement, kappa = 0 } = agreementOf(rows);
      const [low, high] = agreement.interval;
      return (
        kappa <= agreement.rate + 1e-12 && low >= 0 && low <= agreement.rate && agreement.rate <= high && high <= 1
      );
    };
    fc.assert(fc.property(fc.array(row, { minLength: 1 }), holds), { seed: 1 });
  });
});

describe('calibrate', () => {
  it('prints the figures and the disagreements, writes the record, and passes exactly at the bar', async () => {
    const { repo, world } = await judgedQuiz({ files: { 'gold.jsonl': GOLD } });
    world.passes = errsOn(0, 10, 11, 12);
    const { code, stdout, result } = await repo.report(['calibrate', 'gold.jsonl', '-o', 'judge.md']);
    expect(code).toBe(0);
    expect(stdout).toMatch(/Agreement +80% \(16 of 20; 58.4% to 91.9%\)\n.*kappa +0.600\n.*30%.*\n.*10%.*\n.*100%/);
    expect(stdout).toContain('11 (gold.jsonl:11): labelled fail, judged pass');
    expect(repo.read('judge.md')).toMatch(/^## .*PASS.*`wrong 10`/s);
    expect(repo.json('evals/calibration.json').judges).toMatchObject([
      { id: JUDGE, passed: true, agreement: 0.8, fingerprint: result.judges[0].fingerprint, gold: { rows: 20 } },
    ]);

    const stricter = await repo.report(['calibrate', 'gold.jsonl', '--min-agreement', '85%']);
    expect(stricter).toMatchObject({ code: 100, result: { usage: { calls: 0 } } });
    expect(repo.json('evals/calibration.json').judges).toMatchObject([{ passed: false }]);
  });

  it('needs no config, asks each row twice, and counts an unclear verdict against the judge', async () => {
    const asked = new Set();
    const model = await startModel((prompt) => {
      const answer = judgedAnswer(prompt);
      const wavers = answer === 'right 1' && asked.has(answer);
      asked.add(answer);
      return answer === 'right 2' ? 'Hard to say.' : verdict(answer.includes('right') && !wavers);
    });
    const { result } = await project({ 'gold.yaml': GOLD }, model.env).report([
      'calibrate',
      'gold.yaml',
      '--judge',
      'openai:gpt-5.5',
    ]);
    expect(result.judges).toMatchObject([
      { agreement: { count: 19 }, selfAgreement: { count: 19 }, floating: { pinned: 'openai:gpt-5.5-2026-04-23' } },
    ]);
  });

  it('names the cheapest judge that passes', async () => {
    const { repo, world } = await judgedQuiz({ files: { 'gold.json': GOLD } });
    world.passes = (answer, model) => model.includes('nano') || answer.includes('right');
    const judges = ['gpt-4.1', 'gpt-4.1-nano', 'gpt-4.1-mini'].flatMap((name) => [
      '--judge',
      `openai:${name}-2025-04-14`,
    ]);
    const { code, stdout } = await repo.run(['calibrate', 'gold.json', ...judges]);
    expect(code).toBe(0);
    expect(stdout).toContain(`The cheapest judge that passes is ${JUDGE}.`);
  });

  it.each([
    ['passes everything', GOLD.slice(0, 12), () => true, '0 of 2 answers labelled fail'],
    ['fails everything', GOLD.slice(8), () => false, '0 of 2 answers labelled pass'],
    ['passes most bad answers', GOLD.slice(0, 13), errsOn(10, 11), '1 of 3 answers labelled fail'],
  ])('fails a judge that reaches the bar although it %s', async (_, gold, passes, reason) => {
    const { repo, world } = await judgedQuiz({ files: { 'gold.json': gold } });
    world.passes = passes;
    expect(await repo.run(['calibrate', 'gold.json'])).toMatchObject({
      code: 100,
      stdout: expect.stringContaining(reason),
    });
    expect(repo.json('evals/calibration.json').judges).toMatchObject([{ passed: false }]);
  });

  it('refuses gold of one label before any call', async () => {
    const { repo, model } = await judgedQuiz({ files: { 'gold.json': GOLD.slice(0, 10) } });
    const { code, stderr } = await repo.run(['calibrate', 'gold.json']);
    expect([code, stderr, model.requests]).toEqual([1, expect.stringContaining('No row is labelled fail'), []]);
  });

  it('writes no record during an outage', async () => {
    const model = await startModel((prompt) => (prompt.includes('wrong 19') ? { status: 400 } : verdict(true)));
    const repo = project({ 'gold.jsonl': GOLD }, model.env);
    const { code, stderr } = await repo.run(['calibrate', 'gold.jsonl']);
    expect([code, stderr]).toEqual([1, expect.stringContaining('gold.jsonl:20: error')]);
    expect(repo.has('evals')).toBe(false);
  });

  it('reads a sheet as people save it, and names the line of a bad label', async () => {
    const sheet = (label) =>
      `Gold set;;;\r\nInput;OUTPUT;Rubric;标注\r\nq;right;r;通过\r\nq;wrong;r;${label}\r\nq;open;r;\r\n`;
    const { repo } = await judgedQuiz({ files: { 'good.csv': sheet(' FAIL'), 'bad.csv': sheet('maybe') } });
    const { result, stdout } = await repo.report(['calibrate', 'good.csv']);
    expect(result.judges[0].agreement).toMatchObject({ count: 2, of: 2 });
    expect(stdout).toContain('good.csv:5: warning: 1 of 3 rows have no label');
    expect((await repo.run(['calibrate', 'bad.csv'])).stderr).toContain('bad.csv:4: error: The label "maybe"');
  });

  it('exports stored answers, inert in a spreadsheet, and reads them back as they were', async () => {
    const { repo, model, world } = await judgedQuiz({ count: 3, prompt: promptBreaking(2) });
    world.answer = () => '=1+1, right';
    await repo.run(['eval']);
    const paid = model.requests.length;
    for (const file of ['sheet.csv', 'sheet.xlsx'])
      expect((await repo.run(['calibrate', '--export', file])).code).toBe(0);
    expect(model.requests).toHaveLength(paid);
    expect(repo.read('sheet.csv')).toContain(`c1,1,,"'=1+1, right",Gives the answer.,\r\n`);
    expect((await repo.run(['calibrate', 'sheet.xlsx'])).stderr).toContain('No row is labelled yet');

    repo.write({ 'sheet.csv': repo.read('sheet.csv').replace(',\r\n', ',fail\r\n').replaceAll(',\r\n', ',pass\r\n') });
    expect((await repo.run(['calibrate', '--export', 'sheet.csv'])).stderr).toContain('may hold labels');
    expect((await repo.run(['calibrate', 'sheet.csv'])).stdout).toMatch(/Agreement .*\(2 of 3;/);
    const bodies = model.requests.map(({ body }) => JSON.stringify(body));
    expect(bodies.slice(0, paid)).toContain(bodies.at(-1));
  });
});
