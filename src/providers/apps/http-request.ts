import { validateHeaderName, validateHeaderValue } from 'node:http';
import * as z from 'zod';
import { type HttpRequest, isHttpUrl } from '../../net/http.ts';
import { render } from '../../suite/template.ts';
import { toJson } from '../../support/json.ts';
import { refuse } from '../../support/problems.ts';
import { rememberSecret } from '../../support/secrets.ts';
import { asText, type Fields, isFields, mapStrings, parseJson } from '../../support/values.ts';
import { rememberHeaderSecrets } from '../limits.ts';
import type { ProviderSpec } from '../provider.ts';

const texts = z.record(z.string(), z.coerce.string());

export const requestFields = z.object({
  url: z.string().optional(),
  method: z.string().default('POST'),
  headers: texts.default({}),
  queryParams: texts.default({}),
  body: z.unknown().optional(),
  /** A whole HTTP request as text, in place of the five above. */
  request: z.string().optional(),
  useHttps: z.boolean().optional(),
  auth: z
    .discriminatedUnion(
      'type',
      [
        z.object({ type: z.literal('bearer'), token: z.string() }),
        z.object({ type: z.literal('basic'), username: z.string(), password: z.string() }),
        z.object({
          type: z.literal('api_key'),
          value: z.string(),
          keyName: z.string(),
          placement: z.enum(['header', 'query']).default('header'),
        }),
      ],
      'must be bearer, basic or api_key; no other is supported',
    )
    .optional(),
});

type RequestFields = z.output<typeof requestFields>;
type Filler = (scope: Fields, extraBody?: Fields) => Omit<HttpRequest, 'timeoutMs'>;

const LONE_TAG = /^\s*\{\{\s*([^{}]*?)\s*\}\}\s*$/;

/** Returns the way to fill the request with a prompt and a case's variables, each escaped for the place it goes. */
export function requestTemplate({ id, origin, env }: ProviderSpec, fields: RequestFields): Filler {
  const written = withAuth(fields.request ? { ...fields, ...parseRaw(fields.request, fields.useHttps) } : fields);
  const { url = id, queryParams } = written;
  if (!/^https?:\/\/./.test(url)) refuse(origin, 'An HTTP provider needs a URL.', 'Set config.url.');
  rememberHeaderSecrets({ ...written.headers, ...queryParams });
  const method = written.method.toUpperCase();
  const headers = Object.fromEntries(
    Object.entries(written.headers).map(([name, value]) => [name.toLowerCase(), value]),
  );
  const isForm = /x-www-form-urlencoded/.test(headers['content-type'] ?? '');
  const template = written.body ?? (method === 'GET' ? undefined : { prompt: '{{prompt}}' });
  // A JSON body is filled after parsing, so that quotes in a prompt can't break it.
  const body = typeof template === 'string' && !isForm ? (parseJson(template) ?? template) : template;
  if (body instanceof Object) headers['content-type'] ??= 'application/json';

  /** A field that is one tag takes its value's own type, and a chat prompt goes in as a list. */
  function fillField(text: string, scope: Fields): unknown {
    const name = LONE_TAG.exec(text)?.[1];
    if (name && typeof (scope[name] ?? '') !== 'string') return scope[name];
    const filled = render(text, scope, env);
    return name && /^\s*[[{]/.test(filled) ? (parseJson(filled) ?? filled) : filled;
  }

  function fillBody(scope: Fields, escaped: Fields, extra?: Fields): string | undefined {
    if (!(body instanceof Object))
      return body === undefined ? body : render(String(body), isForm ? escaped : scope, env);
    const filled = mapStrings(body, (text) => fillField(text, scope));
    if (!isFields(filled)) return toJson(filled);
    const all = Object.entries({ ...filled, ...extra });
    if (!isForm) return toJson(Object.fromEntries(all));
    return new URLSearchParams(Object.fromEntries(all.map(([name, value]) => [name, asText(value)]))).toString();
  }

  return (scope, extraBody) => {
    const escaped = mapStrings(scope, (text) =>
      new URLSearchParams({ '': text }).toString().slice(1).replaceAll('+', '%20'),
    ) as Fields;
    const address = render(url, escaped, env);
    if (!isHttpUrl(address)) throw new Error(`"${address}" is not a URL`);
    const target = new URL(address);
    for (const [name, value] of Object.entries(queryParams)) target.searchParams.set(name, render(value, scope, env));
    const filledHeaders = mapStrings(headers, (text) => render(text, scope, env)) as Record<string, string>;
    for (const [name, value] of Object.entries(filledHeaders)) {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    }
    return { url: target.href, method, headers: filledHeaders, body: fillBody(scope, escaped, extraBody) };
  };
}

function parseRaw(text: string, useHttps = false): Partial<RequestFields> {
  const [head = '', ...rest] = text.trim().split(/\n\s*\n/);
  const [first = '', ...lines] = head.split('\n');
  const [, method, target = ''] = /^(\w+) +(.*?)(?: +HTTP\/[\d.]+)?\s*$/.exec(first) ?? [];
  const pairs = lines.map((line) => line.split(/:(.*)/).map((part) => part.trim()));
  const host = pairs.find(([name]) => name?.toLowerCase() === 'host')?.[1];
  return {
    method: method ?? 'POST',
    url: target.startsWith('/') && host ? `${useHttps ? 'https' : 'http'}://${host}${target}` : target,
    // These describe the request that was pasted, not the one that is sent.
    headers: Object.fromEntries(pairs.filter(([name]) => !/^(host|content-length|accept-encoding)$/i.test(name ?? ''))),
    body: rest.join('\n\n') || undefined,
  };
}

function withAuth(fields: RequestFields): RequestFields {
  const { auth, headers, queryParams } = fields;
  if (!auth) return fields;
  if (auth.type === 'api_key') {
    rememberSecret(auth.keyName, auth.value);
    const entry = { [auth.keyName]: auth.value };
    return auth.placement === 'query'
      ? { ...fields, queryParams: { ...queryParams, ...entry } }
      : { ...fields, headers: { ...headers, ...entry } };
  }
  const authorization =
    auth.type === 'bearer'
      ? `Bearer ${auth.token}`
      : `Basic ${Buffer.from(`${auth.username}:${auth.password}`).toString('base64')}`;
  return { ...fields, headers: { ...headers, authorization } };
}
