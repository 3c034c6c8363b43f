import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { project } from '../support/index.js';
import { run } from './registry.js';
import { answering, appProject, expectVerdict } from './support.js';

const TOKEN = 'token-of-the-job';

/** Serves the bare repositories of a folder over HTTP, to this user alone. */
async function startHost(folder, user) {
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(`${user}:${TOKEN}`)}`)
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    const { pathname, search } = new URL(request.url, 'http://host');
    const cgi = {
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
    };
    const env = {
      ...folder.env,
      ...cgi,
      GIT_PROJECT_ROOT: folder.dir,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol'],
    };
    const backend = spawn('git', ['http-backend'], { env });
    request.pipe(backend.stdin);
    const reply = await buffer(backend.stdout);
    const end = reply.indexOf('\r\n\r\n');
    const headers = String(reply.subarray(0, end))
      .split('\r\n')
      .flatMap((line) => line.split(': '));
    response.writeHead(200, headers).end(reply.subarray(end + 4));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

const JOBS = {
  GitHub: {
    user: 'x-access-token',
    envOf: (url, token) => ({ GITHUB_ACTIONS: 'true', GITHUB_SERVER_URL: url, GITHUB_TOKEN: token }),
  },
  GitLab: {
    user: 'gitlab-ci-token',
    envOf: (url, token) => ({ GITLAB_CI: 'true', CI_SERVER_URL: url, CI_JOB_TOKEN: token }),
  },
};

describe.each(Object.keys(JOBS))('a private checkout of depth 1 with no stored login, on %s', (forge) => {
  const { user, envOf } = JOBS[forge];

  async function bumpedSubmodule() {
    const host = project();
    const url = await startHost(host, user);
    const library = project({ word: 'right' }).commit();
    const repo = appProject('file://app.mjs', { 'app.mjs': answering("read('vendor/word')") }).commit();
    repo.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', library.dir, 'vendor');
    repo.git('config', '-f', '.gitmodules', 'submodule.vendor.url', `${url}/library.git`);
    library.commit({ word: 'wrong' });
    repo.commit().branch().git('-C', 'vendor', 'pull', '-q');
    host.git('clone', '-q', '--bare', library.dir, 'library.git');
    host.git('clone', '-q', '--bare', repo.commit().dir, 'shop.git');
    const job = project();
    const login = `-c http.extraHeader="Authorization: Basic ${btoa(`${user}:${TOKEN}`)}"`;
    await run(
      job,
      `git ${login} clone -q --depth 1 --recurse-submodules --shallow-submodules -b change ${url}/shop.git .`,
    );
    return { job, url };
  }

  it('fetches base and its submodule with the job’s token, and stores that nowhere', async () => {
    const { job, url } = await bumpedSubmodule();
    await expectVerdict(job, 'block', ['--base', 'main', '--no-comment'], { env: envOf(url, TOKEN) });
    expect(await run(job, `grep -rlE "${TOKEN}|Authorization" . || true`)).toBe('');
  });

  it('sends the token to no other server', async () => {
    const { job } = await bumpedSubmodule();
    const elsewhere = await startHost(project(), user);
    await expectVerdict(job, 'undecided', ['--base', 'main', '--no-comment'], { env: envOf(elsewhere, TOKEN) });
  });
});
