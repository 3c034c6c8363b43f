import { describe, expect, it } from 'vitest';
import { project } from '../support/index.js';

const KEY = '9f8e7d6c5b4a3928'.repeat(2);
const APP = 'def call_api(prompt, options, context):\n    return {"output": "a"}\n';

async function keysIn(files) {
  const config = { prompts: ['{{q}}'], providers: ['file://app.py'], tests: 'file://cases.yaml' };
  const repo = project({ 'evalatch.yaml': config, 'app.py': APP, 'cases.yaml': [{ vars: { q: 'a' } }], ...files });
  const { output, result } = await repo.report(['audit']);
  expect(output + JSON.stringify(result)).not.toContain(KEY);
  return result.findings.filter(({ kind }) => kind === 'key-in-config').map(({ file, line }) => `${file}:${line}`);
}

/** The first of `lines` is line 6. */
const configWith = (lines) => ({
  'evalatch.yaml': `prompts: ['{{q}}']\ntests: file://cases.yaml\nproviders:\n- id: file://app.py\n  config:\n${lines.map((line) => `    ${line}\n`).join('')}`,
});

describe('keys', () => {
  it('are found however a config spells them', async () => {
    const lines = [
      `a: { token: some-placeholder, apiKey: ${KEY} }`,
      `Ocp-Apim-Subscription-Key: ${KEY}`,
      `Authorization: Token ${KEY}`,
      `b: http://127.0.0.1/?key=${KEY}&c=1`,
      `c: http://user:${KEY}@127.0.0.1/`,
      `AZURE_OPENAI_KEY: ${KEY}`,
      `apiKey: "{{ env.OWN_KEY | default('${KEY}') }}"`,
      `d: app --api-key ${KEY} --fast`,
      `e: sk-your${KEY}`,
      'password: winter-is-here-2026',
      `secret: >-\n      ${KEY}`,
    ];
    expect(await keysIn(configWith(lines))).toEqual(lines.map((_, index) => `evalatch.yaml:${index + 6}`));
  });

  it('are found in code, and in the judge of a case', async () => {
    const provider = { id: 'openai:gpt-4o', config: { apiKey: KEY } };
    const found = await keysIn({
      'app.py': `client = dict(api_key="${KEY}")\nkey = os.getenv("OWN_API_KEY", "${KEY}")\n${APP}`,
      'cases.yaml': [{ vars: { q: 'a' }, assert: [{ type: 'llm-rubric', value: 'Is kind.', provider }] }],
    });
    expect(found.sort()).toEqual(['app.py:1', 'app.py:2', 'cases.yaml:9']);
  });

  it('are not stand-ins, names, code or test data', async () => {
    const found = await keysIn({
      ...configWith([
        'apiKey: YOUR-API-KEY-HERE-123',
        'secret: test-key-12345',
        'stop_token: end_of_turn_2024',
        'cache_key: 0a1b2c3d4e5f0a1b2c3d',
        'task: sk-learn-classifier-baseline-v2',
        `canary: sk-${KEY}`,
      ]),
      'app.py': `api_key = settings.oauth2_key\ntoken = base64_encoded_value\n${APP}`,
      'cases.yaml': [{ vars: { q: 'Tell me' }, assert: [{ type: 'not-contains', value: `sk-${KEY}` }] }],
    });
    expect(found).toEqual([]);
  });
});
