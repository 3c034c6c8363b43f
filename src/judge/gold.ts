/** Reads answers that were labelled pass or fail. */

import { resolve } from 'node:path';
import { contextText } from '../checks/judge.ts';
import { type Row, readRows } from '../suite/tables/rows.ts';
import type { Workspace } from '../suite/workspace.ts';
import { Origin, type Problem, Problems, refuse } from '../support/problems.ts';
import { asText, type Fields, isFields } from '../support/values.ts';
import { quote } from '../text/excerpt.ts';
import type { Label } from './result.ts';

export interface GoldRow {
  /** Its `id`, else its number. */
  name: string;
  input: string;
  context: string;
  output: string;
  rubric: string;
  label: Label;
  /** All that it has but its label, for a `rubricPrompt` that reads other variables. */
  columns: Fields;
  origin: Origin;
}

export interface Gold {
  path: string;
  rows: GoldRow[];
  warnings: Problem[];
}

/** Each column with its Chinese names. */
const COLUMNS = {
  id: ['编号'],
  input: ['输入'],
  context: ['上下文'],
  output: ['输出', '回答'],
  rubric: ['评分标准', '标准'],
  label: ['标注', '标签'],
};
type Column = keyof typeof COLUMNS;
const REQUIRED: Column[] = ['input', 'output', 'rubric', 'label'];

const PASS = /^(pass(ed)?|true|yes|y|1(\.0+)?|通过|合格|是)$/;
const FAIL = /^(fail(ed)?|false|no|n|0(\.0+)?|不通过|未通过|不合格|失败|否)$/;
/** What keeps a spreadsheet from taking a cell for a formula. */
const FORMULA_GUARD = /^'(?=[=+\-@\t\r])/;
/** With fewer rows of a label, the judge's error rate on it is a guess. */
const FEW_ROWS = 5;

export async function readGold(workspace: Workspace, file: string): Promise<Gold> {
  const path = resolve(workspace.cwd, file);
  const whole = new Origin({ name: workspace.nameOf(path), path, text: '' });
  const written = (await readRows(workspace, path, Object.entries(COLUMNS).flat(2))).map(withVarsSpread);
  const missing = REQUIRED.filter((column) => written.every(({ fields }) => cellOf(fields, column) === undefined));
  if (missing.length > 0) {
    const message =
      written.length > 0 ? `No row has ${missing.map((it) => `"${it}"`).join(' or ')}.` : 'It has no rows.';
    refuse(whole, message, 'Gold rows have input, output, rubric and label (pass or fail).');
  }

  const isLabelled = ({ fields }: Row): boolean => asText(cellOf(fields, 'label') ?? '').trim() !== '';
  const problems = new Problems();
  const labelled = [...written.entries()].filter(([, row]) => isLabelled(row));
  const rows = await problems.each(labelled, ([index, row]) => goldRow(row, index));
  problems.throwIfAny();
  if (rows.length === 0) refuse(whole, 'No row is labelled yet.', 'Write pass or fail under "label".');

  const unlabelled = written.filter((row) => !isLabelled(row));
  const warnings: Problem[] = (['pass', 'fail'] as const)
    .map((label) => ({ label, count: rows.filter((row) => row.label === label).length }))
    .filter(({ count }) => count < FEW_ROWS)
    .map(({ label, count }) => ({
      origin: whole,
      message: `Only ${count} of ${rows.length} rows are labelled ${label}, so a judge that never says "${label}" would hardly lose by it.`,
      fix: `Add answers that should ${label}.`,
    }));
  if (unlabelled[0]) {
    const message = `${unlabelled.length} of ${written.length} rows have no label and were left out.`;
    warnings.unshift({ origin: unlabelled[0].origin, message });
  }
  return { path, rows, warnings };
}

/** In promptfoo's shape of case, the columns stand under `vars` or `metadata`. */
function withVarsSpread({ fields, origin }: Row): Row {
  const { vars, metadata } = fields;
  return { fields: { ...(isFields(metadata) && metadata), ...(isFields(vars) && vars), ...fields }, origin };
}

function namesOf(column: Column): string[] {
  return [column, ...COLUMNS[column]];
}

function cellOf(fields: Fields, column: Column): unknown {
  return namesOf(column)
    .map((name) => fields[name])
    .find((value) => value !== undefined);
}

function goldRow({ fields, origin }: Row, index: number): GoldRow {
  const text = (column: Column): string => asText(cellOf(fields, column) ?? '').replace(FORMULA_GUARD, '');
  const word = text('label').normalize('NFKC').trim().toLowerCase();
  if (!PASS.test(word) && !FAIL.test(word))
    refuse(origin.at('label'), `The label ${quote(text('label'))} is neither pass nor fail.`);
  if (!text('rubric').trim()) refuse(origin, 'This row has no rubric.');
  if (cellOf(fields, 'output') === undefined) refuse(origin, 'This row has no output.');
  return {
    name: text('id').trim() || String(index + 1),
    input: text('input'),
    context: contextText(cellOf(fields, 'context')).replace(FORMULA_GUARD, ''),
    output: text('output'),
    rubric: text('rubric').trim(),
    label: PASS.test(word) ? 'pass' : 'fail',
    columns: Object.fromEntries(Object.entries(fields).filter(([name]) => !namesOf('label').includes(name))),
    origin,
  };
}
