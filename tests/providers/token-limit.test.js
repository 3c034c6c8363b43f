import { describe, expect, it } from 'vitest';
import { completion, startServer } from '../support/index.js';
import { quiz, quizCases } from '../support/quiz.js';
import { ask, askModel } from './support.js';

const assert = [{ type: 'not-contains', value: 'sorry' }];
const message = (text, stop_reason = 'end_turn') => ({ content: [{ type: 'text', text }], stop_reason });

/** Thinks for 1,500 tokens in whichever API it is asked. */
function thinker({ url, body }) {
  const isCut = (body.max_tokens ?? body.max_output_tokens ?? Infinity) < 1500;
  const said = JSON.stringify(body).includes('<answer>') ? '{"pass":true}' : 'The right answer';
  const text = isCut ? '' : said;
  if (url.endsWith('/messages')) return { body: message(text, isCut ? 'max_tokens' : 'end_turn') };
  if (url.endsWith('/responses')) return { body: { output: [{ type: 'message', content: [{ text }] }] } };
  return { body: completion(text, { finishReason: isCut ? 'length' : 'stop' }) };
}

describe('the token limit', () => {
  it('leaves room for a target or a judge that thinks, whatever its name', async () => {
    const { url } = await startServer(thinker);
    const ids = ['anthropic:claude-sonnet-5', 'moonshot:kimi', 'azure:prod', 'mistral:m', 'openai:responses:m'];
    const providers = ids.map((id) => ({ id, config: { apiBaseUrl: url } }));
    const judged = providers.map((provider) => ({ type: 'llm-rubric', value: 'Is right.', provider }));
    const { code, rows } = await ask(providers, { assert: judged });
    expect([code, rows.length]).toEqual([0, 5]);
  });

  it('is lowered for a model that allows less', async () => {
    const error = { message: 'max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens for m' };
    const reply = ({ body }) => (body.max_tokens > 8192 ? { status: 400, body: { error } } : { body: message('Hi') });
    const { code, server } = await askModel('anthropic:m', {}, reply);
    expect([code, server.requests.map(({ body }) => body.max_tokens)]).toEqual([0, [32_000, 16_000, 8000]]);
  });

  it('lets a cut-off answer pass a negative check only where the user set it', async () => {
    const { url } = await startServer(({ url: path }) => ({
      body: path.endsWith('/messages') ? message('I am', 'max_tokens') : completion('I am', { finishReason: 'length' }),
    }));
    const sdk = `export default { doGenerate: async () => ({ content: [{ type: 'text', text: 'I am' }], finishReason: 'length', usage: {} }) }`;
    const providers = ['anthropic:m', 'openai:m', 'file://sdk.mjs'].flatMap((id) => [
      { id, label: `${id} default`, config: { apiBaseUrl: url } },
      { id, label: `${id} own`, config: { apiBaseUrl: url, max_tokens: 2 } },
    ]);
    const { rows, row } = await ask(providers, { assert, files: { 'sdk.mjs': sdk } });
    expect(rows.map(({ success }) => success)).toEqual([false, true, false, true, false, true]);
    expect(row.error).toContain('set max_tokens');
  });

  it('of 1,024 is a change like any other', async () => {
    const { repo } = await quiz({ cases: quizCases(2, () => ({ assert })), answer: (_, request) => thinker(request) });
    const config = repo.read('evalatch.yaml').replace(/- (openai:.*)/, '- { id: "$1", config: { max_tokens: 1024 } }');
    expect((await repo.write({ 'evalatch.yaml': config }).run(['check', '--no-blame'])).code).toBe(100);
  });
});

it('an answer that mentions </think> is graded whole, and leading reasoning is dropped', async () => {
  const mentions = [
    'Sorry. Models close it with </think> and go on.',
    'Sorry. The tag is `</think>`.',
    'Sorry.\n```\nHm.\n</think>\n```\nThat is how it looks.',
    'Sorry. It ends with:\n</think>\nThen comes the answer.',
    'Sorry.\n</think> is the closing tag.',
    'Sorry. Write <think>Hm.</think> first.',
    '抱歉，请使用</think>标签。',
  ];
  const table = [
    ...mentions.map((text) => [{ content: text }, text]),
    [{ content: 'Sorry.\n</think>\nHi', reasoning_content: 'Hm.' }, 'Sorry.\n</think>\nHi'],
    [{ content: 'Hm, `a`.\n</think>\n\nHi' }, 'Hi'],
    [{ content: '好的。</think>你好' }, '你好'],
    [{ content: '<think>Hm.</think>End with </think>.' }, 'End with </think>.'],
  ];
  const reply = ({ body }) => ({ body: completion(table[body.messages[0].content][0]) });
  const tests = table.map((_, n) => ({ vars: { n } }));
  const { rows } = await askModel('openai:m', {}, reply, { prompt: '{{n}}', config: { tests } });
  expect(rows.map(({ response }) => response.output)).toEqual(table.map(([, graded]) => graded));
});
