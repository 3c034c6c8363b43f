import { isUtf8 } from 'node:buffer';
import { isScriptPath } from '../../suite/scripts.ts';
import { excerpt } from '../../text/excerpt.ts';
import type { Hunk } from '../result.ts';
import type { Cut, Draft } from './draft.ts';
import { hasText, lineDraft } from './lines.ts';
import { type Meaning, structuredDraft } from './structure.ts';

/** One file of the change. A side that lacks it has no bytes. */
export interface Versions {
  /** From the top folder. */
  path: string;
  base?: Buffer;
  head?: Buffer;
}

export interface ChangedFile extends Versions {
  cuts: Cut[];
  /** `undefined` where reverting removes the file. */
  render(reverted: ReadonlySet<Cut>): Buffer | undefined;
}

export interface Role {
  /** For a YAML or JSON file. Without one, it is split by its lines. */
  meaning?: Meaning;
  /** It also holds part of the yardstick, so only what `meaning` admits may be reverted. */
  isMixed: boolean;
  isPrompt: boolean;
}

const STRUCTURED = /\.(ya?ml|json)$/i;
const PROSE = /\.(txt|mdx?|j2|jinja2?|njk|liquid|hbs|mustache|tmpl|prompty?|rst|html?|xml|[ct]sv|jsonl)$/i;
const LARGEST_SPLIT = 2 ** 21;
const MOST_HUNKS = 1000;
const LINES_SHOWN = 20;
const LINE_SHOWN = 500;
const BOM = '\ufeff';

export function splitFile(versions: Versions, role: Role): ChangedFile {
  const [base, head] = [textOf(versions.base), textOf(versions.head)];
  if (base === undefined || head === undefined) return wholeFile(versions);
  // Hunks are found in plain text, and variants written the way that head's file is saved.
  const usesCrlf = head.includes('\r\n') && !/(?<!\r)\n/.test(head);
  const isUniform = usesCrlf || !head.includes('\r\n');
  const plain = (text: string): string => (isUniform ? text.replaceAll('\r\n', '\n') : text).replace(/^\ufeff/, '');
  const saved = (text: string): string =>
    (head.startsWith(BOM) ? BOM : '') + (usesCrlf ? text.replaceAll('\n', '\r\n') : text);
  const draft = draftOf(versions.path, plain(base), plain(head), role);
  if (!draft) return wholeFile(versions);
  return { ...versions, cuts: draft.cuts, render: (reverted) => Buffer.from(saved(draft.render(reverted))) };
}

function draftOf(path: string, base: string, head: string, { meaning, isMixed, isPrompt }: Role): Draft | undefined {
  if (!isMixed && base.length + head.length > LARGEST_SPLIT) return undefined;
  const byValue = meaning && STRUCTURED.test(path) ? structuredDraft(base, head, meaning) : undefined;
  const draft = byValue ?? lineDraft(base, head, { isCode: isPrompt ? isScriptPath(path) : !PROSE.test(path) });
  return isMixed || draft.cuts.length <= MOST_HUNKS ? draft : undefined;
}

export function wholeFile(versions: Versions): ChangedFile {
  const { base, head } = versions;
  const linesOf = (bytes?: Buffer): string[] => textOf(bytes)?.split(/\r?\n/, LINES_SHOWN + 1) ?? [];
  const cut: Cut = { kind: 'file', line: head && 1, removed: linesOf(base), added: linesOf(head) };
  return { ...versions, cuts: [cut], render: (reverted) => (reverted.has(cut) ? base : head) };
}

export function textOf(bytes: Buffer | undefined): string | undefined {
  return bytes && isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
}

/** As reports show it. */
export function shownHunk(file: string, cut: Cut): Hunk {
  const shown = (all: string[]): string[] => {
    const lines = all.slice(all.findIndex(hasText), all.findLastIndex(hasText) + 1);
    const kept = lines.slice(0, LINES_SHOWN).map((line) => excerpt(line.replace(/\r$/, ''), LINE_SHOWN));
    return lines.length > LINES_SHOWN ? [...kept, '…'] : kept;
  };
  return { file, ...cut, removed: shown(cut.removed), added: shown(cut.added) };
}
