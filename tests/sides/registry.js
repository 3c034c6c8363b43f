/** Real packages whose one export is a word, for real installers to find on this machine. */

import { execFile, execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { strToU8, zipSync } from 'fflate';
import { project, startServer } from '../support/index.js';

/** Version 2 is the harmful one. */
export const WORDS = { '1.0.0': 'right', '1.1.0': 'right again', '2.0.0': 'wrong' };

export const pathOf = (program) => String(execFileSync('sh', ['-c', `command -v ${program} || true`])).trim();

/** It does not hold up the servers of this process. */
export async function run(repo, command) {
  return (await promisify(execFile)('sh', ['-ec', command], { cwd: repo.dir, env: repo.env })).stdout;
}

/** A folder with `words-VERSION.tgz` for each version. */
export function tarballs() {
  const store = project();
  for (const [version, word] of Object.entries(WORDS)) {
    store.write({
      'package/package.json': { name: 'words', version },
      'package/index.js': `exports.word = '${word}';`,
    });
    execFileSync('tar', ['czf', `words-${version}.tgz`, 'package'], { cwd: store.dir });
  }
  return store;
}

/** An npm registry on loopback, and the variables that point npm, pnpm and Yarn at it. */
export async function startRegistry() {
  const store = tarballs();
  const bytesOf = (version) => readFileSync(store.path(`words-${version}.tgz`));
  const server = await startServer(({ url, response }) => {
    const [, version] = /words-(.*)\.tgz$/.exec(url) ?? [];
    if (version) return void response.end(bytesOf(version));
    if (url !== '/words') return { status: 404 };
    const versions = Object.keys(WORDS).map((it) => {
      const dist = { tarball: `${server.url}/words/-/words-${it}.tgz`, shasum: hash('sha1', bytesOf(it)) };
      return [
        it,
        { name: 'words', version: it, dist: { ...dist, integrity: `sha512-${hash('sha512', bytesOf(it), 'base64')}` } },
      ];
    });
    return { body: { name: 'words', 'dist-tags': { latest: '2.0.0' }, versions: Object.fromEntries(versions) } };
  });
  const quiet = {
    npm_config_update_notifier: 'false',
    npm_config_audit: 'false',
    npm_config_fetch_retries: '0',
    YARN_DISABLE_SELF_UPDATE_CHECK: 'true',
  };
  return { ...server, env: { HOME: store.dir, npm_config_registry: server.url, YARN_REGISTRY: server.url, ...quiet } };
}

/** A folder with `words-VERSION-py3-none-any.whl` for each version, and the variables that keep installers to it. */
export function wheels() {
  const store = project();
  for (const [version, word] of Object.entries(WORDS)) {
    const info = `words-${version}.dist-info`;
    const files = {
      'words.py': `WORD = "${word}"\n`,
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: words\nVersion: ${version}\n`,
      [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    };
    files[`${info}/RECORD`] = [...Object.keys(files), `${info}/RECORD`].map((name) => `${name},,\n`).join('');
    const zipped = zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])));
    store.write({ [`words-${version}-py3-none-any.whl`]: Buffer.from(zipped) });
  }
  const offline = {
    PIP_NO_INDEX: '1',
    PIP_FIND_LINKS: store.dir,
    UV_OFFLINE: '1',
    UV_NO_INDEX: '1',
    UV_FIND_LINKS: store.dir,
    POETRY_KEYRING_ENABLED: 'false',
  };
  return Object.assign(store, { variables: { ...offline, PIP_DISABLE_PIP_VERSION_CHECK: '1' } });
}

/** Puts a wrapper before the installer on PATH. Returns how to count its runs since the last count. */
export function watchInstaller(repo, program) {
  const spy = project({ runs: '' });
  chmodSync(
    spy
      .write({ [program]: `#!/bin/sh\necho "$1" >> ${spy.path('runs')}\nexec ${pathOf(program)} "$@"\n` })
      .path(program),
    0o755,
  );
  repo.env.PATH = `${spy.dir}:${repo.env.PATH}`;
  return () => {
    const runs = spy
      .read('runs')
      .split('\n')
      .filter((verb) => /^(ci|install|sync)$/.test(verb));
    spy.write({ runs: '' });
    return runs.length;
  };
}
