import * as z from 'zod';
import { isHttpUrl } from '../../net/http.ts';
import { refuse } from '../../support/problems.ts';
import { rememberSecret } from '../../support/secrets.ts';
import { validate } from '../../support/validate.ts';
import { asList } from '../../support/values.ts';
import { callLimits, limitsOf, rememberHeaderSecrets } from '../limits.ts';
import type { ProviderSpec } from '../provider.ts';
import type { Dialect } from './dialect.ts';
import { type Apis, COMPATIBLE_APIS, type Service, URL_SUFFIXES } from './services.ts';

/** The settings of a model's `config` that are not parameters of the request. */
export const connectionFields = callLimits.extend({
  model: z.string().optional(),
  apiBaseUrl: z.string().optional(),
  apiHost: z.string().optional(),
  apiVersion: z.string().optional(),
  apiKey: z.coerce.string().nullish(),
  apiKeyEnvar: z.string().optional(),
  apiKeyRequired: z.boolean().optional(),
  organization: z.string().optional(),
  beta: z.array(z.string()).optional(),
  headers: z.record(z.string(), z.coerce.string()).optional(),
  passthrough: z.record(z.string(), z.unknown()).optional(),
  extra_body: z.record(z.string(), z.unknown()).optional(),
  omitDefaults: z.boolean().optional(),
  isReasoningModel: z.boolean().optional(),
  showThinking: z.boolean().optional(),
  /** Dollars a token, for a model whose price is not known. */
  cost: z.number().optional(),
  inputCost: z.number().optional(),
  outputCost: z.number().optional(),
});

export interface Connection {
  config: z.output<typeof connectionFields>;
  dialect: Dialect;
  model: string;
  url: string;
  /** The server's address, where the config names it or the provider's own `env` does. */
  ownAddress?: string;
  headers: Record<string, string>;
  timeoutMs: number;
  retries?: number;
  /** Where the key comes from, or should. */
  keySource: string;
  keyVariable?: string;
  lacksKey: boolean;
}

const DEFAULT_TIMEOUT_MS = 180_000;
/** Words that promptfoo's ids have in the place of an API. Any other word is the start of a model's name. */
const API_NAME =
  /^(chat|messages|responses|completion|embedding|assistant|agents|image|video|audio|live|realtime|moderation|transcription|chatkit|codex(?:-[\w-]+)?|claude-(?:agent-sdk|code)|foundry-agent)s?(?::|$)/;

/** Works out where a model is and how to speak to it. `name` is the id after the service. */
export function connect(spec: ProviderSpec, service: Service, name: string): Connection {
  const { id, origin, env } = spec;
  const config = validate(connectionFields, spec.config, origin.at('config'));
  const variable = urlVariable(spec, service);
  const base = baseUrlOf(spec, service, config);
  const inOwnEnv = variable && env[variable] !== spec.workspace.env[variable] ? env[variable] : undefined;
  const isCompatible = service.compatibleAt?.test(base);
  const apis: Apis = isCompatible ? { ...COMPATIBLE_APIS, completion: COMPATIBLE_APIS.chat } : service.apis;
  const [prefix = '', api = /embed/.test(name) && apis.embedding ? 'embedding' : 'chat'] = API_NAME.exec(name) ?? [];
  const dialect =
    apis[api] ??
    refuse(origin, `The provider "${id}" is not supported.`, `Its APIs are: ${Object.keys(apis).join(', ')}.`);
  const model =
    name.slice(prefix.length) ||
    config.model ||
    refuse(origin, `"${id}" names no model.`, `Write ${id.replace(/:$/, '')}:MODEL.`);

  const keyVariables = config.apiKeyEnvar ? [config.apiKeyEnvar] : service.variables.map((stem) => `${stem}_API_KEY`);
  const keyVariable = keyVariables.find((it) => env[it]) ?? String(keyVariables[0]);
  const key = (config.apiKey || env[keyVariable])?.trim() || undefined;
  rememberSecret(keyVariable, key);
  rememberHeaderSecrets(config.headers);
  const path = dialect.path(model);

  return {
    config,
    dialect,
    model,
    url: service.address && !isCompatible ? service.address(base, path, model, config) : base + path,
    ownAddress: config.apiBaseUrl ?? config.apiHost ?? inOwnEnv,
    headers: {
      'content-type': 'application/json',
      ...(key && service.headers ? service.headers(key) : dialect.headers(key)),
      ...(config.organization && { 'openai-organization': config.organization }),
      ...(config.beta && { 'anthropic-beta': asList(config.beta).join(',') }),
      ...config.headers,
    },
    ...limitsOf(spec, DEFAULT_TIMEOUT_MS),
    keySource: config.apiKey ? 'apiKey' : keyVariable,
    keyVariable: config.apiKey || (service.isSelfHosted && !config.apiKeyEnvar) ? undefined : keyVariable,
    lacksKey: !key && (config.apiKeyRequired ?? !(config.apiBaseUrl || service.isSelfHosted)),
  };
}

function urlVariable({ env }: ProviderSpec, service: Service): string | undefined {
  return service.variables
    .flatMap((stem) => URL_SUFFIXES.map((suffix) => `${stem}_${suffix}`))
    .find((name) => env[name]);
}

function baseUrlOf(spec: ProviderSpec, service: Service, config: Connection['config']): string {
  const { id, origin, env } = spec;
  const variable = urlVariable(spec, service);
  const [source = '', written = service.url] = config.apiBaseUrl
    ? ['apiBaseUrl', config.apiBaseUrl]
    : config.apiHost
      ? ['apiHost', config.apiHost]
      : variable
        ? [variable, env[variable]]
        : [];
  if (!written)
    refuse(
      origin,
      `${id} needs the address of its server.`,
      `Set config.apiBaseUrl or ${service.variables[0]}_ENDPOINT.`,
    );
  const isBareHost = /host$/i.test(source) && !written.includes('://');
  const url = isBareHost ? `https://${written}${service.url ? new URL(service.url).pathname : ''}` : written.trim();
  if (!isHttpUrl(url)) refuse(origin, `"${url}" is not a URL.`, `Give ${source} with http:// or https://.`);
  return url.replace(/\/+$/, '');
}
