/** From a prompt's template to the request for a case. */

import { load as loadYaml } from 'js-yaml';
import * as z from 'zod';
import type { Message, Request } from '../providers/provider.ts';
import { toJson } from '../support/json.ts';
import type { Origin } from '../support/problems.ts';
import { asText, type Fields, ignoringErrors, isFields, mapStrings, parseJson } from '../support/values.ts';
import type { Written } from './documents.ts';
import type { Workspace } from './workspace.ts';

export const chat = z.array(z.looseObject({ role: z.string(), content: z.unknown().optional() })).min(1);

export type Renderer = (vars: Fields) => Promise<Request>;

export function textRenderer(workspace: Workspace, text: string, origin: Origin): Renderer {
  const value = /^\s*[[{]/.test(text) ? parseJson(text) : undefined;
  if (value) return structureRenderer(workspace, { value, origin });
  const { filler } = workspace;
  return (vars) => filler.settle(() => textRequest(filler.fill(text, vars, origin), vars));
}

/** Variables go into the parsed value, so that quotes and newlines in them need no escaping. */
export function structureRenderer({ filler }: Workspace, { value, origin }: Written): Renderer {
  const isChat = chat.safeParse(value).success;
  const fill = (part: unknown, vars: Fields, at: Origin) => mapStrings(part, (text) => filler.fill(text, vars, at));
  return (vars) =>
    filler.settle(() => {
      if (!isChat) return textRequest(toJson(fill(value, vars, origin), undefined, 2), vars);
      const messages = (value as Message[]).map((message, index) => fill(message, vars, origin.at(index)));
      return chatRequest(messages as Message[], vars);
    });
}

export function textRequest(prompt: string, vars: Fields): Request {
  return { prompt, messages: messagesIn(prompt) ?? [{ role: 'user', content: prompt }], vars };
}

function chatRequest(messages: Message[], vars: Fields): Request {
  return { prompt: toJson(messages, undefined, 2), messages, vars };
}

export function messagesIn(text: string): Message[] | undefined {
  if (/^\s*\[\s*\{/.test(text)) return chat.safeParse(parseJson(text)).data;
  if (!/^\s*- role:/.test(text)) return undefined;
  return chat.safeParse(ignoringErrors(() => loadYaml(text, { maxAliases: 0 }))).data;
}

/** Puts text around a prompt; in a chat, around the last thing that the user says. */
export function wrapped(request: Request, prefix: string, suffix: string): Request {
  const { prompt, messages, vars } = request;
  if (messages[0]?.content === prompt) return { ...request, ...textRequest(prefix + prompt + suffix, vars) };
  const last = messages.findLastIndex(({ role }) => role === 'user');
  const message = messages.at(last) as Message;
  const part = (text: string) => (text ? [{ type: 'text', text }] : []);
  const content = Array.isArray(message.content)
    ? [...part(prefix), ...message.content, ...part(suffix)]
    : prefix + asText(message.content) + suffix;
  return { ...request, ...chatRequest(messages.with(last, { ...message, content }), vars) };
}

/** A prompt function returns text, messages, or either of them as `prompt` beside a `config`. */
export function unpackPrompt(result: unknown): { text: string; config?: Fields } {
  if (!isFields(result) || !('prompt' in result)) return { text: asText(result) };
  return { text: asText(result.prompt), config: isFields(result.config) ? result.config : undefined };
}
