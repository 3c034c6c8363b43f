/** The ways in which a config can write a provider. */

import * as z from 'zod';
import { itemsOf, parseDocument, type Written } from '../suite/documents.ts';
import { isScriptPath } from '../suite/scripts.ts';
import { ENV_TAG, render, TemplateError } from '../suite/template.ts';
import type { Needs, Workspace } from '../suite/workspace.ts';
import { type Origin, refuse } from '../support/problems.ts';
import { isSecretVariable, rememberSecret } from '../support/secrets.ts';
import { validate } from '../support/validate.ts';
import { asList, ignoringErrors, isFields, mapStrings } from '../support/values.ts';
import type { Environment } from '../workers/user-code.ts';

const names = z.union([z.string(), z.array(z.string())]);
const ownEnv = z.record(z.string(), z.coerce.string()).optional();

export const entryFields = z.strictObject({
  id: z.string(),
  label: z.coerce.string().optional(),
  description: z.string().optional(),
  config: z.record(z.string(), z.unknown()).nullish(),
  prompts: z.array(z.string()).optional(),
  transform: z.string().optional(),
  delay: z.number().min(0).optional(),
  env: ownEnv,
  dependsOn: names.optional(),
  setup: z.string().optional(),
  share: names.optional(),
});

export type Entry = Omit<z.output<typeof entryFields>, 'env'> & { env: Environment; origin: Origin };

const PROVIDER_FILE = /^(file:\/\/.*|[^:]*)\.(ya?ml|json)$/i;

/** One for each provider, with the YAML and JSON files that list providers opened. */
export function providerEntries(workspace: Workspace, written: Written, via: string[] = []): Written[] {
  return itemsOf(written).flatMap((item) => {
    const { value, origin } = item;
    const { id, ...overrides } = isFields(value) ? value : { id: value };
    if (typeof id !== 'string' || !PROVIDER_FILE.test(id)) return item;
    const path = workspace.resolve(id, origin);
    if (via.includes(path)) refuse(origin, `${id} refers back to itself.`);
    const listed = providerEntries(workspace, parseDocument(workspace.read(path, origin)), [...via, path]);
    return listed.map(inFullForm).map((entry) => {
      const fields = Object(entry.value);
      const config = { ...fields.config, ...Object(overrides.config) };
      return { ...entry, value: { ...fields, ...overrides, config } };
    });
  });
}

export function readEntry(workspace: Workspace, written: Written): Entry {
  const { value, origin } = inFullForm(written);
  const own = validate(ownEnv, withEnv(Object(value).env, workspace.env, origin), origin.at('env'));
  for (const [name, text] of Object.entries(own ?? {})) if (isSecretVariable(name)) rememberSecret(name, text);
  const env = own ? { ...workspace.env, ...own } : workspace.env;
  return { ...validate(entryFields, withEnv(value, env, origin), origin), env, origin };
}

/** A fault in an entry is reported when its provider is loaded. */
export function needsOf(workspace: Workspace, written: Written | undefined): Needs {
  const listed = (written && ignoringErrors(() => providerEntries(workspace, written))) ?? [];
  const entries = listed.flatMap((entry) => ignoringErrors(() => readEntry(workspace, entry)) ?? []);
  const all = (key: 'setup' | 'share'): string[] => [...new Set(entries.flatMap((entry) => asList(entry[key])))];
  const code = entries.filter(({ id }) => id.startsWith('exec:') || isScriptPath(id));
  const starts = code.flatMap(({ id, config }) => [id, ...asList(config?.pythonExecutable).map(String)]);
  return { setup: all('setup'), share: all('share'), starts };
}

/** `openai:x` and `{ "openai:x": { config } }` are short for `{ id: "openai:x", config }`. */
function inFullForm({ value, origin }: Written): Written {
  if (typeof value === 'string') return { value: { id: value }, origin };
  const [first, second] = isFields(value) ? Object.entries(value) : [];
  if (!first || second || first[0] in entryFields.shape) return { value, origin };
  const [id, body] = first;
  if (body !== null && !isFields(body)) return { value, origin };
  // In this form an inner `id` only names the provider.
  const { id: label, ...fields } = Object(body);
  return { value: { label, ...fields, id }, origin: origin.at(id) };
}

/** Fills `{{env.X}}` alone; other tags are for each case. A key that is not set matters only once a call needs it. */
function withEnv(value: unknown, env: Environment, origin: Origin): unknown {
  return mapStrings(value, (text) =>
    text.replace(ENV_TAG, (tag) => {
      try {
        return render(tag, {}, env);
      } catch (error) {
        if (!(error instanceof TemplateError)) throw error;
        return /KEY|TOKEN|SECRET/i.test(tag) ? '' : refuse(origin, error.message, error.fix);
      }
    }),
  );
}
