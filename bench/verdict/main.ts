import { writeFileSync } from 'node:fs';
import { Command, InvalidArgumentError, Option } from 'commander';
import { type Cell, measure, type Setting } from './cell.ts';
import { plot } from './plot.ts';
import { loadProfiles, type Profile } from './profiles.ts';
import { OTHER_RULES, type Rule, shipped } from './rules.ts';
import { SCENARIOS, type Scenario, spread } from './scenarios.ts';
import { figures, percent, printTable } from './table.ts';

/** 1,000 tokens in and 500 out. */
const USD_A_CALL = { cheap: 0.00045, 'gpt-4o': 0.0075, dear: 0.21 };

/** A table of profiles by sizes. `goals` names the scenarios whose goals hold there. */
interface Grid {
  rule: Rule;
  goals?: 'all' | 'Unchanged';
}

const GRIDS = {
  unknown: { rule: shipped('The default budget, price unknown'), goals: 'all' },
  cheap: { rule: shipped("The default budget, at gpt-4o-mini's price", { usd: USD_A_CALL.cheap }), goals: 'all' },
  'gpt-4o': { rule: shipped("The default budget, at gpt-4o's price", { usd: USD_A_CALL['gpt-4o'] }), goals: 'all' },
  cold: { rule: shipped('No baseline, an empty store', { baseline: 0 }), goals: 'Unchanged' },
  warm: { rule: shipped('No baseline, base in the store', { baseline: 0, isWarm: true }), goals: 'Unchanged' },
  dear: { rule: shipped('The default budget, at $0.21 a call', { usd: USD_A_CALL.dear }) },
  'small-budget': { rule: shipped('A set budget of 300 calls', { budget: { calls: 300 } }) },
} satisfies Record<string, Grid>;
const TABLES = [...Object.keys(GRIDS), 'rules', 'held-out'];
const DEFAULTS = GRIDS.unknown.rule;

/** The most calls a case that an unchanged `typical` suite with a baseline may cost, by its size. */
const CALL_GOALS: Record<number, number> = { 30: 7, 100: 2.4, 300: 1.9 };
/** A larger suite gets fewer trials, so that each cell draws about as many cases as one of this size. */
const FULL_TRIALS_UP_TO = 300;
/** With fewer, a single red run would be 1%. */
const FEWEST_TRIALS = 200;

const options = new Command('npm run bench:verdict --')
  .description(
    'Runs the decision code on simulated suites. Exits with 1 if a cell with default settings misses a goal.',
  )
  .addOption(new Option('--table <names...>', 'what to measure').choices(TABLES).default(TABLES.slice(0, 5)))
  .option('--trials <n>', `trials a cell, and fewer in proportion above ${FULL_TRIALS_UP_TO} cases`, wholeNumber, 1000)
  .option('--seed <n>', 'the same seed gives the same figures', wholeNumber, 1)
  .option('--cases <sizes>', 'suite sizes', (sizes) => sizes.split(',').map(wholeNumber), [30, 100, 300, 1000, 5000])
  .option('--scenario <words...>', 'only the scenarios with one of these in their name')
  .option('--profile <words...>', 'these profiles or CRUXEval settings, such as noisy or gpt-3.5')
  .option('--plot <file>', 'draw detection against the size of the drop as SVG, instead of the tables')
  .parse()
  .opts<{
    table: (keyof typeof GRIDS | 'rules' | 'held-out')[];
    trials: number;
    seed: number;
    cases: number[];
    scenario?: string[];
    profile?: string[];
    plot?: string;
  }>();

const { source, main, heldOut } = loadProfiles();
const profiles = options.profile ? matching([...main, ...heldOut], options.profile) : main;
const scenarios = options.scenario ? matching(SCENARIOS, options.scenario) : SCENARIOS;
const names = scenarios.map(({ name }) => name);
const example = profiles.find(({ name }) => name === 'typical') ?? profiles[0] ?? fail('There is no profile.');
if (options.table.includes('held-out') && heldOut.length === 0) fail('The held-out table needs the CRUXEval outcomes.');
const misses: string[] = [];

