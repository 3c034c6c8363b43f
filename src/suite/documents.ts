import { CORE_SCHEMA, intCoreTag, loadAll, mapTag, mergeTag, NOT_RESOLVED, YAMLException } from 'js-yaml';
import { fromJson, LongInteger, longDigits } from '../support/json.ts';
import { messageOf, Origin, refuse, type Source } from '../support/problems.ts';
import { parseJson } from '../support/values.ts';
import { checkExtent, figure, LIMITS } from './limits.ts';

/** A value, and where it was written. */
export interface Written<T = unknown> {
  value: T;
  origin: Origin;
}

/** Past 2^53, a plain integer keeps its digits. One in another form, such as a hex address, stays the text that it is. */
const exactIntegers: typeof intCoreTag = {
  ...intCoreTag,
  resolve(text, ...rest) {
    const digits = longDigits(text);
    if (digits) return new LongInteger(digits) as never;
    const value = intCoreTag.resolve(text, ...rest);
    return value === NOT_RESOLVED || Number.isSafeInteger(value) ? value : (text as never);
  },
};

const asKey = (key: unknown): unknown => (key instanceof LongInteger ? key.digits : key);
const mapsWithLongKeys: typeof mapTag = {
  ...mapTag,
  addPair: (map, key, value) => mapTag.addPair(map, asKey(key), value),
  has: (map, key) => mapTag.has(map, asKey(key)),
};

const YAML_OPTIONS = {
  schema: CORE_SCHEMA.withTags(mergeTag, exactIntegers, mapsWithLongKeys),
  maxDepth: LIMITS.nesting,
  maxTotalMergeKeys: LIMITS.repeatedValues,
};

/** The likely cause of a syntax error, by what its line looks like. */
const CAUSES: [RegExp, string][] = [
  [/^\s*(\/\/|\/\*)/, 'Remove the comment: JSON has none, and in YAML they start with #.'],
  [/^ *\t/, 'Indent with spaces, not tabs.'],
  [/:[\u00a0\u3000]/, 'Replace the no-break or full-width space after the colon with a plain one.'],
  [/^[\s-]*\w+：/, 'Replace the full-width colon with a plain one and a space.'],
  [/\{\{/, 'Put quotes around a value that starts with {{.'],
  [/: "[^"]*$/, 'Close the quote, or write text that spans lines as a block after |.'],
  [/: [^"'].*: /, 'Put quotes around a value that holds a colon.'],
];

const LINE_CAUSES: [RegExp, string][] = [
  [/^\s*[[{]\s*$/, 'A value that spans lines belongs in a .json file.'],
  [/,\s*([\]}]|$)/, 'Remove the trailing comma.'],
  [/[:,[]\s*(NaN|-?Infinity)\b/, 'JSON has no NaN or Infinity: write null.'],
];

/** Parses a YAML or JSON file. An empty one is `undefined`. */
export function parseDocument(source: Source): Written {
  const origin = new Origin(source);
  const isJson = /\.json$/i.test(source.path);
  const value = (isJson ? parseJson(source.text) : undefined) ?? parseYaml(source, isJson);
  checkExtent(value, origin, source.text.length);
  return { value, origin };
}

/** Broken JSON comes here too: this parser forgives a trailing comma, and knows the line of anything worse. */
function parseYaml(source: Source, isJson: boolean): unknown {
  refuseCodeFence(source);
  const comment = isJson ? /^[ \t]*\/[/*]/m.exec(source.text) : null;
  if (comment) {
    const line = source.text.slice(0, comment.index).split('\n').length;
    refuse(new Origin(source, [], line), 'JSON has no comments.', 'Remove this one, or write the file as YAML.');
  }
  try {
    const documents = loadAll(source.text, YAML_OPTIONS).filter((document) => document !== null);
    return documents.length > 1 ? documents.flat() : documents[0];
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const index = error.mark?.line ?? 0;
    const place = new Origin(source, [], index + 1);
    if (/maxDepth/.test(error.reason)) refuse(place, `Values are nested more than ${LIMITS.nesting} deep.`);
    if (/maxTotal/.test(error.reason)) refuse(place, `<< repeats more than ${figure(LIMITS.repeatedValues)} keys.`);
    const lines = source.text.split('\n', index + 1).slice(-3);
    const fix =
      CAUSES.find(([sign]) => lines.some((line) => sign.test(line)))?.[1] ??
      'Check the indentation, brackets and quotes on this line and the one before.';
    return refuse(place, `Can't parse this file: ${error.reason}.`, fix);
  }
}

export function parseJsonLines(source: Source): Written[] {
  refuseCodeFence(source);
  const values: Written[] = [];
  for (const [index, line] of source.text.split('\n').entries()) {
    if (!line.trim()) continue;
    const origin = new Origin(source, [], index + 1);
    const value = parseLine(line, origin);
    checkExtent(value, origin, line.length);
    values.push({ value, origin });
  }
  return values;
}

function parseLine(line: string, origin: Origin): unknown {
  try {
    return fromJson(line);
  } catch (error) {
    if (/^\s*(\/\/|#)/.test(line)) refuse(origin, 'JSON has no comments.', 'Remove this line.');
    const fix = LINE_CAUSES.find(([sign]) => sign.test(line))?.[1] ?? 'Write one whole JSON value on each line.';
    return refuse(origin, `This line is not JSON: ${messageOf(error)}.`, fix);
  }
}

export function refuseCodeFence(source: Source): void {
  if (!source.text.trimStart().startsWith('```')) return;
  refuse(new Origin(source, [], 1), 'This file is wrapped in a Markdown code fence.', 'Remove the lines with ```.');
}

/** The items of a list, or the one value that stands in place of a list. */
export function itemsOf({ value, origin }: Written): Written[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value)
    ? value.map((item, index) => ({ value: item, origin: origin.at(index) }))
    : [{ value, origin }];
}

export function fieldOf({ value, origin }: Written, key: string): Written {
  return { value: Object(value)[key], origin: origin.at(key) };
}
