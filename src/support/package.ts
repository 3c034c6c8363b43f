import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const manifest = createRequire(import.meta.url).resolve('evalatch/package.json');

const { version } = JSON.parse(readFileSync(manifest, 'utf8'));

export const VERSION: string = version;

/** A file that ships with evalatch. */
export function packageFile(...segments: string[]): string {
  return join(dirname(manifest), ...segments);
}
