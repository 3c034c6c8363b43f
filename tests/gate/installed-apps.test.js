import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, readdirSync, symlinkSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { project } from '../support/index.js';
import { GOOD_PROMPT, quizCases, quizConfig } from '../support/quiz.js';

const SHELL = (word) => `#!/bin/sh\necho ${word}\n`;
const PYTHON = (word) => `def main():\n    print("${word}")\n\ndef worse():\n    print("wrong")\n`;
const has = (program) => execFileSync('sh', ['-c', `command -v ${program} || true`]).length > 0;

/** A repository whose files say "right" on main and "wrong" on its branch, and a folder outside it that is on PATH. */
function harmed(provider, filesSaying) {
  const home = project({ 'bin/.keep': '' });
  const env = { PATH: `${home.path('bin')}:${process.env.PATH}`, npm_config_prefix: home.dir, HOME: home.dir };
  const repo = project({ 'prompt.txt': GOOD_PROMPT, 'cases.yaml': quizCases(2) }, env);
  repo.write({
    'evalatch.yaml': quizConfig({ providers: [typeof provider === 'function' ? provider(repo, home) : provider] }),
    '.gitignore': 'node_modules\n.venv\ndist\n/bin\n/made\n.env\n*.tgz\n',
  });
  repo.commit(filesSaying('right', repo)).branch().commit(filesSaying('wrong', repo));
  const sh = (command) => execFileSync('sh', ['-ec', command], { cwd: repo.dir, env: repo.env, stdio: 'pipe' });
  return { repo, home, sh };
}

async function expectBlocked(repo, ...args) {
  const { result, output } = await repo.report(['check', '--no-blame', ...args]);
  expect(result, output).toMatchObject({ verdict: 'block', passRate: { base: 1, head: 0 } });
}

async function expectAskedForSetup(repo, cause) {
  const { code, output } = await repo.run(['check']);
  expect([code, output]).toEqual([1, expect.stringMatching(new RegExp(`${cause}.*"setup"`, 's'))]);
}

function withSetup(repo, id, setup) {
  return repo.commit({ 'evalatch.yaml': quizConfig({ providers: [{ id, setup }] }) });
}

/** A Python outside the repository, with these files in site-packages and the console script `shop`. */
function installPython(home, files, { flags = '', entry = 'main' } = {}) {
  execFileSync('python3', ['-m', 'venv', '--without-pip', home.dir]);
  const site = `lib/${readdirSync(home.path('lib'))[0]}/site-packages`;
  home.write(Object.fromEntries(Object.entries(files).map(([name, text]) => [`${site}/${name}`, text])));
  home.write({ 'bin/shop': `#!${home.path('bin/python')}${flags}\nfrom shop.cli import ${entry}\n${entry}()\n` });
  chmodSync(home.path('bin/shop'), 0o755);
}

describe('a Python app that was installed', () => {
  const manifest = (entry) => `[project.scripts]\nshop = "shop.cli:${entry}"\n`;
  const source = (word) => ({
    'pyproject.toml': manifest('main'),
    'src/shop/__init__.py': '',
    'src/shop/cli.py': PYTHON(word),
  });
  const copy = { 'shop/__init__.py': '', 'shop/cli.py': PYTHON('wrong') };

  it.each([
    ['from a wheel, which does not say where it came from', ''],
    ['with a script that ignores the environment, as by pipx', ' -E'],
  ])('%s', async (_, flags) => {
    const { repo, home } = harmed('exec: shop', source);
    installPython(home, copy, { flags });
    await expectBlocked(repo);
  });

  it('and reads a file of its package', async () => {
    const cli = 'import pathlib\ndef main():\n    print((pathlib.Path(__file__).parent / "word.txt").read_text())\n';
    const files = (word) => ({ 'shop/__init__.py': '', 'shop/cli.py': cli, 'shop/word.txt': word });
    const { repo, home } = harmed('exec: shop', files);
    installPython(home, files('wrong'));
    await expectBlocked(repo);
  });

  it('and is started by a script that sets PYTHONPATH', async () => {
    const { repo, home } = harmed('exec: sh run.sh', (word) => ({ ...source(word), 'run.sh': 'PYTHONPATH="." shop' }));
    installPython(home, { 'shop.pth': repo.path('src') });
    await expectBlocked(repo);
  });

  it('is undecided where the change points its console script elsewhere', async () => {
    const files = (word) => ({ ...source('right'), 'pyproject.toml': manifest(word === 'right' ? 'main' : 'worse') });
    const { repo, home } = harmed('exec: shop', files);
    installPython(home, { 'shop.pth': repo.path('src') }, { entry: 'worse' });
    await expectAskedForSetup(repo, 'bin/shop');
  });

  it('is not mistaken for a folder of the same name', async () => {
    const files = (word) => (word === 'right' ? {} : { 'tests/shop/__init__.py': '', 'tests/shop/cli.py': 'pass' });
    const { repo, home } = harmed('exec: shop', files);
    installPython(home, { ...copy, 'shop/cli.py': PYTHON('right') });
    expect((await repo.report(['check'])).result).toMatchObject({ verdict: 'pass', passRate: { base: 1 } });
  });
});

