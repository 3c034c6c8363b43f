import type { MessageCreateParams, Message as Reply } from '@anthropic-ai/sdk/resources/messages';
import { toJson } from '../../support/json.ts';
import { asList, type Fields } from '../../support/values.ts';
import { callsIn, chatFunction, imageOf, isSystem, jsonFormatOf, partsOf, withoutThinking } from '../messages.ts';
import type { Message, Request } from '../provider.ts';
import { tokensIn } from '../tokens.ts';
import { type Dialect, textAnswer } from './dialect.ts';

/** Claude 4.6 and earlier. */
const TAKES_TEMPERATURE = /claude-(3|(haiku|sonnet|opus)-4(-[0-6])?(-\d{8})?$)/;

const FINISH_REASONS: Record<string, string> = {
  end_turn: 'stop',
  stop_sequence: 'stop',
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  tool_use: 'tool_calls',
  refusal: 'content_filter',
};

const TOOL_CHOICES: Record<string, string> = { auto: 'auto', required: 'any', none: 'none' };

const NATIVE_PARAMETERS = [
  'max_tokens',
  'stop_sequences',
  'thinking',
  'tools',
  'tool_choice',
  'output_config',
  'metadata',
  'service_tier',
] satisfies (keyof MessageCreateParams)[];

export const anthropicMessages: Dialect = {
  path: () => '/v1/messages',
  parameters: [...NATIVE_PARAMETERS, 'temperature', 'top_p', 'top_k', 'output_format', 'response_format', 'effort'],

  // Later API versions refuse a temperature for every model.
  headers: (key) => ({ 'anthropic-version': '2023-06-01', ...(key && { 'x-api-key': key }) }),

  defaults: (model, { thinking, top_p }) =>
    TAKES_TEMPERATURE.test(model) && !thinks(thinking) && top_p === undefined ? { temperature: 0 } : {},

  requiredLimit: (room, { thinking }) => ({ max_tokens: room + budgetOf(thinking) }),

  limitInKeys: (_, { thinking }) => ({
    max_tokens: thinks(thinking) ? Math.max(16_000, budgetOf(thinking) + 1024) : 1024,
  }),

  body(request, model, parameters) {
    const messages = turnsIn(request) ?? request.messages;
    const { output_format: _, response_format: __, effort, ...native } = parameters;
    const system = messages.filter(isSystem).flatMap(({ content }) => partsOf(content));
    const schema = schemaIn(parameters);
    const format = schema && { type: 'json_schema', schema };
    return {
      model,
      ...(system.length > 0 && { system }),
      messages: messages.filter((message) => !isSystem(message)).map(nativeMessage),
      ...native,
      tools: native.tools && asList(native.tools).map(nativeTool),
      tool_choice: nativeChoice(native.tool_choice),
      output_config: format || effort ? { format, effort, ...Object(native.output_config) } : native.output_config,
    };
  },

  schemaParameters: (schema) =>
    ({ output_config: { format: { type: 'json_schema', schema } } }) satisfies Partial<MessageCreateParams>,

  read(reply, parameters) {
    const { content, stop_reason, usage, model } = reply as Partial<Reply>;
    if (!Array.isArray(content)) return undefined;
    const text = withoutThinking(content.map((block) => (block.type === 'text' ? block.text : '')).join(''), {
      mayLackStart: false,
    });
    const uses = content.filter((block) => block.type === 'tool_use');
    const paragraphs = [text, ...uses.map((use) => toJson(use))].filter(Boolean);
    return {
      ...textAnswer(paragraphs.join('\n\n'), !!schemaIn(parameters)),
      toolCalls: uses.length > 0 ? uses.map(({ name, input }) => ({ name, arguments: toJson(input) })) : undefined,
      finishReason: stop_reason ? (FINISH_REASONS[stop_reason] ?? stop_reason) : undefined,
      refused: stop_reason === 'refusal' || undefined,
      model,
      tokens: tokensIn(usage, usage?.speed === 'fast' ? 'fast' : usage?.service_tier),
    };
  },
};

function thinks(thinking: unknown): boolean {
  return (Object(thinking).type ?? 'disabled') !== 'disabled';
}

function budgetOf(thinking: unknown): number {
  return Object(thinking).budget_tokens ?? 0;
}

/** A plain prompt may be written as lines that start with `system:`, `user:` and `assistant:`. */
function turnsIn({ prompt, messages }: Request): Message[] | undefined {
  if (messages[0]?.content !== prompt || !/^\s*(system|user):/.test(prompt)) return undefined;
  const turns = prompt
    .trim()
    .split(/^[ \t]*(?=(?:system|user|assistant):)/m)
    .map((turn) => ({ role: turn.slice(0, turn.indexOf(':')), content: turn.slice(turn.indexOf(':') + 1).trim() }))
    .filter(({ content }) => content);
  return turns.some(({ role }) => role === 'user') ? turns : undefined;
}

function schemaIn({ output_format, response_format }: Fields): Fields | undefined {
  return jsonFormatOf(output_format ?? response_format)?.schema;
}

function nativeMessage(message: Message): Fields {
  const { role, content, tool_call_id } = message;
  if (role === 'tool') return { role: 'user', content: [{ type: 'tool_result', tool_use_id: tool_call_id, content }] };
  const uses = callsIn(message).map((call) => ({ type: 'tool_use', ...call }));
  if (typeof content === 'string' && uses.length === 0) return { role, content };
  return { role, content: [...partsOf(content || []).map(nativePart), ...uses] };
}

function nativePart(part: Fields): Fields {
  const image = imageOf(part);
  if (!image) return part;
  const { url, mediaType, data } = image;
  return { type: 'image', source: data ? { type: 'base64', media_type: mediaType, data } : { type: 'url', url } };
}

function nativeTool(tool: unknown): unknown {
  const definition = chatFunction(tool);
  if (!definition) return tool;
  const { parameters = { type: 'object' }, ...rest } = definition;
  return { ...rest, input_schema: parameters };
}

function nativeChoice(choice: unknown): unknown {
  const chosen = chatFunction(choice);
  if (chosen) return { type: 'tool', name: chosen.name };
  return typeof choice === 'string' ? { type: TOOL_CHOICES[choice] ?? choice } : choice;
}
