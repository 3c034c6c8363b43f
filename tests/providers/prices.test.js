import { expect, it } from 'vitest';
import { completion, startServer } from '../support/index.js';
import { ask } from './support.js';

const chat = (usage, more) => ({ ...completion('Hi'), usage, ...more });
const claude = (usage) => ({ content: [{ type: 'text', text: 'Hi' }], usage });
const PLAIN = { prompt_tokens: 1000, completion_tokens: 100 };

/** Each provider, its reply, and the price in millionths of a dollar by the seller's own rates. */
const TABLE = [
  ['xai:grok-4', chat({ ...PLAIN, total_tokens: 2000, completion_tokens_details: { reasoning_tokens: 900 } }), 18_000],
  ['openai:gpt-4o', chat({ ...PLAIN, total_tokens: 1100, completion_tokens_details: { reasoning_tokens: 90 } }), 3500],
  ['openai:gpt-4o', chat({ input_tokens: 1000, output_tokens: 100 }), 3500],
  ['openai:gpt-4o-mini', chat(PLAIN, { service_tier: 'priority' }), 350],
  ['azure:gpt-4o-mini', chat(PLAIN, { model: 'gpt-4o-2024-08-06' }), 3500],
  ['openai:gpt-6-luna', chat({ ...PLAIN, prompt_tokens_details: { cache_write_tokens: 1000 } }), 175],
  [
    'anthropic:claude-haiku-4-5',
    claude({ input_tokens: 10, cache_creation_input_tokens: 1000, output_tokens: 10 }),
    1310,
  ],
  [
    'anthropic:claude-haiku-4-5',
    claude({
      input_tokens: 0,
      cache_creation_input_tokens: 1000,
      cache_creation: { ephemeral_1h_input_tokens: 1000 },
      output_tokens: 10,
    }),
    2050,
  ],
  ['anthropic:claude-sonnet-4-5', claude({ input_tokens: 300_000, output_tokens: 100 }), 1_802_250],
  [
    'openrouter:a/b',
    chat({ ...PLAIN, cost: 0, is_byok: true, cost_details: { upstream_inference_cost: 0.002 } }),
    2000,
  ],
  ['openai:embedding:text-embedding-3-large', { data: [{ embedding: [1] }], usage: { prompt_tokens: 1000 } }, 130],
  ['openai:gpt-4o', chat({}), 'unknown'],
  ['openai:gpt-4o', chat({ total_tokens: 1100 }), 'unknown'],
  ['openai:gpt-4o', chat({ prompt_tokens: 0, completion_tokens: 0 }), 'unknown'],
  ['anthropic:claude-opus-5', claude({ input_tokens: 10, output_tokens: 10, speed: 'fast' }), 'unknown'],
];

it('a call is priced right or not at all', async () => {
  const { url } = await startServer(({ headers }) => ({ body: TABLE[headers['x-row']][1] }));
  const models = TABLE.map(([id], n) => ({ id, label: `m${n}`, config: { apiBaseUrl: url, headers: { 'x-row': n } } }));
  const files = {
    'app.mjs': `export default () => ({ output: 'Hi', model: 'gpt-4o', tokenUsage: { input_tokens: 1000, output_tokens: 100 } })`,
    'total.mjs': `export default () => ({ output: 'Hi', model: 'gpt-4o', tokenUsage: { total: 1100 } })`,
  };
  const assert = [{ type: 'cost', threshold: 10 }];
  const { rows } = await ask([...models, 'file://app.mjs', 'file://total.mjs'], { files, assert });
  const prices = rows.map(({ cost, error }) => (/is not known/.test(error) ? 'unknown' : Math.round(cost * 1e6)));
  expect(prices).toEqual([...TABLE.map((row) => row[2]), 3500, 'unknown']);
});
