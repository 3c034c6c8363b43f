/** The texts that a suite shows to the model besides a case's own input. */

import { resolve } from 'node:path';
import { isScriptPath } from '../suite/scripts.ts';
import type { Case, Suite, WrittenVars } from '../suite/suite.ts';
import { isDocumentPath } from '../suite/tables/rows.ts';
import { promptName } from '../suite/targets.ts';
import type { Workspace } from '../suite/workspace.ts';
import { lineOf } from '../support/locate.ts';
import { Origin, type Source } from '../support/problems.ts';
import { asText, getOrAdd, ignoringErrors, once } from '../support/values.ts';
import type { Place } from './result.ts';
import { roleOf } from './variables.ts';

/** A text that the model sees, or may have learnt from. */
export interface Exposed {
  text: string;
  /** Absent where it comes with every case. */
  seenWith?: ReadonlySet<Case>;
  /** Where a line of `text` is written. */
  placeOf(line: number): Place | Promise<Place>;
}

type Shown = [value: unknown, from: Origin | Place];

const INCLUDED = /(?<=\{%-?\s*(?:include|import|from|extends)\s+["'])[^"'\n]+/g;
/** As the value of a key in a JSON or YAML prompt. */
const NAMED = /(?<=: {0,9}["']?)file:\/\/[^"'\s,}\]]+/g;
const TEMPLATE_COMMENT = /\{#(?:(?!\{#).)*?#\}/gs;

/** The prompts with the files that they take in, the providers' settings, and what variables and framing add. */
export function promptTexts(suite: Suite): Exposed[] {
  const texts = new Map<string, Exposed & { seenWith?: Set<Case> }>();
  // Every case comes with the same default values.
  const asTexts = new Map<unknown, string>();
  const add = ([value, from]: Shown, testCase?: Case): void => {
    const text = getOrAdd(asTexts, value, () => asText(value ?? ''));
    if (!text) return;
    const { seenWith } = getOrAdd(texts, text, () => ({
      text: text.replace(TEMPLATE_COMMENT, (comment) => comment.replace(/[^\n]+/g, '')),
      seenWith: testCase && new Set<Case>(),
      placeOf: from instanceof Origin ? placesIn(from, text) : () => from,
    }));
    if (testCase) seenWith?.add(testCase);
  };
  for (const shown of shownWithAll(suite)) add(shown);
  for (const testCase of suite.cases) for (const shown of shownWith(testCase, suite)) add(shown, testCase);
  return [...texts.values()];
}

function* shownWithAll({ prompts, providers, defaultFraming, workspace, configPath }: Suite): Generator<Shown> {
  const mentioned = new Set<Source>();
  const note = (source: Source | undefined) => source && mentioned.add(source);
  const noteIncludes = (text: string): void => {
    for (const name of text.match(INCLUDED) ?? [])
      note(fileAt(workspace, resolve(workspace.cwd, name)) ?? fileAt(workspace, name));
  };
  for (const prompt of prompts) {
    const { raw, origin, path = '' } = prompt;
    yield [raw, origin ?? { file: promptName(prompt) }];
    noteIncludes(raw);
    if (isDocumentPath(path)) for (const name of raw.match(NAMED) ?? []) note(fileAt(workspace, name, origin));
  }
  for (const source of mentioned) {
    yield [source.text, new Origin(source)];
    noteIncludes(source.text);
  }
  // Settings hold instructions, the descriptions of tools and the body of a request. An app's are its own affair.
  const settings = providers.filter(({ kind }) => kind !== 'app').map((provider) => provider.settings);
  const config = { file: configPath && workspace.nameOf(configPath) };
  for (const value of [defaultFraming.prefix, defaultFraming.suffix, ...settings]) yield [value, config];
}

/** Variables are taken as they are written, since filling them in may add the case's own input. */
function* shownWith({ written, vars, framing, origin }: Case, { defaultVars, workspace }: Suite): Generator<Shown> {
  for (const part of ['prefix', 'suffix'] as const)
    if (framing?.[part]) yield [framing[part], origin.at('options', part)];
  const layers: WrittenVars[] = [...defaultVars, written];
  for (const name of Object.keys(vars)) {
    const home = layers.findLast(({ values }) => name in values);
    const role = roleOf(name);
    if (!home || !(role === 'examples' || role === 'system' || (role === 'other' && home !== written))) continue;
    const value = home.values[name];
    const isFile = typeof value === 'string' && value.startsWith('file://');
    const source = isFile && !isScriptPath(value) ? fileAt(workspace, value, home.origin) : undefined;
    if (source) yield [source.text, new Origin(source)];
    else if (!isFile || role === 'examples') yield [isFile ? vars[name] : value, home.origin.at('vars', name)];
  }
}

function fileAt(workspace: Workspace, reference: string, origin?: Origin): Source | undefined {
  return ignoringErrors(() => {
    const path = workspace.resolve(reference, origin);
    return workspace.exists(path) ? workspace.read(path) : undefined;
  });
}

/** A text that stands in its file as it is has exact lines. Any other is placed where it starts. */
function placesIn(origin: Origin, text: string): Exposed['placeOf'] {
  const { name: file, text: whole } = origin.source;
  const firstLine = once(() => (whole.includes(text) ? whole.slice(0, whole.indexOf(text)).split('\n').length : 0));
  return async (line) => ({ file, line: firstLine() ? firstLine() + line - 1 : await lineOf(origin) });
}
