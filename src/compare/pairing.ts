/** Finds each case of one run in the other. */

import { modelLikeness } from '../run/likeness.ts';
import { type Kind, match, type Pairing } from '../run/pairing.ts';
import { groupBy } from '../support/values.ts';
import { Namesakes } from '../text/namesakes.ts';
import { similarity } from '../text/similarity.ts';
import type { RecordedCase, RecordedTarget, Recording } from './recording.ts';

/** A side is absent where its run lacks the target or the case. */
export interface Pair<T> {
  base?: T;
  head?: T;
}

export interface PairedTargets extends Pair<RecordedTarget> {
  /** Where no name tied the two together. */
  by?: Pairing['by'];
}

/** A file has only a provider's name, which may be a label that says nothing of its service. So all are one family. */
const PROVIDERS: Kind<string> = { nameOf: String, likeness: modelLikeness, familyOf: () => '' };

export function pairTargets(base: Recording, head: Recording): PairedTargets[] {
  const [before, after] = [namedApart(base), namedApart(head)];
  const pairNames = (part: 'prompt' | 'provider', kind: Kind<string>) => {
    const namesIn = (targets: RecordedTarget[]): string[] => [...new Set(targets.map((target) => target[part]))];
    return match(namesIn(before), namesIn(after), kind, [String]);
  };
  const texts = new Map([...before, ...after].map(({ prompt, template }) => [prompt, template ?? prompt]));
  const likeness = (a: string, b: string): number => similarity(texts.get(a) ?? a, texts.get(b) ?? b);
  const prompts = pairNames('prompt', { ...PROVIDERS, likeness });
  const providers = pairNames('provider', PROVIDERS);
  const matches = new Map<RecordedTarget, RecordedTarget | undefined>();
  for (const target of after) {
    const [prompt, provider] = [prompts.pairs.get(target.prompt), providers.pairs.get(target.provider)];
    matches.set(
      target,
      before.find((other) => other.prompt === prompt && other.provider === provider),
    );
  }
  return pairsOf(before, after, matches).map((pair) => {
    const isGuessed = pair.head && (prompts.how.has(pair.head.prompt) || providers.how.has(pair.head.provider));
    return isGuessed ? { ...pair, by: 'likeness' } : pair;
  });
}

/** Two targets that a file gives the same names, such as one model at two temperatures, go by their order. */
function namedApart({ targets }: Recording): RecordedTarget[] {
  const namesakes = new Namesakes();
  return [...targets.values()]
    .sort((a, b) => a.key.localeCompare(b.key, 'en', { numeric: true }))
    .map((target) => {
      const suffix = namesakes.suffixFor(JSON.stringify([target.prompt, target.provider]));
      return suffix ? { ...target, provider: `${target.provider}${suffix}` } : target;
    });
}

type Mark = (one: RecordedCase) => string | undefined;

/** Cases that agree in all of a mark with `inOrder` pair by their order. Any other mark must single one out. */
const MARKS: { of: Mark; inOrder?: boolean }[] = [
  { of: ({ marks }) => marks.id },
  { of: ({ marks, checks }) => marks.inputAndTitle && `${marks.inputAndTitle} ${checks}`, inOrder: true },
  { of: ({ marks }) => marks.inputAndTitle, inOrder: true },
  { of: ({ marks }) => marks.input },
  { of: ({ marks }) => marks.title },
];

export function pairCases({ base, head }: Pair<RecordedTarget>): Pair<RecordedCase>[] {
  const [before = [], after = []] = [base, head].map((target) => [...(target?.cases.values() ?? [])]);
  const matches = new Map<RecordedCase, RecordedCase>();
  const unpaired = new Set(before);
  for (const { of, inOrder } of MARKS) {
    const candidates = groupBy(unpaired, of);
    const rest = after.filter((one) => !matches.has(one));
    for (const [mark, group] of groupBy(rest, of)) {
      if (mark === undefined) continue;
      const others = candidates.get(mark) ?? [];
      if (others.length !== group.length || (group.length > 1 && !inOrder)) continue;
      for (const [index, other] of others.entries()) {
        matches.set(group[index] as RecordedCase, other);
        unpaired.delete(other);
      }
    }
  }
  return pairsOf(before, after, matches);
}

function pairsOf<T>(before: T[], after: T[], matches: Map<T, T | undefined>): Pair<T>[] {
  const matched = new Set(matches.values());
  return [
    ...after.map((head) => ({ base: matches.get(head), head })),
    ...before.filter((base) => !matched.has(base)).map((base) => ({ base })),
  ];
}
