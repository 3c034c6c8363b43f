import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(ROOT, 'dist/cli.js');

/** Nothing of the real environment gets in: no key, no proxy, no sign of CI, no git settings. */
export const CLEAN_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'test-author',
  GIT_AUTHOR_EMAIL: 'author@example.invalid',
  GIT_COMMITTER_NAME: 'test-author',
  GIT_COMMITTER_EMAIL: 'author@example.invalid',
};

/** A user's project in a temporary folder, with the built CLI to run in it. */
export class Project {
  constructor(files = {}, env = {}) {
    this.dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'project-')));
    this.env = { ...CLEAN_ENV, XDG_CACHE_HOME: `${this.dir}.cache`, ...env };
    this.write(files);
  }

  path(name) {
    return join(this.dir, name);
  }

  /** An object or a list is written in the format of the file's extension, and `null` deletes. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(name)), { recursive: true });
      if (content === null) fs.rmSync(this.path(name), { recursive: true });
      else fs.writeFileSync(this.path(name), serialise(name, content));
    }
    return this;
  }

  read(name) {
    return fs.readFileSync(this.path(name), 'utf8');
  }

  json(name) {
    return JSON.parse(this.read(name));
  }

  has(name) {
    return fs.existsSync(this.path(name));
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.dir, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  /** Writes the files and commits everything. The first commit makes the repository, on `main`. */
  commit(files = {}, message = 'Change') {
    if (!this.has('.git')) this.git('init', '-q', '-b', 'main');
    this.write(files).git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', message);
    return this;
  }

  branch(name = 'change') {
    this.git('checkout', '-q', '-b', name);
    return this;
  }

  /** Starts the CLI. `done` gives `{ code, stdout, stderr, output }`. */
  start(args, { env, cwd = '.' } = {}) {
    const child = spawn(process.execPath, [CLI, ...args], { cwd: this.path(cwd), env: { ...this.env, ...env } });
    const done = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]).then(
      ([[code], stdout, stderr]) => ({ code, stdout, stderr, output: stdout + stderr }),
    );
    return { child, done };
  }

  run(args, options) {
    return this.start(args, options).done;
  }

  /** Runs a command with a JSON report outside the project, and returns that too, as `result`. */
  async report(args, options) {
    const file = `${this.dir}.json`;
    const run = await this.run([...args, '-o', file], options);
    const result = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : undefined;
    fs.rmSync(file, { force: true });
    return { ...run, result };
  }

  remove() {
    for (const dir of [this.dir, `${this.dir}.cache`]) fs.rmSync(dir, { recursive: true, force: true });
  }
}

function serialise(name, content) {
  if (typeof content === 'string' || Buffer.isBuffer(content)) return content;
  if (name.endsWith('.jsonl')) return content.map((row) => `${JSON.stringify(row)}\n`).join('');
  return name.endsWith('.json')
    ? JSON.stringify(content, null, 2)
    : stringify(content, { aliasDuplicateObjects: false });
}
