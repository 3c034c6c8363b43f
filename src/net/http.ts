import type { Agent, ClientRequest, IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { getProxyForUrl } from 'proxy-from-env';
import { VERSION } from '../support/package.ts';
import { messageOf } from '../support/problems.ts';
import { redact, rememberUrlSecrets } from '../support/secrets.ts';
import { getOrAdd } from '../support/values.ts';
import { oneLine } from '../text/excerpt.ts';
import { bodyText, LARGEST_BODY } from './body.ts';
import { CallError } from './call-error.ts';

export interface HttpRequest {
  url: string;
  method?: string;
  headers: Record<string, string>;
  body?: string;
  timeoutMs: number;
}

export interface HttpResponse {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

interface Route {
  request: typeof import('node:http').request;
  agent: Agent;
  isProxied?: boolean;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const UNTRUSTED = /^(DEPTH_ZERO_SELF_SIGNED_CERT|SELF_SIGNED_CERT_IN_CHAIN|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF))/;

const routes = new Map<string, Promise<Route>>();

/**
 * One request and its whole response, on Node's own client, which costs a fifth of `fetch` a call.
 * Redirects are not followed: nothing is contacted but the configured endpoint.
 */
export async function send({ url, method = 'POST', headers, body, timeoutMs }: HttpRequest): Promise<HttpResponse> {
  const target = new URL(url);
  const { request, agent, isProxied } = await getOrAdd(routes, target.origin, () => routeTo(target));
  const timeout = Math.min(timeoutMs, LONGEST_TIMER_MS);
  return new Promise((resolve, reject) => {
    let outgoing: ClientRequest;
    try {
      outgoing = request(target, { method, headers, agent, timeout: isProxied ? timeout : undefined }, receive);
    } catch (error) {
      throw new CallError('rejected', `Can't send this request to ${target.host}: ${messageOf(error)}.`);
    }
    // Firewalls turn away a client that has no name.
    if (!outgoing.hasHeader('user-agent')) outgoing.setHeader('user-agent', `evalatch/${VERSION}`);
    if (body !== undefined) outgoing.setHeader('content-length', Buffer.byteLength(body));
    const timer = setTimeout(
      () => fail(new CallError('timeout', `${target.host} gave no answer in ${timeoutMs / 1000} s.`)),
      timeout,
    );

    function fail(error: NodeJS.ErrnoException): void {
      clearTimeout(timer);
      outgoing.destroy();
      reject(error instanceof CallError ? error : unreachable(target, error));
    }

    function receive(incoming: IncomingMessage): void {
      const chunks: Buffer[] = [];
      let size = 0;
      incoming.on('error', fail);
      incoming.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size > LARGEST_BODY) fail(new CallError('rejected', `${target.host} sent more than 32 MB.`));
        else chunks.push(chunk);
      });
      incoming.on('end', () => {
        clearTimeout(timer);
        responseOf(incoming, Buffer.concat(chunks), target).then(resolve, reject);
      });
    }

    outgoing.on('error', fail).end(body);
  });
}

async function responseOf(
  { statusCode: status = 0, headers }: IncomingMessage,
  bytes: Buffer,
  { host }: URL,
): Promise<HttpResponse> {
  try {
    return { status, headers, text: await bodyText(bytes, headers) };
  } catch (error) {
    // The status of a failure says more than its body.
    if (status >= 300) return { status, headers, text: bytes.toString() };
    const fix = 'Its Content-Type has to name the charset, unless that is UTF-8, and Content-Encoding any compression.';
    const failure = (error as NodeJS.ErrnoException).code === 'Z_BUF_ERROR' ? 'transient' : 'rejected';
    throw new CallError(failure, `Can't decode the reply from ${host}: ${messageOf(error)}. ${fix}`).billed();
  }
}

function unreachable({ host }: URL, { message, code = '' }: NodeJS.ErrnoException): CallError {
  const said = `Can't reach ${host}: ${oneLine(message || code)}.`;
  if (!UNTRUSTED.test(code)) return new CallError('transient', said);
  return new CallError('fatal', `${said} If you trust its issuer, name that certificate in NODE_EXTRA_CA_CERTS.`);
}

async function routeTo(url: URL): Promise<Route> {
  const isSecure = url.protocol === 'https:';
  const { request, Agent } = isSecure ? await import('node:https') : await import('node:http');
  const isLoopback = /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname);
  const proxy = isLoopback ? '' : getProxyForUrl(url.href);
  if (!proxy) return { request, agent: new Agent({ keepAlive: true }) };
  rememberUrlSecrets(proxy);
  if (!isHttpUrl(proxy)) {
    // Hidden whole, the address would not show what is wrong with it.
    const shown = proxy.replace(/(?<=:\/\/).*/, (rest) => redact(rest));
    throw new CallError('fatal', `Can't use the proxy ${shown}: only http:// and https:// proxies are supported.`);
  }
  return { request, agent: (await import('./proxy.ts')).proxyAgent(proxy, isSecure), isProxied: true };
}

export function isHttpUrl(text: string): boolean {
  return /^https?:\/\//.test(text) && URL.canParse(text);
}
