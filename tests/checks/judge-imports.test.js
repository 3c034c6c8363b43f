import { expect, it } from 'vitest';
import { project } from '../support/index.js';

it.each([
  [
    'judge.mjs',
    {
      'judge.mjs':
        "import { pass } from './lib/index.mjs';\nexport default () => JSON.stringify({ pass, reason: 'So.' });",
      'lib/index.mjs': "export * from './rule.mjs';",
    },
    (pass) => ({ 'lib/rule.mjs': `export const pass = ${pass};` }),
  ],
  [
    'judge.py',
    {
      'judge.py': 'from rules import rule\ndef call_api(*_): return {"output": {"pass": rule.PASS, "reason": "So."}}',
      'rules/__init__.py': '',
      'rules/rule.py': 'from .limits import (\n    PASS,\n)',
    },
    (pass) => ({ 'rules/limits.py': `PASS = ${pass ? 'True' : 'False'}` }),
  ],
])('%s is asked again after an edit to a module that it imports, and after no other', async (judge, files, rule) => {
  const tests = [{ assert: [{ type: 'llm-rubric', value: 'Is kind.' }] }];
  const config = { prompts: ['Hello'], providers: ['echo'], judge: `file://${judge}`, tests };
  const repo = project({ 'evalatch.yaml': config, ...files, ...rule(true) });
  expect((await repo.run(['eval'])).code).toBe(0);
  expect((await repo.write({ 'other.mjs': '' }).run(['eval'])).stdout).toContain('0 calls');
  expect((await repo.commit().branch().write(rule(false)).run(['eval'])).code).toBe(100);
  expect((await repo.report(['check'])).result.yardstick).toMatchObject([{ kind: 'judge', change: 'edited' }]);
});
