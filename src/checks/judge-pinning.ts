/** Which model names a provider may point at another model without notice. */

import { endOf, snapshotOf } from '../providers/models/catalog.ts';
import type { Provider } from '../providers/provider.ts';
import type { Problem } from '../support/problems.ts';

const DATED = /[-@](\d{4}-\d\d-\d\d|\d{8}|\d{4})(?![\da-z])/;
const FLOATING = [
  /(^|[-:])latest$/,
  // OpenAI's newest models have no dated id to move to.
  /^(chatgpt|gpt-(?!oss|5\.6-|[6-9])|o\d)/,
  // From 4.6 on, Anthropic's ids are pinned without a date.
  /^claude-(\d|[a-z]+-[34](?![-.][6-9]))/,
  /^gemini-.*(preview|exp)/,
  /^qwen[\d.]*-(max|plus|turbo|flash|long)/,
  /^deepseek-(chat|reasoner|flash|pro)/,
];

/**
 * `undefined` where the judge is pinned, or nothing is known against it. `served` are the models that the provider
 * said it served, of which a dated one with no end date is the best id to pin.
 */
export function floatingAlias(
  { id, model }: Provider,
  served: readonly string[] = [],
): { pinned?: string } | undefined {
  // Routers put the vendor before the name.
  const name = model?.name.replace(/^.*\//, '');
  if (!name) return undefined;
  // A deployment has a name of its owner's choice, and may be set to upgrade by itself.
  if (id.startsWith('azure')) return {};
  if (DATED.test(name) || !FLOATING.some((pattern) => pattern.test(name))) return undefined;
  const stem = name.replace(/-latest$/, '');
  const lasts = (other: string): boolean => !endOf({ id, model: { name: other } });
  const snapshot =
    served.find((other) => other.startsWith(stem) && DATED.test(other) && lasts(other)) ?? snapshotOf(stem);
  return { pinned: snapshot && (id.endsWith(name) ? id.slice(0, -name.length) + snapshot : snapshot) };
}

/** A deployment's name says nothing either way, so only `audit` brings it up. */
export function floatingWarnings(judges: Iterable<Provider>, servedBy?: (judge: Provider) => string[]): Problem[] {
  return [...judges].flatMap((judge) => {
    const alias = judge.id.startsWith('azure') ? undefined : floatingAlias(judge, servedBy?.(judge));
    if (!alias) return [];
    return {
      message: `The judge ${judge.id} is a floating alias: the provider can change the model behind it.`,
      fix: alias.pinned
        ? `Pin it: ${alias.pinned}`
        : 'Use a dated id with no end date if there is one; "evalatch drift" tells when it moves.',
    };
  });
}
