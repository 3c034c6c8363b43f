import { type Fields, isFields } from '../support/values.ts';
import type { Tokens } from './provider.ts';

/** The names of each count among services, SDKs and promptfoo, in small letters and without `_`. */
const NAMES = {
  input: ['prompttokens', 'inputtokens', 'inputtokens.total', 'prompt', 'input', 'prompttokencount'],
  output: ['completiontokens', 'outputtokens', 'outputtokens.total', 'completion', 'output', 'candidatestokencount'],
  total: ['totaltokens', 'total', 'totaltokencount'],
  toolInput: ['tooluseprompttokencount'],
  thoughts: ['thoughtstokencount'],
  reasoning: [
    'completiontokensdetails.reasoningtokens',
    'outputtokensdetails.reasoningtokens',
    'completiondetails.reasoning',
    'reasoningtokens',
  ],
  cached: [
    'prompttokensdetails.cachedtokens',
    'inputtokensdetails.cachedtokens',
    'inputtokens.cacheread',
    'cachereadinputtokens',
    'cachedinputtokens',
    'promptcachehittokens',
    'cachedcontenttokencount',
  ],
  cacheWrite: [
    'prompttokensdetails.cachewritetokens',
    'inputtokensdetails.cachewritetokens',
    'inputtokens.cachewrite',
    'inputtokendetails.cachecreation',
    'cachecreationinputtokens',
    'cachewriteinputtokens',
  ],
  cacheWriteHour: ['cachecreation.ephemeral1hinputtokens'],
  audioInput: ['prompttokensdetails.audiotokens'],
  audioOutput: ['completiontokensdetails.audiotokens'],
  searches: ['servertooluse.websearchrequests'],
};

/** Reads a usage report in any of the usual forms. `undefined` where it lacks a count: a guess would price too low. */
export function tokensIn(usage: unknown, tier?: string | null): Tokens | undefined {
  if (!isFields(usage)) return undefined;
  const counts = countsIn(usage);
  const count = (kind: keyof typeof NAMES) => counts.get(NAMES[kind].find((name) => counts.has(name)) ?? '');
  const [prompt, reply, total, thoughts] = [count('input'), count('output'), count('total'), count('thoughts')];
  if (prompt === undefined || (reply ?? total ?? thoughts) === undefined) return undefined;

  const [cached, cacheWrite] = [count('cached'), count('cacheWrite')];
  const inCache = (cached ?? 0) + (cacheWrite ?? 0);
  // Anthropic and Bedrock leave the cache out of their `input_tokens`.
  const hasTheirNames = counts.has('cachereadinputtokens') || counts.has('cachecreationinputtokens');
  const isCacheApart = (hasTheirNames && counts.has('inputtokens')) || inCache > prompt;
  const input = prompt + (isCacheApart ? inCache : 0) + (count('toolInput') ?? 0);
  // xAI and Gemini leave reasoning out of the output's count, but not out of the total or the bill.
  const [visible, reasoning] = [reply ?? 0, count('reasoning') ?? 0];
  const hidden = thoughts ?? (reasoning > visible ? reasoning : 0);
  // Some relays report zeros in place of what they don't know.
  if (input === 0) return undefined;
  return {
    input,
    output: Math.max(visible + hidden, (total ?? 0) - input),
    cached,
    cacheWrite: cacheWrite || undefined,
    cacheWriteHour: count('cacheWriteHour') || undefined,
    audioInput: count('audioInput') || undefined,
    audioOutput: count('audioOutput') || undefined,
    searches: count('searches') || undefined,
    tier: tier && !/^(default|standard|auto|on_demand)$/.test(tier) ? tier : undefined,
  };
}

function countsIn(fields: Fields, prefix = '', counts = new Map<string, number>()): Map<string, number> {
  for (const [key, value] of Object.entries(fields)) {
    const name = prefix + key.toLowerCase().replaceAll('_', '');
    if (isFields(value)) countsIn(value, `${name}.`, counts);
    else if (value !== null && Number(value) >= 0) counts.set(name, Number(value));
  }
  return counts;
}
