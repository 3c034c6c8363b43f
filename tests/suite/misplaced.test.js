import { expect, it } from 'vitest';
import { echoing, refusalOf } from './support.js';

const HEAD = 'providers: [echo]\nprompts: ["{{q}}"]\n';
const CHECKS = '[{ type: contains, value: nine }]';

it.each([
  ['assert under vars', `tests:\n  - vars:\n      q: Hi\n      assert: ${CHECKS}`, 6],
  ['a misspelt one', `tests:\n  - vars:\n      q: Hi\n      asserts: ${CHECKS}`, 6],
  ['a file of checks', 'tests:\n  - vars:\n      q: Hi\n      assert: file://checks.yaml', 6],
  ['deeper in a variable', `tests:\n  - vars:\n      q: Hi\n      user:\n        assert: ${CHECKS}`, 7],
  [
    'inside a block of text',
    'tests:\n  - vars:\n      q: |\n        Hi\n        assert:\n          - type: is-json',
    5,
  ],
  ['under metadata', `tests:\n  - vars: { q: Hi }\n    metadata:\n      assert: ${CHECKS}`, 6],
  ['a check without its dash', 'tests:\n  - vars: { q: Hi }\n    assert:\n    type: is-json', 6],
  ['a check among the cases', 'tests:\n  - vars: { q: Hi }\n    assert:\n  - type: is-json', 6],
  ['in defaultTest', `tests: [{ vars: { q: Hi } }]\ndefaultTest:\n  vars:\n    assert: ${CHECKS}`, 6],
  [
    'in a scenario',
    `scenarios:\n  - config:\n      - vars:\n          assert: ${CHECKS}\n    tests:\n      - vars: { q: Hi }`,
    6,
  ],
  [
    'options under vars',
    `tests:\n  - assert: ${CHECKS}\n    vars:\n      q: Hi\n      options: { transform: output.text }`,
    7,
  ],
  ['threshold under vars', `tests:\n  - assert: ${CHECKS}\n    vars:\n      q: Hi\n      threshold: 0.5`, 7],
  ['expect under vars', 'tests:\n  - vars:\n      q: Hi\n      expect: { contains: nine }', 6],
  ["a table's column under vars", 'tests:\n  - vars:\n      q: Hi\n      __expected: nine', 6],
  ['transform outside options', 'tests:\n  - vars: { q: Hi }\n    transform: output.text', 5],
  ['defaultTest inside a case', `tests:\n  - vars: { q: Hi }\n    defaultTest:\n      assert: ${CHECKS}`, 5],
])('refuses %s, with its line', async (_, text, line) => {
  expect(await refusalOf(echoing(HEAD + text, { 'checks.yaml': CHECKS }))).toContain(`evalatch.yaml:${line}`);
});

it('refuses checks beside the list in a file of cases', async () => {
  const repo = echoing(
    { tests: 'file://cases.yaml' },
    { 'cases.yaml': `tests:\n  - vars: { q: Hi }\nassert: ${CHECKS}` },
  );
  expect(await refusalOf(repo)).toContain('cases.yaml:3');
});

it('takes variables of those names that are read, or that hold something else', async () => {
  const vars = { q: 'Hi', options: ['A', 'B'], rubric: 'Polite', threshold: 3, description: 'A hat', assert: 'x == 1' };
  const assert = [
    { type: 'javascript', value: 'output.length < context.vars.threshold' },
    { type: 'not-contains', value: '{{rubric}}' },
  ];
  const { code, output } = await echoing({ tests: [{ vars, assert }] }).run(['eval']);
  expect(code, output).toBe(0);
});
