import * as z from 'zod';
import { CallError } from '../../net/call-error.ts';
import { errorMessage, errorOf } from '../../net/classify.ts';
import { type EventStream, eventsIn } from '../../net/events.ts';
import { type HttpResponse, send } from '../../net/http.ts';
import { messageOf, refuse } from '../../support/problems.ts';
import { validate } from '../../support/validate.ts';
import { isFields, parseJson } from '../../support/values.ts';
import { answerWith } from '../answer.ts';
import { userFunction } from '../code.ts';
import { callLimits } from '../limits.ts';
import type { Answer, Provider, ProviderSpec } from '../provider.ts';
import { requestFields, requestTemplate } from './http-request.ts';
import { answerFromApp } from './reply.ts';
import { appBasics } from './settings.ts';
import { faultIn, streamedAnswer } from './stream.ts';

const endpoint = callLimits.extend({
  ...requestFields.shape,
  transformRequest: z.string().optional(),
  transformResponse: z.string().optional(),
  responseParser: z.string().optional(),
  validateStatus: z.string().optional(),
});
const UNSUPPORTED = ['session', 'sessionParser', 'signatureAuth', 'tls', 'multipart'];

/** The user's app behind a URL. `{{prompt}}` and the case's variables fill the URL, headers and body. */
export function httpProvider(spec: ProviderSpec): Provider {
  const { id, origin, workspace } = spec;
  const config = validate(endpoint, spec.config, origin.at('config'));
  for (const name of UNSUPPORTED.filter((it) => it in config)) {
    const fix = 'Make the request in a .js, .ts or .py provider.';
    refuse(origin.at('config', name), `"${name}" is not supported by the HTTP provider.`, fix);
  }
  const fill = requestTemplate(spec, config);
  const { timeoutMs, ...basics } = appBasics(spec);
  const hook = (name: string, parameters: string[]) =>
    config[name]
      ? userFunction(workspace, { value: config[name], origin: origin.at('config', name) }, parameters)
      : undefined;
  const transformRequest = hook('transformRequest', ['prompt', 'vars', 'context']);
  const transformResponse = hook(config.responseParser ? 'responseParser' : 'transformResponse', [
    'json',
    'text',
    'context',
  ]);
  const validateStatus = hook('validateStatus', ['status']);

  async function read(response: HttpResponse, host: string): Promise<Answer> {
    const { status, headers, text } = response;
    const isAccepted = validateStatus ? await attempt('crash', () => validateStatus.run(status)) : status < 300;
    if (!isAccepted) throw errorOf(response, host);
    const json = parseJson(text);
    const type = headers['content-type'] ?? '';
    const stream = eventsIn(text, type);
    const fault = stream && status < 300 && faultIn(stream);
    if (fault) throw new CallError('transient', `The stream from ${host} ${fault}`).billed();
    if (!stream && text.trim() && json === undefined && /\/json/.test(type))
      throw new CallError('transient', `${host} answered with a cut-off body.`).billed();
    if (!transformResponse && status === 200 && isFields(json) && json.error)
      throw new CallError('transient', `${host} answered 200 with an error: ${errorMessage(text)}`);

    const context = { response: { status, headers, data: json ?? text }, events: stream?.events };
    const isEmpty = status === 200 && (!text.trim() || json === null);
    let answer =
      transformResponse && !isEmpty
        ? answerFromApp(await attempt('crash', () => transformResponse.run(json ?? null, text, context)), id)
        : answerWith(json === null ? '' : stream ? text : (json ?? text));
    // A transform may hand the stream on as it came.
    if (stream && answer.output.trim() === text.trim()) answer = { ...answer, ...joinedAnswer(stream, host) };
    // Headers are left out: they hold cookies, and answers are stored.
    return { ...answer, metadata: { http: { status }, ...answer.metadata } };
  }

  return {
    ...basics,
    kind: 'endpoint',
    lane: config.url ?? id,
    settings: [basics.settings, [transformRequest, transformResponse, validateStatus].map((code) => code?.key)],
    async call({ prompt, vars }) {
      const changed = transformRequest && (await attempt('crash', () => transformRequest.run(prompt, vars, { vars })));
      const request = await attempt('rejected', () =>
        fill({ ...vars, prompt: changed ?? prompt }, isFields(changed) ? changed : undefined),
      );
      return read(await send({ ...request, timeoutMs }), new URL(request.url).host);
    },
  };
}

function joinedAnswer(stream: EventStream, host: string): Answer {
  try {
    return streamedAnswer(stream);
  } catch (error) {
    const fix = 'Make the answer from context.events in transformResponse.';
    throw new CallError('crash', `Can't read the stream from ${host}: ${messageOf(error)}. ${fix}`);
  }
}

async function attempt<T>(failure: 'rejected' | 'crash', step: () => T): Promise<Awaited<T>> {
  try {
    return await step();
  } catch (error) {
    throw new CallError(failure, `The HTTP provider's config failed: ${messageOf(error)}`);
  }
}
