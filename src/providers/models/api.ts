import { CallError } from '../../net/call-error.ts';
import { errorMessage, errorOf } from '../../net/classify.ts';
import { send } from '../../net/http.ts';
import { toJson } from '../../support/json.ts';
import { refuse } from '../../support/problems.ts';
import { withoutSecrets } from '../../support/secrets.ts';
import { type Fields, isFields, parseJson, sortKeys } from '../../support/values.ts';
import type { Answer, Provider, ProviderSpec, Request } from '../provider.ts';
import { connect } from './connection.ts';
import { configuredParameters, requestParameters } from './parameters.ts';
import { priceOf } from './price.ts';
import type { Service } from './services.ts';
import { cutBy, ROOM, tokenLimitIn, withoutTokenLimit } from './token-limit.ts';

/** `name` is the id after the service. */
export function modelProvider(spec: ProviderSpec, service: Service, name: string): Provider {
  const { id, origin } = spec;
  const connection = connect(spec, service, name);
  const { config, dialect, model, url, headers, timeoutMs, keySource } = connection;
  const configured = configuredParameters(spec, connection);
  const parametersFor = requestParameters(spec, dialect, configured);
  const usesDefaults = !config.omitDefaults && !config.isReasoningModel;
  const withDefaults = (chosen: Fields, limit: Fields | undefined): Fields =>
    usesDefaults ? { ...dialect.defaults?.(model, chosen), ...limit, ...chosen } : chosen;
  // The order of settings means nothing, but the order of a schema's properties steers the model.
  const keyOf = (chosen: Fields): string =>
    toJson(sortKeys(withDefaults(chosen, dialect.limitInKeys?.(model, chosen))));
  const maxOutputTokens = tokenLimitIn(configured);
  // Setting the very limit that stands in the key changes the answers, and has to change their address too.
  const hidesLimit = maxOutputTokens && keyOf(configured) === keyOf(withoutTokenLimit(configured));
  const refusedByServer = new Set<string>();
  let knownRoom = ROOM.most;

  async function call(request: Request, room = knownRoom): Promise<Answer> {
    const chosen = { ...configured, ...parametersFor(request) };
    const ourLimit = tokenLimitIn(chosen) ? undefined : dialect.requiredLimit?.(room, chosen);
    const sent = {
      ...(request.schema && dialect.schemaParameters?.(request.schema)),
      ...withDefaults(chosen, ourLimit),
    };
    if (refusedByServer.has('max_tokens')) sent.max_completion_tokens ??= sent.max_tokens;
    for (const refused of refusedByServer) if (refused === 'max_tokens' || !(refused in chosen)) delete sent[refused];
    const response = await send({ url, headers, timeoutMs, body: toJson(dialect.body(request, model, sent)) });
    if (response.status === 200) {
      const answer = answerOf(response.text, sent);
      answer.cutBy = cutBy(answer.finishReason, chosen, sent);
      return answer;
    }

    const error = errorOf(response, id, keySource);
    if (error.failure !== 'rejected') throw error;
    if (/"(content_filter|data_inspection_failed)"/.test(response.text))
      return { output: '', refused: true, finishReason: 'content_filter' };
    if (response.status === 404)
      throw new CallError('fatal', `${error.message} (check the model's name and the base URL)`);
    if (/API_KEY_INVALID/.test(response.text)) throw new CallError('fatal', `${error.message} (check ${keySource})`);
    const message = errorMessage(response.text);
    if (ourLimit && room > ROOM.least && /max_tokens/.test(message)) {
      // A long prompt leaves less room for this request alone.
      if (!/context/.test(message)) knownRoom = Math.min(knownRoom, room / 2);
      return call(request, room / 2);
    }
    const refused = refusedParameter(message, Object.keys(sent));
    if (!refused) throw error;
    // A default of ours can go, and the token limit has a second name. Any other setting is the user's to change.
    const hasOtherName = refused === 'max_tokens' && response.text.includes('max_completion_tokens');
    if (!hasOtherName && (refused in chosen || refused.startsWith('max_'))) {
      throw new CallError('fatal', `${error.message} (change "${refused}" in the provider's config)`);
    }
    refusedByServer.add(refused);
    return call(request, room);
  }

  function answerOf(text: string, sent: Fields): Answer {
    const reply = parseJson(text);
    const answer = isFields(reply) && !reply.error ? dialect.read(reply, sent) : undefined;
    if (!answer) {
      const error = new CallError('transient', `${id} answered 200 without an answer: ${errorMessage(text)}`);
      throw /"usage(Metadata)?":\s*\{/.test(text) ? error.billed() : error;
    }
    // A model that has tools and only writes about a call has made none.
    if (sent.tools) answer.toolCalls ??= [];
    return answer;
  }

  return {
    id,
    kind: 'model',
    embeds: dialect.embeds,
    lane: `${url} ${model}`,
    settings: {
      url: withoutSecrets(url),
      model,
      headers: withoutSecrets(config.headers),
      beta: config.beta,
      parameters: keyOf(configured),
    },
    model: { name: model, server: writtenServer(spec, connection.ownAddress) },
    parametersFor: hidesLimit ? (request) => ({ maxOutputTokens, ...parametersFor(request) }) : parametersFor,
    maxOutputTokens,
    tools: configured.tools ?? configured.functions,
    retries: connection.retries,
    keyVariable: connection.keyVariable,
    preflight() {
      if (!connection.lacksKey) return;
      refuse(
        origin,
        `${keySource} is not set, and ${id} has to be called.`,
        'Set it in the environment or in .env. A local server takes any value.',
      );
    },
    call: (request) => call(request),
    price: async (tokens, served = model) =>
      (await priceOf(served, tokens, config, service.prices)) ?? priceOf(model, tokens, config, service.prices),
  };
}

/** `undefined` where the address was filled in from a variable. */
function writtenServer({ workspace: { env } }: ProviderSpec, address: string | undefined): string | undefined {
  const isFromEnv = Object.values(env).some((value) => value && /\w[.:]\S/.test(value) && address?.includes(value));
  return isFromEnv ? undefined : address;
}

function refusedParameter(message: string, sent: string[]): string | undefined {
  if (
    !/support|unavailable|not allowed|unknown|unrecogni[sz]ed|deprecated|not permitted|only 1 is allowed/i.test(message)
  )
    return undefined;
  const named = sent.filter((name) => new RegExp(`\\b${name.replace(/\W/g, '.')}\\b`).test(message));
  const first = named.sort((a, b) => message.indexOf(a) - message.indexOf(b))[0];
  return first ?? (/json_schema/.test(message) ? sent.find((name) => name === 'response_format') : undefined);
}
