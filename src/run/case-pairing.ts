/** A case with no id of its own gets a new one when its input is edited. This finds the case that it was. */

import { caseIn } from '../suite/framing.ts';
import type { Case, Suite } from '../suite/suite.ts';
import { sumBy } from '../support/numbers.ts';
import { asText, getOrAdd, groupBy } from '../support/values.ts';
import { words } from '../text/words.ts';
import { likest, type Match } from './likeness.ts';

/** How much of what sets a case apart its next version must keep. */
const LEAST_KEPT = 0.4;
/** Each case is held against a bounded number of others, so that the work grows with the suite and no faster. */
const CLUES = 4;
const CASES_PER_CLUE = 12;
const GENERATED_ID = /^case-[\da-f]{12}/;

/** In how many of the cases each trait occurs. */
export class Tallies {
  readonly #counts = new Map<string, number>();

  constructor(
    private readonly cases: readonly Case[],
    traitsOf: (testCase: Case) => Iterable<string>,
  ) {
    for (const testCase of cases)
      for (const trait of new Set(traitsOf(testCase))) this.#counts.set(trait, this.count(trait) + 1);
  }

  count(trait: string): number {
    return this.#counts.get(trait) ?? 0;
  }

  /** Inverse document frequency: next to nothing for what every case has. */
  weight(trait: string): number {
    return Math.log((this.cases.length + 1) / this.count(trait));
  }
}

/** Its own variables, with the files that they name read. */
export function textsOf({ written, vars }: Case): Map<string, string> {
  return new Map(Object.keys(written.values).map((name) => [name, asText(vars[name])]));
}

export function sentencesOf(texts: Iterable<string>): string[] {
  const pieces = [...texts].flatMap((text) => text.split(/\n|(?<=[.!?])\s|(?<=[。！？])/));
  return pieces.map((piece) => piece.trim()).filter(Boolean);
}

/** Maps each case whose id only head has to the case, with an id that only base has, that it is a version of. */
export function pairCases(base: Suite, head: Suite): Map<Case, Case> {
  const gone = base.cases.filter(({ id }) => !caseIn(head, id));
  const added = head.cases.filter(({ id }) => !caseIn(base, id));
  if (gone.length === 0 || added.length === 0) return new Map();

  const known = new Map<Case, Traits>();
  const fields = new Map<string, Field>();
  const fieldOf = (text: string): Field => getOrAdd(fields, text, () => readField(text));
  const traitsOf = (testCase: Case): Traits => getOrAdd(known, testCase, () => readTraits(testCase, fieldOf));
  const tallies = new Tallies(base.cases, (testCase) => traitsOf(testCase).all);
  const matches: Match<Case>[] = [];
  for (const [after, candidates] of candidatesAmong(gone, added, traitsOf)) {
    for (const before of candidates) {
      const isNamedAlike = before.description !== undefined && before.description === after.description;
      const likeness = shareKept(traitsOf(before), traitsOf(after), tallies) + Number(isNamedAlike);
      if (likeness >= LEAST_KEPT) matches.push({ before, after, likeness });
    }
  }
  const pairs = likest(matches);

  // Nameless cases that give way to as many others, under the same checks, are edited even with no word in common.
  const taken = new Set(pairs.values());
  const leftOf = (cases: Case[]): Map<string, Case[]> =>
    groupBy(
      cases.filter((testCase) => GENERATED_ID.test(testCase.id) && !taken.has(testCase) && !pairs.has(testCase)),
      (testCase) => `${traitsOf(testCase).checks} ${testCase.description}`,
    );
  const left = leftOf(gone);
  for (const [checks, cases] of leftOf(added)) {
    const earlier = left.get(checks);
    if (earlier?.length === cases.length)
      for (const [index, after] of cases.entries()) pairs.set(after, earlier[index] as Case);
  }
  return pairs;
}

interface Field {
  whole: string;
  sentences: string[];
  words: string[];
}

interface Traits {
  /** Each variable, and the checks as one more. */
  fields: Field[];
  checks: string;
  sentences: string[];
  all: Set<string>;
}

function readField(text: string): Field {
  return { whole: `text ${text}`, sentences: sentencesOf([text]), words: [...new Set(words(text))] };
}

function readTraits(testCase: Case, fieldOf: (text: string) => Field): Traits {
  const texts = [...textsOf(testCase).values()];
  const checks = `checks ${testCase.checks.map(({ key }) => key)}`;
  const fields = [...texts.map(fieldOf), { whole: checks, sentences: [], words: [] }];
  const all = new Set(fields.flatMap((field) => [field.whole, ...field.sentences, ...field.words]));
  if (testCase.description) all.add(`description ${testCase.description}`);
  return { fields, checks, sentences: fields.flatMap(({ sentences }) => sentences), all };
}

/** From 0 to 1. A field counts as much as it tells the case from the others, and so does a word within its field. */
function shareKept({ fields }: Traits, { all }: Traits, tallies: Tallies): number {
  function keptOf(field: Field): number {
    if (all.has(field.whole)) return 1;
    const share = weightedMean(field.words, (word) => [tallies.weight(word), Number(all.has(word))]);
    const hasOwnSentence = field.sentences.some((sentence) => all.has(sentence) && tallies.count(sentence) === 1);
    // Any two texts have a few words in common.
    return hasOwnSentence ? (1 + share) / 2 : share < LEAST_KEPT ? 0 : share;
  }
  return weightedMean(fields, (field) => [tallies.weight(field.whole), keptOf(field)]);
}

function weightedMean<Item>(items: Item[], read: (item: Item) => [weight: number, value: number]): number {
  const pairs = items.map(read);
  return sumBy(pairs, ([weight, value]) => weight * value) / (sumBy(pairs, ([weight]) => weight) || 1);
}

/** For each added case, those that share its rarest traits, or just the sentences that outlive the change. */
function candidatesAmong(gone: Case[], added: Case[], traitsOf: (testCase: Case) => Traits): Map<Case, Set<Case>> {
  const [before, after] = [gone, added].map((cases) => new Set(cases.flatMap((it) => traitsOf(it).sentences)));
  const cluesOf = (testCase: Case): string[] => {
    const { all, sentences } = traitsOf(testCase);
    return [`sentences ${sentences.filter((it) => before?.has(it) && after?.has(it)).sort()}`, ...all];
  };
  const holders = new Map<string, Case[]>();
  for (const testCase of gone) for (const clue of cluesOf(testCase)) getOrAdd(holders, clue, () => []).push(testCase);
  return new Map(
    added.map((testCase) => {
      const lists = cluesOf(testCase).flatMap((clue) => (holders.has(clue) ? [holders.get(clue) ?? []] : []));
      const rarest = lists.sort((a, b) => a.length - b.length).slice(0, CLUES);
      return [testCase, new Set(rarest.flatMap((cases) => cases.slice(0, CASES_PER_CLUE)))];
    }),
  );
}
