import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync } from 'node:fs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { project, startModel } from '../support/index.js';
import { promptBreaking, quiz, quizCases, quizConfig } from '../support/quiz.js';
import { answering, appProject, configOf, expectVerdict, sh } from './support.js';

const APP = 'file://app.mjs';

describe('an index that git ignores', () => {
  const ingest = (kept) => `mkdir -p index && for n in ${kept}; do echo right > index/$n; done\n`;
  function indexed(expression) {
    const repo = appProject(
      APP,
      { 'app.mjs': answering(expression), 'ingest.sh': ingest('1 2 3 4') },
      { ignored: 'index\nscratch' },
    );
    return repo.commit().write({ 'scratch/notes.txt': 'mine' }).branch();
  }

  it.each([
    ['every case needs it', "read('index/' + n)"],
    ['half of the cases need it', "n < 3 ? 'right' : read('index/' + n)"],
  ])('leaves the run undecided with the line to add, where %s', async (_, expression) => {
    const repo = indexed(expression).commit({ 'ingest.sh': ingest('1 2 3') });
    sh(repo, 'sh ingest.sh');
    const { output } = await expectVerdict(repo, 'undecided');
    expect(output).toMatch(/"setup: .*"share: \[index\]"/s);

    repo.commit({ 'evalatch.yaml': configOf({ id: APP, setup: 'sh ingest.sh' }) });
    expect((await expectVerdict(repo, 'block')).result.findings[0]).toMatchObject({ kind: 'regression', case: 'c4' });
  });

  it('is missed also where the change breaks every case that needs it', async () => {
    const repo = indexed("n < 3 ? 'right' : read('index/' + n)");
    sh(repo.commit({ 'ingest.sh': ingest('3 4').replace('right', 'wrong') }), 'sh ingest.sh');
    await expectVerdict(repo, 'undecided');
  });

  it('is missed also behind other known failures whose answers all differ', async () => {
    const expression = "n === 1 ? 'right' : n < 9 ? 'No: ' + 'x'.repeat(n) : read('index/' + n) + 'y'.repeat(n)";
    const repo = appProject(
      APP,
      { 'app.mjs': answering(expression), 'index/10': 'right' },
      { cases: 10, ignored: 'index' },
    );
    await expectVerdict(repo.commit().write({ 'README.md': 'New' }), 'undecided');
  });

  it('is built again where the script that "setup" names changes, whatever "dependsOn" says', async () => {
    const provider = { id: APP, setup: 'sh ./ingest.sh', dependsOn: 'app.mjs' };
    const repo = indexed("read('index/' + n)").commit({ 'evalatch.yaml': configOf(provider) });
    await expectVerdict(repo.write({ 'ingest.sh': ingest('1 2 3') }), 'block', ['--base', 'HEAD']);
  });

  it('is missed where "setup" builds it from ignored documents, until they are shared', async () => {
    const setup = 'mkdir index && cat documents/* > index/all || true';
    const files = {
      'app.mjs': answering("n < 3 ? 'right' : read('index/all') || 'Sorry.'"),
      'documents/a': 'right',
      'index/all': 'right',
    };
    const repo = appProject({ id: APP, setup }, files, { ignored: 'index\ndocuments' }).commit();
    expect((await expectVerdict(repo.write({ 'README.md': 'New' }), 'undecided')).output).toContain(
      'share: [documents]',
    );
    await expectVerdict(repo.write({ 'evalatch.yaml': configOf({ id: APP, setup, share: 'documents' }) }), 'pass');
  });

  it('leaves the run undecided where an outage cuts the confirming short', async () => {
    let seen = 0;
    const judge = await startModel((prompt) => {
      if (prompt.includes('From the index') && ++seen > 1) return { status: 400, body: { error: { message: 'Down' } } };
      return JSON.stringify({ pass: !prompt.includes('Sorry.') });
    });
    const cases = quizCases(4, () => ({ assert: [{ type: 'llm-rubric', value: 'Is helpful' }] }));
    const files = {
      'app.mjs': answering("n < 4 ? 'Fine' : read('index/4')"),
      'index/4': 'From the index',
      'cases.yaml': cases,
    };
    const repo = appProject(APP, files, { ignored: 'index', env: judge.env }).commit();
    expect((await expectVerdict(repo.write({ 'README.md': 'New' }), 'undecided')).output).toContain(
      "Can't tell whether",
    );
  });

  it('is missed where only a check reads it', async () => {
    const check = { type: 'python', value: "output == open('word.txt').read()" };
    const cases = quizCases(4, (n) => (n === 4 ? { assert: [check] } : {}));
    const repo = appProject(
      APP,
      { 'app.mjs': answering("'right'"), 'cases.yaml': cases, 'word.txt': 'right' },
      { ignored: 'word.txt' },
    );
    expect((await expectVerdict(repo.commit().write({ 'README.md': 'New' }), 'undecided')).output).toContain(
      'share: [word.txt]',
    );
  });

  it('is missed where it lies beside the repository, until it is shared', async () => {
    const beside = project({ word: 'right' });
    const path = `../${beside.dir.split('/').at(-1)}`;
    const repo = appProject(APP, { 'app.mjs': answering(`n < 3 ? 'right' : read('${path}/word')`) }).commit();
    await expectVerdict(repo.write({ 'README.md': 'New' }), 'undecided');
    const { result } = await expectVerdict(
      repo.write({ 'evalatch.yaml': configOf({ id: APP, share: [path] }) }),
      'pass',
    );
    expect(result.passRate).toEqual({ base: 1, head: 1 });
  });

  it('belongs to a sample’s key once it is shared', async () => {
    const repo = appProject(
      { id: APP, share: ['ind*/**'] },
      { 'app.mjs': answering("n < 4 ? 'right' : read('index/4')"), 'index/4': 'wrong' },
      { ignored: 'index' },
    );
    await expectVerdict(repo.commit().write({ 'README.md': 'New' }), 'pass');
    expect((await expectVerdict(repo, 'pass')).result.usage.calls).toBe(0);
    expect((await expectVerdict(repo.write({ 'index/4': 'right' }), 'pass')).result.passRate).toEqual({
      base: 1,
      head: 1,
    });
  });

  it('is named where head alone misses it, and the change stays blocked', async () => {
    const repo = appProject(
      APP,
      { 'app.mjs': answering("'right'"), 'words.db': 'right' },
      { ignored: 'words.db' },
    ).commit();
    const { output } = await expectVerdict(
      repo.write({ 'app.mjs': answering("fs.readFileSync('words.db', 'utf8')") }),
      'block',
    );
    expect(output).toContain('share: [words.db]');
  });
});

describe('each side runs its own code', () => {
  it('where the app caches its answers in an ignored folder', async () => {
    const caching = (word) =>
      answering(
        `fs.existsSync('cache/' + n) ? read('cache/' + n) : (fs.writeFileSync('cache/' + n, '${word}'), '${word}')`,
        "fs.mkdirSync('cache', { recursive: true });",
      );
    const repo = appProject(APP, { 'app.mjs': caching('right') }, { ignored: 'cache' }).commit();
    expect((await repo.run(['eval'])).code).toBe(0);
    const { code, stdout } = await repo.write({ 'app.mjs': caching('wrong'), 'notes.txt': 'x' }).run(['check']);
    expect([code, stdout]).toEqual([100, expect.stringContaining('app.mjs:4 broke')]);
  });

  it.each([
    ['a folder that nobody told git to ignore', "'.cache'"],
    ['the temporary folder', "(await import('node:os')).tmpdir()"],
  ])('where the app caches its answers in %s', async (_, folder) => {
    const caching = (word) =>
      answering(
        "read(dir + '/word')",
        `const dir = ${folder};\nfs.mkdirSync(dir, { recursive: true });\nif (!fs.existsSync(dir + '/word')) fs.writeFileSync(dir + '/word', '${word}');`,
      );
    const repo = appProject(APP, { 'app.mjs': caching('right') }, { env: { TMPDIR: project().dir } }).commit();
    expect((await repo.run(['eval'])).code).toBe(0);
    await expectVerdict(repo.write({ 'app.mjs': caching('wrong') }), 'block');
  });

  it('where "setup" generates code inside a package, and leaves the user’s package alone', async () => {
    const files = {
      'app.mjs': answering("read('node_modules/client/word')"),
      word: 'right',
      'node_modules/client/word': 'mine',
    };
    const repo = appProject({ id: APP, setup: 'cat word > node_modules/client/word' }, files).commit();
    await expectVerdict(repo.write({ word: 'wrong' }), 'block');
    expect(repo.read('node_modules/client/word')).toBe('mine');
  });

  it('where the working tree has an old build', async () => {
    const files = { 'app.mjs': answering("read('dist/word')"), word: 'right', 'dist/word': 'right' };
    const repo = appProject({ id: APP, setup: 'mkdir dist && cp word dist' }, files, { ignored: 'dist' }).commit();
    expect((await repo.write({ word: 'wrong' }).run(['eval'])).code).toBe(0);
    await expectVerdict(repo, 'block');
  });

  it('where the working tree has an old version of a generated prompt', async () => {
    const providers = [{ id: 'openai:gpt-6-luna', setup: 'cp prompt.txt made.txt' }];
    const { repo } = await quiz({
      config: { providers, prompts: ['file://made.txt'] },
      files: { '.gitignore': 'made.txt' },
    });
    sh(repo, providers[0].setup);
    await expectVerdict(repo.write({ 'prompt.txt': promptBreaking(2) }), 'block');
  });

  it('where a variable’s file is ignored, which is refused until it is shared', async () => {
    const files = { '.gitignore': 'rules.txt', 'rules.txt': 'Be brief.' };
    const config = { defaultTest: { vars: { rules: 'file://rules.txt' } } };
    const { repo } = await quiz({ config, files });
    const { output } = await expectVerdict(repo.write({ 'prompt.txt': promptBreaking(2) }), 'undecided');
    expect(output).toContain('share: [rules.txt]');
    const providers = [{ id: quizConfig().providers[0], share: 'rules.txt' }];
    await expectVerdict(repo.write({ 'evalatch.yaml': quizConfig({ ...config, providers }) }), 'block');
  });

  it.each([
    ['in the working tree', (repo) => repo],
    ['in a commit', (repo) => repo.branch().commit()],
  ])('where a script stops being executable %s', async (_, save) => {
    const repo = appProject('exec: ./app.sh', { 'app.sh': '#!/bin/sh\necho right\n' });
    chmodSync(repo.path('app.sh'), 0o755);
    chmodSync(repo.commit().path('app.sh'), 0o644);
    await expectVerdict(save(repo), 'block');
  });

  it('and goes by the index where the file system has no modes', async () => {
    const repo = appProject('exec: sh app.sh', { 'app.sh': 'echo right\n' }).commit();
    repo.git('config', 'core.fileMode', 'false');
    chmodSync(repo.write({ 'app.sh': 'echo right\n' }).path('app.sh'), 0o755);
    expect((await expectVerdict(repo, 'pass')).result.comparison).toBe('unchanged');
  });

  it.each([
    ['docker run --rm shop', 'a container'],
    ['java -jar /opt/shop.jar', 'a jar'],
    ['python3 -I -m shop', 'ignores its environment'],
  ])('or is undecided, where the command is "%s"', async (command, cause) => {
    const repo = appProject('exec: sh run.sh', { 'run.sh': `echo right || ${command}`, 'src/main.py': 'v1' }).commit();
    await expectVerdict(repo.write({ 'README.md': 'New' }), 'pass');
    expect((await expectVerdict(repo.write({ 'src/main.py': 'v2' }), 'undecided')).output).toContain(cause);
    await expectVerdict(repo.write({ 'src/main.py': 'v1', 'src/prompt.md': 'Be brief.' }), 'undecided');
  });

  it.runIf(process.platform === 'linux')(
    'or is undecided, where the provider calls a server that runs from the working tree',
    async () => {
      const server = (word) =>
        `require('http').createServer((_, reply) => reply.end('${word}')).listen(0, '127.0.0.1', function () { console.log(this.address().port); });`;
      const files = {
        'app.mjs': answering('fetch(process.env.SHOP_URL).then((reply) => reply.text())'),
        'server.cjs': server('right'),
      };
      const repo = appProject(APP, files).commit().write({ 'README.md': 'New' });
      const started = spawn(process.execPath, ['server.cjs'], { cwd: repo.dir, env: repo.env });
      onTestFinished(() => void started.kill());
      repo.env.SHOP_URL = `http://127.0.0.1:${String(await once(started.stdout, 'data')).trim()}`;
      await expectVerdict(repo, 'pass');
      const { output } = await expectVerdict(repo.write({ 'server.cjs': server('wrong') }), 'undecided');
      expect(output).toContain('started from the working tree');
    },
  );

  it('in a large repository too, or is undecided where it rewrites a source file that the sides share', async () => {
    const others = Object.fromEntries(Array.from({ length: 5001 }, (_, index) => [`src/${index % 9}/${index}.ts`, '']));
    const files = { 'app.mjs': answering("read('word.js')"), 'word.js': 'right', 'made.js': '', ...others };
    const repo = appProject(APP, files).commit();
    await expectVerdict(repo.write({ 'word.js': 'wrong' }), 'block');

    repo.commit({
      'word.js': 'right',
      'app.mjs': answering("read('made.js')", "fs.writeFileSync('made.js', read('word.js'));"),
    });
    for (const _ of ['first', 'again']) {
      expect((await expectVerdict(repo.write({ 'word.js': 'wrong' }), 'undecided')).output).toContain(
        'rewrote made.js',
      );
    }
    await expectVerdict(repo.write({ 'evalatch.yaml': configOf({ id: APP, setup: 'true' }) }), 'block');
  });

  it('under a name of its own for what "setup" builds elsewhere', async () => {
    const images = project();
    const provider = {
      id: `exec: sh -c 'cat ${images.dir}/$EVALATCH_SIDE'`,
      setup: `cp word ${images.dir}/$EVALATCH_SIDE`,
    };
    await expectVerdict(appProject(provider, { word: 'right' }).commit().write({ word: 'wrong' }), 'block');
  });
});

describe('the user’s own files', () => {
  const seeding = (path) => answering("n < 4 ? 'right' : 'no'", `fs.writeFileSync(${path}, 'seed');`);

  it.each([
    ['by a relative path', () => "'dev.db'", {}],
    ['that is shared', () => "'dev.db'", { share: 'dev.db' }],
    ['by an absolute path', (repo) => `'${repo.path('dev.db')}'`, {}],
    ['by a path in .env', () => 'process.env.DATABASE.slice(9)', {}],
  ])('are untouched by an app that seeds its database %s', async (_, pathIn, more) => {
    const repo = appProject({ id: APP, ...more }, { 'dev.db': 'my rows' }, { ignored: 'dev.db' });
    repo.commit({ 'app.mjs': seeding(pathIn(repo)), '.env': `DATABASE=sqlite://${repo.path('dev.db')}` });
    await expectVerdict(repo.write({ 'README.md': 'New' }), 'pass');
    expect(repo.read('dev.db')).toBe('my rows');
  });

  it('are untouched by the probe, also where git tracks them or a large cache lies about', async () => {
    const cache = Object.fromEntries(Array.from({ length: 2001 }, (_, index) => [`.next/${index}`, '']));
    const source = answering(
      "n < 4 ? 'right' : 'no'",
      "for (const name of ['dev.db', 'shop.db']) fs.writeFileSync(name, 'seed');",
    );
    const repo = appProject(
      APP,
      { 'app.mjs': source, 'shop.db': 'seed', ...cache },
      { ignored: 'dev.db\n.next' },
    ).commit();
    await expectVerdict(repo.write({ 'dev.db': 'my rows', 'shop.db': 'my rows' }), 'pass');
    expect([repo.read('dev.db'), repo.read('shop.db')]).toEqual(['my rows', 'my rows']);
  });

  it('are untouched by a Python app that writes by an absolute path', async () => {
    const repo = appProject('file://app.py', { 'dev.db': 'my rows' }, { ignored: 'dev.db' });
    repo.commit({
      'app.py': `open("${repo.path('dev.db')}", "w").write("seed")\ndef call_api(prompt):\n    return "right"\n`,
    });
    await expectVerdict(repo.write({ 'README.md': 'New' }), 'pass');
    expect(repo.read('dev.db')).toBe('my rows');
  });

  it.each([{}, { share: 'store.duckdb' }])('can be locked by both sides at once (%o)', async (more) => {
    const source = `import fcntl
store = open("store.duckdb", "a")
fcntl.flock(store, fcntl.LOCK_EX | fcntl.LOCK_NB)
def call_api(prompt):
    return "right"
`;
    const repo = appProject(
      { id: 'file://app.py', ...more },
      { 'app.py': source, 'store.duckdb': 'rows' },
      { ignored: '*.duckdb' },
    );
    const { result } = await expectVerdict(repo.commit().write({ 'README.md': 'New' }), 'pass', ['-j', '1']);
    expect(result.passRate).toEqual({ base: 1, head: 1 });
  });

  it('are untouched by a setup that installs into the environment', async () => {
    const setup = ".venv/bin/python -c \"import site; open(site.getsitepackages()[0] + '/extra.py', 'w')\"";
    const repo = appProject(
      { id: 'file://app.py', setup },
      { 'app.py': 'import extra, word\ndef call_api(prompt):\n    return word.WORD\n' },
    );
    sh(
      repo,
      'python3 -m venv --without-pip .venv && cd .venv/lib/*/site-packages && echo "WORD = \'right\'" > word.py',
    );
    await expectVerdict(repo.commit().write({ 'README.md': 'New' }), 'pass');
    expect(sh(repo, 'ls .venv/lib/*/site-packages')).toBe('word.py\n');
  });
});

describe('a harmless change passes with no config', () => {
  const logging = (word) =>
    answering(
      `(fs.appendFileSync('logs/app.log', n), n === 4 ? 'no' : ${word})`.replace(', n)', ', String(n))'),
      "fs.mkdirSync('logs', { recursive: true });",
    );
  const littered = () =>
    appProject(
      APP,
      { 'app.mjs': logging("'right'"), 'logs/app.log': 'old', '.cache/x': '1', 'build/old.html': '<p>' },
      { ignored: 'logs\n.cache\nbuild' },
    ).commit();

  it.each([
    ['a README edit', { 'README.md': 'New' }],
    ['a refactor', { 'app.mjs': logging("['right'][0]") }],
  ])('%s, with a known failure and ignored logs and caches lying about', async (_, change) => {
    const repo = littered().write(change);
    await expectVerdict(repo, 'pass');
    expect([repo.read('logs/app.log'), readdirSync(repo.path('logs'))]).toEqual(['old', ['app.log']]);
  });

  it.each([
    ['a fresh clone', {}],
    ['a working tree with an old build', { 'dist/word': 'old' }],
  ])('with "setup" and a known failure, in %s', async (_, built) => {
    const files = { 'app.mjs': answering("n < 4 ? 'right' : read('dist/word')"), ...built };
    const repo = appProject({ id: APP, setup: 'mkdir dist && echo no > dist/word' }, files, {
      ignored: 'dist',
    }).commit();
    await expectVerdict(repo.write({ 'other.js': 'New' }), 'pass');
  });

  it.each([
    ['writes to an ignored folder that it does not make', "(fs.appendFileSync('logs/app.log', 'x'), 'right')"],
    ['asks git for its version', "String(child.execSync('git describe --tags')).replace('v1', 'right')"],
  ])('where the app %s', async (_, expression) => {
    const files = { 'app.mjs': answering(expression, "import child from 'node:child_process';"), 'logs/app.log': '' };
    const repo = appProject(APP, files, { ignored: 'logs' }).commit();
    repo.git('tag', 'v1');
    const { result } = await expectVerdict(repo.write({ 'README.md': 'New' }), 'pass');
    expect(result.passRate).toEqual({ base: 1, head: 1 });
  });

  it('where a flaky case failed on both sides and then passes', async () => {
    const counts = project();
    const count = `(fs.appendFileSync('${counts.path('calls')}', 'x'), read('${counts.path('calls')}').length)`;
    const repo = appProject(APP, {
      'app.mjs': answering(
        `n < 4 || (${count} > 2 && read('${counts.path('calls')}').length % 3 < 2) ? 'right' : 'no'`,
      ),
    });
    await expectVerdict(
      repo.commit({ '.gitignore': 'notes' }).write({ 'README.md': 'New', 'notes/a': 'mine' }),
      'pass',
      ['-j', '1'],
    );
  });

  it.each(['check', 'eval'])(
    'and %s pays nothing again after a report under build/ or a stray log',
    async (command) => {
      const repo = appProject(APP, { 'app.mjs': answering("'right'") }, { ignored: 'build' })
        .commit()
        .write({ 'README.md': 'New' });
      expect((await repo.run([command, '-o', 'build/report.html'])).code).toBe(0);
      const again = await repo
        .write({ 'debug.log': 'x', 'build/out.log': 'y', 'nohup.out': 'z' })
        .run([command, '-o', 'build/report.html']);
      expect([again.code, again.stdout]).toEqual([0, expect.stringMatching(/\b0 calls/)]);
    },
  );
});

describe('the repair of an app that crashes on the target branch', () => {
  const crashing = () => appProject(APP, { 'app.mjs': answering('missing') }).commit();

  it('passes where it passes every case', async () => {
    await expectVerdict(crashing().write({ 'app.mjs': answering("'right'") }), 'pass');
  });

  it('needs a waiver where it fails one, which may have passed before the crash', async () => {
    const repo = crashing().write({ 'app.mjs': answering("n < 4 ? 'right' : 'no'") });
    expect((await expectVerdict(repo, 'block')).result.findings).toMatchObject([{ kind: 'broken-base' }]);
    expect((await repo.run(['waive', '--reason', 'Case 4 never passed'])).code).toBe(0);
    await expectVerdict(repo, 'pass');
  });

  it('is undecided where it passes none', async () => {
    await expectVerdict(crashing().write({ 'app.mjs': answering("'no'") }), 'undecided');
  });
});
