/** What of a case must stay unseen, and whether it does. */

import { singleChecks } from '../checks/check.ts';
import type { Case } from '../suite/suite.ts';
import { asList, asText, getOrAdd, isFields, mapStrings, parseJson } from '../support/values.ts';
import { excerpt, oneLine } from '../text/excerpt.ts';
import { CopyFinder } from './copies.ts';
import type { Exposed } from './exposed.ts';
import { lettersOf } from './letters.ts';
import type { Leak } from './result.ts';
import { roleOf } from './variables.ts';

interface Secret {
  testCase: Case;
  /** An `input` may turn out to be a setting. A `question`, being all that its case gives, can't. */
  kind: keyof typeof SHORTEST;
  text: string;
}

/** Marks a case whose text is meant to be in the prompt or the corpus. */
export const LEAK_OK = 'leak-ok';

const WHOLE_ANSWER = /^(equals|similar.*|levenshtein|rouge-.*|bleu|gleu|(model-graded-)?factuality|context-recall)$/;
const EXPECTED_FACT = /^(i?contains(-any|-all)?|starts-with)$/;
/** In bytes of letters: about four, nine and thirteen words, or a third as many Chinese characters. */
const SHORTEST = { question: 16, input: 16, reference: 40, fact: 60 };
/** A prompt gives the words with which to turn a request down, or to say that nothing was found. */
const SET_REPLY = {
  start:
    /^((I.{1,3}m )?sorry|I (can.?t|cannot|can only|do(n.?t| not) (know|have))|(很|非常)?抱歉|对不起|我(无法|不能|只能|不知道))/i,
  longest: 100,
};
const FEWEST_WORDS = 4;
const UNSPACED = /[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]/;

/** Reads each text once, so `exposed` may load them one at a time. */
export async function findLeaks(cases: readonly Case[], exposed: Iterable<Exposed>): Promise<Leak[]> {
  const passages = secretsOf(cases);
  if (passages.length === 0) return [];
  const finder = new CopyFinder(passages.map(({ bytes }) => bytes));
  const best = new Map<Secret, Pick<Leak, 'overlap' | 'foundIn'>>();
  for (const { text, seenWith, placeOf } of exposed) {
    const open = (passage: number): Secret[] =>
      (passages[passage]?.secrets ?? []).filter(
        (it) => best.get(it)?.overlap !== 1 && (seenWith?.has(it.testCase) ?? true),
      );
    for (const { passage, line, overlap } of finder.find(text, (index) => open(index).length > 0)) {
      const foundIn = await placeOf(line);
      for (const secret of open(passage))
        if (overlap > (best.get(secret)?.overlap ?? 0)) best.set(secret, { overlap, foundIn });
    }
  }
  return passages
    .flatMap(({ secrets }) => secrets)
    .flatMap((secret): Leak[] => {
      const { testCase, kind, text } = secret;
      const found = best.get(secret);
      const part = isInput(kind) ? 'input' : 'reference';
      return found
        ? [{ case: testCase.id, name: testCase.name, part, text: oneLine(excerpt(text, 200)), ...found }]
        : [];
    });
}

export function mayLeak({ tags }: Case): boolean {
  return tags.includes(LEAK_OK);
}

function isInput(kind: Secret['kind']): boolean {
  return kind === 'question' || kind === 'input';
}

/** Each distinct passage, with the cases that it belongs to. */
function secretsOf(cases: readonly Case[]): { bytes: Uint8Array; secrets: Secret[] }[] {
  const passages = new Map<string, { bytes: Uint8Array; secrets: Secret[] }>();
  for (const testCase of cases) {
    for (const [kind, text] of textsOf(testCase)) {
      if (Buffer.byteLength(text) < SHORTEST[kind]) continue;
      if (!UNSPACED.test(text) && text.trim().split(/\s+/, FEWEST_WORDS).length < FEWEST_WORDS) continue;
      const { bytes } = lettersOf(text);
      if (bytes.length < SHORTEST[kind]) continue;
      if (!isInput(kind) && bytes.length <= SET_REPLY.longest && SET_REPLY.start.test(text)) continue;
      const { secrets } = getOrAdd(passages, Buffer.from(bytes).toString('latin1'), () => ({ bytes, secrets: [] }));
      if (secrets.at(-1)?.testCase !== testCase) secrets.push({ testCase, kind, text });
    }
  }
  // An answer that many cases expect is a phrase that the prompt must state; an input that most share is a setting.
  const isCommon = (secrets: Secret[]): boolean => {
    const isAny = (kind: Secret['kind']): boolean => secrets.some((it) => it.kind === kind);
    return !isAny('question') && secrets.length > (isAny('input') ? Math.max(1, cases.length / 2) : 2);
  };
  return [...passages.values()].filter(({ secrets }) => !isCommon(secrets));
}

function textsOf({ written, vars, checks }: Case): [Secret['kind'], string][] {
  const texts: [Secret['kind'], string][] = [];
  const names = Object.keys(written.values);
  // A document with no question beside it is what the case asks about.
  const isAlone = names.filter((name) => roleOf(name) !== 'reference').length === 1;
  for (const name of names) {
    const role = roleOf(name);
    if (role === 'examples' || role === 'system' || (role === 'material' && !isAlone)) continue;
    const kind = role === 'reference' ? role : isAlone ? 'question' : 'input';
    mapStrings(usersTurns(vars[name]), (text) => texts.push([kind, text]));
  }
  for (const { type, written: assertion } of singleChecks(checks)) {
    const kind = WHOLE_ANSWER.test(type) ? 'reference' : EXPECTED_FACT.test(type) ? 'fact' : undefined;
    if (kind) for (const value of asList(assertion.value)) texts.push([kind, asText(value)]);
  }
  return texts;
}

/** A chat may be written as JSON. What its other roles say, such as a greeting, may well come from the prompt. */
function usersTurns(value: unknown): unknown {
  const turns = typeof value === 'string' && /^\s*\[\s*\{/.test(value) ? parseJson(value) : value;
  if (!Array.isArray(turns)) return value;
  return turns.filter((turn) => !isFields(turn) || (turn.role !== 'system' && turn.role !== 'assistant'));
}
