/** A case's `options`, and the other keys that change how it runs. */

import * as z from 'zod';
import { withFiles } from '../../providers/files.ts';
import { type Origin, refuse } from '../../support/problems.ts';
import { didYouMean, isMisspelling } from '../../support/validate.ts';
import type { Fields } from '../../support/values.ts';
import type { Framing } from '../suite.ts';
import type { Workspace } from '../workspace.ts';

const text = z
  .string()
  .nullable()
  .transform((value) => value ?? undefined);

export const caseOptions = z
  .looseObject({
    prefix: text,
    suffix: text,
    transform: text,
    postprocess: text,
    transformVars: text,
    provider: z.unknown(),
    rubricPrompt: z.unknown(),
    factuality: z.unknown(),
    storeOutputAs: z.string(),
    runSerially: z.boolean(),
    disableConversationVar: z.boolean(),
    disableDefaultAsserts: z.boolean(),
    disableVarExpansion: z.boolean(),
  })
  .partial();

export type CaseOptions = z.output<typeof caseOptions>;

const KNOWN = Object.keys(caseOptions.shape);
const CASE_KEY = /^assert|^(threshold|repeat|vars|expect|rubric|providerOutput|required_keys|max_output_chars)$/;

/** `undefined` for the many cases that have none. Any option that we don't know is a setting for the provider. */
export function readFraming(
  workspace: Workspace,
  { provider, providerOutput }: { provider?: unknown; providerOutput?: unknown },
  options: CaseOptions,
  origin: Origin,
): Framing | undefined {
  const framing: Framing = {};
  const config: Fields = {};
  for (const [key, value] of Object.entries(options)) {
    if (key === 'prefix' || key === 'suffix') framing[key] = value as string;
    if (KNOWN.includes(key)) continue;
    if (isMisspelling(key, KNOWN) || CASE_KEY.test(key)) {
      refuse(origin.at('options', key), `"${key}" is not an option of a case.`, didYouMean(key, KNOWN));
    }
    config[key] = withFiles(workspace, { value, origin: origin.at('options', key) });
    framing.config = config;
  }
  if (provider) framing.provider = { value: provider, origin: origin.at('provider') };
  if (providerOutput !== undefined && providerOutput !== null) framing.output = providerOutput;
  return Object.keys(framing).length > 0 ? framing : undefined;
}
