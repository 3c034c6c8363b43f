import { existsSync, readFileSync } from 'node:fs';
import Papa from 'papaparse';
import { groupBy, repeat } from '../../src/support/values.ts';

/** The pass probabilities that a simulated suite draws its cases from. */
export interface Profile {
  name: string;
  chances: number[];
}

const OUTCOMES = new URL('../../../shared/data/outcomes/cruxeval.csv', import.meta.url);

const MAIN = [
  { name: 'steady', setting: 'crux-output gpt-4-0613@t0.2', passRate: 0.69, flaky: 0.05 },
  { name: 'typical', setting: 'crux-output gpt-4-0613+cot@t0.2', passRate: 0.77, flaky: 0.21 },
  { name: 'noisy', setting: 'crux-input gpt-4-0613+cot@t0.8', passRate: 0.74, flaky: 0.47 },
];

/** Three profiles to develop on, and every other setting of the data held out. Without the data, three made-up ones. */
export function loadProfiles(): { source: string; main: Profile[]; heldOut: Profile[] } {
  if (!existsSync(OUTCOMES)) return { source: 'synthetic profiles', main: MAIN.map(synthetic), heldOut: [] };
  const { data } = Papa.parse<Record<string, string>>(readFileSync(OUTCOMES, 'utf8'), {
    header: true,
    skipEmptyLines: true,
  });
  const all = [...groupBy(data, (row) => `${row.suite} ${row.variant}`)].map(([name, rows]) => ({
    name,
    chances: rows.map((row) => Number(row.passes) / Number(row.trials)),
  }));
  return {
    source: 'CRUXEval outcomes',
    main: MAIN.flatMap(({ name, setting }) =>
      all.filter((one) => one.name === setting).map((one) => ({ ...one, name })),
    ),
    heldOut: all.filter(({ name }) => !MAIN.some(({ setting }) => setting === name)),
  };
}

/** The pass probabilities of a suite of that size. */
export function drawSuite({ chances }: Profile, size: number, random: () => number): number[] {
  return Array.from({ length: size }, () => chances[Math.floor(random() * chances.length)] ?? 0);
}

function synthetic({ name, passRate, flaky }: (typeof MAIN)[number]): Profile {
  const size = 900;
  const between = Array.from({ length: Math.round(size * flaky) }, (_, index) => ((index % 9) + 1) / 10);
  const passing = Math.round(size * (passRate - flaky / 2));
  return { name, chances: [...between, ...repeat(1, passing), ...repeat(0, size - passing - between.length)] };
}
