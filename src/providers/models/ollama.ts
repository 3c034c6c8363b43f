/** Ollama's own API, because its OpenAI-compatible one ignores `num_ctx` and cuts long prompts short. */

import type { ChatRequest, ChatResponse, Options } from 'ollama';
import type { Fields } from '../../support/values.ts';
import { callsIn, imageOf, jsonFormatOf, partsOf, textOf, withoutThinking } from '../messages.ts';
import type { Message } from '../provider.ts';
import { bearer, type Dialect, partition } from './dialect.ts';
import { toolAnswer } from './openai-chat.ts';

const OPTIONS = [
  'temperature',
  'top_p',
  'top_k',
  'min_p',
  'seed',
  'stop',
  'num_predict',
  'num_ctx',
  'num_keep',
  'num_batch',
  'num_gpu',
  'num_thread',
  'repeat_last_n',
  'repeat_penalty',
  'presence_penalty',
  'frequency_penalty',
] satisfies (keyof Options)[];
const NATIVE_PARAMETERS = ['format', 'think', 'tools', 'keep_alive', 'options'] satisfies (keyof ChatRequest)[];

export const ollamaChat: Dialect = {
  path: () => '/api/chat',
  parameters: [...OPTIONS, ...NATIVE_PARAMETERS, 'max_tokens', 'response_format'],
  headers: bearer,

  body({ messages }, model, parameters) {
    const [options, { max_tokens, response_format, ...native }] = partition(parameters, OPTIONS);
    const json = jsonFormatOf(response_format);
    return {
      model,
      messages: messages.map(nativeMessage),
      stream: false,
      format: json && (json.schema ?? 'json'),
      ...native,
      options: { num_predict: max_tokens, ...options, ...Object(native.options) },
    };
  },

  schemaParameters: (schema) => ({ format: schema, temperature: 0 }),

  read(reply) {
    const { message, done, done_reason, model, prompt_eval_count = 0, eval_count = 0 } = reply as Partial<ChatResponse>;
    if (!message || done === false) return undefined;
    const text = withoutThinking(message.content ?? '', { mayLackStart: !message.thinking });
    const calls = message.tool_calls ?? [];
    return {
      ...(calls.length > 0 ? toolAnswer(text, calls) : { output: text }),
      finishReason: calls.length > 0 ? 'tool_calls' : done_reason,
      model,
      tokens: { input: prompt_eval_count, output: eval_count },
    };
  },
};

function nativeMessage(message: Message): Fields {
  const images = partsOf(message.content).flatMap((part) => {
    const image = imageOf(part);
    return image ? (image.data ?? image.url) : [];
  });
  const calls = callsIn(message).map(({ name, input }) => ({ function: { name, arguments: input } }));
  return {
    ...message,
    content: textOf(message.content),
    ...(images.length > 0 && { images }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}
