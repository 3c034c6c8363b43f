import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { project, startServer } from '../support/index.js';
import { GOOD_PROMPT, promptBreaking, quizAnswer, quizCases, quizConfig } from '../support/quiz.js';

const PYTHON = { good: 'WORD = "right"\n', bad: 'WORD = "wrong"\n' };
const SCRIPT = { good: 'export const word = "right";\n', bad: 'export const word = "wrong";\n' };
const pythonApp = (module) =>
  `from ${module} import WORD\ndef call_api(prompt, options, context):\n    return {"output": WORD}\n`;
const scriptApp = (module) => `import { word } from '${module}';\nexport default () => word;\n`;

function app(provider, files) {
  const suite = {
    'evalatch.yaml': quizConfig({ providers: [provider] }),
    'prompt.txt': GOOD_PROMPT,
    'cases.yaml': quizCases(3),
  };
  return project({ ...suite, '.gitignore': 'node_modules\n.venv\ndist\n.env\nindex.db\n', ...files });
}

/**
 * With a cold store, base is drawn while the harm is in the working tree.
 * With a warm one, a stale answer must not be used.
 */
async function expectBlocked(repo, file, { good, bad }) {
  const cold = await repo
    .commit({ [file]: good })
    .write({ [file]: bad })
    .report(['check', '--no-cache']);
  expect(cold.result, cold.output).toMatchObject({ verdict: 'block', passRate: { base: 1, head: 0 } });
  expect((await repo.write({ [file]: good }).run(['eval'])).code).toBe(0);
  expect(
    (
      await repo
        .branch()
        .commit({ [file]: bad })
        .run(['check'])
    ).code,
  ).toBe(100);
}

/** A virtual environment with these files in site-packages, as installers leave them. */
function install(repo, files) {
  execFileSync('python3', ['-m', 'venv', '--without-pip', repo.path('.venv')]);
  const site = `.venv/lib/${readdirSync(repo.path('.venv/lib'))[0]}/site-packages`;
  return repo.write(Object.fromEntries(Object.entries(files).map(([name, text]) => [`${site}/${name}`, text])));
}

describe('a harmful edit to a helper module is blocked', () => {
  it('in a Python app', async () => {
    await expectBlocked(app('file://app.py', { 'app.py': pythonApp('helper') }), 'helper.py', PYTHON);
  });

  it('in an editable install by path', async () => {
    const repo = app('file://app.py', { 'app.py': pythonApp('shop.helper'), 'src/shop/__init__.py': '' });
    await expectBlocked(install(repo, { 'shop.pth': repo.path('src') }), 'src/shop/helper.py', PYTHON);
  });

  it('in an editable install by import hook, run as a command', async () => {
    const repo = app('exec: .venv/bin/python app.py', {
      'app.py': 'from shop.helper import WORD\nprint(WORD)',
      'code/__init__.py': '',
    });
    const hook = `import sys, importlib.util
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "shop":
            return importlib.util.spec_from_file_location(name, ${JSON.stringify(repo.path('code/__init__.py'))})
sys.meta_path.append(Finder)`;
    await expectBlocked(
      install(repo, { 'shop.pth': 'import shop_finder', 'shop_finder.py': hook }),
      'code/helper.py',
      PYTHON,
    );
  });

  it('where head’s package was installed as a copy', async () => {
    const repo = app('file://evals/app.py', {
      'evals/app.py': pythonApp('shop'),
      'src/shop/__init__.py': PYTHON.good,
    }).commit();
    install(repo.write({ 'src/shop/__init__.py': PYTHON.bad }), {
      'shop/__init__.py': PYTHON.bad,
      'shop-1.dist-info/RECORD': 'shop/__init__.py,,\n',
      'shop-1.dist-info/direct_url.json': { url: `file://${repo.dir}`, dir_info: {} },
    });
    expect((await repo.run(['check'])).code).toBe(100);
  });

  it('through PYTHONPATH', async () => {
    const repo = app('file://app.py', { 'app.py': pythonApp('helper') });
    repo.env.PYTHONPATH = repo.path('code');
    await expectBlocked(repo, 'code/helper.py', PYTHON);
  });

  it('in a TypeScript app', async () => {
    await expectBlocked(app('file://app.ts', { 'app.ts': scriptApp('./helper.js') }), 'helper.ts', SCRIPT);
  });

  it('in an npm workspace', async () => {
    const repo = app('file://app.ts', {
      'app.ts': scriptApp('@shop/words'),
      'package.json': { private: true, workspaces: ['packages/*'] },
      'packages/words/package.json': { name: '@shop/words', version: '1.0.0', type: 'module', main: 'index.ts' },
    });
    execFileSync('npm', ['install', '--offline', '--no-audit'], { cwd: repo.dir, stdio: 'ignore' });
    await expectBlocked(repo, 'packages/words/index.ts', SCRIPT);
  });

  it('behind absolute paths', async () => {
    const repo = app('echo');
    repo.write({
      'evalatch.yaml': quizConfig({
        providers: [`exec: node ${repo.path('app.mjs')}`],
        prompts: [repo.path('prompt.txt')],
      }),
      'app.mjs': `import { word } from '${repo.path('helper.mjs')}';\nconsole.log(word);`,
    });
    await expectBlocked(repo, 'helper.mjs', SCRIPT);
  });

  it('behind a TypeScript import by absolute path', async () => {
    const repo = app('file://app.ts');
    await expectBlocked(repo.write({ 'app.ts': scriptApp(repo.path('helper.ts')) }), 'helper.ts', SCRIPT);
  });

  it.each([
    ['app.py', (path) => `def call_api(prompt):\n    return open("${path}").read()\n`],
    ['app.py', (path) => `from pathlib import Path\ndef call_api(prompt):\n    return Path("${path}").read_text()\n`],
    [
      'app.mjs',
      (path) => `import { readFileSync } from 'node:fs';\nexport default () => readFileSync('${path}', 'utf8');`,
    ],
    [
      'app.ts',
      (path) => `import { readFile } from 'node:fs/promises';\nexport default () => readFile('${path}', 'utf8');`,
    ],
  ])('or to a file that %s reads by absolute path (%#)', async (name, sourceFor) => {
    const repo = app(`file://${name}`);
    await expectBlocked(repo.write({ [name]: sourceFor(repo.path('word.txt')) }), 'word.txt', {
      good: 'right',
      bad: 'wrong',
    });
  });

  it('in a submodule', async () => {
    const library = project({ 'helper.mjs': SCRIPT.good }).commit();
    const repo = app('file://app.mjs', { 'app.mjs': scriptApp('./vendor/helper.mjs') }).commit();
    repo.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', library.dir, 'vendor');
    expect((await repo.commit().run(['eval'])).code).toBe(0);
    expect((await repo.write({ 'vendor/helper.mjs': SCRIPT.bad }).run(['check'])).code).toBe(100);
  });
});

