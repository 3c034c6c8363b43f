import { describe, expect, it } from 'vitest';
import { completion } from '../support/index.js';
import {
  askModel,
  CALL,
  CALLED_REFUND,
  HISTORY,
  IMAGE,
  IS_PARSED,
  JSON_FORMAT,
  MESSAGES,
  SCHEMA,
  TOOL,
} from './support.js';

describe('OpenAI chat', () => {
  it('sends a temperature of 0, except to a reasoning model', async () => {
    const { sent, response } = await askModel('openai:chat:gpt-4o', {}, completion('Hello'));
    expect(sent).toMatchObject({ url: '/chat/completions', headers: { authorization: 'Bearer the-key' } });
    expect(sent.body).toEqual({ model: 'gpt-4o', messages: MESSAGES, temperature: 0 });
    expect(response).toMatchObject({
      output: 'Hello',
      model: 'served-model',
      tokenUsage: { prompt: 20, completion: 5 },
    });
    const reasoning = await askModel('openai:gpt-5-mini', { reasoning_effort: 'low' }, completion('Hello'));
    expect(reasoning.sent.body).toEqual({ model: 'gpt-5-mini', messages: MESSAGES, reasoning_effort: 'low' });
  });

  it.each([
    ['a reasoning field', { content: '{"a":1}', reasoning_content: 'Hm.', reasoning: 'Hm.' }],
    ['a think block', '<think>Hm {"a":2}</think>\n\n{"a":1}'],
    ['a think block with no start', 'Hm.</think>{"a":1}'],
    [
      'a thinking part',
      {
        content: [
          { type: 'thinking', thinking: [] },
          { type: 'text', text: '{"a":1}' },
        ],
      },
    ],
  ])('grades the answer without %s', async (_, message) => {
    expect((await askModel('openai:m', {}, completion(message))).response.output).toBe('{"a":1}');
  });

  it('sends the token limit under its other name, and drops no setting but its own defaults', async () => {
    const refusal = (message) => ({ status: 400, body: { error: { message } } });
    const strict = ({ body }) => {
      if (body.max_tokens) return refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
      return 'temperature' in body ? refusal("Unsupported value: 'temperature'.") : { body: completion('Hello') };
    };
    const { code, server } = await askModel('openai:m', { max_tokens: 50 }, strict);
    expect(code).toBe(0);
    expect(server.requests.at(-1).body).toEqual({ model: 'm', messages: MESSAGES, max_completion_tokens: 50 });
    const configured = await askModel('openai:m', { temperature: 0.3 }, strict);
    expect(configured).toMatchObject({ code: 1, output: expect.stringContaining('change "temperature"') });
  });

  it('loads tools and response_format from files, and fills them with the variables', async () => {
    const { sent, code } = await askModel(
      'openai:m',
      { tools: ['file://tools.yaml', 'file://tools.py:more'], response_format: 'file://format.json' },
      completion('{"a":1}'),
      {
        assert: IS_PARSED,
        files: {
          'tools.yaml': [TOOL],
          'tools.py': 'def more():\n    return [{"type": "function", "function": {"name": "greet_{{name}}"}}]\n',
          'format.json': { type: 'json_schema', json_schema: { name: 'thing', schema: 'file://schema.yaml' } },
          'schema.yaml': SCHEMA,
        },
      },
    );
    expect(sent.body.tools).toEqual([TOOL, { type: 'function', function: { name: 'greet_Ann' } }]);
    expect(sent.body.response_format).toEqual(JSON_FORMAT);
    expect(code).toBe(0);
  });

  it('keeps the text beside tool calls', async () => {
    const reply = completion({ content: 'On it.', tool_calls: [CALL] }, { finishReason: 'tool_calls' });
    const { code, response } = await askModel('openai:m', { tools: [TOOL] }, reply, { assert: CALLED_REFUND });
    expect([code, response.output]).toEqual([0, { role: 'assistant', content: 'On it.', tool_calls: [CALL] }]);
  });

  it.each([
    ['empty', ''],
    ['cut-off', '{"choices": [{"mess'],
    ['error', { error: { message: 'upstream failed' } }],
    ['failed', completion('Half an ans', { finishReason: 'error' })],
  ])('tries again after a 200 with an %s body', async (_, body) => {
    const replies = [body, completion('Hello')];
    expect((await askModel('openrouter:a/b', {}, () => ({ body: replies.shift() }))).response.output).toBe('Hello');
  });

  it.each([
    [{ body: completion({ content: null, refusal: 'No.' }) }],
    [{ status: 400, body: { error: { code: 'content_filter' } } }],
  ])("takes the service's own refusal for one", async (reply) => {
    expect((await askModel('openai:m', {}, () => reply, { assert: [{ type: 'is-refusal' }] })).code).toBe(0);
  });
});

describe('OpenAI responses', () => {
  const reply = (output, more) => ({
    status: 'completed',
    output,
    usage: { input_tokens: 3, output_tokens: 2 },
    ...more,
  });
  const text = (value) => ({ type: 'message', content: [{ type: 'output_text', text: value }] });

  it('translates the settings, stores nothing there, and leaves out the reasoning', async () => {
    const config = { max_tokens: 50, reasoning_effort: 'low', response_format: JSON_FORMAT };
    const output = [{ type: 'reasoning', summary: [] }, text('{"a":1}')];
    const { sent, code } = await askModel('openai:responses:gpt-5', config, reply(output), { assert: IS_PARSED });
    expect([code, sent.url]).toEqual([0, '/responses']);
    expect(sent.body).toEqual({
      model: 'gpt-5',
      input: MESSAGES,
      store: false,
      max_output_tokens: 50,
      reasoning: { effort: 'low' },
      text: { format: { type: 'json_schema', name: 'thing', strict: true, schema: SCHEMA } },
    });
  });

  it('translates tools, images and earlier calls', async () => {
    const call = { type: 'function_call', call_id: 'c1', name: 'refund', arguments: '{"a":1}' };
    const options = { prompt: HISTORY, assert: CALLED_REFUND };
    const { sent, code } = await askModel('openai:responses:m', { tools: [TOOL] }, reply([call]), options);
    expect([code, sent.body.tools]).toEqual([0, [{ type: 'function', ...TOOL.function }]]);
    expect(sent.body.input).toEqual([
      {
        role: 'user',
        content: [
          { type: 'input_text', text: 'Look' },
          { type: 'input_image', image_url: IMAGE.image_url.url },
        ],
      },
      call,
      { type: 'function_call_output', call_id: 'c1', output: 'done' },
    ]);
  });

  it('tells an answer that was cut off', async () => {
    const cut = reply([text('Hel')], { status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' } });
    expect((await askModel('openai:responses:m', {}, cut)).response.finishReason).toBe('length');
  });
});
