/** The short reports in the formats that are read by programs. */

import { messagesIn } from '../messages/index.ts';
import { type Item, type Outline, problemText, type Section } from '../outline.ts';
import { csv } from './csv.ts';
import { junitXml } from './junit.ts';

/** One test, the verdict, so the file never disagrees with the exit code. */
export function outlineJunit(outline: Outline, createdAt: string): Iterable<string> {
  const { command, verdict, reasons, sections } = outline;
  const kind = verdict === 'block' ? 'failure' : 'error';
  const problem = verdict === 'pass' ? undefined : ({ kind, message: reasons.join(' ') } as const);
  const detail = () => [...reasons, ...sections.flatMap(rowsOf).map((row) => row.join(' | '))].join('\n');
  const name = `evalatch ${command}`;
  return junitXml(name, createdAt, [{ name, cases: [{ name: 'verdict', problem, detail }] }]);
}

/** The verdict, then a row for each line of the report, under the title of its part. */
export function outlineCsv({
  lang,
  command,
  headline,
  reasons,
  totals,
  sections,
  warnings,
}: Outline): Iterable<string> {
  return csv(
    [headline, reasons.join(' '), `evalatch ${command}`],
    [
      ...totals.filter(([, text]) => text),
      ...sections.flatMap(rowsOf),
      ...warnings.map((warning) => [messagesIn(lang).levels.warning, problemText(warning)]),
    ],
  );
}

function rowsOf(section: Section): string[][] {
  const rows = 'items' in section ? section.items.map(cellsOf) : section.table.length > 1 ? section.table : [];
  return rows.map((cells) => [section.title, ...cells]);
}

function cellsOf({ text, details = [] }: Item): string[] {
  return [text, ...details.flatMap(([label, detail]) => (detail ? `${label}: ${detail}` : []))];
}