describe('a package that npm installed', () => {
  const manifest = (bin) => ({ name: 'shop', version: '1.0.0', bin: { shop: bin }, files: [bin, 'word.js'] });
  const inNode = (word) => ({
    'package.json': manifest('cli.js'),
    'cli.js': '#!/usr/bin/env node\nconsole.log(require("./word.js"));',
    'word.js': `module.exports = "${word}";`,
  });
  const PACK = 'npm pack --offline && npm install --offline --no-audit -g ./shop-1.0.0.tgz';

  it.each([
    ['as a link to JavaScript', 'npm link --offline --no-audit', inNode],
    ['as a copy of JavaScript', PACK, inNode],
    ['as a link to a script', 'npm link --offline', (word) => ({ 'package.json': manifest('a'), a: SHELL(word) })],
    ['as a copy of a script', PACK, (word) => ({ 'package.json': manifest('a'), a: SHELL(word) })],
  ])('%s', async (_, install, files) => {
    const { repo, sh } = harmed('exec: shop', files);
    sh(install);
    await expectBlocked(repo);
  });

  it('from a build is undecided, until "setup" installs base’s own and leaves head’s alone', async () => {
    const install = `mkdir dist && sed s/WORD/$(cat word.txt)/ cli.in > dist/cli.js && ${PACK}`;
    const { repo, sh } = harmed('exec: shop', (word) => ({
      'package.json': manifest('dist/cli.js'),
      'cli.in': '#!/usr/bin/env node\nconsole.log("WORD");',
      'word.txt': word,
    }));
    sh(install);
    await expectAskedForSetup(repo, '');
    await expectBlocked(withSetup(repo, 'exec: shop', install));
    expect(String(sh('shop'))).toBe('wrong\n');
  });
});

describe('a compiled program', () => {
  const inC = (word) => ({ 'main.c': `#include <stdio.h>\nint main() { puts("${word}"); }` });
  const BUILD = 'mkdir bin && cc -o bin/shop main.c';

  it.runIf(has('cc'))('in an ignored folder is undecided until "setup" builds it', async () => {
    const { repo, sh } = harmed('exec: bin/shop', inC);
    sh(BUILD);
    await expectAskedForSetup(repo, 'build bin');
    await expectBlocked(withSetup(repo, 'exec: bin/shop', BUILD));
  });

  it.runIf(has('cc'))('on PATH is undecided, also behind a script that hides its failure', async () => {
    const { repo, sh } = harmed('exec: sh run.sh', (word) => ({ ...inC(word), 'run.sh': 'shop || echo Sorry' }));
    sh(`${BUILD} && cp bin/shop ~/bin`);
    await expectAskedForSetup(repo, 'bin/shop');
  });

  it.runIf(has('cc'))('is undecided where "setup" writes over head’s', async () => {
    const { repo, sh } = harmed({ id: 'exec: shop', setup: 'cc -o ~/bin/shop main.c' }, inC);
    sh('cc -o ~/bin/shop main.c');
    await expectAskedForSetup(repo, 'replaced');
  });

  it.runIf(has('cc'))('is shared where the change leaves its source alone', async () => {
    const files = (word) => ({ ...inC('right'), 'prompt.txt': `${word} {{n}}`, 'notes.py': word });
    const { repo, sh } = harmed('exec: shop', files);
    sh(`${BUILD} && cp bin/shop ~/bin`);
    expect((await repo.report(['check'])).result).toMatchObject({ verdict: 'pass', passRate: { base: 1 } });
  });

  it.runIf(has('go'))('from "go install" is undecided until that is the "setup"', async () => {
    const { repo, home, sh } = harmed('exec: shop', (word) => ({
      'go.mod': 'module example.invalid/shop\n',
      'main.go': `package main\nimport "os"\nfunc main() { os.Stdout.WriteString("${word}") }`,
    }));
    const cache = String(execFileSync('go', ['env', 'GOCACHE'])).trim();
    Object.assign(repo.env, { GOBIN: home.path('bin'), GOCACHE: cache, GOPROXY: 'off', GOTOOLCHAIN: 'local' });
    sh('go install -trimpath');
    await expectAskedForSetup(repo, 'bin/shop');
    await expectBlocked(withSetup(repo, 'exec: shop', 'go install -trimpath'));
  });
});

