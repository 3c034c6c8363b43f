/** Through the built CLI: planted leaks, time and growth, and what is raised on public configs. */

import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { globSync } from 'tinyglobby';
import { Project } from '../../tests/support/repository.js';
import { seeded } from '../verdict/simulate.ts';
import { printTable } from '../verdict/table.ts';
import { Writer } from './text.ts';

const CONFIGS = fileURLToPath(new URL('../../../shared/data/configs', import.meta.url));
const PLANTED = 200;
/** Processor time, unlike the clock's, does not depend on what else runs. */
const REPORTS_CPU = `process.on('exit', () => console.error(process.cpuUsage().user + process.cpuUsage().system))`;

type Inputs = (writer: Writer, index: number) => string;
const prose: Inputs = (writer, index) => writer.sentence(index % 3 === 0);
const templated: Inputs = (_, index) =>
  `Please tell me the delivery status of my order number ${index} from last week.`;

async function measure(
  name: string,
  cases: number,
  megabytes: number,
  inputOf: Inputs,
  vocabulary?: number,
): Promise<string[]> {
  const writer = new Writer(seeded(cases), vocabulary);
  const inputs = Array.from({ length: cases }, (_, index) => inputOf(writer, index));
  const lines: string[] = [];
  for (let bytes = 0; bytes < megabytes * 1e6; bytes += Buffer.byteLength(lines.at(-1) ?? '') + 1)
    lines.push(inputOf(writer, cases + lines.length));
  for (const [index, input] of inputs.slice(0, PLANTED).entries()) {
    const isReworded = index % 2 === 1 && inputOf === prose;
    lines[writer.below(lines.length)] += ` ${writer.disguised(isReworded ? writer.reworded(input) : input)}`;
  }
  const project = new Project({
    'evalatch.yaml': { prompts: ['{{input}}'], providers: ['echo'], tests: 'file://cases.jsonl' },
    'cases.jsonl': inputs.map((input, index) => ({ id: index, input, expect: { contains: 'a' } })),
    'corpus.txt': lines.join('\n'),
  });
  const start = performance.now();
  const env = { NODE_OPTIONS: `--import "data:text/javascript,${encodeURIComponent(REPORTS_CPU)}"` };
  const { result, stderr } = await project.report(['audit', '--against', 'corpus.txt'], { env });
  const seconds = (performance.now() - start) / 1000;
  project.remove();
  const ids: number[] = leaksIn(result).map((leak) => Number(leak.case));
  const found = ids.filter((id) => id < PLANTED).length;
  return [
    name,
    cases,
    megabytes,
    seconds.toFixed(1),
    (Number(stderr) / 1e6).toFixed(1),
    `${found} of ${PLANTED}`,
    ids.length - found,
  ].map(String);
}

function leaksIn({ findings }: { findings: { leak?: { case: string } }[] }): { case: string }[] {
  return findings.flatMap(({ leak }) => leak ?? []);
}

const rows: string[][] = [];
for (const scale of [0.25, 0.5, 1, 2]) rows.push(await measure('prose', 10_000 * scale, 50 * scale, prose));
rows.push(await measure('prose of 200 words', 10_000, 50, prose, 200));
rows.push(await measure('one template', 10_000, 50, templated));
printTable('Planted leaks', ['Text', 'Cases', 'MB', 'Seconds', 'CPU seconds', 'Found', 'Others raised'], rows);

if (existsSync(CONFIGS)) {
  const audited: string[][] = [];
  for (const config of globSync('*/**/{promptfooconfig*,[0-9]*,feedback-validation}.yaml', { cwd: CONFIGS }).sort()) {
    const project = new Project();
    const { result, stderr } = await project.report(['audit', '-r', 'echo', '-c', `${CONFIGS}/${config}`]);
    project.remove();
    const leaks = result
      ? leaksIn(result)
          .map((leak) => JSON.stringify(leak))
          .join(' ') || 'none'
      : (stderr.split('\n')[0] ?? '');
    audited.push([dirname(config), String(result?.cases ?? '–'), leaks]);
  }
  printTable('Public configs', ['Config', 'Cases', 'Leaks'], audited);
}
