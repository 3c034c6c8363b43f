import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { project } from '../support/index.js';
import { quizCases } from '../support/quiz.js';

export const configOf = (provider, more) => ({ providers: [provider], tests: 'file://cases.yaml', ...more });

/** An app with cases c1, c2…, which pass where its answer says "right". Nothing is committed yet. */
export function appProject(provider, files, { cases = 4, ignored = '', env } = {}) {
  const suite = { 'evalatch.yaml': configOf(provider), 'cases.yaml': quizCases(cases) };
  return project({ ...suite, '.gitignore': `node_modules\n.venv\n.env\n${ignored}`, ...files }, env);
}

/** The source of a JavaScript app that returns this expression of `n`. */
export function answering(expression, before = '') {
  return `import fs from 'node:fs';
const read = (path) => { try { return fs.readFileSync(path, 'utf8'); } catch { return 'Sorry.'; } };
${before}
export default (_, { vars: { n } }) => ${expression};
`;
}

export function sh(repo, command) {
  return execFileSync('sh', ['-ec', command], { cwd: repo.dir, env: repo.env, encoding: 'utf8', stdio: 'pipe' });
}

export async function expectVerdict(repo, verdict, args = [], options) {
  const run = await repo.report(['check', '--no-blame', ...args], options);
  expect(run.result?.verdict, run.output).toBe(verdict);
  return run;
}
