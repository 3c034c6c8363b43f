import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { project } from '../support/index.js';
import { answering, appProject, configOf, expectVerdict } from './support.js';

const isRunning = (pid) => /^[^Z]/.test(String(execFileSync('sh', ['-c', `ps -o stat= -p ${pid} || true`])));

// Each app waits before it shows itself, since a kill in the instant that a process starts can't be followed up.
it.each([
  [
    'file://app.py',
    (notes) => ({
      'app.py': `import os, time\ndef call_api(prompt):\n    time.sleep(1)\n    open("${notes}/%d" % os.getpid(), "w")\n    time.sleep(100)\n`,
    }),
  ],
  ['exec: sh app.sh', (notes) => ({ 'app.sh': `sleep 1; sleep 100 & touch ${notes}/$!; wait` })],
])('ends the processes of %s after kill -9, and the next run removes the copies', async (provider, filesOf) => {
  const [notes, temporary] = [project(), project()];
  const repo = appProject(
    provider,
    { ...filesOf(notes.dir), '.env': 'SHOP_KEY=1' },
    { cases: 1, env: { TMPDIR: temporary.dir } },
  );
  const { child, done } = repo.commit().write({ 'README.md': 'New' }).start(['check']);
  await vi.waitUntil(() => readdirSync(notes.dir).length === 2, { timeout: 60_000 });
  child.kill('SIGKILL');
  await done;
  await vi.waitUntil(() => !readdirSync(notes.dir).some(isRunning), { timeout: 60_000 });
  expect(readdirSync(temporary.dir)).not.toEqual([]);

  repo.commit({ 'evalatch.yaml': configOf('file://app.mjs'), 'app.mjs': answering("'right'") });
  await expectVerdict(repo.write({ 'README.md': 'Newer' }), 'pass');
  expect(readdirSync(temporary.dir).filter((name) => name.startsWith('evalatch'))).toEqual([]);
});
