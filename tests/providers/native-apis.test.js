import { describe, expect, it } from 'vitest';
import { askModel, CALLED_REFUND, HISTORY, IS_PARSED, JSON_FORMAT, MESSAGES, SCHEMA, TOOL } from './support.js';

describe('Anthropic', () => {
  const usage = { input_tokens: 3, cache_read_input_tokens: 10, cache_creation_input_tokens: 1, output_tokens: 2 };
  const reply = (content, stop_reason = 'end_turn') => ({ content, stop_reason, usage });
  const hello = reply([
    { type: 'thinking', thinking: 'Hm.' },
    { type: 'text', text: 'Hello' },
  ]);

  it('lifts the system prompt, and counts cached input', async () => {
    const { sent, response } = await askModel('anthropic:messages:claude-haiku-4-5', {}, hello);
    expect(sent).toMatchObject({
      url: '/v1/messages',
      headers: { 'x-api-key': 'the-key', 'anthropic-version': '2023-06-01' },
    });
    expect(sent.body).toEqual({
      model: 'claude-haiku-4-5',
      system: [{ type: 'text', text: 'Be brief.' }],
      messages: [MESSAGES[1]],
      max_tokens: 32_000,
      temperature: 0,
    });
    expect(response).toMatchObject({ output: 'Hello', finishReason: 'stop', tokenUsage: { prompt: 14 } });
  });

  it.each([
    ['claude-opus-4-7', {}, 32_000],
    ['claude-haiku-4-5', { thinking: { type: 'enabled', budget_tokens: 20_000 } }, 52_000],
  ])('sends %s no temperature with %j', async (model, config, limit) => {
    const { body } = (await askModel(`anthropic:${model}`, config, hello)).sent;
    expect([body.temperature, body.max_tokens]).toEqual([undefined, limit]);
  });

  it('translates tools, images and earlier calls', async () => {
    const use = { type: 'tool_use', id: 'c1', name: 'refund', input: { a: 1 } };
    const config = { tools: [TOOL], tool_choice: 'required' };
    const { sent, code } = await askModel('anthropic:m', config, reply([use], 'tool_use'), {
      prompt: HISTORY,
      assert: CALLED_REFUND,
    });
    expect(code).toBe(0);
    expect(sent.body).toMatchObject({
      tools: [{ name: 'refund', description: 'Pays back', input_schema: SCHEMA }],
      tool_choice: { type: 'any' },
      messages: [
        {
          content: [
            { text: 'Look' },
            { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } },
          ],
        },
        { role: 'assistant', content: [use] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c1', content: 'done' }] },
      ],
    });
  });

  it('asks for a schema', async () => {
    const format = { type: 'json_schema', schema: SCHEMA };
    const json = reply([{ type: 'text', text: '{"a":1}' }]);
    const { sent, code } = await askModel('anthropic:m', { output_format: format }, json, { assert: IS_PARSED });
    expect([code, sent.body.output_config]).toEqual([0, { format }]);
  });
});

describe('Gemini', () => {
  const reply = (parts, finishReason = 'STOP') => ({
    candidates: [{ content: { parts }, finishReason }],
    usageMetadata: { promptTokenCount: 3, candidatesTokenCount: 2, thoughtsTokenCount: 5 },
  });

  it('speaks its own format, and counts thoughts as output', async () => {
    const config = { temperature: 0.3, max_tokens: 50, generationConfig: { responseMimeType: 'application/json' } };
    const parts = [{ text: 'Hm.', thought: true }, { text: 'Hel' }];
    const { sent, response } = await askModel('google:gemini-2.5-flash', config, reply(parts, 'MAX_TOKENS'));
    expect(sent).toMatchObject({
      url: '/v1beta/models/gemini-2.5-flash:generateContent',
      headers: { 'x-goog-api-key': 'the-key' },
    });
    expect(sent.body).toEqual({
      systemInstruction: { parts: [{ text: 'Be brief.' }] },
      contents: [{ role: 'user', parts: [{ text: 'Hi Ann' }] }],
      generationConfig: { temperature: 0.3, maxOutputTokens: 50, responseMimeType: 'application/json' },
    });
    expect(response).toMatchObject({ output: 'Hel', finishReason: 'length', tokenUsage: { completion: 7 } });
  });

  it('translates tools, images and earlier calls', async () => {
    const part = { functionCall: { name: 'refund', args: { a: 1 } } };
    const { sent, code } = await askModel('google:m', { tools: [TOOL] }, reply([part]), {
      prompt: HISTORY,
      assert: CALLED_REFUND,
    });
    expect(code).toBe(0);
    expect(sent.body.tools).toEqual([
      { functionDeclarations: [{ name: 'refund', description: 'Pays back', parametersJsonSchema: SCHEMA }] },
    ]);
    expect(sent.body.contents).toEqual([
      { role: 'user', parts: [{ text: 'Look' }, { inlineData: { mimeType: 'image/png', data: 'AAAA' } }] },
      { role: 'model', parts: [part] },
      { role: 'user', parts: [{ functionResponse: { name: 'refund', response: { output: 'done' } } }] },
    ]);
  });

  it('checks calls against tools in its own format', async () => {
    const parameters = {
      type: 'OBJECT',
      properties: { a: { type: 'STRING', nullable: true } },
      propertyOrdering: ['a'],
    };
    const tools = [{ functionDeclarations: [{ name: 'refund', parameters }] }];
    const parts = [{ functionCall: { name: 'refund', args: { a: 1 } } }];
    const { row } = await askModel('google:m', { tools }, reply(parts), {
      assert: [{ type: 'is-valid-function-call' }],
    });
    expect(row.error).toContain('arguments/a must be string');
  });

  it('takes a blocked prompt for a refusal', async () => {
    const blocked = { promptFeedback: { blockReason: 'SAFETY' } };
    expect((await askModel('google:m', {}, blocked, { assert: [{ type: 'is-refusal' }] })).code).toBe(0);
  });
});

describe('Ollama', () => {
  const reply = (message) => ({ message, done: true, done_reason: 'stop', prompt_eval_count: 3, eval_count: 2 });

  it.each(['ollama:chat:qwen3:8b', 'ollama:completion:qwen3:8b', 'ollama:qwen3:8b'])(
    'calls %s with its options',
    async (id) => {
      const config = { num_ctx: 8192, max_tokens: 50, think: false, response_format: JSON_FORMAT };
      const { sent, response } = await askModel(id, config, reply({ content: 'Hello', thinking: 'Hm.' }));
      expect([sent.url, response.output]).toEqual(['/api/chat', 'Hello']);
      expect(sent.body).toEqual({
        model: 'qwen3:8b',
        messages: MESSAGES,
        stream: false,
        think: false,
        format: SCHEMA,
        options: { num_ctx: 8192, num_predict: 50 },
      });
    },
  );

  it('translates images and calls', async () => {
    const tool_calls = [{ function: { name: 'refund', arguments: { a: 1 } } }];
    const options = { prompt: HISTORY, assert: CALLED_REFUND };
    const { sent, code } = await askModel('ollama:m', { tools: [TOOL] }, reply({ content: '', tool_calls }), options);
    expect(code).toBe(0);
    expect(sent.body.messages).toMatchObject([
      { content: 'Look', images: ['AAAA'] },
      { tool_calls },
      { content: 'done' },
    ]);
  });
});
