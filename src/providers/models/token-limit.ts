/** The limit on a reply's tokens is the user's to set. Where an API needs one, ours is meant never to be reached. */

import { type Fields, isFields } from '../../support/values.ts';
import type { Answer } from '../provider.ts';

const LIMITS = ['max_tokens', 'max_completion_tokens', 'max_output_tokens', 'maxOutputTokens', 'num_predict'];

/** Every Claude since version 4 takes this much. For a model that does not, it is halved, down to the least. */
export const ROOM = { most: 32_000, least: 4000 };

/** The one that these parameters set, in any API's words. */
export function tokenLimitIn(parameters: Fields): number | undefined {
  return [parameters, parameters.generationConfig, parameters.options]
    .filter(isFields)
    .flatMap((fields) => LIMITS.map((name) => Number(fields[name])))
    .find((limit) => limit > 0);
}

export function withoutTokenLimit(parameters: Fields): Fields {
  return Object.fromEntries(Object.entries(parameters).filter(([name]) => !LIMITS.includes(name)));
}

export function cutBy(finishReason: string | undefined, chosen: Fields, sent = chosen): Answer['cutBy'] {
  if (finishReason !== 'length') return undefined;
  return tokenLimitIn(chosen) ? 'user' : tokenLimitIn(sent) ? 'default' : 'service';
}
