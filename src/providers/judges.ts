import * as z from 'zod';
import type { Written } from '../suite/documents.ts';
import type { Workspace } from '../suite/workspace.ts';
import { refuse } from '../support/problems.ts';
import { validate } from '../support/validate.ts';
import { canonicalJson, getOrAdd, isFields } from '../support/values.ts';
import { DEFAULT_EMBEDDER } from './models/catalog.ts';
import type { Provider, Request } from './provider.ts';
import { loadProvider } from './resolve.ts';

const FOR_SIMILAR = 'The model for "similar" goes under defaultTest.options.provider.';
const ROLES = ['text', 'embedding', 'classification', 'moderation'];

const byRole = z.strictObject(Object.fromEntries(ROLES.map((role) => [role, z.unknown().optional()])));

const loaded = new WeakMap<Workspace, Map<string, Promise<Provider>>>();

/** From one provider or `{ text, embedding }`. `undefined` where the entry names only an embedding model. */
export async function judgeIn(workspace: Workspace, entry: Written): Promise<Provider | undefined> {
  const named = hasRoles(entry) ? roleIn(entry, 'text') : entry;
  const provider = named && (await loadShared(workspace, named, false));
  return provider?.embeds ? undefined : provider;
}

/** For a place that is meant for a judge alone, where another model must not stand in unasked. */
export async function loadJudge(workspace: Workspace, entry: Written): Promise<Provider> {
  return (
    (await judgeIn(workspace, entry)) ??
    refuse(
      entry.origin,
      'This names only an embedding model, which gives no verdicts.',
      `Name a chat model. ${FOR_SIMILAR}`,
    )
  );
}

/** Where the cases name a judge for the whole suite, the first that holds first. */
export interface SharedJudges {
  /** `defaultTest.options.provider` */
  ofOptions?: Written;
  /** `meta.judge_model` */
  ofCaseFiles?: Written[];
  /** `defaultTest.provider` */
  ofDefaultTest?: Written;
}

/** `undefined` where the suite names none. */
export async function namedJudge(
  workspace: Workspace,
  own: Written | undefined,
  { ofOptions, ofCaseFiles = [], ofDefaultTest }: SharedJudges = {},
): Promise<Provider | undefined> {
  const embedder = own && hasRoles(own) && roleIn(own, 'embedding');
  if (embedder) refuse(embedder.origin, '"judge" takes no embedding model.', FOR_SIMILAR);
  if (own) return loadJudge(workspace, own);
  return (
    (ofOptions && (await judgeIn(workspace, ofOptions))) ??
    (await commonJudge(workspace, ofCaseFiles)) ??
    (ofDefaultTest && (await judgeIn(workspace, ofDefaultTest)))
  );
}

/** A suite has one judge, so two files that name their own would not both get it. */
async function commonJudge(workspace: Workspace, [first, ...others]: Written[]): Promise<Provider | undefined> {
  const other = others.find(({ value }) => canonicalJson(value) !== canonicalJson(first?.value));
  if (first && other) {
    const message = `This judge is not the one that ${first.origin.source.name} names, and a suite has one.`;
    refuse(other.origin, message, 'Name it as "judge" in the config, or give a check a "provider" of its own.');
  }
  return first && loadJudge(workspace, first);
}

/** The one that a check names, else the first among the `options.provider` entries that it inherits. */
export async function loadEmbedder(workspace: Workspace, own: Written, inherited: Written[]): Promise<Provider> {
  const named = [
    hasRoles(own) ? roleIn(own, 'embedding') : own.value ? own : undefined,
    ...inherited.map((entry) =>
      hasRoles(entry) ? roleIn(entry, 'embedding') : namesEmbedder(entry) ? entry : undefined,
    ),
  ].find(Boolean) ?? { ...own, value: DEFAULT_EMBEDDER };
  const provider = await loadShared(workspace, named, true);
  if (!provider.embeds)
    refuse(named.origin, `${provider.id} gives no embeddings.`, `Name a model such as ${DEFAULT_EMBEDDER}.`);
  return provider;
}

/** Many checks name the same provider; they share it. */
function loadShared(workspace: Workspace, entry: Written, embeds: boolean): Promise<Provider> {
  const providers = loaded.get(workspace) ?? new Map<string, Promise<Provider>>();
  loaded.set(workspace, providers);
  const key = canonicalJson([entry.value, entry.origin.source.path, embeds]);
  return getOrAdd(providers, key, async () => {
    const { transform, ...provider } = await loadProvider(workspace, entry, { embeds });
    // A judge's reply is stored only once it has been read, so its transform is part of the call.
    return transform
      ? { ...provider, call: async (request: Request) => transform.apply(await provider.call(request), request) }
      : provider;
  });
}

function hasRoles({ value }: Written): boolean {
  return isFields(value) && ROLES.some((role) => role in value);
}

function roleIn({ value, origin }: Written, role: string): Written | undefined {
  validate(byRole, value, origin);
  return Object(value)[role] ? { value: Object(value)[role], origin: origin.at(role) } : undefined;
}

function namesEmbedder({ value }: Written): boolean {
  return /embed/.test(String(isFields(value) ? value.id : value));
}
