import { describe, expect, it } from 'vitest';
import { Writer } from '../../bench/audit/text.ts';
import { CopyFinder } from '../../src/audit/copies.ts';
import { lettersOf } from '../../src/audit/letters.ts';
import { project, seededRandom } from '../support/index.js';
import { quiz, quizCases } from '../support/quiz.js';

const QUESTION = 'How long does a refund take to reach my card?';
const copies = (passages, text) => new CopyFinder(passages.map((it) => lettersOf(it).bytes)).find(text);
const leaksOf = ({ result }) => result.findings.flatMap(({ leak }) => leak ?? []);

describe('CopyFinder', () => {
  it('finds disguised and reworded copies on their lines, and nothing else', () => {
    for (let seed = 0; seed < 10; seed++) {
      const writer = new Writer(seededRandom(seed));
      const sentences = (count) => Array.from({ length: count }, (_, index) => writer.sentence(index % 2 === 0));
      const [passages, lines] = [sentences(200), sentences(500)];
      for (let index = 0; index < 40; index++)
        lines[10 * index] += writer.disguised(index < 20 ? passages[index] : writer.reworded(passages[index]));
      const found = copies(passages, lines.join('\n')).map(({ passage, line }) => [passage, line]);
      expect(found).toEqual(Array.from({ length: 40 }, (_, index) => [index, 10 * index + 1]));
    }
  });

  it.each([
    [
      '我的订单什么时候能发货？',
      '{"q": "\\u6211\\u7684\\u8ba2\\u5355\\u4ec0\\u4e48\\u65f6\\u5019\\u80fd\\u53d1\\u8d27"}',
    ],
    ['会员到期以后积分还能用吗？', '會員到期以後積分還能用嗎'],
    ['会员到期以后', String.raw`\u4F1A\u5458\u{5230}&#26399;&#x4ee5;\U0000540e`],
    ['Is "café" what\'s on the menu?', String.raw`Is &quot;caf\xE9&quot; what&#39;s on the menu?`],
    ['Où est le café le plus proche ?', 'Ou est le cafe\u0301 le plus\nproche'],
    [QUESTION, 'How long will a refund take to reach my card'],
  ])('finds %s in %s', (passage, text) => expect(copies([passage], text)).toHaveLength(1));

  it.each([
    [['What is the status of order 12'], 'What is the status of order 123?'],
    [['What do you get from 17 times 23?'], 'What do you get from 12 times 23?'],
    [['What is the capital of France?'], 'What is the capital of Spain?'],
    [
      ['cat', 'dog', 'owl'].map((it) => `Write a short rhyming poem about a ${it}`),
      'Write a short rhyming poem about a fox',
    ],
  ])('takes %j for another question than %s', (passages, text) => expect(copies(passages, text)).toEqual([]));
});

