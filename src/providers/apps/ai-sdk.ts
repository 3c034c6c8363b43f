/** Runs in the worker: calls an AI SDK model (`ai` 5 and later), which reaches services such as Bedrock and Vertex. */

import type {
  APICallError,
  EmbeddingModelV3,
  LanguageModelV2,
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3Message,
} from '@ai-sdk/provider';
import { asList, type Fields, isFields, parseJson } from '../../support/values.ts';
import {
  callsIn,
  imageOf,
  isSystem,
  jsonFormatOf,
  partsOf,
  textOf,
  toolDefinitions,
  toolNameOf,
  withoutThinking,
} from '../messages.ts';
import { toolAnswer } from '../models/openai-chat.ts';
import { cutBy } from '../models/token-limit.ts';
import type { Message } from '../provider.ts';

/** A failure of the service behind the model, which is no crash of the user's code. */
export interface Outage {
  status?: number;
  headers?: Record<string, string>;
  text: string;
}

type Model = LanguageModelV3 | EmbeddingModelV3;
type Result = Awaited<ReturnType<(LanguageModelV2 | LanguageModelV3)['doGenerate']>>;

export function callingModel(model: Model, config: Fields) {
  return async (prompt: string, { schema }: { schema?: Fields }): Promise<Fields> => {
    try {
      if ('doEmbed' in model) return { embedding: (await model.doEmbed({ values: [prompt] })).embeddings[0] };
      return replyOf(await model.doGenerate(callOptions(prompt, config, schema)), model.modelId, config);
    } catch (error) {
      if (!isFields(error) || !('isRetryable' in error)) throw error;
      const { statusCode, responseHeaders, responseBody, message } = error as Partial<APICallError>;
      return { modelOutage: { status: statusCode, headers: responseHeaders, text: responseBody || message } };
    }
  };
}

function callOptions(prompt: string, config: Fields, schema: Fields | undefined): LanguageModelV3CallOptions {
  const { max_tokens, top_p, stop, tools, tool_choice, response_format, basePath: _, ...settings } = config;
  const parsed = parseJson(prompt);
  const isChat = Array.isArray(parsed) && parsed.length > 0 && parsed.every((item) => item?.role);
  const json = schema ? { schema } : jsonFormatOf(response_format);
  return {
    maxOutputTokens: max_tokens,
    topP: top_p,
    stopSequences: stop && asList(stop),
    responseFormat: json && { type: 'json', ...json },
    tools:
      tools &&
      toolDefinitions(tools).map(({ name, description, parameters = { type: 'object' } }) => {
        return { type: 'function', name, description, inputSchema: parameters };
      }),
    toolChoice: isFields(tool_choice)
      ? { type: 'tool', toolName: Object(tool_choice.function).name }
      : tool_choice && { type: tool_choice },
    ...settings,
    prompt: (isChat ? parsed : [{ role: 'user', content: prompt }]).map(modelMessage),
  } as LanguageModelV3CallOptions;
}

function modelMessage(message: Message, _: number, messages: Message[]): LanguageModelV3Message {
  const { role, content, tool_call_id: toolCallId = '' } = message;
  const text = textOf(content);
  if (isSystem(message)) return { role: 'system', content: text };
  if (role === 'tool') {
    const output = { type: 'text', value: text } as const;
    return { role, content: [{ type: 'tool-result', toolCallId, toolName: toolNameOf(message, messages), output }] };
  }
  if (role === 'assistant') {
    const calls = callsIn(message).map(
      ({ id, name, input }) => ({ type: 'tool-call', toolCallId: id, toolName: name, input }) as const,
    );
    return { role, content: text ? [{ type: 'text', text }, ...calls] : calls };
  }
  return {
    role: 'user',
    content: partsOf(content).map((part) => {
      const image = imageOf(part);
      if (!image) return { type: 'text', text: String(part.text) };
      return { type: 'file', mediaType: image.mediaType ?? 'image/*', data: image.data ?? new URL(image.url) };
    }),
  };
}

function replyOf({ content, finishReason, usage, response }: Result, modelId: string, config: Fields): Fields {
  const text = withoutThinking(content.map((part) => (part.type === 'text' ? part.text : '')).join(''));
  const calls = content.flatMap((part) =>
    part.type === 'tool-call' ? { type: 'function', function: { name: part.toolName, arguments: part.input } } : [],
  );
  const reason = (typeof finishReason === 'string' ? finishReason : finishReason.unified).replace('-', '_');
  if (reason === 'error') return { modelOutage: { text: `it ended with "${reason}".` } };
  return {
    output: calls.length > 0 ? parseJson(toolAnswer(text, calls).output) : text,
    toolCalls: calls,
    finishReason: reason,
    cutBy: cutBy(reason, config),
    isRefusal: reason === 'content_filter',
    model: response?.modelId ?? modelId,
    tokenUsage: usage,
  };
}
