import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { completion, startModel, startServer } from '../support/index.js';
import { ask, askModel } from './support.js';

/** Answers in every format at once. */
const ANY_FORMAT = {
  ...completion('Hello'),
  content: [{ type: 'text', text: 'Hello' }],
  candidates: [{ content: { parts: [{ text: 'Hello' }] } }],
  message: { content: 'Hello' },
};

describe('services', () => {
  it('each take their own base URL and key from the environment', async () => {
    const compatible = [
      'openai',
      'openrouter',
      'deepseek',
      'mistral',
      'groq',
      'xai',
      'fireworks',
      'cerebras',
      'perplexity',
    ];
    const more = ['nvidia', 'moonshot', 'minimax', 'siliconflow', 'litellm', 'vllm', 'localai'];
    const table = [
      ...[...compatible, ...more].map((name) => [name, name.toUpperCase(), '/chat/completions']),
      ['qwen', 'DASHSCOPE', '/chat/completions'],
      ['togetherai', 'TOGETHER', '/chat/completions'],
      ['zhipu', 'ZHIPUAI', '/chat/completions'],
      ['anthropic', 'ANTHROPIC', '/v1/messages'],
      ['google', 'GEMINI', '/v1beta/models/m:generateContent'],
      ['ollama', 'OLLAMA', '/api/chat'],
      ['azure', 'AZURE_OPENAI', '/openai/v1/chat/completions', 'ENDPOINT'],
    ];
    const server = await startServer(() => ({ body: ANY_FORMAT }));
    const variables = table.flatMap(([name, stem, , suffix = 'BASE_URL']) => [
      [`${stem}_${suffix}`, `${server.url}/${name}/`],
      [`${stem}_API_KEY`, `key-of-${name}`],
    ]);
    const { code } = await ask(
      table.map(([name]) => `${name}:m`),
      { env: Object.fromEntries(variables) },
    );
    const seen = server.requests.map(({ url, headers }) => [url, JSON.stringify(headers).match(/key-of-\w+/g)]);
    expect(seen.sort()).toEqual(table.map(([name, , path]) => [`/${name}${path}`, [`key-of-${name}`]]).sort());
    expect(code).toBe(0);
  });

  it.each([
    ['azure:chat:mine', '/openai/v1', {}, '/openai/v1/chat/completions'],
    [
      'azure:mine',
      '',
      { apiVersion: '2024-10-21' },
      '/openai/deployments/mine/chat/completions?api-version=2024-10-21',
    ],
    ['anthropic:m', '/v1', {}, '/v1/messages'],
    ['google:m', '/v1beta/openai', {}, '/v1beta/openai/chat/completions'],
    ['google:m', '/v1', {}, '/v1/models/m:generateContent'],
    ['ollama:m', '/v1', {}, '/v1/chat/completions'],
  ])('find %s under the base URL %j', async (id, base, config, path) => {
    const server = await startServer(() => ({ body: ANY_FORMAT }));
    const { code } = await ask([{ id, config: { apiBaseUrl: server.url + base, ...config } }]);
    expect([code, server.requests[0].url]).toEqual([0, path]);
  });

  it("send a service's own settings, and warn of one that is not sent", async () => {
    const config = { seed: 1, safe_prompt: true, passthrough: { extra: 1 }, temprature: 1 };
    const { sent, output } = await askModel('mistral:m', config, ANY_FORMAT);
    expect(sent.body).toMatchObject({ random_seed: 1, safe_prompt: true, extra: 1 });
    expect(Object.keys(sent.body)).not.toContain('seed');
    expect(output).toMatch(/"temprature" is not sent.*\n?.*Did you mean "temperature"/);
  });

  it.each([
    ['deepseek:deepseek-flash', { temperature: 0 }],
    ['mistral:mistral-small', {}],
    ['qwen:qwen-plus', { temperature: 0 }],
    ['openrouter:openai/gpt-5', {}],
    ['azure:gpt-35-turbo', { temperature: 0 }],
  ])('get the defaults that suit %s', async (id, defaults) => {
    const { temperature, max_tokens } = (await askModel(id, {}, ANY_FORMAT)).sent.body;
    expect({ temperature, max_tokens }).toEqual(defaults);
  });

  it('are refused by name where they are not supported', async () => {
    const { code, stderr } = await ask([
      'vertex:gemini',
      'openai:assistant:a',
      'opnai:m',
      'gpt-4o',
      'azure:m',
      'openai:',
    ]);
    expect(code).toBe(1);
    for (const part of [
      'AI SDK model',
      '"openai:assistant:a" is not',
      'mean "openai"',
      'openai:gpt-4o',
      'AZURE_OPENAI_ENDPOINT',
      'names no model',
    ])
      expect(stderr).toContain(part);
  });

  it('name the key that is missing, before any call', async () => {
    const model = await startModel(() => 'Hello');
    const env = { ...model.env, GROQ_BASE_URL: model.url };
    const { code, stderr } = await ask(['openai:m', 'groq:m'], { env });
    expect([code, model.requests]).toEqual([1, []]);
    expect(stderr).toContain('GROQ_API_KEY is not set');
  });
});