describe('a copy of a changed file', () => {
  it('under another name, called by its absolute path', async () => {
    const { repo, home } = harmed(
      (_, home) => `exec: ${home.path('answer')}`,
      (word) => ({ 'app.sh': SHELL(word) }),
    );
    copyFileSync(repo.path('app.sh'), home.path('answer'));
    chmodSync(home.path('answer'), 0o755);
    await expectBlocked(repo);
  });

  it('among ignored data, which stays as it was, is undecided until "setup" makes it', async () => {
    const files = (word) => ({ 'word.txt': word, 'run.sh': 'cat made/start.txt made/en/word.txt' });
    const { repo, sh } = harmed('exec: sh run.sh', files);
    const make = 'mkdir -p made/en && cp word.txt made/en && echo The > made/start.txt';
    sh(make);
    await expectAskedForSetup(repo, 'made');
    await expectBlocked(withSetup(repo, 'exec: sh run.sh', make));
    expect([repo.read('made/en/word.txt'), repo.read('made/start.txt')]).toEqual(['wrong', 'The\n']);
  });
});

describe('an absolute path into the working tree', () => {
  it.each([
    ['in a script', (repo) => `cat ${repo.path('word.txt')}`],
    ['that a script changes to', (repo) => `cd "${repo.dir}" && cat word.txt`],
    ['from the home folder', (repo) => `cat ~/${basename(repo.dir)}/word.txt`],
    ['in a URL', (repo) => `u=file://${repo.path('word.txt')}; cat "${'$'}{u#file://}"`],
    ['in settings that a script reads', () => '. ./.env; cat "$WORD"'],
  ])('%s', async (_, script) => {
    const { repo } = harmed('exec: sh run.sh', (word, repo) => ({ 'word.txt': word, 'run.sh': script(repo) }));
    repo.env.HOME = dirname(repo.dir);
    await expectBlocked(repo.write({ '.env': `WORD=${repo.path('word.txt')}` }));
  });

  it('in the command, through a link', async () => {
    const provider = (_, home) => `exec: sh -c 'cat ${home.path('current/word.txt')}'`;
    const { repo, home } = harmed(provider, (word) => ({ 'word.txt': word }));
    symlinkSync(repo.dir, home.path('current'));
    await expectBlocked(repo);
  });

  it.each([
    ['python3 app.py', 'app.py', (dir) => `import os\nos.chdir("${dir}")\nprint(open("word.txt").read())`],
    [
      'node app.cjs',
      'app.cjs',
      (dir) => `process.chdir("${dir}");console.log(''+require("fs").readFileSync("word.txt"))`,
    ],
    ['python3 app.py', 'app.py', (dir) => `import os\nprint("no" if "wrong" in os.listdir("${dir}") else "right")`],
  ])('that %s changes to or lists (%#)', async (command, name, source) => {
    const files = (word, repo) => ({ 'word.txt': word, [word]: '', [name]: source(repo.dir) });
    await expectBlocked(harmed(`exec: ${command}`, files).repo);
  });

  it('that is put together as Python is started is undecided', async () => {
    const files = (word) => ({ 'app.py': `print("${word}")`, 'run.sh': 'python3 "$PARENT/$NAME/app.py"' });
    const { repo } = harmed('exec: sh run.sh', files);
    Object.assign(repo.env, { PARENT: dirname(repo.dir), NAME: basename(repo.dir) });
    await expectAskedForSetup(repo, 'app.py');
  });

  it('to a build is undecided, also where the script hides that it is missing', async () => {
    const files = (word, repo) => ({ 'word.txt': word, 'run.sh': `cat ${repo.path('dist/word')} || echo Sorry` });
    const build = 'mkdir dist && (echo The; cat word.txt) > dist/word';
    const { repo, sh } = harmed('exec: sh run.sh', files);
    sh(build);
    await expectAskedForSetup(repo, 'build');
    await expectBlocked(withSetup(repo, 'exec: sh run.sh', build));
  });

  it('does not keep blame from the line', async () => {
    const files = (word, repo) => ({ 'a.md': word, 'word.txt': word, 'run.sh': `cat ${repo.path('word.txt')}` });
    const { stdout } = await harmed('exec: sh run.sh', files).repo.run(['check']);
    expect(stdout).toContain('word.txt:1');
    expect(stdout).not.toContain('a.md:1');
  });
});
