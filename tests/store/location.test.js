import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { asking, echoing } from '../suite/support.js';

const ADDRESS = 'redis://ci:TELLTALE@127.0.0.1:1';

it.each([
  `"${ADDRESS}"`,
  ` '${ADDRESS}' `,
  `redis-cli -u ${ADDRESS}`,
  ADDRESS.replace('//', '/'),
  ADDRESS.replace('redis', 'valkey'),
  ADDRESS.replace('redis://', ''),
  '127.0.0.1:1,password=TELLTALE',
])('refuses %s as the cache, and shows no password', async (location) => {
  const repo = echoing({ tests: asking('Hi') });
  const runs = [
    repo.run(['eval'], { env: { EVALATCH_CACHE_DIR: location } }),
    repo.run(['eval', '--cache-dir', location]),
  ];
  for (const { code, output } of await Promise.all(runs)) {
    expect([code, output]).toEqual([1, expect.stringContaining('The cache must be a folder, or a URL')]);
    expect(output).not.toContain('TELLTALE');
  }
  expect(readdirSync(repo.dir).filter((name) => name !== '.evalatch')).toEqual(['evalatch.yaml']);
});

it('takes a folder with a space or an @ in its name, and keeps the location from templates', async () => {
  const repo = echoing({ prompts: ['{{ env.EVALATCH_CACHE_DIR | default("unset") }}'], tests: asking('Hi') });
  const { result } = await repo.report(['eval'], { env: { EVALATCH_CACHE_DIR: 'my job@2' } });
  expect([result.results.results[0].response.output, repo.has('my job@2')]).toEqual(['unset', true]);
});
