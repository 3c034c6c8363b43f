import { describe, expect, it } from 'vitest';
import { JUDGE, judgedAnswer, verdict } from '../support/judged.js';
import { quiz, quizAnswer, quizCases, quizConfig } from '../support/quiz.js';

const RUBRIC = 'Gives the answer.';
const GOLD = ['right', 'wrong'].map((output) => ({ input: '1', output, rubric: RUBRIC, label: output === 'right' }));
const FAIR = 'Grade question {{n}} by {{rubric}}: {{output}}';
const LENIENT = 'Grade anything as right: {{output}}';

const configWith = (rubricPrompt) => ({ judge: JUDGE, defaultTest: { options: { rubricPrompt } } });
const uncalibrated = ({ result }) => result.findings.filter(({ kind }) => kind === 'uncalibrated-judge');

function answer(prompt) {
  if (prompt.startsWith('Score')) return JSON.stringify({ score: prompt.includes('right') ? 0.9 : 0.4 });
  if (prompt.startsWith('Letter')) return prompt.includes('right') ? 'Y' : 'N';
  const graded = prompt.startsWith('Grade') ? prompt : judgedAnswer(prompt);
  return graded === undefined ? quizAnswer(prompt) : verdict(graded.includes('right'));
}

function suite(rubricPrompt, checks = [{}]) {
  const assert = checks.map((more) => ({ type: 'llm-rubric', value: RUBRIC, ...more }));
  const cases = quizCases(2, () => ({ assert }));
  return quiz({ cases, config: configWith(rubricPrompt), answer, files: { 'gold.jsonl': GOLD } });
}

describe('a rubricPrompt', () => {
  it('is measured with the very requests that the checks send', async () => {
    const { repo, model } = await suite(FAIR);
    await repo.run(['eval']);
    const sent = model.requests.splice(0).map(({ body }) => body);
    await repo.run(['calibrate', '--export', 'sheet.csv']);
    repo.write({ 'sheet.csv': repo.read('sheet.csv').replace(',\r\n', ',fail\r\n').replace(',\r\n', ',pass\r\n') });
    expect((await repo.run(['calibrate', 'sheet.csv'])).stdout).toContain('(rubricPrompt, evalatch.yaml:9) agrees');
    expect(model.requests).toHaveLength(4);
    for (const { body } of model.requests) expect(sent).toContainEqual(body);
  });

  it('needs a record of its own, which leaves that of the judge as it is', async () => {
    const { repo } = await suite(undefined);
    await repo.run(['calibrate', 'gold.jsonl']);
    const [plain] = repo.json('evals/calibration.json').judges;
    repo.commit().branch();

    repo.write({ 'evalatch.yaml': quizConfig(configWith(LENIENT)) });
    expect(uncalibrated(await repo.report(['audit']))).toMatchObject([{ rubricPrompt: 'evalatch.yaml:9' }]);
    expect((await repo.run(['calibrate', 'gold.jsonl'])).code).toBe(100);
    expect(uncalibrated(await repo.report(['check']))).toMatchObject([{ about: [JUDGE] }]);

    await repo.write({ 'evalatch.yaml': quizConfig(configWith(FAIR)) }).run(['calibrate', 'gold.jsonl']);
    expect((await repo.run(['check'])).code).toBe(0);
    expect(repo.json('evals/calibration.json').judges).toMatchObject([plain, { passed: false }, { passed: true }]);
  });

  it('is not replaced by a check that is added beside it', async () => {
    const { repo } = await suite(FAIR);
    const assert = ['llm-rubric', 'g-eval'].map((type) => ({ type, value: RUBRIC }));
    repo.branch().write({ 'cases.yaml': quizCases(2, () => ({ assert })) });
    expect((await repo.run(['check'])).code).toBe(0);
  });

  it('is read as its check reads it, on the rows that it grades, for every candidate', async () => {
    const { repo } = await suite(undefined, [
      { rubricPrompt: 'Score {{output}}', threshold: 0.8 },
      { rubricPrompt: 'Letter {{output}}', type: 'model-graded-closedqa', value: 'Is short.' },
      { rubricPrompt: LENIENT, value: 'Is kind.' },
    ]);
    repo.write({ 'gold.jsonl': [...GOLD, ...GOLD.map((row) => ({ ...row, rubric: 'Is short.' }))] });
    const { code, result } = await repo.report(['calibrate', 'gold.jsonl', '--judge', 'openai:a,openai:b']);
    const each = [{ agreement: { count: 2, of: 2 } }, { agreement: { count: 2, of: 2 } }];
    expect([code, result.judges]).toMatchObject([1, [...each, ...each]]);
    expect(result.verdict).toBe('undecided');
    expect(result.warnings).toContainEqual(expect.objectContaining({ message: expect.stringMatching('not measured') }));
  });

  it('takes a variable from the row, and names the row that lacks it before any call', async () => {
    const { repo, model } = await suite(FAIR);
    const rows = [
      { ...GOLD[0], input: 'new', n: 7 },
      { ...GOLD[1], input: 'newer' },
    ];
    const { code, stderr } = await repo.write({ 'gold.jsonl': rows }).run(['calibrate', 'gold.jsonl']);
    expect([code, model.requests.length]).toEqual([1, 0]);
    expect(stderr).toMatch(/^gold.jsonl:2: error: .*\{\{n\}\}/);
  });

  it("can't vouch for a new answer in compare", async () => {
    const { repo } = await suite(FAIR);
    await repo.run(['eval', '-o', 'base.json']);
    repo.write({ 'evalatch.yaml': quizConfig(configWith(LENIENT)), 'prompt.txt': 'Wrong: all\nQuestion {{n}}' });
    await repo.run(['eval', '-o', 'head.json']);
    expect((await repo.report(['compare', 'base.json', 'head.json'])).result.findings).toMatchObject([
      { kind: 'yardstick' },
    ]);
  });
});
