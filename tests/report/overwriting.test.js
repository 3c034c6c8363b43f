import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { isEarlierReport } from '../../src/report/files/earlier-report.ts';
import { asking, echoing } from '../suite/support.js';
import { CLI } from '../support/index.js';

const PROMPT = '## Support\nAnswer {{q}}';
const suite = (config, files) =>
  echoing(
    { prompts: ['file://prompt.md'], tests: asking('Hi'), ...config },
    { 'prompt.md': PROMPT, ...files },
  ).commit();

it.each([['check'], ['blame'], ['validate'], ['drift'], ['compare', 'a.json', 'b.json']])(
  '%s keeps a file that may be an input while the config is invalid',
  async (...args) => {
    const repo = suite({ gate: { maxDrop: 'much' } });
    const { code, stderr } = await repo.run([...args, '-o', 'prompt.md', '-o', 'report.json']);
    expect([code, repo.read('prompt.md'), repo.json('report.json').verdict]).toEqual([1, PROMPT, 'undecided']);
    expect(stderr).toMatch(/evalatch.yaml:\d+: .*maxDrop.*would overwrite prompt.md/s);
  },
);

it('keeps a file that an app may read, and replaces one that nothing can', async () => {
  const files = { 'app.mjs': 'export default () => "Hello";', 'notes.md': 'Ours' };
  const app = suite({ providers: ['file://app.mjs'] }, files);
  expect([(await app.run(['eval', '-o', 'notes.md'])).code, app.read('notes.md')]).toEqual([1, 'Ours']);
  const model = suite({}, files);
  expect([(await model.run(['eval', '-o', 'notes.md'])).code, model.read('notes.md')]).toEqual([
    0,
    expect.stringContaining('PASS'),
  ]);
});

it.each(['en', 'zh'])('knows every report of its own in %s, and no other file', async (lang) => {
  const repo = suite(
    { lang, defaultTest: { assert: [{ type: 'contains', value: 'Hi' }] } },
    { 'cases.csv': '\ufeffID,Case\r\n1,Hi\r\n', 'cases.json': { cases: [] } },
  );
  const usual = ['json', 'md', 'xml', 'csv', 'html'];
  const formats = {
    baseline: usual,
    eval: [...usual, 'jsonl', 'yaml'],
    check: usual,
    drift: usual,
    audit: usual,
    validate: usual,
  };
  for (const [command, all] of Object.entries(formats)) {
    const names = all.map((format) => `out/${command}.${format}`);
    await repo.run([command, '-o', ...names]);
    expect(names.filter((name) => !isEarlierReport(repo.path(name)))).toEqual([]);
  }
  const others = ['prompt.md', 'evalatch.yaml', 'cases.csv', 'cases.json', 'evals/baseline.json', 'evals/history.json'];
  expect(others.filter((name) => isEarlierReport(repo.path(name)))).toEqual([]);
});

it('keeps the old report when the disk fills up, and writes through a link', async () => {
  const repo = suite();
  await repo.run(['eval', '-o', 'out/report.html']);
  const before = repo.read('out/report.html');
  symlinkSync('report.html', repo.path('out/link.html'));
  const limited = ['-c', 'ulimit -f 8 && exec "$@"', 'sh', process.execPath, CLI, 'eval', '-o', 'out/link.html'];
  const { status, stderr } = spawnSync('sh', limited, { cwd: repo.dir, env: repo.env, encoding: 'utf8' });
  expect([status, stderr]).toEqual([1, expect.stringContaining("Can't write")]);
  expect([repo.read('out/report.html') === before, readdirSync(repo.path('out'))]).toEqual([
    true,
    ['link.html', 'report.html'],
  ]);

  await repo.run(['eval', '-o', 'out/link.html']);
  expect([repo.read('out/report.html') === before, lstatSync(repo.path('out/link.html')).isSymbolicLink()]).toEqual([
    false,
    true,
  ]);
});
