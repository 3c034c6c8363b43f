import { fixedWindow, slidingWindow, tokenBucket } from '../../tests/net/providers.js';
import { REWORDED } from './suites.mjs';

const J32 = ['-j', '32'];

/** Both tools run `eval` cold, and then `warm` if that is set. `floor` is the bare client's calls at once. */
export const BESIDE_PROMPTFOO = [
  { name: '30 cases', cases: 30, flags: J32, floor: 32 },
  { name: '1,000 cases', cases: 1000, flags: J32, floor: 32, warm: true },
  { name: '10,000 cases', cases: 10_000, flags: J32, floor: 32, warm: true, isLong: true },
  { name: '300 cases at 200 ms, defaults', cases: 300, model: { latencyMs: 200 }, floor: 96, isLong: true },
  { name: '300 cases, 3 judged checks each', cases: 300, checks: 'judged', flags: J32, isLong: true },
  { name: '1,000 cases, 3 JavaScript checks each', cases: 1000, checks: 'code', flags: J32, isLong: true },
  { name: '1,000 cases, a JavaScript app', cases: 1000, app: 'app.mjs', flags: J32, isLong: true },
  { name: '1,000 cases, a Python app', cases: 1000, app: 'app.py', flags: J32, isLong: true },
];

const limited = (name, limit, more) => ({ name, cases: 200, ideal: 20, model: { latencyMs: 200, limit, ...more } });

/** `ideal` is the seconds that the provider itself needs. */
export const UNDER_LIMITS = [
  { ...limited('10 in each second, `retry-after`', () => fixedWindow(10)), hasPeer: true },
  limited('10 in any second, `retry-after`', () => slidingWindow(10)),
  limited('10 in any second, no header', () => slidingWindow(10), { style: 'bare' }),
  limited('10 a second from a bucket, `x-ratelimit-*`', () => tokenBucket(10), { style: 'x-ratelimit' }),
  { ...limited('10 in each second, 2 s latency', () => fixedWindow(10), { latencyMs: 2000 }), ideal: 22 },
  limited('One every 100 ms, `retry-after`', () => tokenBucket(10, 1)),
  {
    ...limited('50 in any second, `retry-after-ms`', () => slidingWindow(50), { style: 'retry-after-ms' }),
    cases: 1000,
  },
  { name: 'One call at a time, 100 ms each', cases: 200, ideal: 20, model: { latencyMs: 100, slots: 1 } },
];

const UNRELATED = { 'README.md': 'Changed' };
const LARGE_ANSWERS = { cases: 5000, model: { answerLength: 120_000 }, heapMb: 512, isLong: true };

/** evalatch by itself. `change` is made after the first commit, and `library` names the function to call. */
export const ALONE = [
  { name: '`node -e 0`', node: ['-e', '0'] },
  { name: '`--version`', args: ['--version'] },
  { name: '`check`, nothing relevant changed, 100 cases', cases: 100, args: ['check'], change: UNRELATED },
  { name: '`check`, a reworded prompt, 100 cases', cases: 100, args: ['check'], change: REWORDED },
  { name: '`check`, nothing relevant, 50,000 files', cases: 100, files: 50_000, args: ['check'], change: UNRELATED },
  { name: '`check`, a reworded prompt, 50,000 files', cases: 100, files: 50_000, args: ['check'], change: REWORDED },
  { name: '`check`, a Python app, 100 cases', cases: 100, app: 'app.py', args: ['check'], change: UNRELATED },
  {
    name: '`check`, a Python app, 50,000 files',
    cases: 100,
    files: 50_000,
    app: 'app.py',
    args: ['check'],
    change: UNRELATED,
  },
  { name: '`check`, a reworded prompt, 10,000 cases', cases: 10_000, args: ['check'], change: REWORDED, isLong: true },
  { name: '`baseline`, 100 cases', cases: 100, args: ['baseline'] },
  { name: '`drift`, 100 cases', cases: 100, args: ['drift'], hasBaseline: true },
  { name: '`drift`, 10,000 cases', cases: 10_000, args: ['drift'], hasBaseline: true, isLong: true },
  { name: 'Library `evaluate()`, 1,000 cases', cases: 1000, library: 'evaluate' },
  { name: 'Library `check()`, a reworded prompt, 100 cases', cases: 100, library: 'check', change: REWORDED },
  ...['yaml', 'json', 'jsonl', 'csv'].map((format) => ({
    name: `\`validate\`, 10,000 cases in ${format.toUpperCase()}`,
    cases: 10_000,
    format,
    args: ['validate'],
    isLong: true,
  })),
  { name: '`eval`, 10,000 cases in JSONL', cases: 10_000, format: 'jsonl', args: ['eval'], isLong: true },
  { name: '`eval`, 100,000 cases in JSONL', cases: 100_000, format: 'jsonl', args: ['eval'], isLong: true },
  { name: '`eval`, 5,000 answers of 120 KB, 512 MB heap', args: ['eval'], ...LARGE_ANSWERS },
  { name: '`check`, 5,000 answers of 120 KB, 512 MB heap', args: ['check'], change: REWORDED, ...LARGE_ANSWERS },
];
