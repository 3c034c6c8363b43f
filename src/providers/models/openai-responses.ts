import type { Response, ResponseCreateParams } from 'openai/resources/responses/responses';
import { toJson } from '../../support/json.ts';
import { asList, asText, type Fields, isFields } from '../../support/values.ts';
import { callsIn, chatFunction, imageOf, jsonFormatOf, partsOf, textOf, withoutThinking } from '../messages.ts';
import type { Message } from '../provider.ts';
import { tokensIn } from '../tokens.ts';
import { bearer, type Dialect, textAnswer } from './dialect.ts';
import { openaiChat, REASONING_MODEL } from './openai-chat.ts';

const NATIVE_PARAMETERS = [
  'temperature',
  'top_p',
  'max_output_tokens',
  'instructions',
  'reasoning',
  'text',
  'tools',
  'tool_choice',
  'parallel_tool_calls',
  'previous_response_id',
  'truncation',
  'include',
  'service_tier',
  'metadata',
  'store',
  'user',
] satisfies (keyof ResponseCreateParams)[];

export const openaiResponses: Dialect = {
  path: () => '/responses',
  parameters: [
    ...NATIVE_PARAMETERS,
    'max_tokens',
    'max_completion_tokens',
    'reasoning_effort',
    'verbosity',
    'response_format',
  ],
  headers: bearer,

  // The service keeps every response unless it is told not to.
  defaults: (model) => ({
    store: false,
    ...(!REASONING_MODEL.test(model) && { temperature: 0 }),
  }),

  limitInKeys: (model) => (REASONING_MODEL.test(model) ? undefined : { max_output_tokens: 1024 }),

  body({ messages }, model, parameters) {
    const { max_tokens, max_completion_tokens, reasoning_effort, verbosity, response_format, ...native } = parameters;
    const json = jsonFormatOf(response_format);
    const format = json?.schema ? { type: 'json_schema', name: 'reply', strict: true, ...json } : response_format;
    const chosen = chatFunction(native.tool_choice);
    return {
      model,
      input: messages.flatMap(inputItems),
      ...native,
      max_output_tokens: max_completion_tokens ?? max_tokens ?? native.max_output_tokens,
      reasoning: reasoning_effort ? { effort: reasoning_effort, ...Object(native.reasoning) } : native.reasoning,
      text: format || verbosity ? { format, verbosity, ...Object(native.text) } : native.text,
      tools: native.tools && asList(native.tools).map(flatTool),
      tool_choice: chosen ? flatTool(native.tool_choice) : native.tool_choice,
    };
  },

  schemaParameters: openaiChat.schemaParameters,

  read(reply, { response_format }) {
    const { output, status, incomplete_details, usage, model, service_tier } = reply as Partial<Response>;
    if (!Array.isArray(output) || (status && status !== 'completed' && status !== 'incomplete')) return undefined;
    const parts = output.flatMap((item) => (item.type === 'message' ? item.content : []));
    const text = withoutThinking(parts.map((part) => (part.type === 'refusal' ? part.refusal : part.text)).join(''));
    const calls = output.filter(
      (item) => item.type === 'function_call' || item.type === 'custom_tool_call' || item.type === 'mcp_call',
    );
    const searches = output.filter(({ type }) => type === 'web_search_call').length || undefined;
    const tokens = tokensIn(usage, service_tier);
    const isFiltered = incomplete_details?.reason === 'content_filter';
    const ordinaryEnd = calls.length > 0 ? 'tool_calls' : 'stop';
    const lines = [text, ...calls.map((call) => toJson(call))].filter(Boolean);
    return {
      ...textAnswer(lines.join('\n'), !!jsonFormatOf(response_format)?.schema),
      toolCalls:
        calls.length > 0
          ? calls.map((call) => ({ name: call.name, arguments: 'input' in call ? call.input : call.arguments }))
          : undefined,
      finishReason: isFiltered ? 'content_filter' : status === 'incomplete' ? 'length' : ordinaryEnd,
      refused: isFiltered || parts.some(({ type }) => type === 'refusal') || undefined,
      model,
      tokens: tokens && { ...tokens, searches },
    };
  },
};

function flatTool(tool: unknown): unknown {
  const definition = chatFunction(tool);
  return definition ? { type: 'function', ...definition } : tool;
}

function inputItems(message: Message): Fields[] {
  const { role, content, tool_call_id } = message;
  if (role === 'tool') return [{ type: 'function_call_output', call_id: tool_call_id, output: textOf(content) }];
  const calls = callsIn(message).map(({ id, name, input }) => {
    return { type: 'function_call', call_id: id, name, arguments: asText(input) };
  });
  if (!content && calls.length > 0) return calls;
  const hasParts = Array.isArray(content) || isFields(content);
  return [{ role, content: hasParts ? partsOf(content).map((part) => inputPart(part, role)) : content }, ...calls];
}

function inputPart(part: Fields, role: string): Fields {
  const image = imageOf(part);
  if (image) return { type: 'input_image', image_url: image.url };
  return part.type === 'text' ? { ...part, type: role === 'assistant' ? 'output_text' : 'input_text' } : part;
}
