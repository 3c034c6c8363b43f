import type {
  ChatCompletion,
  ChatCompletionCreateParams,
  ChatCompletionMessageToolCall,
} from 'openai/resources/chat/completions';
import { toJson } from '../../support/json.ts';
import { asText, type Fields } from '../../support/values.ts';
import { jsonFormatOf, textOf, withoutThinking } from '../messages.ts';
import type { Answer, ToolCall } from '../provider.ts';
import { tokensIn } from '../tokens.ts';
import { bearer, type Dialect, textAnswer } from './dialect.ts';

/** These reject a temperature. */
export const REASONING_MODEL = /(^|\/)(o\d|gpt-([5-9]|[1-24-9]\d))/;

export const openaiChat: Dialect = {
  path: () => '/chat/completions',
  parameters: [
    'temperature',
    'max_tokens',
    'max_completion_tokens',
    'top_p',
    'seed',
    'stop',
    'frequency_penalty',
    'presence_penalty',
    'logit_bias',
    'reasoning_effort',
    'verbosity',
    'response_format',
    'tools',
    'tool_choice',
    'parallel_tool_calls',
    'functions',
    'function_call',
    'service_tier',
    'prompt_cache_key',
    'metadata',
    'store',
    'user',
  ] satisfies (keyof ChatCompletionCreateParams)[],

  headers: bearer,

  defaults: (model) => (REASONING_MODEL.test(model) ? {} : { temperature: 0 }),

  limitInKeys: (model, parameters) =>
    REASONING_MODEL.test(model) || 'max_completion_tokens' in parameters ? undefined : { max_tokens: 1024 },

  body: ({ messages }, model, parameters) => ({ model, messages, ...parameters }),

  schemaParameters: (schema) =>
    ({
      response_format: { type: 'json_schema', json_schema: { name: 'reply', strict: true, schema } },
    }) satisfies Partial<ChatCompletionCreateParams>,

  read(reply, { response_format }) {
    const { choices, usage, model, service_tier } = reply as Partial<ChatCompletion>;
    const choice = choices?.[0];
    if (!choice?.message || ('error' in choice && choice.error)) return undefined;
    // OpenRouter and DeepSeek report a failure midway as a finish reason.
    if (/^(error|insufficient_system_resource)$/.test(choice.finish_reason)) return undefined;
    const { content, refusal, tool_calls, function_call } = choice.message;
    const { reasoning, reasoning_content }: Fields = Object(choice.message);
    const text = withoutThinking(textOf(content), { mayLackStart: !reasoning && !reasoning_content });
    const calls = (tool_calls ?? []).map(asFunctionCall);
    return {
      ...textAnswer(text || refusal || '', !!jsonFormatOf(response_format)?.schema),
      ...(function_call && { output: toJson(function_call), isStructured: true, toolCalls: [function_call] }),
      ...(calls.length > 0 && toolAnswer(text, calls)),
      finishReason: choice.finish_reason?.replace('model_length', 'length').replace('function_call', 'tool_calls'),
      refused: !!refusal || choice.finish_reason === 'content_filter' || undefined,
      model,
      usd: costIn(Object(usage)),
      tokens: tokensIn(usage, service_tier),
    };
  },
};

/** A call of a custom tool, or one in no known form, must not vanish: a `not-` check on tools would hold. */
function asFunctionCall(call: ChatCompletionMessageToolCall): { function: { name: string; arguments: unknown } } {
  if ('function' in call && call.function) return call;
  const { name = '', input = call } = Object('custom' in call && call.custom);
  return { ...call, function: { name, arguments: input } };
}

/** What OpenRouter, Perplexity or xAI says that it charged. With the user's own key, OpenRouter's is only its fee. */
function costIn({ cost, cost_details, is_byok, cost_in_usd_ticks }: Fields): number | undefined {
  const upstream = is_byok ? Number(Object(cost_details).upstream_inference_cost) : 0;
  const usd = Number(Object(cost).total_cost ?? cost ?? Number(cost_in_usd_ticks) / 1e10) + upstream;
  return usd > 0 ? usd : undefined;
}

/** The output is the list of calls, or the whole message where there is text too. */
export function toolAnswer(content: string, calls: { function: { name: string; arguments: unknown } }[]): Answer {
  const tool_calls = calls.map((call) => ({
    ...call,
    function: { name: call.function.name, arguments: asText(call.function.arguments) } satisfies ToolCall,
  }));
  return {
    output: toJson(content.trim() ? { role: 'assistant', content, tool_calls } : tool_calls),
    isStructured: true,
    toolCalls: tool_calls.map((call) => call.function),
  };
}

/** What other servers add to OpenAI's format. */
export const compatibleChat: Dialect = {
  ...openaiChat,
  parameters: [
    ...openaiChat.parameters,
    ...['top_k', 'min_p', 'repetition_penalty', 'chat_template_kwargs', 'random_seed', 'safe_prompt'],
    ...['thinking', 'enable_thinking', 'thinking_budget', 'reasoning', 'reasoning_format', 'include_reasoning'],
    ...['provider', 'models', 'route', 'transforms'],
  ],
  limitInKeys: (model, parameters) =>
    /^deepseek-|gpt-oss/.test(model) ? undefined : openaiChat.limitInKeys?.(model, parameters),
};

export const mistralChat: Dialect = {
  ...compatibleChat,
  // As under promptfoo, each model keeps its own temperature, unless it is the judge.
  defaults: undefined,
  limitInKeys: () => ({ max_tokens: 1024 }),
  schemaParameters: (schema) => ({ ...openaiChat.schemaParameters?.(schema), temperature: 0 }),
  body: (request, model, { seed, ...parameters }) =>
    openaiChat.body(request, model, { random_seed: seed, ...parameters }),
};
