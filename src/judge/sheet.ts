/** A sheet of stored answers, for people to label and `calibrate` to read back. */

import { existsSync } from 'node:fs';
import { extname, resolve } from 'node:path';
import { KeptAnswers } from '../baseline/kept-answers.ts';
import { singleChecks } from '../checks/check.ts';
import { contextText, inputOf } from '../checks/judge.ts';
import { readBaseline } from '../records/baseline.ts';
import { writeReport } from '../report/files/write.ts';
import type { RunOptions } from '../run/options.ts';
import { openSampler } from '../run/sampler.ts';
import { loadHead } from '../run/side.ts';
import { selectSubset } from '../run/subset.ts';
import { prepareTrials } from '../run/trial.ts';
import type { Case } from '../suite/suite.ts';
import { withCleanup } from '../support/cleanup.ts';
import { rankOf } from '../support/numbers.ts';
import { refuse } from '../support/problems.ts';
import { redact } from '../support/secrets.ts';
import { asList, asText, mapStrings } from '../support/values.ts';

export interface SheetOptions extends RunOptions {
  file: string;
  /** At most. */
  rows?: number;
}

const COLUMNS = ['id', 'input', 'context', 'output', 'rubric', 'label'] as const;
type SheetRow = Record<(typeof COLUMNS)[number], string>;

const DEFAULT_ROWS = 50;
const SLOTS_READ = 10;
const RUBRIC_TYPES = /(llm-rubric|closedqa|g-eval)$/;
const LONGEST_CELL = 32_767;

const WRITERS: Record<string, (rows: SheetRow[]) => Promise<string | Buffer>> = {
  // Excel needs the byte order mark to read Chinese.
  '.csv': async (rows) =>
    `\ufeff${(await import('papaparse')).default.unparse(rows, { escapeFormulae: /^[=+\-@\t\r]/ })}\r\n`,
  '.xlsx': workbookOf,
  '.jsonl': async (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join(''),
  '.json': async (rows) => `${JSON.stringify(rows, null, 2)}\n`,
  '.yaml': async (rows) => (await import('yaml')).stringify(rows),
};

/** Calls no model. The judge's verdicts are left out, so that they sway nobody. */
export function exportSheet(options: SheetOptions): Promise<{ file: string; rows: number; lang: 'en' | 'zh' }> {
  return withCleanup(async (defer) => {
    const { file, rows: most = DEFAULT_ROWS } = options;
    const write =
      WRITERS[extname(file).toLowerCase()] ??
      refuse(
        undefined,
        `Can't tell the format of ${file}.`,
        `End the name with one of: ${Object.keys(WRITERS).join(', ')}.`,
      );
    const side = await loadHead(options, defer);
    const { suite } = side;
    const path = resolve(suite.workspace.cwd, file);
    if (existsSync(path)) refuse(undefined, `${file} exists, and may hold labels.`, 'Give another name.');
    const cases = selectSubset(suite.cases, ({ tags }) => tags, options.subset).filter(
      (it) => rubricsOf(it).length > 0,
    );
    if (cases.length === 0) refuse(undefined, 'No case has a rubric, so there is nothing to label.');

    const sampler = await openSampler(suite, options, defer);
    const kept = new KeptAnswers(sampler.store, readBaseline(suite));
    const trials = (await prepareTrials(side, cases)).sort((a, b) => rankOf(a.testCase.id) - rankOf(b.testCase.id));
    const byTrial: SheetRow[][] = [];
    for (const trial of trials) {
      if (byTrial.length === most) break;
      const { testCase, target } = trial;
      const stored = await Promise.all(Array.from({ length: SLOTS_READ }, (_, slot) => sampler.stored(trial, slot)));
      const earlier = (await kept.get(target.label, testCase.id))?.samples.map(({ answer }) => answer) ?? [];
      const outputs = new Set([...stored, ...earlier].flatMap((answer) => answer?.output ?? []));
      if (outputs.size > 0) byTrial.push([...outputs].flatMap((output) => rowsOf(testCase, output)));
    }
    if (byTrial.length === 0)
      refuse(
        undefined,
        'No answer to a case with a rubric is stored.',
        'Run "evalatch eval" or "evalatch baseline" first.',
      );

    // One answer of every case before a second of any.
    const inTurns = byTrial.flatMap((own) => own.map((row, turn) => ({ row, turn }))).sort((a, b) => a.turn - b.turn);
    const distinct = new Map(inTurns.map(({ row }) => [JSON.stringify(row), row]));
    const rows = mapStrings([...distinct.values()].slice(0, most), redact) as SheetRow[];
    writeReport(path, await write(rows));
    return { file, rows: rows.length, lang: suite.lang };
  });
}

function rubricsOf({ checks }: Case): string[] {
  const judged = singleChecks(checks).filter(({ type }) => RUBRIC_TYPES.test(type));
  return judged.flatMap(({ written }) => asList(written.value).map(asText)).filter(Boolean);
}

function rowsOf(testCase: Case, output: string): SheetRow[] {
  const material = { id: testCase.name, input: inputOf(testCase), context: contextText(testCase.vars.context), output };
  return rubricsOf(testCase).map((rubric) => ({ ...material, rubric, label: '' }));
}

async function workbookOf(rows: SheetRow[]): Promise<Buffer> {
  const long = rows.find((row) => Object.values(row).some(({ length }) => length > LONGEST_CELL));
  if (long) refuse(undefined, `A text of "${long.id}" is too long for a cell of a workbook.`, 'Export to .jsonl.');
  const { default: writeWorkbook } = await import('write-excel-file/node');
  const header = COLUMNS.map((value) => ({ value, fontWeight: 'bold' as const }));
  const cells = rows.map((row) => COLUMNS.map((column) => ({ value: row[column], type: String, wrap: true })));
  const columns = [16, 40, 30, 60, 40, 10].map((width) => ({ width }));
  return writeWorkbook([header, ...cells], { columns, stickyRowsCount: 1 }).toBuffer();
}
