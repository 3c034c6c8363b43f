/** Which models evalatch suggests, and when others end. `scripts/update-models.mjs` keeps the table up to date. */

import type { Environment } from '../../workers/user-code.ts';
import type { Provider } from '../provider.ts';
import table from './catalog.json' with { type: 'json' };

export const DEFAULT_EMBEDDER = table.embedder;

const ENDS = new Map(Object.entries<Record<string, string[]>>(table.ends));
/** The other words that an id or a router has for a service. */
const SYNONYMS = new Map([
  ['gemini', 'google'],
  ['azureopenai', 'azure'],
  ['x-ai', 'xai'],
  ['mistralai', 'mistral'],
  ['moonshotai', 'moonshot'],
  ...['alibaba', 'alicloud', 'aliyun', 'dashscope'].map((word) => [word, 'qwen'] as const),
]);
/** These pass on other makers' models under the makers' names. */
const RELAYS = ['openai', 'litellm', 'openrouter'];
/** A name with a size in it is of open weights, which anyone may go on serving. */
const OPEN_WEIGHTS = /\d+b\b/;

/** Pinned, cheap and with no end date, by the key that is set. DeepSeek has no pinned id. */
export function defaultModel(env: Environment = {}): string {
  return String((table.defaults.find(({ key }) => env[key]) ?? table.defaults[0])?.id);
}

/** Whether `former` was the default in an earlier release, where `current` is now. */
export function succeedsAsDefault(current: string, former: string): boolean {
  return table.defaults.some((it) => it.id === current && it.former.some((id) => id === former));
}

/** The latest dated id of an alias, among those with no end date. */
export function snapshotOf(alias: string): string | undefined {
  return table.snapshots.findLast((id) => id.replace(/-\d{4}[\d-]*$/, '') === alias);
}

/** The first word of a model's id, in one spelling. */
export function serviceOf(id: string): string {
  const [word = ''] = id.split(':');
  return SYNONYMS.get(word) ?? word;
}

/** The day on which a model is switched off, and a model of the same service to move to. */
export function endOf({ id, model }: Pick<Provider, 'id' | 'model'>): { day: string; instead?: string } | undefined {
  if (!model) return undefined;
  // A fine-tuned model ends with the one that it is made from. Routers put the maker before the name.
  const [, maker, name = ''] = /^(?:ft:|(.*)\/)?([^:]*)/.exec(model.name.toLowerCase()) ?? [];
  const own = serviceOf(id);
  const isRelayed = RELAYS.includes(own) && !OPEN_WEIGHTS.test(name);
  const makers = maker ? [serviceOf(maker)] : table.defaults.map((it) => serviceOf(it.id));
  const spellings = [name, name.replaceAll('.', '-')];
  for (const service of [own, ...(isRelayed ? makers : [])]) {
    const ends = Object.entries(ENDS.get(service) ?? {});
    const [day] = ends.find(([, names]) => spellings.some((it) => names.includes(it))) ?? [];
    const instead = service === own ? table.defaults.find((it) => serviceOf(it.id) === own)?.id : undefined;
    if (day) return { day, instead };
  }
  return undefined;
}
