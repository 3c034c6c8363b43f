import { strFromU8, unzipSync, zipSync } from 'fflate';
import readWorkbook from 'read-excel-file/node';
import { InputError, messageOf, Origin, refuse, type Source } from '../../support/problems.ts';
import { figure, LIMITS } from '../limits.ts';
import type { Workspace } from '../workspace.ts';
import type { Columns } from './columns.ts';
import { findHeader, isBlank, type Line } from './grid.ts';
import { cellAt, type Layout, layoutOf } from './sheet-layout.ts';

type Parts = Record<string, Uint8Array>;

/** A spreadsheet keeps 15 digits of a number. This many, before zeros, are what is left of a longer one. */
const CUT_DIGITS = 13;

/** A number as the file has it. */
class Figure {
  constructor(readonly text: string) {}
}

/** The lines of the sheet that is wanted, by name or number; else of the first with the most expected columns. */
export async function sheetLines(
  { problems }: Workspace,
  { source, bytes, wanted }: { source: Source; bytes: Buffer; wanted?: string },
  columns: Columns,
): Promise<Line[]> {
  const origin = new Origin(source);
  const { parts, book } = await readBook(bytes, origin);
  const sheets = book.map(({ sheet: name, data }, position) => {
    const lines = data
      .map((cells, index) => ({ cells: cells.map(textOf), number: index + 1 }))
      .filter(({ cells }) => !cells.every(isBlank));
    const { index, matches } = findHeader(lines, columns);
    const read = (): Line[] => {
      refuseCutNumbers(source, lines.slice(index + 1), data);
      return asShown(source, lines, index, layoutOf(parts, position));
    };
    return { name, read, matches: lines.length > 0 ? matches : -1 };
  });
  if (wanted) {
    const sheet = sheets.find(({ name }) => name === wanted) ?? sheets[Number(wanted) - 1];
    const fix = `Its sheets are: ${sheets.map(({ name }) => name).join(', ')}.`;
    return sheet?.read() ?? refuse(origin, `There is no sheet "${wanted}".`, fix);
  }
  const [best, next] = sheets.sort((a, b) => b.matches - a.matches);
  if (best && next && next.matches > 0 && next.matches === best.matches) {
    const fix = `Add #${next.name} to the path to read that one, or #${best.name} to say that this one is meant.`;
    problems.warnings.push({ origin, message: `Only the sheet "${best.name}" is read, not "${next.name}".`, fix });
  }
  return best?.read() ?? [];
}

/** Gives each row the value of a cell that is merged over it. A title above the header may be anything. */
function asShown(source: Source, lines: Line[], headerIndex: number, { merges, unknown }: Layout): Line[] {
  const { number: top = 0, cells: names = [] } = lines[headerIndex] ?? {};
  const formula = unknown.find(({ row }) => !(row < top));
  if (formula) {
    const fix = 'Open the file in a spreadsheet program and save it, or replace the formula with its value.';
    refuse(new Origin(source, [], formula.row), `The formula in ${formula.name} has no stored value.`, fix);
  }
  const byNumber = new Map(lines.map(({ number, cells }) => [number, cells]));
  for (const { first, last } of merges.filter((merge) => merge.first.row > top)) {
    const text = byNumber.get(first.row)?.[first.column - 1];
    if (!text) continue;
    const spanned = names.slice(first.column - 1, last.column).filter((name) => !isBlank(name));
    if (spanned.length > 1 && !spanned.every((name) => /^\s*__expected/i.test(name))) {
      const message = `${first.name}:${last.name} is merged over the columns ${spanned.join(', ')}.`;
      refuse(new Origin(source, [], first.row), message, 'Give each column its own cell, or remove the row.');
    }
    for (let row = first.row + 1; row <= Math.min(last.row, lines.at(-1)?.number ?? 0); row++)
      byNumber.get(row)?.splice(first.column - 1, 1, text);
  }
  return lines;
}

function refuseCutNumbers(source: Source, body: readonly Line[], data: unknown[][]): void {
  for (const { number } of body) {
    const cut = data[number - 1]?.find((cell) => cell instanceof Figure && isCut(cell));
    if (!cut) continue;
    const message = `The number ${textOf(cut)} has lost its last digits: a spreadsheet keeps only 15.`;
    refuse(new Origin(source, [], number), message, 'Format the cell as text, and enter it again.');
  }
}

function isCut(figure: Figure): boolean {
  const size = Math.abs(Number(figure.text));
  return size >= 1e15 && !isExact(figure) && size.toExponential().indexOf('e') > CUT_DIGITS;
}

/** A script wrote more digits than a spreadsheet keeps, and not by way of a rounded double. */
function isExact({ text }: Figure): boolean {
  const value = Number(text);
  return /^-?\d{15,}[1-9]0*$/.test(text) && (Number.isSafeInteger(value) || String(value) !== text);
}

async function readBook(
  bytes: Buffer,
  origin: Origin,
): Promise<{ parts: Parts; book: { sheet: string; data: unknown[][] }[] }> {
  try {
    const parts = checkedParts(bytes, origin);
    const archive = Buffer.from(zipSync(parts, { level: 0 }));
    return { parts, book: await readWorkbook(archive, { trim: false, parseNumber: (text) => new Figure(text) }) };
  } catch (error) {
    if (error instanceof InputError) throw error;
    return refuse(origin, `Can't read this workbook: ${messageOf(error)}.`, 'Save it as .xlsx, without a password.');
  }
}

/** The reader has no limits of its own, so it gets an archive whose every part has been unpacked and measured. */
function checkedParts(bytes: Buffer, origin: Origin): Parts {
  let size = 0;
  const parts = unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (!/\.(xml|rels)$/.test(name)) return false;
      size += originalSize;
      if (size <= LIMITS.unzippedBytes) return true;
      return refuse(origin, `This workbook unpacks to more than ${LIMITS.unzippedBytes / 2 ** 20} MB.`);
    },
  });
  let cells = 0;
  for (const [name, part] of Object.entries(parts)) {
    if (!name.includes('worksheets/')) continue;
    const xml = strFromU8(part);
    cells += extentOf(xml);
    // The reader would make #N/A and its kind empty cells. A CSV export has them as text.
    if (xml.includes(' t="e"')) parts[name] = Buffer.from(xml.replace(/(<c [^<>]*)t="e"/g, '$1t="str"'));
  }
  if (cells > LIMITS.sheetCells) {
    const fix = 'Delete stray cells far below or to the right of the table.';
    refuse(origin, `This workbook spans more than ${figure(LIMITS.sheetCells)} cells.`, fix);
  }
  return parts;
}

function extentOf(xml: string): number {
  let [rows, columns] = [0, 1];
  for (const [, name = ''] of xml.matchAll(/\sr=["']([A-Z]*\d+)/g)) {
    const { row, column } = cellAt(name);
    columns = Math.max(columns, column);
    rows = Math.max(rows, row);
  }
  return rows * columns;
}

/** A cell as a CSV export has it, with dates in ISO form. */
function textOf(cell: unknown): string {
  if (cell instanceof Figure) return isExact(cell) ? cell.text : String(Number(Number(cell.text).toPrecision(15)));
  if (!(cell instanceof Date)) return String(cell ?? '').replaceAll('\r\n', '\n');
  const stamp = new Date(Math.round(cell.getTime() / 1000) * 1000).toJSON() ?? '';
  return stamp.slice(0, 19).replace('T00:00:00', '').replace('T', ' ');
}
