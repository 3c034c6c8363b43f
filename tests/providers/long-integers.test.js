import { expect, it } from 'vitest';
import { startServer } from '../support/index.js';
import { ask } from './support.js';

const ID = '1234567890123456789';
const ARGS = `{"id":${ID}}`;

it('a 19-digit integer in a tool call or a structured answer keeps every digit', async () => {
  const replies = {
    'anthropic:m': `{"content":[{"type":"tool_use","name":"refund","input":${ARGS}}]}`,
    'google:m': `{"candidates":[{"content":{"parts":[{"functionCall":{"name":"refund","args":${ARGS}}}]}}]}`,
    'ollama:m': `{"message":{"tool_calls":[{"function":{"name":"refund","arguments":${ARGS}}}]}}`,
  };
  const { url } = await startServer(({ headers }) => ({ body: replies[headers['x-reply']] ?? ARGS }));
  const models = Object.keys(replies).map((id) => ({ id, config: { apiBaseUrl: url, headers: { 'x-reply': id } } }));
  const files = {
    'app.py': `def call_api(*_): return {"output": {"id": ${ID}}}`,
    'same.py': 'def get_transform(output, context): return output',
    'app.mjs': `export default () => ({ output: { id: ${ID}n } })`,
  };
  const apps = [
    url,
    'file://app.py',
    'file://app.mjs',
    { id: 'file://app.py', label: 't', transform: 'file://same.py' },
  ];
  const assert = [{ type: 'regex', value: `id\\\\?":${ID}}` }];
  const { rows } = await ask([...models, ...apps], { files, assert });
  expect(rows.map(({ error }) => error)).toEqual(Array(7).fill(undefined));
});
