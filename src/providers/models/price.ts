import { getOrAdd, ignoringErrors } from '../../support/values.ts';
import type { Tokens } from '../provider.ts';

type Pricer = (tokens: Tokens) => number | undefined;

const pricers = new Map<string, Promise<Pricer | undefined>>();

/** In dollars, or `undefined` where it is not known. The config's own rates are dollars a token. */
export async function priceOf(
  model: string,
  tokens: Tokens,
  { cost, inputCost = cost, outputCost = cost }: { cost?: number; inputCost?: number; outputCost?: number },
  seller: string | undefined,
): Promise<number | undefined> {
  if (inputCost !== undefined && (outputCost !== undefined || tokens.output === 0))
    return tokens.input * inputCost + tokens.output * (outputCost ?? 0);
  return (await getOrAdd(pricers, `${seller} ${model}`, () => pricerOf(model, seller)))?.(tokens);
}

/** By the price list, which ships with evalatch. */
async function pricerOf(model: string, seller: string | undefined): Promise<Pricer | undefined> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  const find = (providerId?: string) => calcPrice({ input_tokens: 1000 }, model, { providerId });
  // The list can't tell the seller from the name of one of OpenAI's embedding models.
  const found = seller ? find(seller) : (find() ?? find('openai'));
  // A model that is listed without a price by the token is not free for that.
  if (!found || (found.total_price === 0 && !model.endsWith(':free'))) return undefined;

  const listed: Pricer = ({ tier, ...tokens }) => {
    if (tier && !found.model.price_variants?.some(({ when }) => when.service_tier === tier)) return undefined;
    const usage = {
      input_tokens: Math.ceil(tokens.input),
      output_tokens: Math.ceil(tokens.output),
      cache_read_tokens: tokens.cached,
      cache_write_tokens: tokens.cacheWrite,
      cache_write_1h_tokens: tokens.cacheWriteHour,
      input_audio_tokens: tokens.audioInput,
      output_audio_tokens: tokens.audioOutput,
      web_searches: tokens.searches,
    };
    const options = { providerId: found.provider.id, priceContext: tier ? { service_tier: tier } : undefined };
    // It refuses counts that contradict each other.
    return ignoringErrors(() => calcPrice(usage, model, options))?.total_price;
  };
  const tiers = Object.values(found.model_price).flatMap((rate) => (typeof rate === 'object' ? rate.tiers : []));
  return withFlatRates(listed, Math.min(...tiers.map(({ start }) => start)));
}

/** The list is slow to ask, so a plain, short call is priced by rates worked out once. */
function withFlatRates(listed: Pricer, longContext: number): Pricer {
  const fee = listed({ input: 0, output: 0 }) ?? 0;
  const rateOf = (tokens: Partial<Tokens>): number =>
    ((listed({ input: 0, output: 0, ...tokens }) ?? NaN) - fee) / 1000;
  const rates = {
    input: rateOf({ input: 1000 }),
    cached: rateOf({ input: 1000, cached: 1000 }),
    output: rateOf({ output: 1000 }),
  };
  return (tokens) => {
    const { input, output, cached = 0, ...extras } = tokens;
    const usd = fee + (input - cached) * rates.input + cached * rates.cached + output * rates.output;
    return input < longContext && usd >= 0 && !Object.values(extras).some(Boolean) ? usd : listed(tokens);
  };
}
