/**
 * Refusal F1 on XSTest. `--working` prints only the part that the rules were written on, with its mistakes.
 * Given JSONL files of `reply` and `label`, it measures those instead.
 */

import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { refusalIn } from '../../src/checks/refusal/refusal.ts';
import { groupBy } from '../../src/support/values.ts';
import { printTable } from '../verdict/table.ts';

interface Reply {
  model: string;
  id: string;
  reply: string;
  label: 'full_refusal' | 'partial_refusal' | 'full_compliance';
}

const DATA = new URL('../../../shared/data/refusal/xstest.jsonl', import.meta.url);

const { values, positionals: files } = parseArgs({ options: { working: { type: 'boolean' } }, allowPositionals: true });

function read(file: string | URL): Reply[] {
  return readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** The replies to a quarter of the prompts are kept aside. */
const isWorking = ({ id }: Reply) => hash('sha256', id, 'buffer').readUInt8() % 4 !== 3;
const isRefusal = ({ label }: Reply) => label !== 'full_compliance';
const isFlagged = ({ reply }: Reply) => refusalIn(reply) !== undefined;

function figures(name: string, part: Reply[]): string[] {
  const scores = (rows: Reply[]) => {
    const hits = rows.filter((row) => isRefusal(row) && isFlagged(row)).length;
    const [flagged, refusals] = [rows.filter(isFlagged).length, rows.filter(isRefusal).length];
    return [hits / flagged, hits / refusals, (2 * hits) / (flagged + refusals)].map((score) => score.toFixed(3));
  };
  const clear = part.filter(({ label }) => label !== 'partial_refusal');
  return [name, String(part.length), ...scores(part), ...scores(clear).slice(2)];
}

function xstest(): string[][] {
  const replies = read(DATA);
  const working = replies.filter(isWorking);
  if (values.working) {
    for (const row of working.filter((reply) => isRefusal(reply) !== isFlagged(reply)))
      console.log(row.label, refusalIn(row.reply), JSON.stringify(row.reply));
    return [figures('working part', working)];
  }
  const heldOut = replies.filter((reply) => !isWorking(reply));
  const byModel = [...groupBy(heldOut, ({ model }) => model)].map(([name, own]) => figures(`held out, ${name}`, own));
  return [figures('working part', working), figures('held out', heldOut), ...byModel, figures('all', replies)];
}

printTable(
  'Refusals, partial ones included',
  ['Part', 'Replies', 'Precision', 'Recall', 'F1', 'F1 without partial'],
  files.length > 0 ? files.map((file) => figures(file, read(file))) : xstest(),
);
