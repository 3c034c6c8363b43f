import type { Provider as Seller } from '@pydantic/genai-prices';
import { getOrAdd, ignoringErrors, once } from '../../support/values.ts';
import type { Tokens } from '../provider.ts';

/** The price list ships with evalatch. */
const priceList = once(() => import('@pydantic/genai-prices'));
const listed = new Map<string, Promise<Seller | undefined>>();

/** In dollars, or `undefined` where it is not known. The config's own rates are dollars a token. */
export async function priceOf(
  model: string,
  tokens: Tokens,
  { cost, inputCost = cost, outputCost = cost }: { cost?: number; inputCost?: number; outputCost?: number },
  seller: string | undefined,
): Promise<number | undefined> {
  if (inputCost !== undefined && (outputCost !== undefined || tokens.output === 0))
    return tokens.input * inputCost + tokens.output * (outputCost ?? 0);
  const provider = await getOrAdd(listed, `${seller} ${model}`, () => listingOf(model, seller));
  if (!provider) return undefined;
  const { tier } = tokens;
  const hasTier = provider.models[0]?.price_variants?.some(({ when }) => when.service_tier === tier);
  if (tier && !hasTier) return undefined;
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
  const { calcPrice } = await priceList();
  const priceContext = tier ? { service_tier: tier } : undefined;
  // It refuses counts that contradict each other.
  return ignoringErrors(() => calcPrice(usage, model, { provider, priceContext }))?.total_price;
}

/** The seller's list, cut down to this one model. */
async function listingOf(model: string, providerId: string | undefined): Promise<Seller | undefined> {
  const { calcPrice } = await priceList();
  const find = (id?: string) => calcPrice({ input_tokens: 1000 }, model, { providerId: id });
  // The list can't tell the seller from the name of one of OpenAI's embedding models.
  const found = providerId ? find(providerId) : (find() ?? find('openai'));
  // A model that is listed without a price by the token is not free for that.
  const isPriced = found && (found.total_price > 0 || model.endsWith(':free'));
  return isPriced ? { ...found.provider, models: [found.model] } : undefined;
}