console.log(`${source}, seed ${options.seed}.`);
if (options.plot) writePlot(options.plot);
else printTables();
if (misses.length > 0) {
  console.error(`\nGoals missed:\n${misses.join('\n')}`);
  process.exitCode = 1;
}

function printTables(): void {
  console.log('Each cell: % of trials red (in the scenarios about single cases: blocked), and model calls a case.');
  const header = ['Profile', 'Cases', 'Trials', ...names];
  for (const table of options.table) {
    if (table === 'rules') printTable(`Other rules: ${example.name}, 100 cases`, ['Rule', ...names], ruleRows());
    else if (table === 'held-out')
      printTable('CRUXEval settings not tuned to', header, gridRows(GRIDS.unknown, heldOut));
    else printTable(GRIDS[table].rule.name, header, gridRows(GRIDS[table], profiles));
  }
}

function* gridRows({ rule, goals }: Grid, among: readonly Profile[]): Iterable<string[]> {
  for (const profile of among) {
    for (const size of options.cases) {
      const scaled = Math.ceil((options.trials * FULL_TRIALS_UP_TO) / size);
      const trials = Math.min(options.trials, Math.max(FEWEST_TRIALS, scaled));
      yield [profile.name, String(size), String(trials), ...row({ ...options, rule, profile, size, trials }, goals)];
    }
  }
}

function* ruleRows(): Iterable<string[]> {
  for (const rule of [...OTHER_RULES, DEFAULTS]) {
    yield [rule.name, ...row({ ...options, rule, profile: example, size: 100 })];
  }
}

function row(setting: Setting, goals?: string): string[] {
  const { rule, profile, size } = setting;
  return scenarios.map((scenario) => {
    const cell = measure(setting, scenario);
    const miss =
      goals === 'all'
        ? (missOf(scenario, cell) ?? excessOf(setting, scenario, cell))
        : goals === scenario.name && missOf(scenario, cell);
    if (miss) misses.push(`${rule.name}; ${profile.name}, ${size} cases, ${scenario.name}: ${miss}`);
    return miss ? `**${figures(cell)}**` : figures(cell);
  });
}

function missOf({ goal }: Scenario, cell: Cell): string | undefined {
  const { atLeast = 0, atMost = 1 } = goal ?? {};
  if (cell.rate < atLeast) return `${percent(cell.rate)}%, under ${percent(atLeast)}%`;
  return cell.rate > atMost ? `${percent(cell.rate)}%, over ${percent(atMost)}%` : undefined;
}

function excessOf({ profile, size }: Setting, { name }: Scenario, cell: Cell): string | undefined {
  const calls = name === 'Unchanged' && profile.name === 'typical' ? CALL_GOALS[size] : undefined;
  return calls && cell.callsPerCase > calls ? `${cell.callsPerCase.toFixed(2)} calls a case, over ${calls}` : undefined;
}

function writePlot(file: string): void {
  const drops = [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12];
  const curve = (label: string, rule: Rule, size: number) => ({
    label,
    points: drops.map((drop): [number, number] => [
      drop,
      100 * measure({ ...options, rule, profile: example, size }, spread(drop / 100)).rate,
    ]),
  });
  const curves = [
    ...options.cases.slice(0, 3).map((size) => curve(`${size} cases`, DEFAULTS, size)),
    curve('100 cases, 300-call budget', GRIDS['small-budget'].rule, 100),
    curve(`100 cases, ${OTHER_RULES[0].name.toLowerCase()}`, OTHER_RULES[0], 100),
  ];
  writeFileSync(file, plot(curves));
  const rows = curves.map(({ label, points }) => [label, ...points.map(([, red]) => percent(red / 100))]);
  printTable(`% red by points lost: ${example.name}`, ['', ...drops.map(String)], rows);
}

function matching<Named extends { name: string }>(all: readonly Named[], words: readonly string[]): Named[] {
  const matches = ({ name }: Named, word: string) => name.toLowerCase().includes(word.toLowerCase());
  const unknown = words.find((word) => !all.some((one) => matches(one, word)));
  if (unknown === undefined) return all.filter((one) => words.some((word) => matches(one, word)));
  return fail(`Nothing matches "${unknown}". Choose from:\n${all.map(({ name }) => name).join('\n')}`);
}

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}
