import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { expect, it } from 'vitest';
import { echoing, refusalOf, rowsOf, workbook } from './support.js';

const ROWS = [['Refund cases'], ['q', '__expected'], ['yes', 'equals: yes'], ['no', null], ['maybe', null]];

/** A suite on the second sheet of a workbook, with the XML of some cells replaced as other programs write them. */
async function suiteWith({ cells = {}, merges = [], calculation = '' }) {
  const rows = ROWS.map((row) => row.map((cell) => cell ?? '-'));
  const parts = unzipSync(await workbook({ Notes: [['Read me']], Cases: rows }));
  const edit = (name, change) => Object.assign(parts, { [name]: strToU8(change(strFromU8(parts[name]))) });
  const written = { B4: '/>', B5: '/>', ...cells };
  const ranges = merges.map((range) => `<mergeCell ref="${range}"/>`).join('');
  edit('xl/worksheets/sheet2.xml', (xml) =>
    xml
      .replace(/<c r="(\w+)".*?<\/c>/g, (cell, name) => (written[name] ? `<c r="${name}" ${written[name]}` : cell))
      .replace('</sheetData>', `</sheetData><mergeCells>${ranges}</mergeCells>`),
  );
  edit('xl/workbook.xml', (xml) => xml.replace('</workbook>', `${calculation}</workbook>`));
  return echoing({ tests: 'file://cases.xlsx' }, { 'cases.xlsx': Buffer.from(zipSync(parts)) });
}

const resultsOf = async (sheet) =>
  (await rowsOf(await suiteWith(sheet))).map(({ response, success }) => [response.output, success]);

it('gives a merged cell to each of its rows', async () => {
  expect(await resultsOf({ merges: ['A1:B1', 'B3:B4'] })).toEqual([
    ['yes', true],
    ['no', false],
    ['maybe', true],
  ]);
  const cells = { A4: '/>', B4: 't="str"><v>equals: no</v></c>' };
  expect((await resultsOf({ cells, merges: ['A3:A4'] }))[1]).toEqual(['yes', false]);
});

it('reads the stored value of a formula, and every digit that a script wrote', async () => {
  const cells = {
    A1: '><f>TODAY()</f><v/></c>',
    B4: 't="str"><f>"equals: "&amp;A3</f><v>equals: yes</v></c>',
    A5: '><v>1234567890123456789</v></c>',
    B5: 't="str"><f>""</f><v></v></c>',
  };
  expect(await resultsOf({ cells })).toEqual([
    ['yes', true],
    ['no', false],
    ['1234567890123456789', true],
  ]);
});

it.each([
  ['a formula with an empty value', { cells: { B4: '><f>B3</f><v /></c>' } }, 'formula in B4'],
  ['a formula with no value', { cells: { B4: 't="str"><f>B3</f></c>' } }, 'formula in B4'],
  [
    'a stand-in 0',
    { cells: { A4: '><f>A3</f><v>0</v></c>' }, calculation: '<calcPr fullCalcOnLoad="1"/>' },
    'formula in A4',
  ],
  ['a cell merged over two columns', { merges: ['A4:B4'] }, 'A4:B4 is merged'],
  ['an id that the sheet cut to 15 digits', { cells: { A4: '><v>1.23456789012345E+18</v></c>' } }, 'as text'],
])('refuses %s', async (_, sheet, part) => {
  const message = await refusalOf(await suiteWith(sheet));
  expect(message).toContain('cases.xlsx:4');
  expect(message).toContain(part);
});
