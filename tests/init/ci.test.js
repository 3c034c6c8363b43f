import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { fillComponent } from '../../src/init/gitlab.ts';
import { project, ROOT } from '../support/index.js';
import { GOOD_PROMPT, quizCases, quizConfig } from '../support/quiz.js';

const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const read = (repo, path) => parse(repo.read(path), { logLevel: 'error' });
const gateStep = (repo, name = 'evalatch') => read(repo, `.github/workflows/${name}.yml`).jobs[name].steps.at(-1);

async function initialised(args, files, options) {
  const repo = project(files).commit();
  const run = await repo.run(['init', ...args], options);
  expect(run.code, run.output).toBe(0);
  return Object.assign(repo, { said: run.stdout });
}

test("GitHub's workflows grant nothing by default, and filter no path", async () => {
  const repo = await initialised(['--ci', 'github']);
  expect(repo.said).toContain('gh secret set OPENAI_API_KEY');
  const names = readdirSync(repo.path('.github/workflows'));
  expect(names).toHaveLength(3);
  for (const name of names) expect(read(repo, `.github/workflows/${name}`).permissions).toEqual({});
  expect(Object.keys(read(repo, '.github/workflows/evalatch.yml').on.pull_request)).toEqual(['types']);
});

test('the job gets the secrets that the suite uses, and installs the app where there is one', async () => {
  const providers = [
    'deepseek:deepseek-flash',
    'ollama:qwen3',
    { id: 'file://app.mjs', config: { url: '{{ env.SEARCH_KEY }}' } },
  ];
  const repo = await initialised(['--ci', 'github'], {
    'promptfooconfig.yaml': quizConfig({ providers }),
    'prompt.txt': GOOD_PROMPT,
    'cases.yaml': quizCases(1),
    'app.mjs': 'export default () => ({ output: "" })',
    'package-lock.json': {},
  });
  expect(Object.keys(gateStep(repo).env)).toEqual(['DEEPSEEK_API_KEY', 'SEARCH_KEY']);
  expect(repo.read('.github/workflows/evalatch.yml')).toContain('- run: npm ci');
});

test('a suite in a folder gets workflows of its own at the top, and an edited one is kept', async () => {
  const repo = await initialised(['--ci', 'github'], { 'apps/bot/README.md': '' }, { cwd: 'apps/bot' });
  expect(gateStep(repo, 'evalatch-apps-bot').with).toMatchObject({ 'working-directory': 'apps/bot' });
  repo.commit({ '.github/workflows/evalatch-apps-bot.yml': '# mine' });
  await repo.run(['init', '--ci', 'github'], { cwd: 'apps/bot' });
  expect(repo.git('status', '--porcelain')).toBe('');
});

test.each([
  ['acme/gate#v2', 'acme/gate@v2', 'git+https://github.com/acme/gate#v2'],
  ['git+https://github.com/acme/gate.git#0a1b2c3', 'acme/gate@0a1b2c3', 'git+https://github.com/acme/gate.git#0a1b2c3'],
  ['git@git.example.com:a/gate.git', './.evalatch/action', `git+ssh://git@git.example.com/a/gate.git#v${version}`],
])('--source %s', async (source, action, npmSpec) => {
  const repo = await initialised(['--ci', 'github', '--source', source]);
  await repo.run(['init', '--ci', 'gitlab', '--source', source]);
  expect(gateStep(repo).uses).toBe(action);
  expect(repo.read('.gitlab/evalatch.yml')).toContain(`source="${npmSpec}"`);
});

test.each(['github', 'gitlab'])('with no known source, the files for %s name no address', async (forge) => {
  const repo = await initialised(['--ci', forge]);
  const written = repo
    .git('ls-files', '--others', '.git*')
    .split('\n')
    .map((path) => repo.read(path))
    .join('');
  expect(written).toContain('EVALATCH_SOURCE');
  expect(written).not.toMatch(/evalatch\/evalatch|https?:/);
  expect(repo.said).toContain('EVALATCH_SOURCE');
});

test('the Action is pinned to the commit that evalatch was installed from', () => {
  const resolved = 'git+ssh://git@github.com/acme/gate.git#0a1b2c3';
  const repo = project({ 'node_modules/.package-lock.json': { packages: { 'node_modules/evalatch': { resolved } } } });
  for (const name of ['package.json', 'dist', 'assets', 'templates']) {
    cpSync(join(ROOT, name), repo.path(`node_modules/evalatch/${name}`), {
      recursive: true,
      filter: (path) => !path.includes('.cache'),
    });
  }
  execFileSync(process.execPath, ['node_modules/evalatch/dist/cli.js', 'init', '--ci', 'github'], {
    cwd: repo.dir,
    env: repo.env,
  });
  expect(gateStep(repo).uses).toBe('acme/gate@0a1b2c3');
});

test.each(['a b', 'acme/gate#$(id)', 'https://me:pass@example.com/a.git'])(
  '--source %s is refused, with nothing written',
  async (source) => {
    const repo = project();
    expect((await repo.run(['init', '--ci', 'github', '--source', source])).code).toBe(1);
    expect(readdirSync(repo.dir)).toEqual([]);
  },
);

test('the night refreshes a baseline file, but not a baseline that is a tag', async () => {
  for (const [baseline, refreshes] of [
    ['evals/frozen.json', true],
    ['v1', false],
  ]) {
    const suite = {
      'evalatch.yaml': quizConfig({ gate: { baseline } }),
      'prompt.txt': GOOD_PROMPT,
      'cases.yaml': quizCases(1),
    };
    const repo = await initialised(['--ci', 'github'], suite);
    await repo.run(['init', '--ci', 'gitlab']);
    for (const path of ['.github/workflows/evalatch-nightly.yml', '.gitlab/evalatch.yml'])
      expect(repo.read(path).includes('--update-baseline')).toBe(refreshes);
  }
});

test('a new GitLab project selects merge requests in its own file', async () => {
  const repo = await initialised(['--ci', 'gitlab']);
  expect(read(repo, '.gitlab-ci.yml')).toMatchObject({ include: [{ local: '.gitlab/evalatch.yml' }] });
  expect(read(repo, '.gitlab-ci.yml').workflow.rules).toContainEqual(
    read(repo, '.gitlab/evalatch.yml').evalatch.rules[0],
  );
});

test('in a GitLab project with only branch pipelines, the gate joins those', async () => {
  const theirs = 'stages: [verify]\n# == "merge_request_event"\nunit: { stage: verify, script: make }\n';
  const repo = await initialised(['--ci', 'gitlab'], { '.gitlab-ci.yml': theirs });
  const jobs = read(repo, '.gitlab/evalatch.yml');
  expect([repo.read('.gitlab-ci.yml'), jobs['.evalatch'].stage]).toEqual([theirs, 'verify']);
  expect(jobs.evalatch.rules).toEqual([{ if: '$CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH' }]);
  expect(repo.said).toContain('Add to .gitlab-ci.yml');
});

test('the plain template is the component with its defaults', async () => {
  const note = '# Made from ../evalatch.yml by: npx vitest run tests/init/ci.test.js -u\n\n';
  await expect(note + fillComponent('evalatch', {})).toMatchFileSnapshot(
    '../../templates/plain/evalatch.gitlab-ci.yml',
  );
});
