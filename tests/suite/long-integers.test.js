import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fromJson, toJson } from '../../src/support/json.ts';
import { startServer } from '../support/index.js';
import { answersOf, echoing, rowsOf } from './support.js';

const ID = '1234567890123456789';
/** Rounds to the same double. */
const NEAR = '1234567890123456788';

it('writes back any JSON as it was read', () => {
  const numbers = fc.oneof(
    fc.bigInt({ min: -(10n ** 25n), max: 10n ** 25n }),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
  );
  const texts = fc.oneof(fc.string(), fc.constantFrom(ID, ` ${ID}`, `":${ID},"`, '\\'));
  fc.assert(
    fc.property(fc.array(fc.oneof(numbers, texts)), (items) => {
      const json = `[${items.map((item) => (typeof item === 'bigint' ? item : JSON.stringify(item)))}]`;
      expect(toJson(fromJson(json))).toBe(json);
    }),
    { seed: 1 },
  );
});

it('keeps every digit from each kind of file, and keeps near ids apart', async () => {
  const repo = echoing(
    { prompts: ['{{q}} {{q | dump}}'], tests: 'file://cases/*' },
    {
      'cases/a.yaml': `- { id: ${ID}, vars: { q: ${ID} } }\n- { id: ${NEAR}, vars: { q: { ${ID}: [-${NEAR}] } } }\n- vars: { q: 0x52908400098527886E0F7030 }`,
      'cases/b.json': `[{ "vars": { "q": ${NEAR} } }]`,
      'cases/c.jsonl': `{"q": ${ID}1.0}`,
      'cases/d.csv': `q\n${ID}2`,
    },
  );
  expect(await answersOf(repo)).toEqual([
    `${ID} ${ID}`,
    `{"${ID}":[-${NEAR}]} {"${ID}":[-${NEAR}]}`,
    '0x52908400098527886E0F7030 "0x52908400098527886E0F7030"',
    `${NEAR} ${NEAR}`,
    `${ID}1 ${ID}1`,
    `${ID}2 "${ID}2"`,
  ]);
});

it('tells near ids apart in every check', async () => {
  const checks = [
    `{ type: contains, value: ${ID} }`,
    `{ type: contains-any, value: [${ID}] }`,
    `{ type: equals, value: { name: refund, args: { id: ${ID} } } }`,
    `{ type: is-json, value: { properties: { args: { properties: { id: { type: integer, const: ${ID} } } } } } }`,
    `{ type: contains-json, value: { properties: { args: { properties: { id: { minimum: ${ID} } } } } } }`,
    `{ type: 'trajectory:tool-args-match', value: { name: refund, args: { id: ${ID} } } }`,
    `{ type: 'trajectory:tool-args-match', value: { name: refund, args: { id: "${ID}" }, mode: exact } }`,
    `{ type: javascript, value: 'context.vars.q === "${ID}"' }`,
  ];
  const tests = [ID, NEAR].flatMap((id) => checks.map((check) => `- { vars: { q: ${id} }, assert: [${check}] }`));
  const repo = echoing(
    { prompts: ['{"name": "refund", "args": {"id": {{q}} } }'], tests: 'file://cases.yaml' },
    { 'cases.yaml': tests.join('\n') },
  );
  expect((await rowsOf(repo)).map(({ evalatch }) => evalatch.status)).toEqual(
    ['pass', 'fail'].flatMap((status) => checks.map(() => status)),
  );
});

it('gives every digit to each kind of app, and takes every digit of a call from a model', async () => {
  const { url } = await startServer(() => {
    const use = `{"type":"tool_use","id":"t","name":"refund","input":{"id":${ID}}}`;
    return { body: `{"content":[${use}],"stop_reason":"tool_use"}` };
  });
  const providers = [
    'file://app.py',
    'file://app.mjs',
    { id: 'anthropic:claude-test', config: { apiBaseUrl: url, apiKey: 'x' } },
  ];
  const repo = echoing(
    { providers, tests: 'file://cases.yaml' },
    {
      'cases.yaml': `- vars: { q: ${ID} }`,
      'app.py': 'def call_api(prompt, options, context):\n    return {"output": {"next": context["vars"]["q"] + 1}}',
      'app.mjs': 'export default (_, { vars }) => ({ output: { next: BigInt(vars.q) + 1n } });',
    },
  );
  const { stdout } = await repo.run(['eval', '-o', 'out.csv']);
  const cells = repo
    .read('out.csv')
    .replaceAll('""', '"')
    .match(/"(next|id)":\d+/g);
  expect(cells, stdout).toEqual(['"next":1234567890123456790', '"next":1234567890123456790', `"id":${ID}`]);
});
