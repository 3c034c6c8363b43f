import { expect, it } from 'vitest';
import { compared } from './runs.js';

const INNER = { P: '', F: '<failure message="wrong"/>', E: '<error message="down"/>', S: '<skipped/>' };

/** `attempts` has a letter for each `<testcase>` of one name, or is what a single one holds. */
function report(suite, attempts) {
  const inner = attempts.startsWith('<') ? [attempts] : [...attempts].map((letter) => INNER[letter]);
  const entries = inner.map((content) => `<testcase classname="app" name="refund">${content}</testcase>`);
  return `<testsuite name="${suite}"><testcase classname="app" name="hours"/>${entries.join('')}</testsuite>`;
}

it.each([
  ['pytest fails after two reruns', 'pytest', 'P', 'PPF', 100],
  ['pytest, under a suite name of its own', 'evals', 'P', 'PPF', 100],
  ['pytest fails, and then its teardown does', 'pytest', 'PP', 'PPFE', 100],
  ['pytest skips on the rerun', 'pytest', 'P', 'PS', 100],
  ['pytest errs on every attempt', 'pytest', 'P', 'PPE', 1],
  ['pytest needed a rerun only on base', 'pytest', 'PP', 'P', 0],
  ['pytest fails on both sides', 'pytest', 'PPF', 'F', 0],
  ['Gradle fails every retry', 'app', 'FP', 'FFF', 100],
  ['Gradle passes on a retry', 'app', 'P', 'FP', 0],
  ['Gradle needed a retry only on base', 'app', 'FP', 'P', 0],
  ['the first of two tests with one name breaks', 'app', 'PP', 'FP', 100],
  ['two tests with one name swap results', 'jest', 'PF', 'FP', 100],
  ['Surefire fails every rerun', 'app', 'P', '<failure/><rerunFailure/><rerunFailure/>', 100],
  ['only the reruns show the failure', 'app', 'P', '<rerunFailure/>', 100],
  ['Surefire passes on a rerun', 'app', 'P', '<flakyFailure><stackTrace>x</stackTrace></flakyFailure>', 0],
])('%s', async (_, suite, base, head, code) => {
  const run = await compared(report(suite, base), report(suite, head), { extension: 'xml' });
  expect(run.code, run.output).toBe(code);
});