describe("a provider's entry", () => {
  it('may be keyed by its id, listed in a file, and have an env of its own', async () => {
    const { url, requests, env } = await startModel(() => 'Hello');
    const own = { id: 'openai:d', env: { OPENAI_BASE_URL: `${url}/own`, OPENAI_API_KEY: '{{env.OTHER}}' } };
    const { rows } = await ask(
      [
        { 'openai:a': { id: 'named', config: { temperature: 1 } } },
        'file://more.yaml',
        { id: 'file://one.json', label: 'mine' },
      ],
      {
        env: { ...env, OTHER: 'other-key' },
        files: { 'more.yaml': ['openai:b', { id: 'openai:ft:c:org' }], 'one.json': own },
      },
    );
    expect(rows.map(({ provider }) => provider.label || provider.id)).toEqual([
      'named',
      'openai:b',
      'openai:ft:c:org',
      'mine',
    ]);
    const byModel = Object.fromEntries(requests.map((request) => [request.body.model, request]));
    expect(Object.keys(byModel).sort()).toEqual(['a', 'b', 'd', 'ft:c:org']);
    expect(byModel.a.body.temperature).toBe(1);
    expect(byModel.d).toMatchObject({ url: '/own/chat/completions', headers: { authorization: 'Bearer other-key' } });
  });

  it('transforms the stored answer, so that editing the transform costs no call', async () => {
    const { env, requests } = await startModel(() => '{"city":"Paris"}');
    const transforms = ['JSON.parse(output).city + context.vars.name', 'file://shout.py', 'JSON.parse(output).town'];
    const { rows, repo } = await ask(
      transforms.map((transform) => ({ id: 'openai:m', transform })),
      {
        env,
        files: { 'shout.py': 'def get_transform(output, context):\n    return output.upper()\n' },
      },
    );
    expect(rows.map(({ response }) => response.output ?? response.error)).toEqual([
      'ParisAnn',
      '{"CITY":"PARIS"}',
      'The transform of openai:m failed: it returned nothing',
    ]);
    const { result } = await repo
      .write({ 'shout.py': 'def get_transform(output):\n    return "new"\n' })
      .report(['eval']);
    expect([result.results.results[1].response.output, requests.length]).toEqual(['new', 1]);
  });

  it('spaces calls by its delay', async () => {
    const times = [];
    const { env } = await startModel(() => String(times.push(performance.now())));
    const start = performance.now();
    await ask([{ id: 'openai:m', delay: 300 }], {
      env,
      prompt: '{{n}}',
      config: { tests: [1, 2, 3].map((n) => ({ vars: { n } })) },
    });
    expect(times[2] - start).toBeGreaterThan(600);
  });
});

describe('a key', () => {
  const KEY = 'made-up-0123456789';

  it.each([
    ['openai:m', (url) => ({ apiBaseUrl: url, apiKey: KEY })],
    ['openai:m', (url) => ({ apiBaseUrl: url, headers: { 'X-Gateway-Auth': KEY } })],
    ['http', (url) => ({ url, headers: { Authorization: `Bearer ${KEY}` } })],
    ['http', (url) => ({ url, auth: { type: 'api_key', keyName: 'X-Pass', value: KEY } })],
  ])('of %s that the server echoes is in no log, report or cache', async (id, configFor) => {
    for (const status of [401, 200]) {
      const server = await startServer(() => ({
        status,
        body: status === 200 ? completion(`It is ${KEY}`) : { error: `Bad ${KEY}` },
      }));
      const { repo, output, result } = await ask([{ id, config: configFor(server.url) }], {
        assert: [{ type: 'equals', value: 'x' }],
      });
      const entries = readdirSync(repo.dir, { recursive: true, withFileTypes: true });
      const kept = entries
        .filter((it) => it.isFile() && it.name !== 'evalatch.yaml')
        .map((it) => readFileSync(join(it.parentPath, it.name)));
      expect(JSON.stringify(server.requests)).toContain(KEY);
      expect(output).toContain('[secret:');
      expect([output, JSON.stringify(result), ...kept].join()).not.toContain(KEY);
    }
  });
});
