/** Prompts and tools are written in OpenAI's chat format. These read them for the other formats. */

import { asList, type Fields, isFields, parseJson } from '../support/values.ts';
import type { Message } from './provider.ts';

const THINKING_END = '</think>';

export interface ToolDefinition {
  name: string;
  description?: string;
  parameters?: Fields;
  strict?: boolean;
}

export function isSystem({ role }: Message): boolean {
  return role === 'system' || role === 'developer';
}

export function partsOf(content: unknown): Fields[] {
  return asList(content).map((part) => (isFields(part) ? part : { type: 'text', text: String(part) }));
}

export function textOf(content: unknown): string {
  return partsOf(content)
    .map(({ type, text }) => (type === 'text' ? text : ''))
    .join('');
}

/** `data` is in base64, and only a `data:` URL has it. */
export function imageOf({ type, image_url }: Fields): { url: string; mediaType?: string; data?: string } | undefined {
  if (type !== 'image_url') return undefined;
  const url = String(isFields(image_url) ? image_url.url : image_url);
  const [head, mediaType] = /^data:([^;,]+);base64,/.exec(url) ?? [];
  return { url, mediaType, data: head && url.slice(head.length) };
}

/** The calls that an earlier assistant message made. */
export function callsIn({ tool_calls }: Message): { id: string; name: string; input: unknown }[] {
  return asList(tool_calls).map(({ id, function: call }) => ({
    id,
    name: call?.name,
    input: typeof call?.arguments === 'string' ? parseJson(call.arguments) : call?.arguments,
  }));
}

/** The name of the tool whose result a `tool` message holds. */
export function toolNameOf({ tool_call_id }: Message, messages: Message[]): string {
  return messages.flatMap(callsIn).find(({ id }) => id === tool_call_id)?.name ?? '';
}

/** `undefined` for a tool in a service's own format, which is sent as it is. */
export function chatFunction(tool: unknown): ToolDefinition | undefined {
  return isFields(tool) && isFields(tool.function) ? (tool.function as Fields & ToolDefinition) : undefined;
}

/** The functions among tools in any service's format. */
export function toolDefinitions(tools: unknown): ToolDefinition[] {
  return asList(tools)
    .filter(isFields)
    .flatMap((tool) => asList(tool.functionDeclarations ?? tool.function_declarations ?? tool.function ?? tool))
    .filter(isFields)
    .filter(({ name }) => typeof name === 'string')
    .map((tool) => ({
      ...tool,
      parameters: tool.parameters ?? tool.input_schema ?? tool.parametersJsonSchema,
    })) as ToolDefinition[];
}

/** What an OpenAI `response_format` asks for. Its schema may stand under `json_schema` or beside `type`. */
export function jsonFormatOf(format: unknown): { schema?: Fields; name?: string; strict?: boolean } | undefined {
  if (!isFields(format) || !String(format.type).startsWith('json')) return undefined;
  const { type: _, ...fields } = isFields(format.json_schema) ? format.json_schema : format;
  return fields;
}

/**
 * Some servers leave the reasoning in the text. It leads, and one that was cut off has no end. Where the chat template
 * wrote the opening tag, only the closing one shows; `mayLackStart` is false where a server can't have done that.
 */
export function withoutThinking(output: string, { mayLackStart = true } = {}): string {
  const end = output.indexOf(THINKING_END);
  const after = output.slice(end + THINKING_END.length);
  if (output.trimStart().startsWith('<think>')) return end < 0 ? '' : after.trimStart();
  const isEnd = end >= 0 && mayLackStart && !isMention(output.slice(0, end), after) && parseJson(output) === undefined;
  return isEnd ? after.trimStart() : output;
}

/** The tag that ends reasoning is the only one, outside code, and stands between sentences rather than in one. */
function isMention(before: string, after: string): boolean {
  const isInCode = (before.match(/`+/g)?.length ?? 0) % 2 === 1;
  const followsSentence = !before.trim() || (/[.!?。！？\n]$/.test(before) && !/[:：]$/.test(before.trimEnd()));
  const sentenceGoesOn = /^( +\p{Ll}|[,.;:，。；：、]| ?(标签|标记|是))/u.test(after);
  return isInCode || !followsSentence || sentenceGoesOn || before.includes('<think>') || after.includes(THINKING_END);
}
