import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { project, ROOT } from '../support/index.js';
import { GOOD_PROMPT, promptBreaking, quiz, quizAnswer, quizCases } from '../support/quiz.js';
import { onGitHub } from './support/actions.js';
import { BOT } from './support/github.js';
import { onGitLab, TOKEN } from './support/gitlab.js';

const KEY = 'sk-made_up*key|TELLTALE';
const CURIOUS = {
  prompt: `{{ env | dump }}\n${GOOD_PROMPT}`,
  cases: quizCases(2, () => ({
    assert: [{ type: 'javascript', value: '!JSON.stringify(process.env).includes("made-up-" + "gitlab")' }],
  })),
};
const TOKENS = { GITLAB_TOKEN: TOKEN, GH_TOKEN: TOKEN, CI_REPOSITORY_URL: `https://ci:${TOKEN}@127.0.0.1/a.git` };
const sent = (model) => JSON.stringify(model.requests.map(({ body }) => body));

test('templates and inline JavaScript get no forge token, and the note is still posted', async () => {
  const lab = await onGitLab(CURIOUS);
  const request = lab.open({ 'prompt.txt': `Be brief. ${CURIOUS.prompt}` });
  const { result } = await lab.check({ ...lab.pipeline(request), ...TOKENS });
  expect(sent(lab.model)).toContain('GITLAB_CI');
  expect(sent(lab.model)).not.toContain(TOKEN);
  expect(result.passRate).toEqual({ base: 1, head: 1 });
  expect(lab.ourNotes(request)).toEqual([expect.stringContaining('PASS')]);
});

test('nor do they in another command', async () => {
  const { repo, model } = await quiz(CURIOUS);
  expect((await repo.run(['eval'], { env: TOKENS })).code).toBe(0);
  expect(sent(model)).not.toContain(TOKEN);
});

test('nor in the library’s check, whose caller has them again afterwards', async () => {
  const { repo, model } = await quiz(CURIOUS);
  repo.write({ 'prompt.txt': `Be brief. ${CURIOUS.prompt}` });
  const program = `import { check } from '${join(ROOT, 'dist/index.js')}';
    const results = await Promise.all([check(), check({ env: { ...process.env }, cache: false })]);
    console.log(...results.map(({ passRate }) => passRate.head), process.env.GITLAB_TOKEN);`;
  const options = { cwd: repo.dir, env: { ...repo.env, ...TOKENS } };
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program], options);
  expect(stdout).toBe(`1 1 ${TOKEN}\n`);
  expect(sent(model)).not.toContain(TOKEN);
});

test('a template that names one is told how to get it', async () => {
  const { repo } = await quiz({ prompt: '{{env.GITLAB_TOKEN}} {{n}}' });
  expect((await repo.run(['validate'], { env: TOKENS })).output).toContain('Copy GITLAB_TOKEN to a variable');
});

/** Reports cut a long answer at several lengths, and none may leave a part of a secret. */
const echoing = (secret) => (prompt) => {
  const padding = 'x'.repeat(Number(/Question (\d+)/.exec(prompt)[1]));
  return `${quizAnswer(prompt)} ${padding} ${`${secret} `.repeat(300)}`;
};
const holding = (texts, part) => Object.keys(texts).filter((name) => texts[name].includes(part));
const filesIn = (dir) => Object.fromEntries(readdirSync(dir).map((it) => [it, readFileSync(join(dir, it), 'utf8')]));

test('a key that an answer echoes stays out of GitHub’s comment, summary, log and artifact', async () => {
  const hub = await onGitHub({ answer: echoing(KEY) });
  hub.secrets.OPENAI_API_KEY = KEY;
  const pull = hub.open({ 'prompt.txt': promptBreaking(1, 4, 7, 10) });
  const { code, log, summary, report } = await hub.gate(pull);
  const comment = pull.comments.find(({ user }) => user === BOT).body;
  expect([code, comment]).toEqual([100, expect.stringContaining('secret:OPENAI')]);
  const texts = { comment, log, summary, ...filesIn(report) };
  expect([...holding(texts, 'TELLTALE'), ...holding(texts, 'sk-m')]).toEqual([]);
});

test('a key that only its shape gives away stays out of GitHub’s comment, summary, log and artifact', async () => {
  const hub = await onGitHub({ answer: echoing(`sk-proj-${'TELLTALE'.repeat(5)}`) });
  const pull = hub.open({ 'prompt.txt': promptBreaking(1, 4, 7, 10) });
  const { code, log, summary, report } = await hub.gate(pull);
  const comment = pull.comments.find(({ user }) => user === BOT).body;
  expect([code, comment]).toEqual([100, expect.stringContaining('secret:key-')]);
  const texts = { comment, log, summary, ...filesIn(report) };
  expect([...holding(texts, 'TELLTALE'), ...holding(texts, 'sk-p')]).toEqual([]);
});

test('a forge token that an answer echoes stays out of GitLab’s note and of every report', async () => {
  const lab = await onGitLab({ answer: echoing(TOKEN) });
  const request = lab.open({ 'prompt.txt': promptBreaking(1, 4, 7, 10) });
  const [env, out] = [lab.pipeline(request), project()];
  const reports = ['json', 'md', 'html', 'xml', 'csv'].map((format) => out.path(`report.${format}`));
  const { code, output } = await lab.remote.checkOut(env.CI_COMMIT_SHA).run(['check', '-o', ...reports], { env });
  const [note] = lab.ourNotes(request);
  expect([code, note, readdirSync(out.dir).length]).toEqual([100, expect.stringContaining('secret:GITLAB'), 5]);
  expect(holding({ note, output, ...filesIn(out.dir) }, 'made-')).toEqual([]);
});
