import { withFiles } from '../../providers/files.ts';
import { Origin, refuse } from '../../support/problems.ts';
import { isMisspelling } from '../../support/validate.ts';
import { type Fields, isFields } from '../../support/values.ts';
import { fieldOf, itemsOf, parseDocument, type Written } from '../documents.ts';
import { checkExtent, figure, LIMITS } from '../limits.ts';
import { withReferences } from '../references.ts';
import { callScript, isScriptPath } from '../scripts.ts';
import { Columns } from '../tables/columns.ts';
import * as tables from '../tables/rows.ts';
import type { Workspace } from '../workspace.ts';

export interface CaseRow extends Written {
  /** From a data file, whose values are text and never templates. */
  isData: boolean;
}

export interface TableHints {
  /** The variables that the suite's templates use. */
  columns: string[];
  /** Whether `defaultTest` gives every case a check. */
  isChecked: boolean;
}

/** A map with none of these keys, however spelt, is a row of a table. */
const CASE_KEYS = [
  'vars',
  'assert',
  'assertions',
  'expect',
  'rubric',
  'scorer',
  'options',
  'provider',
  'providerOutput',
  'required_keys',
  'max_output_chars',
];

/** Gathers the cases written under a key such as `tests`, and in the files and generators that it names. */
export class CaseSources {
  /** The judges that case files name in their `meta`. */
  readonly judges: Written[] = [];
  readonly #columns: Columns;
  readonly #isCaseKey = new Map<string, boolean>();
  #count = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly hints: TableHints,
  ) {
    this.#columns = new Columns(hints.columns);
  }

  async read(list: Written, open: string[] = []): Promise<CaseRow[]> {
    const lists = await this.workspace.problems.each(itemsOf(list), (item) => this.#readItem(item, open));
    return lists.flat();
  }

  async #readItem({ value, origin }: Written, open: string[]): Promise<CaseRow[]> {
    // A list within the list is what an alias or a $ref to a list leaves.
    if (Array.isArray(value)) return this.read({ value, origin }, open);
    const isGenerator = isFields(value) && typeof value.path === 'string' && !value.vars && !value.assert;
    const reference = isGenerator ? value.path : value;
    if (typeof reference !== 'string') return this.#counted([{ value, origin, isData: false }]);
    if (/^(?!file:)\w+:\/\//.test(reference)) {
      refuse(
        origin,
        `Cases from ${reference} are not supported.`,
        'Commit them as a file, so that base has its own version.',
      );
    }
    if (isScriptPath(reference))
      return this.#generate({ value: reference, origin }, isGenerator ? value.config : undefined);

    const lists: CaseRow[][] = [];
    for (const path of await this.workspace.expand(reference, origin, 'yaml,yml,json,jsonl,csv,tsv,xlsx')) {
      if (open.includes(path)) refuse(origin, 'These case files include each other in a circle.');
      const { errors } = this.workspace.problems;
      const known = errors.length;
      const rows = await this.#readFile(path, origin, [...open, path]);
      if (rows.length === 0 && errors.length === known)
        refuse(origin, `${this.workspace.nameOf(path)} holds no cases.`);
      lists.push(rows);
    }
    return lists.flat();
  }

  async #readFile(path: string, mention: Origin, open: string[]): Promise<CaseRow[]> {
    const { workspace } = this;
    if (isScriptPath(path)) return this.#generate({ value: path, origin: mention });
    if (tables.isTablePath(path))
      return this.#fromTable(await tables.readRows(workspace, path, this.hints.columns, mention));
    if (tables.isJsonLinesPath(path)) return this.#fromItems(tables.readJsonLines(workspace, path, mention), true);
    if (!tables.isDocumentPath(path)) tables.refuseFormat(workspace, path, mention);

    const document = withReferences(workspace, parseDocument(workspace.read(path, mention)));
    const judge = fieldOf(fieldOf(document, 'meta'), 'judge_model');
    if (judge.value) this.judges.push(judge);
    const list = tables.listIn(document);
    if (list !== document) refuseSharedKeys(document);
    const items = itemsOf(list);
    const isPlain = items.every(({ value }) => isFields(value) && !value.path);
    return isPlain ? this.#fromItems(items, false) : this.read(list, open);
  }

  async #generate(script: Written<string>, config?: unknown): Promise<CaseRow[]> {
    const { origin } = script;
    const args = config === undefined ? [] : [withFiles(this.workspace, { value: config, origin })];
    const made = await callScript(this.workspace, script, { args, role: 'data', pythonName: 'generate_tests' });
    if (!Array.isArray(made) || made.length === 0) refuse(origin, `${script.value} returned no list of cases.`);
    checkExtent(made, origin, Number.POSITIVE_INFINITY);
    const name = script.value.replace(/^file:\/\//, '');
    const list = { value: made, origin: new Origin({ name, path: origin.source.path, text: '' }) };
    return this.#fromItems(itemsOf(list), false);
  }

  #fromItems(items: Written[], isData: boolean): CaseRow[] | Promise<CaseRow[]> {
    const isTable = items.every(({ value }) => isFields(value) && this.#isRow(value));
    if (isTable) return this.#fromTable(items.map((item) => tables.rowOf(item, this.#columns)));
    return this.#counted(items.map(({ value, origin }) => ({ value, origin, isData })));
  }

  #isRow(fields: Fields): boolean {
    const keys = Object.keys(fields);
    for (const key of keys) {
      if (!this.#isCaseKey.has(key)) {
        const isColumn = /^(__|expected)/i.test(key) || this.hints.columns.includes(key);
        this.#isCaseKey.set(key, CASE_KEYS.includes(key) || (!isColumn && isMisspelling(key, CASE_KEYS)));
      }
      if (this.#isCaseKey.get(key)) return false;
    }
    return keys.some(
      (key) => !['id', 'description', 'tags', 'metadata', 'threshold', 'input', 'context'].includes(key),
    );
  }

  async #fromTable(rows: tables.Row[]): Promise<CaseRow[]> {
    const { caseOfRow } = await import('./table-case.ts');
    return this.workspace.problems.each(this.#counted(rows), (row) => ({
      value: caseOfRow(row, this.hints.isChecked),
      origin: row.origin,
      isData: true,
    }));
  }

  #counted<T extends { origin: Origin }>(rows: T[]): T[] {
    this.#count += rows.length;
    requireFewEnough(this.#count, rows[0]?.origin);
    return rows;
  }
}

/** Beside a file's list of cases, they would apply to none of them. */
function refuseSharedKeys({ value, origin }: Written): void {
  if (Object(value).defaultTest)
    refuse(origin.at('defaultTest'), '"defaultTest" belongs in the config, not in a file of cases.');
  const key = ['assert', 'expect', 'rubric', 'options', 'scenarios'].find((name) => Object(value)[name]);
  if (key)
    refuse(origin.at(key), `"${key}" is outside every case.`, 'Indent it under its case, or move it to the config.');
}

export function requireFewEnough(count: number, origin: Origin | undefined): void {
  if (count > LIMITS.cases) refuse(origin, `The suite has more than ${figure(LIMITS.cases)} cases.`, 'Split it.');
}