describe('leaks in audit', () => {
  const suite = (tests, files, more) =>
    project({
      'evalatch.yaml': { prompts: ['file://prompt.txt'], providers: ['echo'], tests, ...more },
      'prompt.txt': '{{q}}',
      ...files,
    });
  const ANSWER = '退款会在七个工作日内原路退回到您的付款账户。';

  it('are found in a prompt, few-shot examples and a corpus, with file and line', async () => {
    const tests = [
      { id: 'prompted', vars: { q: QUESTION } },
      { id: 'shown', vars: { q: '退款' }, assert: [{ type: 'equals', value: ANSWER }] },
      { id: 'trained', vars: { q: '会员到期以后积分还能用吗？' } },
      { id: 'meant', vars: { q: 'Please be brief and kind today' }, tags: ['leak-ok'] },
    ];
    const files = {
      'prompt.txt':
        'Please be brief and kind today.\n{{examples}}\nQ: HOW  long does a refund take, to reach my ｃａｒｄ\n{{q}}',
      'shots.txt': '答：退款会在 七个工作日 内，原路退回到您的付款账户!',
      'data/train.jsonl': [{ q: '你好' }, { q: '会员到期以后, 积分还能用吗?' }],
      'data/image.png': Buffer.from([0x89, 0xff, 0xfe]),
    };
    const repo = suite(tests, files, { defaultTest: { vars: { examples: 'file://shots.txt' } } });
    const run = await repo.report(['audit', '--against', 'data', '*.yaml']);
    expect(run.code).toBe(100);
    expect(leaksOf(run)).toMatchObject([
      { case: 'prompted', part: 'input', foundIn: { file: 'prompt.txt', line: 3 } },
      { case: 'shown', part: 'reference', foundIn: { file: 'shots.txt', line: 1 } },
      { case: 'trained', part: 'input', foundIn: { file: 'data/train.jsonl', line: 2 } },
    ]);
    expect(run.stdout).toContain('data/image.png was not searched');
    expect((await repo.run(['audit', '--against', 'nowhere/*.txt'])).code).toBe(1);
  });

  const ASKED = [{ vars: { q: QUESTION } }];
  const [SHOWN, SHOWN_ON_LINE_2] = [`Example: ${QUESTION}`, { 'shots.md': `Be brief.\n${QUESTION}` }];
  const chat = (...turns) => turns.map(([role, content]) => ({ role, content }));
  const prompt = (text) => ({ 'prompt.txt': `${text}\n{{q}}` });

  it.each([
    ['shots.md:2', 'an included file', ASKED, { ...prompt('{% include "shots.md" %}'), ...SHOWN_ON_LINE_2 }],
    [
      'shots.md:2',
      "a chat prompt's file",
      ASKED,
      { 'chat.yaml': chat(['system', 'file://shots.md'], ['user', '{{q}}']), ...SHOWN_ON_LINE_2 },
      { prompts: ['file://chat.yaml'] },
    ],
    ['shots.md:2', "the case's system prompt", [{ vars: { q: QUESTION, system: 'file://shots.md' } }], SHOWN_ON_LINE_2],
    ['evalatch.yaml:9', "the case's prefix", [{ ...ASKED[0], options: { prefix: SHOWN } }]],
    [
      'evalatch.yaml',
      "a model's settings",
      ASKED,
      {},
      { providers: [{ id: 'openai:responses:gpt-4o', config: { instructions: SHOWN } }] },
    ],
    ...['instruction', 'source_text', 'policyQuestion'].map((name) => [
      'prompt.txt:1',
      `the prompt, from ${name}`,
      [{ vars: { q: 'a', [name]: QUESTION } }],
      prompt(SHOWN),
    ]),
    ['prompt.txt:1', 'the prompt, from a lone document', [{ vars: { document: QUESTION } }], { 'prompt.txt': SHOWN }],
    [
      'prompt.txt:1',
      'the prompt, from a chat',
      [{ vars: { q: JSON.stringify(chat(['user', QUESTION])) } }],
      prompt(SHOWN),
    ],
  ])('are found at %s in %s', async (place, _, tests, files, more) => {
    expect((await suite(tests, files, more).run(['audit'])).stdout).toContain(`its input is in ${place}\n`);
  });

  it.each([
    ['a comment', ASKED, prompt(`{# ${SHOWN} #}`)],
    ["another case's examples", [...ASKED, { vars: { q: 'b', examples: SHOWN } }]],
    [
      'a default that the case replaces',
      [{ vars: { q: 'a', ask: QUESTION } }],
      {},
      { defaultTest: { vars: { ask: QUESTION } } },
    ],
    ['a variable that is filled with the input', [{ vars: { q: QUESTION, system: 'They ask: {{q}}' } }]],
    ...["I'm sorry, I can only help with questions about your orders.", '抱歉，我只能回答与订单和退款相关的问题。'].map(
      (value) => [
        `the set reply ${value}`,
        [{ vars: { q: 'a' }, assert: [{ type: 'equals', value }] }],
        prompt(`Otherwise say: ${value}`),
      ],
    ),
    ['a file that a text only mentions', ASKED, prompt('See: file://evalatch.yaml')],
    ['a screenshot', [{ vars: { q: QUESTION, screenshot: SHOWN } }]],
    ['a greeting in the history', [{ vars: { q: 'a', history: chat(['assistant', QUESTION]) } }], prompt(SHOWN)],
    [
      'a default answer',
      [{ vars: { q: 'a' }, assert: [{ type: 'equals', value: '{{expected}}' }] }],
      {},
      { defaultTest: { vars: { expected: ANSWER } } },
    ],
  ])('are not in %s', async (_, tests, files, more) => {
    expect(leaksOf(await suite(tests, files, more).report(['audit']))).toEqual([]);
  });

  it("can't hide in a text that could not be read", async () => {
    const damaged = Buffer.concat([Buffer.from(QUESTION), Buffer.from([0xe9])]);
    const repo = suite(ASKED, { 'data/a.txt': 'Hello', 'data/b.jsonl': damaged, 'train.parquet': damaged });
    for (const [glob, file] of [
      ['data', 'data/b.jsonl'],
      ['*.parquet', 'train.parquet'],
    ]) {
      const { code, stderr } = await repo.run(['audit', '--against', glob]);
      expect([code, stderr]).toEqual([1, expect.stringContaining(`${file}: error: This file is not valid UTF-8`)]);
    }
  });

  it('are not short facts, set phrases or the context', async () => {
    const [fact, phrase] = [
      'Refunds are paid within 7 days',
      'Thank you for writing, a colleague will get back to you tomorrow.',
    ];
    const tests = [
      {
        vars: { q: 'a', context: QUESTION },
        assert: [
          { type: 'equals', value: fact },
          { type: 'contains', value: '七个工作日内原路退回' },
        ],
      },
      ...['b', 'c', 'd'].map((q) => ({ vars: { q }, assert: [{ type: 'equals', value: phrase }] })),
    ];
    const run = await suite(tests, { 'prompt.txt': [fact, phrase, ANSWER, QUESTION, '{{q}}'].join('\n') }).report([
      'audit',
    ]);
    expect([run.code, leaksOf(run)]).toEqual([0, []]);
  });
});

describe('leaks elsewhere', () => {
  const cases = (tags) => quizCases(2, (n) => (n === 1 ? { vars: { n, q: QUESTION }, tags } : {}));
  const LEAKY = `Example: ${QUESTION}\nQuestion {{n}}`;

  it('block the change that adds one, even if it tags the case, until it is waived', async () => {
    const { repo } = await quiz({ cases: cases() });
    const { code, result } = await repo
      .branch()
      .write({ 'prompt.txt': LEAKY, 'cases.yaml': cases(['leak-ok']) })
      .report(['check']);
    expect([code, result.findings]).toMatchObject([100, [{ kind: 'leak', case: 'c1' }]]);
    await repo.run(['waive', '--reason', 'It is our example.']);
    expect((await repo.run(['check'])).code).toBe(0);
  });

  it('keep a baseline from being frozen, but block no later change', async () => {
    const { repo, model } = await quiz({ cases: cases(), prompt: LEAKY });
    const { code, stderr } = await repo.run(['baseline']);
    expect([code, model.requests.length, repo.has('evals')]).toEqual([100, 0, false]);
    expect(stderr).toContain('the input of case "c1" is in prompt.txt:1');
    expect(
      (
        await repo
          .branch()
          .write({ 'prompt.txt': `Please. ${LEAKY}` })
          .run(['check'])
      ).code,
    ).toBe(0);
  });
});
