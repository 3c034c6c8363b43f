import { serviceOf } from '../providers/models/catalog.ts';
import type { Provider } from '../providers/provider.ts';
import type { Prompt, Suite, Target } from '../suite/suite.ts';
import { redact } from '../support/secrets.ts';
import { asText } from '../support/values.ts';
import { similarity } from '../text/similarity.ts';
import { likest, type Match, modelLikeness } from './likeness.ts';
import { settingsKey } from './trial.ts';

type KeyOf<T> = (item: T) => string | undefined;

/**
 * Maps each item of `after` to its counterpart in `before`: by each key in turn, and then a single leftover
 * on each side is a pair.
 */
function pairUp<T>(before: readonly T[], after: readonly T[], keys: KeyOf<T>[]): Map<T, T> {
  const pairs = new Map<T, T>();
  const unpaired = new Set(before);
  for (const keyOf of [...keys, () => 'leftover']) {
    const rest = after.filter((item) => !pairs.has(item));
    for (const item of rest) {
      const isAlike = (other: T): boolean => keyOf(item) !== undefined && keyOf(other) === keyOf(item);
      const [match, ...rivals] = [...unpaired].filter(isAlike);
      if (match === undefined || rivals.length > 0 || rest.filter(isAlike).length > 1) continue;
      pairs.set(item, match);
      unpaired.delete(match);
    }
  }
  return pairs;
}

/** Two targets that no name tied together. `service`: the model's service settled it. */
export interface Pairing {
  base: string;
  head: string;
  by: 'service' | 'likeness';
}

/** How things of one kind are told apart where their names changed. */
export interface Kind<T> {
  nameOf(item: T): string;
  likeness(a: T, b: T): number;
  /** One that is left over may be a second successor only within its family. */
  familyOf(item: T): string;
}

interface Matched<T> {
  pairs: Map<T, T>;
  /** Only for the pairs that no key tied together. */
  how: Map<T, Pairing['by']>;
}

const PROMPTS: Kind<Prompt> = {
  nameOf: ({ raw }) => raw,
  likeness: (a, b) => similarity(a.raw, b.raw),
  familyOf: () => '',
};

const PROVIDERS: Kind<Provider> = {
  nameOf: (provider) => `${provider.id} ${settingsKey(provider)}`,
  likeness: (a, b) =>
    modelLikeness(a.id, b.id) +
    (similarity(a.label ?? '', b.label ?? '') + similarity(asText(a.settings), asText(b.settings))) / 4,
  familyOf: ({ id, kind }) => (kind === 'model' ? serviceOf(id) : kind),
};

const LABELS: Kind<string> = {
  nameOf: String,
  likeness(a, b) {
    const [one = [], other = []] = [a, b].map((label) => label.split(' → '));
    return modelLikeness(one.pop() ?? '', other.pop() ?? '') + similarity(one.join(), other.join());
  },
  familyOf: () => '',
};

/** Maps each target of `after` to the one of `before` that it continues, past swapped models and reworded prompts. */
export function pairTargets(before: Suite, after: Suite): Map<Target, Target> {
  return matchTargets(before, after).targets;
}

export function matchTargets(before: Suite, after: Suite): { targets: Map<Target, Target>; pairings: Pairing[] } {
  if (before === after) return { targets: new Map(after.targets.map((target) => [target, target])), pairings: [] };
  // The parts of one file are named by their places in it, which say nothing once they move.
  const paths = new Set([...before.prompts, ...after.prompts].map(({ path }) => path));
  const isPart = ({ path = '' }: Prompt): boolean => paths.has(`${path.replace(/#\d+$/, '')}#2`);
  const prompts = match(before.prompts, after.prompts, PROMPTS, [
    (prompt) => (isPart(prompt) && prompt.label?.endsWith(prompt.path ?? '') ? undefined : prompt.label),
    (prompt) => (isPart(prompt) ? undefined : prompt.path),
    numbered(before.prompts, after.prompts, ({ raw }) => raw),
  ]);
  const providers = match(before.providers, after.providers, PROVIDERS, [
    ({ label }) => label,
    numbered(before.providers, after.providers, settingsKey),
    ({ id }) => id,
  ]);
  const targets = new Map<Target, Target>();
  const pairings: Pairing[] = [];
  for (const target of after.targets) {
    const [prompt, provider] = [prompts.pairs.get(target.prompt), providers.pairs.get(target.provider)];
    const earlier = before.targets.find((other) => other.prompt === prompt && other.provider === provider);
    if (!earlier) continue;
    targets.set(target, earlier);
    const by = prompts.how.has(target.prompt) ? 'likeness' : providers.how.get(target.provider);
    if (by) pairings.push({ base: earlier.label, head: target.label, by });
  }
  return { targets, pairings };
}

/** The same for the labels of targets, which are all that a baseline has of them. It has them redacted. */
export function pairLabels(before: readonly string[], after: readonly string[]): Map<string, string> {
  const named = pairUp(before, after, [String, redact]);
  return new Map([...named, ...likest(leftoverMatches(before, after, named, LABELS))]);
}

/**
 * By the keys, and then by likeness. Where several may be the successor of one, each of them is held against it:
 * otherwise a harmless look-alike would let the real successor pass as new.
 */
export function match<T>(before: readonly T[], after: readonly T[], kind: Kind<T>, keys: KeyOf<T>[]): Matched<T> {
  const named = pairUp(before, after, keys);
  const matches = leftoverMatches(before, after, named, kind);
  const guessed = likest(matches);
  const kin = matches.filter((it) => kind.familyOf(it.before) === kind.familyOf(it.after));
  for (const { before: earlier, after: item } of kin.toSorted((a, b) => b.likeness - a.likeness))
    if (!guessed.has(item)) guessed.set(item, earlier);

  const how = new Map<T, Pairing['by']>();
  for (const [item, earlier] of guessed) {
    const [only, rival] = kin.filter((it) => it.after === item || it.before === earlier);
    how.set(item, only?.after === item && only.before === earlier && !rival ? 'service' : 'likeness');
  }
  return { pairs: new Map([...named, ...guessed]), how };
}

/** In the order of their names, so that the order in the config decides no tie. */
function leftoverMatches<T>(before: readonly T[], after: readonly T[], named: Map<T, T>, kind: Kind<T>): Match<T>[] {
  const sorted = (items: T[]): T[] => items.sort((a, b) => (kind.nameOf(a) < kind.nameOf(b) ? -1 : 1));
  const taken = new Set(named.values());
  const rest = sorted(after.filter((item) => !named.has(item)));
  return sorted(before.filter((item) => !taken.has(item))).flatMap((earlier) =>
    rest.map((item) => ({ before: earlier, after: item, likeness: kind.likeness(earlier, item) })),
  );
}

/** Items that are exactly alike pair in their order. */
function numbered<T>(before: readonly T[], after: readonly T[], keyOf: (item: T) => string): KeyOf<T> {
  return (item) => {
    const alike = (before.includes(item) ? before : after).filter((other) => keyOf(other) === keyOf(item));
    return `${alike.indexOf(item)} ${keyOf(item)}`;
  };
}
