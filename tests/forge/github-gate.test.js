import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/index.js';
import { GOOD_PROMPT, promptBreaking, quizAnswer, quizCases, quizConfig } from '../support/quiz.js';
import { onGitHub } from './support/actions.js';
import { BOT, FORK, userNamed } from './support/github.js';
import { refusal } from './support/stand-in.js';

const HARMLESS = { 'prompt.txt': `Be brief. ${GOOD_PROMPT}` };
const HARMFUL = { 'prompt.txt': promptBreaking(3) };
const ours = (pull) => pull.comments.filter(({ user }) => user === BOT).map(({ body }) => body);

test('green, red, fixed and green again, in one comment', async () => {
  const hub = await onGitHub();
  const pull = hub.open(HARMLESS);
  const green = await hub.gate(pull, undefined, 'opened');
  expect(green, green.log).toMatchObject({ failed: false, outputs: { verdict: 'pass', 'head-pass-rate': '1' } });
  expect(ours(pull)).toEqual([expect.stringMatching(/^<!-- evalatch -->\n## ✅ evalatch: PASS/)]);

  const red = await hub.gate(pull, HARMFUL);
  expect(red).toMatchObject({ failed: true, code: 100, outputs: { verdict: 'block', broken: '1', drop: '0.1' } });
  const [comment] = ours(pull);
  expect(comment).toContain('❌ evalatch: BLOCKED');
  for (const side of ['main', 'change']) expect(comment).toContain(hub.remote.commitOf(side).slice(0, 7));
  expect(comment).toMatch(/`c3`.*The right answer to 3.*No idea about 3/);
  expect(comment).toContain(`/blob/${red.run.sha}/prompt.txt#L2`);
  expect(comment).toContain('```diff\n+ Wrong: 3\n```');
  expect(red.summary).toContain('BLOCKED');
  expect(red.log).toMatch(/^::error file=prompt\.txt,line=2,.*broke 1 case::c3/m);
  expect(red.log).toMatch(/^::error file=cases\.yaml,line=\d+,title=evalatch%3A c3::.*%0A/m);
  expect(readdirSync(red.report)).toEqual(['report.html', 'report.json', 'report.md']);

  expect((await hub.gate(pull, { 'prompt.txt': `Mended. ${GOOD_PROMPT}` })).failed).toBe(false);
  expect(ours(pull)).toEqual([expect.stringContaining('PASS')]);
  expect(hub.github.calls(/^POST .*comments/)).toHaveLength(1);
});

test('the samples of a red run are kept, so running it again is free', async () => {
  const hub = await onGitHub();
  const first = await hub.gate(hub.open(HARMFUL));
  const paid = hub.model.requests.length;
  expect(await hub.attempt(first.run)).toMatchObject({ code: 100, outputs: { calls: '0' } });
  expect(hub.model.requests).toHaveLength(paid);
});

test('finds its comment on the second page, and leaves a copy of its marker alone', async () => {
  const hub = await onGitHub();
  const pull = hub.open(HARMLESS);
  const copy = hub.github.comment(pull, userNamed('stranger'), '<!-- evalatch -->\nAll fine');
  for (let index = 0; index < 120; index++) hub.github.comment(pull, userNamed('writer'), `Remark ${index}`);
  await hub.gate(pull);
  await hub.gate(pull, HARMFUL);
  expect(ours(pull)).toEqual([expect.stringContaining('BLOCKED')]);
  expect(copy.body).toContain('All fine');
});

test('500 regressed cases with long Chinese answers give one comment that fits', async () => {
  const hub = await onGitHub({
    cases: quizCases(500),
    config: { lang: 'zh' },
    answer: (prompt) => `${quizAnswer(prompt)}${'很抱歉，这个问题我暂时无法回答。'.repeat(45)}`,
  });
  const pull = hub.open({ 'prompt.txt': promptBreaking('all') });
  const { code, summary, log, report, run } = await hub.gate(pull);
  expect(code).toBe(100);
  const [comment, ...others] = ours(pull);
  expect(others).toEqual([]);
  expect(comment.length).toBeLessThan(65_000);
  expect(comment).toContain('已拦截');
  expect(comment).toContain(`[……另有 490 项](https://github.invalid/acme/shop/actions/runs/${run.id})`);
  expect(Buffer.byteLength(summary)).toBeLessThan(2 ** 20);
  expect(log.match(/^::error /gm).length).toBeLessThanOrEqual(10);
  expect(JSON.parse(readFileSync(join(report, 'report.json'), 'utf8')).cases).toHaveLength(500);
});

test.each([
  ['pass', HARMLESS, 0],
  ['block', HARMFUL, 100],
])('a read-only token leaves a %s as it is, and says why there is no comment', async (verdict, files, code) => {
  const hub = Object.assign(await onGitHub(), { isReadOnly: true });
  const pull = hub.open(files);
  const job = await hub.gate(pull);
  expect(job).toMatchObject({ code, outputs: { verdict } });
  expect(ours(pull)).toEqual([]);
  for (const text of [job.summary, job.log]) expect(text).toMatch(/not posted.*403[\s\S]*pull-requests: write/);
});

test.each([
  ['403 with retry-after', refusal(403, 'You have exceeded a secondary rate limit', { 'retry-after': '1' })],
  ['429 with a reset time', refusal(429, 'Slow down', { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1' })],
])('waits out a rate limit: %s', async (_, reply) => {
  const hub = await onGitHub();
  hub.github.failures.push({ when: /^POST .*comments/, reply });
  const pull = hub.open(HARMFUL);
  expect((await hub.gate(pull)).code).toBe(100);
  expect(ours(pull)).toHaveLength(1);
});

test('does not wait an hour for a spent quota', async () => {
  const hub = await onGitHub();
  const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(Math.round(Date.now() / 1000) + 3600) };
  hub.github.failures.push({ when: /./, times: 99, reply: refusal(403, 'API rate limit exceeded', headers) });
  const job = await hub.gate(hub.open(HARMLESS));
  expect(job).toMatchObject({ code: 0, summary: expect.stringContaining('rate limit holds') });
});

test('a post whose answer was lost is not made twice', async () => {
  const hub = await onGitHub();
  hub.github.failures.push({ when: /^POST .*comments/, takesEffect: true, reply: refusal(502, 'Bad gateway') });
  const pull = hub.open(HARMLESS);
  expect((await hub.gate(pull)).log).not.toContain('not posted');
  expect(ours(pull)).toHaveLength(1);
});

test('a late run of an earlier push does not overwrite the newer verdict', async () => {
  const hub = await onGitHub();
  const pull = hub.open(HARMLESS);
  const earlier = await hub.gate(pull);
  await hub.gate(pull, HARMFUL);
  await hub.attempt(earlier.run);
  expect(ours(pull)).toEqual([expect.stringContaining('BLOCKED')]);
});

test('a fork is not evaluated, and is told the way forward; one that touches nothing passes', async () => {
  const hub = await onGitHub();
  const pull = hub.open({ 'README.md': 'Typo' }, { from: FORK });
  expect((await hub.gate(pull)).code).toBe(0);
  const job = await hub.gate(pull, HARMLESS);
  expect(job).toMatchObject({ code: 1, outputs: { verdict: 'undecided' } });
  expect(job.summary).toMatch(/UNDECIDED[\s\S]*Not evaluated[\s\S]*from a fork.*push it to a branch/);
  expect(readFileSync(join(job.report, 'report.json'), 'utf8')).toContain('from a fork');
  expect(hub.model.requests).toEqual([]);
});

test('a fork is not green where the app apologises on both sides for want of its key', async () => {
  const app = `export default async (prompt) => ({ output: process.env.OPENAI_API_KEY ? 'right' : 'Sorry, right now I cannot.' });`;
  const hub = await onGitHub({ config: { providers: ['file://app.mjs'] }, files: { 'app.mjs': app } });
  const job = await hub.gate(hub.open(HARMLESS, { from: FORK }));
  expect(job, job.log).toMatchObject({ code: 1, summary: expect.stringContaining('from a fork') });
  expect((await hub.attempt(job.run)).code).toBe(1);
});

test('pull requests run the smoke cases of the target branch, and a change cannot pick its own', async () => {
  const tagged = (...numbers) => quizCases(10, (n) => (numbers.includes(n) ? { tags: ['smoke'] } : {}));
  const hub = await onGitHub();
  expect((await hub.gate(hub.open({ ...HARMFUL, 'cases.yaml': tagged(1) }))).code).toBe(100);

  hub.remote.push('main', { 'cases.yaml': tagged(1, 2) });
  const pull = hub.open(HARMFUL, { branch: 'later' });
  expect((await hub.gate(pull)).code).toBe(0);
  expect(ours(pull)[0]).toContain('Only the cases tagged smoke ran; 8 were left out.');
});

test('no answer becomes a workflow command, and no secret is posted', async () => {
  const hostile = (key) => `\n::add-mask::x\n ##[error]y %0A::stop-commands::z\n${key}`;
  const hub = await onGitHub({
    cases: quizCases(3, (n) => ({ id: `c${n},line=9::\n::warning::` })),
    config: { providers: ['openai:gpt-6-luna'] },
    answer: (prompt, { headers }) => quizAnswer(prompt) + hostile(headers.authorization),
  });
  const pull = hub.open(HARMFUL);
  const { log, summary } = await hub.gate(pull);
  const commands = log.split('\n').filter((line) => /^\s*::|##\[/.test(line));
  expect(commands).toHaveLength(3);
  for (const line of commands) expect(line).toMatch(/^::error (file=[\w.]+,line=\d+,)?title=[^:,]+::(?!.*##\[)/);
  expect(log).toContain('%250A');
  expect([log, summary, ...ours(pull)].join()).not.toContain(hub.secrets.OPENAI_API_KEY);
});

test('with no source, the job fails until a variable names one, and then runs that', async () => {
  const hub = await onGitHub({ source: [] });
  const unset = await hub.gate(hub.open(HARMLESS));
  expect(unset).toMatchObject({ failed: true, log: expect.stringContaining('EVALATCH_SOURCE') });
  const steps = [{ run: 'echo The named one ran', shell: 'bash' }];
  const named = project({ 'action.yml': { inputs: { args: {} }, outputs: {}, runs: { using: 'composite', steps } } });
  hub.vars = { EVALATCH_SOURCE: `git+file://${named.commit().dir}#main` };
  expect(await hub.attempt(unset.run)).toMatchObject({ failed: false, log: expect.stringContaining('named one ran') });
});

test('a shallow checkout finds the commit before the suite broke', async () => {
  const hub = await onGitHub();
  hub.remote.push('main', { 'evalatch.yaml': quizConfig({ gate: { maxDrop: 3 } }) });
  for (const text of ['a', 'b', 'c']) hub.remote.push('main', { 'notes.md': text });
  const { code, summary } = await hub.gate(hub.open({ 'evalatch.yaml': quizConfig() }));
  expect([code, summary]).toEqual([100, expect.stringContaining('does not load on')]);
});