describe('the base side of an app', () => {
  const built = { 'app.mjs': scriptApp('./dist/helper.mjs'), 'helper.mjs': SCRIPT.good };
  const harm = { 'helper.mjs': SCRIPT.bad, 'dist/helper.mjs': SCRIPT.bad };

  it('never borrows head’s build: it is undecided until "setup" makes its own', async () => {
    const run = await app('file://app.mjs', built).commit().write(harm).run(['check']);
    expect(run).toMatchObject({ code: 1, stdout: expect.stringContaining('"setup"') });

    const repo = app({ id: 'file://app.mjs', setup: 'mkdir dist && cp helper.mjs dist' }, built).commit().write(harm);
    expect((await repo.run(['check'])).code).toBe(100);
    expect(repo.read('dist/helper.mjs')).toBe(SCRIPT.bad);
  });

  it('is undecided where its setup fails', async () => {
    const repo = app({ id: 'file://app.mjs', setup: 'echo no compiler >&2; false' }, built).commit().write(harm);
    expect(await repo.run(['check'])).toMatchObject({ code: 1, stderr: expect.stringContaining('no compiler') });
  });

  it('does not reuse the answers of a stale build', async () => {
    const repo = app('file://app.mjs', built)
      .commit()
      .write({ ...harm, 'dist/helper.mjs': SCRIPT.good });
    expect((await repo.run(['eval'])).code).toBe(0);
    expect((await repo.write(harm).run(['eval'])).code).toBe(100);
  });

  it('gets ignored settings and packages, and the data that is shared', async () => {
    const source = `import { readFileSync } from 'node:fs';\nimport { g } from 'g';\nexport default () => process.env.START + g + readFileSync('index.db');`;
    const ignored = { '.env': 'START=ri', 'index.db': 'ht', 'node_modules/g/index.js': 'exports.g = "g";' };
    const repo = app({ id: 'file://app.mjs', share: 'index.db' }, { 'app.mjs': source, ...ignored }).commit();
    expect((await repo.write({ 'notes.md': 'x' }).report(['check'])).result).toMatchObject({
      verdict: 'pass',
      passRate: { base: 1 },
    });
  });

  it('makes a crash on head alone a regression', async () => {
    const repo = app('file://app.py', { 'app.py': pythonApp('helper'), 'helper.py': PYTHON.good }).commit();
    expect(await repo.write({ 'helper.py': 'WORD = 1 / 0' }).run(['check'])).toMatchObject({
      code: 100,
      stdout: expect.stringContaining('ZeroDivisionError'),
    });
  });

  it('is not run for a change outside "dependsOn", which must match something', async () => {
    const files = { 'app.mjs': scriptApp('./src/helper.mjs'), 'src/helper.mjs': SCRIPT.good };
    const repo = app({ id: 'file://app.mjs', dependsOn: ['src'] }, files).commit();
    expect((await repo.write({ 'notes.md': 'x' }).report(['check'])).result).toMatchObject({
      verdict: 'pass',
      usage: { calls: 0 },
    });
    expect((await repo.write({ 'src/helper.mjs': SCRIPT.bad }).run(['check'])).code).toBe(100);
    const misspelt = app({ id: 'file://app.mjs', dependsOn: ['scr/**'] }, files).commit();
    expect(await misspelt.run(['check'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('matches no file'),
    });
  });

  it('pays nothing again in a checkout at another path, or after reports and a baseline were written', async () => {
    const repo = app('file://app.ts', { 'app.ts': scriptApp('./helper.js'), 'helper.ts': SCRIPT.good }).commit();
    const cache = ['--cache-dir', project().dir];
    await repo.run(['baseline', ...cache]);
    await repo.commit().run(['eval', '-o', 'first.json', ...cache]);
    expect((await repo.run(['eval', '-o', 'second.json', ...cache])).stdout).toContain('0 calls');
    const clone = project();
    clone.git('clone', '-q', repo.dir, '.');
    expect((await clone.run(['eval', ...cache])).stdout).toContain('0 calls');
  });

  it('is gone after Ctrl-C, with its processes, and git is as it was', async () => {
    const notes = project();
    const hang = `import { writeFileSync } from 'node:fs';\nexport default () => { writeFileSync('${notes.dir}/' + process.pid, process.cwd()); return new Promise(() => {}); };`;
    const repo = app('file://app.mjs', { 'app.mjs': hang }).commit().write({ 'notes.md': 'x' });
    const before = [repo.git('status', '--porcelain'), repo.git('worktree', 'list'), repo.read('.git/index')];
    const { child, done } = repo.start(['check']);
    await vi.waitUntil(() => readdirSync(notes.dir).filter((pid) => notes.read(pid)).length === 2, { timeout: 60_000 });
    child.kill('SIGINT');
    expect((await done).code).toBe(130);
    const isRunning = (pid) =>
      /^[^Z]/.test(execFileSync('sh', ['-c', `ps -o stat= -p ${pid} || true`], { encoding: 'utf8' }));
    await vi.waitUntil(() => !readdirSync(notes.dir).some(isRunning), { timeout: 60_000 });
    expect(
      readdirSync(notes.dir)
        .map((pid) => notes.read(pid))
        .filter(existsSync),
    ).toEqual([]);
    expect([repo.git('status', '--porcelain'), repo.git('worktree', 'list'), repo.read('.git/index')]).toEqual(before);
  });
});

describe('an HTTP endpoint', () => {
  async function endpoint() {
    const deployed = { wrong: '' };
    const server = await startServer(({ body }) => ({ body: { output: quizAnswer(deployed.wrong + body.prompt) } }));
    return { deployed, repo: app(server.url, { 'cases.yaml': quizCases(10), 'server.py': 'v1' }).commit() };
  }

  it('runs both sides where only the requests differ', async () => {
    const { repo } = await endpoint();
    expect((await repo.write({ 'prompt.txt': promptBreaking(2) }).run(['check'])).code).toBe(100);
  });

  it('is undecided where its code changed and there is no baseline', async () => {
    const { repo } = await endpoint();
    expect(await repo.write({ 'server.py': 'v2' }).run(['check'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('evalatch baseline'),
    });
  });

  it('meets the baseline’s counts, with fresh samples for each commit', async () => {
    const { repo, deployed } = await endpoint();
    await repo.run(['baseline']);
    expect((await repo.commit().branch().commit({ 'server.py': 'v2' }).run(['check'])).code).toBe(0);
    deployed.wrong = 'Wrong: 2\n';
    expect((await repo.commit().report(['check'])).result.findings[0]).toMatchObject({
      kind: 'regression',
      case: 'c2',
      confirmed: true,
    });
  });

  it('allows for the luck of a baseline that is the best of many nights', async () => {
    const deployed = { isLucky: true, calls: new Map() };
    const server = await startServer(({ body: { prompt } }) => {
      deployed.calls.set(prompt, (deployed.calls.get(prompt) ?? 0) + 1);
      return { body: { output: deployed.isLucky || deployed.calls.get(prompt) % 5 ? 'right' : 'no' } };
    });
    const repo = app(server.url, { 'cases.yaml': quizCases(8), 'server.py': 'v1' }).commit();
    await repo.run(['baseline']);
    deployed.isLucky = false;
    const codeAfter = async (count) => {
      const night = { at: '2026-01-01T00:00:00Z', isAlarm: false, causes: [], passRate: 0.8, calls: 0, costUsd: 0 };
      const nights = Array(count).fill({ ...night, offeredAsBaseline: true });
      repo.commit({ 'evals/history.json': { formatVersion: 1, nights }, 'server.py': 'v1' });
      deployed.calls.clear();
      return (await repo.write({ 'server.py': 'v2' }).run(['check', '--repeat', '5'])).code;
    };
    // Luck may explain it, so it is no block. But a drop that is shown wholly past the limit is no pass either.
    expect([await codeAfter(0), await codeAfter(365)]).toEqual([100, 1]);
  });
});
