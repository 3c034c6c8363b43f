/** What a sheet shows beside the values of its cells, which the workbook reader leaves out. */

import { strFromU8 } from 'fflate';

/** Counted from 1. */
export interface Cell {
  name: string;
  row: number;
  column: number;
}

export interface Layout {
  merges: { first: Cell; last: Cell }[];
  /** Formulas that no spreadsheet program has worked out yet. */
  unknown: Cell[];
}

const FORMULA_CELL = /<(?:\w+:)?c\s([^<>]*)(?<!\/)>\s*<(?:\w+:)?f[\s/>](.*?)<\/(?:\w+:)?c>/gs;

export function cellAt(name: string): Cell {
  const [, letters = '', digits] = /^([A-Z]*)(\d*)/.exec(name) ?? [];
  let column = 0;
  for (const letter of letters) column = column * 26 + letter.charCodeAt(0) - 64;
  return { name, row: Number(digits), column };
}

/** Of the sheet at `index`, from the unpacked parts of a workbook. */
export function layoutOf(parts: Record<string, Uint8Array>, index: number): Layout {
  const textOf = (name: string): string => strFromU8(parts[name] ?? new Uint8Array());
  const book = textOf('xl/workbook.xml');
  const id = attribute(tags(book, 'sheet')[index], '\\w+:id');
  const link = tags(textOf('xl/_rels/workbook.xml.rels'), 'Relationship').find((tag) => attribute(tag, 'Id') === id);
  const xml = textOf(`xl/${attribute(link, 'Target')?.replace(/^\/(xl\/)?/, '')}`);

  // A script that writes formulas may store 0 for each, and ask for all to be worked out on opening.
  const hasStandIns = /fullCalcOnLoad=["'](1|true)/.test(book);
  const unknown: Cell[] = [];
  for (const [, cell, content = ''] of xml.matchAll(FORMULA_CELL)) {
    const stored = /<(?:\w+:)?(?:v|t)(?:\s[^<>]*)?\/?>([^<]*)/.exec(content)?.[1]?.trim();
    const isEmptyText = stored === '' && attribute(cell, 't') === 'str' && !hasStandIns;
    if (stored ? stored === '0' && hasStandIns : !isEmptyText) unknown.push(cellAt(attribute(cell, 'r') ?? ''));
  }
  const merges = tags(xml, 'mergeCell').map((tag) => {
    const [first = '', last = first] = attribute(tag, 'ref')?.split(':') ?? [];
    return { first: cellAt(first), last: cellAt(last) };
  });
  return { merges, unknown };
}

function tags(xml: string, name: string): string[] {
  return xml.match(new RegExp(`<(?:\\w+:)?${name}\\s(?:[^<>"]|"[^"]*")*`, 'g')) ?? [];
}

function attribute(tag: string | undefined, name: string): string | undefined {
  return new RegExp(`(?:^|\\s)${name}=["']([^"']*)`).exec(tag ?? '')?.[1];
}
