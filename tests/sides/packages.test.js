import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { project } from '../support/index.js';
import { pathOf, run, startRegistry, tarballs, watchInstaller, wheels } from './registry.js';
import { answering, appProject, configOf, expectVerdict } from './support.js';

const NODE_APP = { 'app.mjs': answering("n > 2 ? words.word : 'right'", "import words from 'words';") };
const PYTHON_APP = {
  'app.py':
    'from words import WORD\ndef call_api(prompt, options, context):\n    return WORD if context["vars"]["n"] > 2 else "right"\n',
};

function installsOf(repo) {
  const folder = `${repo.env.XDG_CACHE_HOME}/evalatch/packages`;
  return existsSync(folder) ? readdirSync(folder) : [];
}

/** Main has version 1. A harmful upgrade and then a harmless one branch from it, each checked cold and warm. */
async function expectUpgradesJudged(repo, upgradeTo, args = []) {
  await upgradeTo('1.0.0');
  repo.commit();
  for (const [version, verdict] of [
    ['2.0.0', 'block'],
    ['1.1.0', 'pass'],
  ]) {
    repo.git('checkout', '-q', '-b', version, 'main');
    await upgradeTo(version);
    const { result } = await expectVerdict(repo.commit(), verdict, args);
    expect(result.passRate).toEqual({ base: 1, head: verdict === 'block' ? 0.5 : 1 });
    expect((await expectVerdict(repo, verdict, args)).result.usage.calls).toBe(0);
    await expectVerdict(repo, verdict, [...args, '--no-cache']);
    expect(installsOf(repo)).toHaveLength(1);
  }
}

async function nodeProject(files, provider = 'file://app.mjs') {
  const registry = await startRegistry();
  const repo = appProject(
    provider,
    { ...NODE_APP, 'package.json': { private: true }, ...files },
    { env: registry.env },
  );
  return Object.assign(repo, { registry });
}

async function upgradedByNpm(version, files, provider) {
  const repo = await nodeProject(files, provider);
  await run(repo, 'npm install words@1.0.0');
  await run(repo.commit().branch(), `npm install words@${version}`);
  return repo.commit();
}

