/** Times the folder store as it fills up to its limit: npm run bench:store */

import { FolderStore } from '../../src/store/folder-store.ts';
import { makeScratchDir, removeScratchDir } from '../../src/support/scratch.ts';
import { digest } from '../../src/support/values.ts';
import { printTable } from '../verdict/table.ts';

const VALUE = JSON.stringify({ output: 'An answer of some length. '.repeat(8) });
const READS = 1000;
const REPEATS = 5;

async function measure(entries: number, runs: number): Promise<string[]> {
  const dir = makeScratchDir();
  const each = entries / runs;
  for (let run = 0; run < runs; run++) {
    const store = new FolderStore(dir);
    for (let n = run * each; n < (run + 1) * each; n++) await store.put(digest(String(n)), VALUE);
    await store.close();
  }
  const times: number[] = [];
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const start = performance.now();
    const store = new FolderStore(dir);
    for (let n = 0; n < READS; n++) {
      if ((await store.get(digest(String((n * entries) / READS)))) !== VALUE) throw new Error('An entry was lost');
    }
    await store.put(digest(`new ${repeat}`), VALUE);
    await store.close();
    times.push(performance.now() - start);
  }
  removeScratchDir(dir);
  return [String(entries), String(runs), (times.sort((a, b) => a - b)[REPEATS >> 1] ?? 0).toFixed(0)];
}

const rows = [
  await measure(1000, 1),
  await measure(100_000, 100),
  await measure(1_000_000, 100),
  await measure(1_000_000, 1000),
];
printTable(
  `Open, read ${READS}, write one, prune and close (median of ${REPEATS})`,
  ['Entries', 'From runs', 'ms'],
  rows,
);
