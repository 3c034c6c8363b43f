import { describe, expect, it } from 'vitest';
import { quiz } from '../support/quiz.js';

/** Commands, files, formats, and the types of the checks below. */
const NAMES =
  /evalatch( +[a-z]+| \d\S+)?|--reason|-o|git apply|\S+\.(txt|yaml|patch)|main|HEAD|\b[\da-f]{7}\b|openai\S+|token|JSON|UTC|JavaScript|(not-)?contains(-all)?|is-json|length|regex|answer|<\/?(br|details|summary)>|```diff/g;

function englishIn(text) {
  return text.replace(NAMES, ' ').match(/[a-z]{2,}/gi) ?? [];
}

const assert = [
  { type: 'contains-all', value: ['可以', '退款'] },
  { type: 'not-contains', value: '抱歉' },
  { type: 'length', value: { min: 4 } },
  { type: 'regex', value: '退款' },
];

function chineseQuiz(config, checks = assert) {
  return quiz({
    cases: ['甲', '乙'].map((id) => ({ id, tags: ['售后'], vars: { 问题: id }, assert: checks })),
    prompt: '请回答。\n{{问题}}',
    answer: (prompt) => (prompt.includes('拒绝') ? '抱歉' : '可以退款'),
    config: { lang: 'zh', ...config },
  });
}

describe('with lang: zh', () => {
  it.each(['check', 'eval'])('no report of %s has English words of ours', async (command) => {
    const { repo } = await chineseQuiz();
    repo.write({ 'prompt.txt': '请回答。\n一律拒绝。\n{{问题}}' });
    const { code, output } = await repo.run([command, '-o', 'report.md', 'report.csv', 'report.html']);
    expect(code).toBe(100);
    expect(output).toContain('contains-all：应同时包含 "可以"、"退款"；缺少');
    const [, drawn] = /<body>(.*?)<script/s.exec(repo.read('report.html'));
    const texts = [output, repo.read('report.md'), repo.read('report.csv'), drawn.replace(/<[^>]*>|&\w+;/g, ' ')];
    expect(texts.map(englishIn)).toEqual([[], [], [], []]);
  });

  it("a schema's complaint is in Chinese", async () => {
    const { repo } = await chineseQuiz({ defaultTest: { options: { transform: '"{}"' } } }, [
      { type: 'is-json', value: { required: ['金额'] } },
    ]);
    const { output } = await repo.run(['eval']);
    expect(output).toMatch(/应是符合 schema 的 JSON；answer \p{Script=Han}.*金额/u);
  });

  it('the verdict of drift on a config with a mistake is in Chinese', async () => {
    const { repo } = await chineseQuiz({ gate: { maxDrop: 3 } });
    expect((await repo.run(['drift'])).stdout).toContain('无法判定');
  });

  it('the verdict on a config with a mistake is still in Chinese', async () => {
    const { repo } = await chineseQuiz({ gate: { maxDrop: 3 } });
    const { stdout, stderr } = await repo.run(['check']);
    expect(stdout).toContain('无法判定');
    expect(stderr).toContain('错误：');
  });
});
