/** Keys that are written into the files of a suite. */

import { basename } from 'node:path';
import { singleChecks } from '../checks/check.ts';
import type { Case, Suite } from '../suite/suite.ts';
import { mapStrings, once } from '../support/values.ts';
import type { AuditFinding } from './result.ts';

const SEARCHED_FILE = /\.(ya?ml|json|http|sh|[cm]?[jt]s|py)$/i;
const CODE_FILE = /\.([cm]?[jt]s|py)$/i;

/** The shapes of the keys of OpenAI, Anthropic, Google, Groq, xAI, Hugging Face, AWS and the forges. */
const KNOWN_KEY = /\b(?<value>(?:sk-|gsk_|xai-|hf_|gh[pousr]_|github_pat_|glpat-|AIza)[\w-]{20,}|AKIA[A-Z\d]{16}\b)/g;
const URL_PASSWORD = /:\/\/[^\s:/@]{0,80}:(?<value>[^\s/@{}$]{12,200})@/g;
const SETTING = new RegExp(
  [
    /(?<![\w-])(?<name>[\w-]{0,40}(?:key|token|secret|password)|authorization)/,
    // As in YAML, JSON and a URL; in `getenv(name, default)`; and on a command line.
    /(?:["'\]]{0,2} {0,9}[:=] {0,9}(?:[>|]-?\n\s{1,80})?|["'], ?(?=["'])|(?<=--[\w-]{1,50}) )/,
    // The default for a variable that is not set.
    /(?:["']?\{\{[^}\n]{1,80}default\(|[\w.()"']{1,80} (?:\|\||\?\?|or) )?/,
    /(?<quote>["']?)(?:(?:Bearer|Basic|Token) )?(?<value>[\w+/=.-]{12,})(?=["']?[ \t]*(?:[,;})&#"']|$)| -)/,
  ]
    .map(({ source }) => source)
    .join(''),
  'gim',
);

/** Whatever stands under such a name is a key, unless it says that it is a stand-in. */
const SURE_NAME = /(api[-_]?key|secret|password|authorization)$/i;
/** Other things are called a key or a token too. */
const LIKELY_NAME = /token$|(access|subscription|auth|private|secret)[-_]?key$/i;
const STAND_IN = /(^|[-_])(your|test|fake|mock|dummy|placeholder|changeme)|^[A-Z\d]+(_[A-Z\d]+)+$/i;

/** Names the file, the line and the setting, and never the key. Cases may hold made-up keys as test data. */
export function keysInConfig({ workspace, cases }: Suite): AuditFinding[] {
  const testData = once(() => wordsIn(cases));
  const files = [...workspace.inputs.files].filter((it) => SEARCHED_FILE.test(it) && !basename(it).startsWith('.env'));
  return files.flatMap((path) => {
    const { name: file, text } = workspace.read(path);
    const keys = keysIn(text, CODE_FILE.test(path)).filter(({ value }) =>
      wordsOf(value).some((word) => !testData().has(word)),
    );
    const byLine = new Map<number, AuditFinding>();
    let [line, counted] = [1, 0];
    for (const { name, at } of keys.sort((a, b) => a.at - b.at)) {
      line += text.slice(counted, at).split('\n').length - 1;
      counted = at;
      if (!byLine.has(line)) byLine.set(line, { kind: 'key-in-config', about: name ? [name] : [], file, line });
    }
    return [...byLine.values()];
  });
}

function keysIn(text: string, isCode: boolean): { name?: string; value: string; at: number }[] {
  return [SETTING, KNOWN_KEY, URL_PASSWORD].flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap(({ groups: { name, quote, value = '' } = {}, index: at }) => {
      if (/example|x{6}/i.test(value)) return [];
      if (name === undefined) return looksRandom(value) ? { value, at } : [];
      // In code, a value without quotes is a variable.
      if (isCode && !quote) return [];
      const isSure = SURE_NAME.test(name);
      const isLikely =
        isSure || LIKELY_NAME.test(name) || /^[A-Z\d_]+_KEY$/.test(name) || /[?&]/.test(text[at - 1] ?? '');
      const isKey = looksRandom(value) ? isLikely : isSure && /\d/.test(value) && !STAND_IN.test(value);
      return isKey ? { name, value, at } : [];
    }),
  );
}

/** Unlike a name, it has a long stretch without a break, or keeps switching between digits and the cases of letters. */
function looksRandom(value: string): boolean {
  const switches = value.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  return switches >= 6 || wordsOf(value).some((word) => word.length >= (/\d/.test(word) ? 16 : 24));
}

function wordsOf(text: string): string[] {
  return text.match(/[a-z\d]+/gi) ?? [];
}

function wordsIn(cases: readonly Case[]): Set<string> {
  const words = new Set<string>();
  for (const { written, metadata, checks } of cases) {
    mapStrings([written.values, metadata, singleChecks(checks).map((check) => check.written.value)], (text) => {
      for (const word of wordsOf(text)) words.add(word);
    });
  }
  return words;
}