describe('an upgrade of a Node package', () => {
  for (const [installer, add] of [
    ['npm', 'npm install'],
    ['pnpm', 'pnpm add'],
    ['yarn', 'yarn add'],
  ]) {
    it.runIf(pathOf(installer))(`gets a real verdict with ${installer}, and base installs once`, async () => {
      const repo = await nodeProject();
      const installs = watchInstaller(repo, installer);
      let ofEvalatch = 0;
      await expectUpgradesJudged(repo, async (version) => {
        ofEvalatch += installs();
        await run(repo, `${add} words@${version}`);
        installs();
      });
      expect(ofEvalatch + installs()).toBe(1);
    });
  }

  it.each([
    ['beside the repository', (store) => store.dir],
    ['in a folder that git ignores', () => './vendor'],
  ])('gets a real verdict from tarballs %s', async (_, folderOf) => {
    const store = tarballs();
    const env = { HOME: store.dir, npm_config_offline: 'true', npm_config_audit: 'false' };
    const repo = appProject(
      'file://app.mjs',
      { ...NODE_APP, 'package.json': { private: true } },
      { env, ignored: 'vendor' },
    );
    await run(repo, `mkdir vendor && cp ${store.dir}/*.tgz vendor`);
    await expectUpgradesJudged(repo, async (version) => {
      await run(repo, `npm install ${folderOf(store)}/words-${version}.tgz && rm -r ~/.npm`);
    });
  });

  it('is blocked in a workspace, where only the lock file changes, whatever "dependsOn" says', async () => {
    const files = {
      'package.json': { private: true, workspaces: ['packages/*'] },
      'packages/shop/package.json': { name: 'shop', version: '1.0.0', dependencies: { words: '1.0.0' } },
      'packages/shop/index.js': "module.exports = require('words');",
      'app.mjs': NODE_APP['app.mjs'].replace("'words'", "'shop'"),
    };
    const repo = await nodeProject(files, { id: 'file://app.mjs', dependsOn: 'app.mjs' });
    await run(
      repo,
      'npm install && sed -i \'s/"words": "1.0.0/"words": "*/\' packages/shop/package.json && npm install',
    );
    await run(repo.commit(), 'npm update words');
    expect(repo.git('status', '--porcelain')).toBe('M package-lock.json');
    await expectVerdict(repo, 'block');
  });

  it('is blocked where the working tree still has base’s packages, and leaves those alone', async () => {
    const repo = await nodeProject();
    await run(repo, 'npm install words@1.0.0');
    await run(repo.commit(), 'npm install --package-lock-only words@2.0.0');
    await expectVerdict(repo, 'block');
    expect(repo.json('node_modules/words/package.json').version).toBe('1.0.0');
  });

  it('is blocked with a warm store, also once "setup" is added', async () => {
    const repo = await upgradedByNpm('2.0.0');
    await repo.run(['eval']);
    await expectVerdict(repo, 'block');
    await expectVerdict(repo.commit({ 'evalatch.yaml': configOf({ id: 'file://app.mjs', setup: 'npm ci' }) }), 'block');
    expect(repo.json('node_modules/words/package.json').version).toBe('2.0.0');
  });

  it('is blocked where only a transform in the config loads the package', async () => {
    const provider = { id: 'echo', transform: "require('words').word" };
    await expectVerdict(
      await upgradedByNpm('2.0.0', { 'evalatch.yaml': configOf(provider, { prompts: ['{{n}}'] }) }),
      'block',
    );
  });

  it('is blocked where "setup" installs only the packages of the suite’s own folder', async () => {
    const provider = { id: 'file://../app.mjs', setup: 'npm install' };
    const suite = {
      'evals/evalatch.yaml': configOf(provider, { tests: 'file://../cases.yaml' }),
      'evals/package.json': {},
      'evals/package-lock.json': {},
    };
    const { result } = await expectVerdict(await upgradedByNpm('2.0.0', suite), 'block', [], { cwd: 'evals' });
    expect(result.passRate.base).toBe(1);
  });

  it('is blamed on its line, with no further install', async () => {
    const repo = (await upgradedByNpm('2.0.0')).commit({
      'notes.txt': 'New',
      'app.mjs': `// New\n${NODE_APP['app.mjs']}`,
    });
    const { result } = await repo.report(['check']);
    expect(result.blame.culprits.map(({ hunks }) => hunks)).toMatchObject([
      [{ file: 'package.json', line: 4, added: [expect.stringContaining('2.0.0')] }],
    ]);
    expect(installsOf(repo)).toHaveLength(1);
  });

  it('is undecided where base can’t install, and passes once it can', async () => {
    const repo = await upgradedByNpm('1.1.0');
    const { output } = await expectVerdict(repo, 'undecided', [], {
      env: { npm_config_offline: 'true', npm_config_cache: project().dir },
    });
    expect(output).toMatch(/package-lock\.json.*main can't install its own packages.*"setup: npm ci"/s);
    await expectVerdict(repo, 'pass');
  });

  it('is not what a new script, a release or another project’s upgrade is', async () => {
    const repo = await nodeProject({ 'site/package.json': { dependencies: { a: '1' } }, 'site/package-lock.json': {} });
    await run(repo, 'npm pkg set name=shop version=1.0.0 && npm install words@1.0.0');
    await run(repo.commit(), 'npm pkg set scripts.lint=true && npm version --no-git-tag-version 2.0.0');
    await expectVerdict(
      repo.write({ 'site/package.json': { dependencies: { a: '2' } }, 'site/package-lock.json': { a: 2 } }),
      'pass',
    );
    expect(installsOf(repo)).toEqual([]);
  });
});

describe('an upgrade of a Python package', () => {
  function pythonProject(provider = 'file://app.py', files) {
    const store = wheels();
    return Object.assign(appProject(provider, { ...PYTHON_APP, ...files }, { env: store.variables }), { store });
  }
  const withPip = (repo, bin) => (version) =>
    run(repo.write({ 'requirements.txt': `words==${version}\n` }), `${bin}/pip install -q -r requirements.txt`);
  const COMMAND = { 'cli.py': 'import json, sys, app\nprint(app.call_api("", {}, json.loads(sys.argv[3])))\n' };

  it('gets a real verdict with pip and .venv', async () => {
    const repo = pythonProject();
    await run(repo, 'python3 -m venv .venv');
    await expectUpgradesJudged(repo, withPip(repo, '.venv/bin'));
  });

  it.each(['file://app.py', 'exec: python3 cli.py'])(
    'gets one where %s finds its Python on PATH, as in CI',
    async (provider) => {
      const [repo, python] = [pythonProject(provider, COMMAND), project()];
      await run(python, 'python3 -m venv .');
      repo.env.PATH = `${python.path('bin')}:${repo.env.PATH}`;
      await withPip(repo, python.path('bin'))('1.0.0');
      await withPip(repo.commit(), python.path('bin'))('2.0.0');
      await expectVerdict(repo, 'block');
      expect(await run(repo, 'python3 -c "import words; print(words.WORD)"')).toBe('wrong\n');
    },
  );

  it.runIf(pathOf('uv')).each([
    ['file://app.py', ''],
    ['exec: uv run python cli.py', ''],
    ['file://app.py', '--optional extra'],
  ])('gets a real verdict with uv for %s %s', async (provider, flags) => {
    const manifest = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = []\n';
    const repo = pythonProject(provider, { ...COMMAND, 'pyproject.toml': manifest });
    await expectUpgradesJudged(repo, (version) => run(repo, `uv add -q ${flags} words==${version}`));
  });

  it.runIf(pathOf('poetry')).each([
    ['file://app.py', 'true'],
    ['exec: poetry run python cli.py', 'false'],
  ])('gets a real verdict with poetry for %s', async (provider, isInProject) => {
    const manifest = '[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = ">=3.9"\n';
    const repo = pythonProject(provider, { ...COMMAND, 'pyproject.toml': manifest });
    Object.assign(repo.env, { POETRY_VIRTUALENVS_IN_PROJECT: isInProject, POETRY_CONFIG_DIR: repo.store.dir });
    const add = (version) => run(repo, `poetry add -q --group evals ${repo.store.dir}/words-${version}-*.whl`);
    // Each call of the command starts poetry, which is slow.
    if (isInProject === 'true') return expectUpgradesJudged(repo, add);
    await add('1.0.0');
    repo.commit();
    await add('1.1.0');
    expect((await expectVerdict(repo, 'pass')).result.passRate).toEqual({ base: 1, head: 1 });
    expect(installsOf(repo)).toHaveLength(1);
  });

  it('is blocked with the suite in evals/, and is not what an upgrade of the docs’ tools or a linter’s setting is', async () => {
    const repo = pythonProject('echo', {
      'docs/requirements.txt': 'sphinx==7\n',
      'pyproject.toml': '[tool.ruff]\nline-length = 80\n',
    });
    repo.write({
      'evalatch.yaml': null,
      'evals/evalatch.yaml': configOf('file://../app.py', { tests: 'file://../cases.yaml' }),
    });
    await run(repo, 'python3 -m venv .venv');
    await withPip(repo, '.venv/bin')('1.0.0');
    repo
      .commit()
      .write({ 'docs/requirements.txt': 'sphinx==8\n', 'pyproject.toml': '[tool.ruff]\nline-length = 120\n' });
    await expectVerdict(repo, 'pass', [], { cwd: 'evals' });
    expect(installsOf(repo)).toEqual([]);
    await withPip(repo, '.venv/bin')('2.0.0');
    await expectVerdict(repo, 'block', [], { cwd: 'evals' });
  });

  it('is blocked where the app also needs a package that the job installs by hand', async () => {
    const repo = pythonProject('file://app.py', { 'app.py': `import by_hand\n${PYTHON_APP['app.py']}` });
    await run(repo, 'python3 -m venv .venv');
    const site = (await run(repo, 'echo .venv/lib/*/site-packages')).trim();
    const info = `${site}/by_hand-1.dist-info`;
    repo.write({
      [`${site}/by_hand.py`]: '',
      [`${info}/METADATA`]: 'Name: by-hand\nVersion: 1\n',
      [`${info}/RECORD`]: 'by_hand.py,,\n',
    });
    await withPip(repo, '.venv/bin')('1.0.0');
    await withPip(repo.commit(), '.venv/bin')('2.0.0');
    expect((await expectVerdict(repo, 'block')).result.passRate).toEqual({ base: 1, head: 0.5 });
  });

  it('is undecided where no installer is known, until "setup" installs', async () => {
    const repo = pythonProject('file://app.py', { Pipfile: 'words = "==1.0.0"\n' }).commit();
    await run(
      repo.write({ Pipfile: 'words = "==2.0.0"\n' }),
      'python3 -m venv .venv && .venv/bin/pip install -q words==2.0.0',
    );
    expect((await expectVerdict(repo, 'undecided')).output).toContain('no installer is known for Pipfile');
    const setup = 'python3 -m venv .venv && .venv/bin/pip install -q words$(cut -d\\" -f2 Pipfile)';
    await expectVerdict(repo.write({ 'evalatch.yaml': configOf({ id: 'file://app.py', setup }) }), 'block');
  });
});
