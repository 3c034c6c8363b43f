/** Which of base's cases a change edits the input of, and what kind of edit that is. */

import type { Check } from '../checks/check.ts';
import { caseIn } from '../suite/framing.ts';
import type { Case, Suite } from '../suite/suite.ts';
import { asText, canonicalJson, once, without } from '../support/values.ts';
import { words } from '../text/words.ts';
import { pairCases, sentencesOf, Tallies, textsOf } from './case-pairing.ts';

export interface CaseEdit {
  /** Head's version. */
  after: Case;
  /**
   * `instructions`: the question is still there, and what stands around it changed.
   * `question`: the question changed, but no other answer is expected, or many cases got the same edit.
   * `rewrite`: a new question with a new expected answer, which base's checks say nothing about.
   */
  kind: 'instructions' | 'question' | 'rewrite';
}

/** Variables that are no part of the question, by their names. */
const INSTRUCTIONS = /instruct|system|rules|polic|persona|guid|指令|规则/i;
const EXPECTED = /expect|answer|reference|ideal|truth|答案/i;
/** A sentence that this share of the cases have is no one case's question. */
const SHARED = 1 / 4;
/** An edit that this many cases get is one to what they share, and no new question of each. */
const ALIKE = 3;

export function hasSameInput(a: Case, b: Case): boolean {
  return a === b || canonicalJson(a.written.values) === canonicalJson(b.written.values);
}

/** By the id of base's case. */
export function caseEdits(base: Suite, head: Suite): Map<string, CaseEdit> {
  const edits = new Map<string, CaseEdit>();
  if (base === head) return edits;
  const paired = pairCases(base, head);
  const sentences = once(() => new Tallies(base.cases, (testCase) => sentencesOf(textsOf(testCase).values())));
  const isShared = (sentence: string): boolean =>
    sentences().count(sentence) >= Math.max(2, base.cases.length * SHARED);

  const versions = head.cases.flatMap((after) => {
    const before = caseIn(base, after.id) ?? paired.get(after);
    return before ? { before, after } : [];
  });
  const editedAlike = once(() => casesEditedAlike(versions));
  const vocabulary = once(() => new Tallies(base.cases, wordsAsked));
  const isRewritten = (before: Case, after: Case): boolean =>
    expectsAnotherAnswer(before, after) && !(editedAlike().has(after) && keepsOwnWords(before, after, vocabulary()));

  for (const { before, after } of versions) {
    if (!hasSameInput(before, after)) {
      const kind = keepsQuestion(before, after, isShared)
        ? 'instructions'
        : isRewritten(before, after)
          ? 'rewrite'
          : 'question';
      edits.set(before.id, { after, kind });
      continue;
    }
    // The earlier turns of a conversation are part of a case's input.
    const turns = before.earlier ? [before.earlier.previous, ...before.earlier.stored.values()] : [];
    const kinds = turns.flatMap((turn) => (turn && edits.get(turn.id)?.kind) ?? []);
    if (kinds.length > 0) edits.set(before.id, { after, kind: kinds.includes('rewrite') ? 'rewrite' : 'instructions' });
  }
  return edits;
}

/** Head's cases that gain or lose the same sentence, or whose variable trades the very same words, as many others. */
function casesEditedAlike(versions: { before: Case; after: Case }[]): Set<Case> {
  const changes = new Map<Case, string[]>();
  for (const { before, after } of versions)
    if (!hasSameInput(before, after)) changes.set(after, changesOf(before, after));
  const tallies = new Tallies([...changes.keys()], (testCase) => changes.get(testCase) ?? []);
  return new Set([...changes].flatMap(([after, own]) => (own.some((it) => tallies.count(it) >= ALIKE) ? after : [])));
}

/** Tells an edited case from a new one under an old id, which may share a topic or a document with others. */
function keepsOwnWords(before: Case, after: Case, vocabulary: Tallies): boolean {
  const own = wordsAsked(before).filter((word) => vocabulary.count(word) < ALIKE);
  return without(own, wordsAsked(after)).length <= own.length / 2;
}

function wordsAsked(testCase: Case): string[] {
  return [...textsOf(testCase)].flatMap(([name, text]) => (EXPECTED.test(name) ? [] : words(text)));
}

function changesOf(before: Case, after: Case): string[] {
  const [was, is] = [textsOf(before), textsOf(after)];
  return [...new Set([...was.keys(), ...is.keys()])].flatMap((name) => {
    const [from, to] = [was.get(name) ?? '', is.get(name) ?? ''];
    if (from === to || EXPECTED.test(name)) return [];
    const differences = (split: (text: string) => string[]): string[] => {
      const [one, other] = [new Set(split(from)), new Set(split(to))];
      return [
        ...[...one].flatMap((part) => (other.has(part) ? [] : `-${part}`)),
        ...[...other].flatMap((part) => (one.has(part) ? [] : `+${part}`)),
      ];
    };
    return [...differences((text) => sentencesOf([text])), `words ${differences(words).sort()}`];
  });
}

function keepsQuestion(before: Case, after: Case, isShared: (sentence: string) => boolean): boolean {
  const texts = [...textsOf(before)].flatMap(([name, text]) =>
    INSTRUCTIONS.test(name) || EXPECTED.test(name) ? [] : text,
  );
  const question = sentencesOf(texts).filter((sentence) => !isShared(sentence));
  const kept = new Set(sentencesOf(textsOf(after).values()));
  return question.length > 0 && question.every((sentence) => kept.has(sentence));
}

/** A check that is dropped, or that asks for a part of what it did, expects nothing new. */
function expectsAnotherAnswer(before: Case, after: Case): boolean {
  const expectedOnlyBy = (own: Case, other: Case): string[] => [
    ...own.checks.filter(({ key }) => !other.checks.some((it) => it.key === key)).flatMap(wordsExpected),
    // A script or a judge may read it from a variable.
    ...[...textsOf(own)].flatMap(([name, text]) =>
      EXPECTED.test(name) && text !== textsOf(other).get(name) ? words(text) : [],
    ),
  ];
  const lost = expectedOnlyBy(before, after);
  return lost.length > 0 && without(expectedOnlyBy(after, before), lost).length > 0;
}

function wordsExpected({ method, written, type, isNegated }: Check): string[] {
  if ('checks' in method) return method.checks.flatMap(wordsExpected);
  const value = asText(written.value);
  const parts = type === 'equals' || words(value).length === 0 ? [value] : words(value);
  return parts.filter(Boolean).map((part) => `${isNegated} ${part}`);
}
