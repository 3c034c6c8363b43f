import { toJson } from '../../support/json.ts';
import { asList, type Fields, parseJson } from '../../support/values.ts';
import { callsIn, chatFunction, imageOf, isSystem, jsonFormatOf, partsOf, textOf, toolNameOf } from '../messages.ts';
import type { Message } from '../provider.ts';
import { tokensIn } from '../tokens.ts';
import { type Dialect, partition } from './dialect.ts';

/** The fields of `GenerateContentResponse` that are read. */
interface Reply {
  candidates?: { content?: { parts?: Part[] }; finishReason?: string }[];
  promptFeedback?: { blockReason?: string };
  usageMetadata?: Fields;
  modelVersion?: string;
}

interface Part {
  text?: string;
  thought?: boolean;
  functionCall?: { name: string; args?: Fields };
}

/** These go under `generationConfig`. */
const GENERATION = [
  'temperature',
  'topP',
  'topK',
  'maxOutputTokens',
  'stopSequences',
  'seed',
  'thinkingConfig',
  'responseMimeType',
  'responseSchema',
  'responseJsonSchema',
];
const BLOCKED = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED_CONTENT|SPII/;
const CALLING_MODES: Record<string, string> = { auto: 'AUTO', required: 'ANY', none: 'NONE' };

export const gemini: Dialect = {
  path: (model) => `/models/${model}:generateContent`,
  parameters: [
    ...GENERATION,
    ...['generationConfig', 'safetySettings', 'systemInstruction', 'tools', 'toolConfig'],
    ...['max_tokens', 'max_output_tokens', 'top_p', 'response_format', 'tool_choice'],
  ],
  headers: (key): Record<string, string> => (key ? { 'x-goog-api-key': key } : {}),

  body({ messages }, _model, parameters) {
    const [generation, others] = partition(parameters, GENERATION);
    const { max_tokens, max_output_tokens, top_p, response_format, tool_choice, systemInstruction, ...native } = others;
    const json = jsonFormatOf(response_format);
    const { responseSchema } = generation;
    const system = [
      ...partsOf(Object(systemInstruction).parts ?? systemInstruction).map(nativePart),
      ...messages.filter(isSystem).flatMap((message) => nativeParts(message, messages)),
    ];
    return {
      contents: contentsOf(messages),
      ...(system.length > 0 && { systemInstruction: { parts: system } }),
      toolConfig: toolConfigFor(tool_choice),
      ...native,
      tools: native.tools && nativeTools(asList(native.tools)),
      generationConfig: {
        maxOutputTokens: max_output_tokens ?? max_tokens,
        topP: top_p,
        responseMimeType: json || responseSchema ? 'application/json' : undefined,
        responseJsonSchema: json?.schema,
        ...generation,
        responseSchema: typeof responseSchema === 'string' ? parseJson(responseSchema) : responseSchema,
        ...Object(native.generationConfig),
      },
    };
  },

  schemaParameters: (schema) => ({ responseMimeType: 'application/json', responseJsonSchema: schema }),

  read(reply) {
    const { candidates, promptFeedback, usageMetadata: usage, modelVersion } = reply as Reply;
    const { content, finishReason: reason = '' } = candidates?.[0] ?? {};
    const parts = content?.parts?.filter(({ thought }) => !thought) ?? [];
    const calls = parts.flatMap(({ functionCall }) => functionCall ?? []);
    const isBlocked = !!promptFeedback?.blockReason || BLOCKED.test(reason);
    const ordinaryEnd = calls.length > 0 ? 'tool_calls' : reason.toLowerCase() || undefined;
    return {
      output: parts.map(({ text }) => text ?? '').join(''),
      ...(calls.length > 0 && {
        // Without the signatures of the model's thoughts, which differ in every sample.
        output: toJson(parts.map(({ text, functionCall }) => ({ text, functionCall }))),
        isStructured: true,
        toolCalls: calls.map(({ name, args = {} }) => ({ name, arguments: toJson(args) })),
      }),
      finishReason: isBlocked ? 'content_filter' : reason === 'MAX_TOKENS' ? 'length' : ordinaryEnd,
      refused: isBlocked || undefined,
      model: modelVersion,
      tokens: tokensIn(usage),
    };
  },
};

/** The results of calls that were made together have to be in one turn. */
function contentsOf(messages: Message[]): Fields[] {
  const contents: { role: string; parts: Fields[] }[] = [];
  for (const [index, message] of messages.entries()) {
    if (isSystem(message)) continue;
    const parts = nativeParts(message, messages);
    if (message.role === 'tool' && messages[index - 1]?.role === 'tool') contents.at(-1)?.parts.push(...parts);
    else contents.push({ role: /^(assistant|model)$/.test(message.role) ? 'model' : 'user', parts });
  }
  return contents;
}

function nativeParts(message: Message, messages: Message[]): Fields[] {
  const { role, content, parts } = message;
  if (role === 'tool')
    return [{ functionResponse: { name: toolNameOf(message, messages), response: { output: textOf(content) } } }];
  const calls = callsIn(message).map(({ name, input }) => ({ functionCall: { name, args: input } }));
  return [...partsOf(parts ?? content).map(nativePart), ...calls];
}

function nativePart(part: Fields): Fields {
  const image = imageOf(part);
  if (!image) return part.type === 'text' ? { text: part.text } : part;
  const { url, mediaType, data } = image;
  return data ? { inlineData: { mimeType: mediaType, data } } : { fileData: { fileUri: url } };
}

function nativeTools(tools: unknown[]): unknown[] {
  const functionDeclarations = tools
    .flatMap((tool) => chatFunction(tool) ?? [])
    .map(({ name, description, parameters }) => ({ name, description, parametersJsonSchema: parameters }));
  const native = tools.filter((tool) => !chatFunction(tool));
  return functionDeclarations.length > 0 ? [{ functionDeclarations }, ...native] : native;
}

function toolConfigFor(choice: unknown): Fields | undefined {
  if (choice === undefined) return undefined;
  const chosen = chatFunction(choice);
  const mode = chosen ? 'ANY' : (CALLING_MODES[String(choice)] ?? choice);
  return { functionCallingConfig: { mode, allowedFunctionNames: chosen && [chosen.name] } };
}
