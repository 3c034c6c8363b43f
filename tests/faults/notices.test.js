import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from '../support/index.js';

const read = (...path) => readFileSync(join(ROOT, ...path), 'utf8');

it('ships the licence of each bundled library, and lists those and no others in the SBOM', () => {
  const { components } = JSON.parse(read('dist/sbom.cdx.json'));
  const notices = read('dist/THIRD-PARTY-NOTICES.txt');
  const names = components.map(({ name }) => name);
  // One from each bundle: the CLI, a library set apart, the worker and the report's script.
  expect(names).toEqual(expect.arrayContaining(['commander', '@redis/client', 'jiti', 'preact']));
  expect(names.filter((name) => ['vitest', 'esbuild', 'openai'].includes(name))).toEqual([]);
  for (const { name, version } of components) expect(notices).toContain(`\n${name} ${version} (`);
  expect(notices).toContain(read('node_modules/commander/LICENSE').trim());
});
