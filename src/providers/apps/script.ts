import { CallError } from '../../net/call-error.ts';
import { errorOf } from '../../net/classify.ts';
import { scriptAt } from '../../suite/scripts.ts';
import { isFields, once } from '../../support/values.ts';
import type { ProviderOptions } from '../../workers/provider-function.ts';
import { priceOf } from '../models/price.ts';
import type { Provider, ProviderSpec } from '../provider.ts';
import type { Outage } from './ai-sdk.ts';
import { digestsOfImports } from './imports.ts';
import { answerFromApp } from './reply.ts';
import { appBasics, contextOf, ownEnv } from './settings.ts';

/** The user's app as a JavaScript, TypeScript or Python file, called in long-lived workers. */
export function scriptProvider(spec: ProviderSpec, embeds: boolean): Provider {
  const { id, config, origin, workspace } = spec;
  const { timeoutMs, ...basics } = appBasics(spec);
  const { file, name, digest } = scriptAt(workspace, id.replace(/^python:/, ''), origin);
  const python = typeof config.pythonExecutable === 'string' ? config.pythonExecutable : undefined;
  const optionsOf = once(async (): Promise<ProviderOptions> => {
    const basePath = await workspace.code.pathOf(workspace.dir);
    return { id, config: { ...config, basePath }, env: ownEnv(spec), embeds };
  });
  return {
    ...basics,
    kind: 'app',
    embeds,
    // Whatever `dependsOn` says, the app depends on its own file.
    settings: [basics.settings, digest],
    imports: once(() => digestsOfImports(workspace, file)),
    parametersFor: (request) => request.config,
    async call(request) {
      const { prompt, schema } = request;
      const options = await optionsOf();
      const context = { ...contextOf(request), schema };
      const call = file.endsWith('.py')
        ? { name: name ?? (embeds ? 'call_embedding_api' : 'call_api'), args: [prompt, options, context], python }
        : { name, args: [prompt, context], provider: options };
      const reply = await workspace.code.call({ file, timeoutMs, ...call });
      if (!isFields(reply)) return answerFromApp(reply, id);
      if (reply.modelOutage) throw errorOfOutage(reply.modelOutage as Outage, id);
      const answer = answerFromApp(embeds ? { output: reply.embedding, ...reply } : reply, id);
      if (answer.model && answer.tokens) answer.usd ??= await priceOf(answer.model, answer.tokens, {}, undefined);
      return answer;
    },
  };
}

function errorOfOutage({ status, headers = {}, text }: Outage, id: string): CallError {
  return status && status >= 400
    ? errorOf({ status, headers, text }, id)
    : new CallError('transient', `${id} gave no answer: ${text}`);
}
