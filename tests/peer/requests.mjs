/** Brings the ways to write one request to one form. docs/promptfoo.md lists the differences that this sets aside. */

import { isDeepStrictEqual } from 'node:util';
import { withoutLayout } from './model.mjs';

/** Settings that promptfoo spells out, at the value that the API takes anyway. */
const API_DEFAULTS = {
  stream: false,
  top_p: 1,
  frequency_penalty: 0,
  presence_penalty: 0,
  random_seed: null,
  text: { format: { type: 'text' } },
};

/** promptfoo's default token limit, and ours for Anthropic. */
const DEFAULT_LIMITS = [1024, 32_000];

/** evalatch pays once for a request that two cases share. */
export function distinctRequests(calls) {
  return [...new Set(calls.map((call) => JSON.stringify(simplify(normalise(call)))))].sort();
}

function normalise({ api, url, body }) {
  if (api === 'endpoint') return { body };
  const { prompt, input = prompt, store: _, system_instruction, ...rest } = body;
  const request = {
    systemInstruction: system_instruction,
    messages: simplify(typeof input === 'string' ? [{ role: 'user', content: input }] : input),
    model: /(?:models|deployments)\/([^/:]+)/.exec(url)?.[1],
    ...simplify(rest),
    api,
  };
  if (api === 'gemini' && request.generationConfig) delete request.generationConfig.temperature;
  for (const name of ['max_tokens', 'max_output_tokens'])
    if (DEFAULT_LIMITS.includes(request[name])) delete request[name];
  if (api === 'anthropic') {
    for (const message of request.messages) {
      if (typeof message.content === 'string') message.content = withoutLayout(message.content);
    }
  }
  return request;
}

function simplify(value) {
  if (Array.isArray(value)) {
    const isLoneText = value.length === 1 && value[0]?.type === 'text' && Object.keys(value[0]).length === 2;
    return isLoneText ? value[0].text : value.map(simplify);
  }
  if (!value || typeof value !== 'object') return value;
  const entries = Object.entries(value)
    .map(([key, item]) => [key, simplify(item)])
    .filter(([key, item]) => ![undefined, {}, API_DEFAULTS[key]].some((idle) => isDeepStrictEqual(item, idle)));
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}
