import type { EmbedResponse } from 'ollama';
import type { CreateEmbeddingResponse } from 'openai/resources/embeddings';
import type { Answer } from '../provider.ts';
import { bearer, type Dialect } from './dialect.ts';
import { gemini } from './gemini.ts';

export const openaiEmbeddings: Dialect = {
  embeds: true,
  path: () => '/embeddings',
  parameters: ['dimensions'],
  headers: bearer,
  body: ({ prompt }, model, parameters) => ({ model, input: prompt, ...parameters }),
  read(reply) {
    const { data, usage } = reply as Partial<CreateEmbeddingResponse>;
    return vectorAnswer(data?.[0]?.embedding, usage?.prompt_tokens ?? usage?.total_tokens);
  },
};

export const ollamaEmbeddings: Dialect = {
  ...openaiEmbeddings,
  path: () => '/api/embed',
  read(reply) {
    const { embeddings, prompt_eval_count } = reply as Partial<EmbedResponse>;
    return vectorAnswer(embeddings?.[0], prompt_eval_count);
  },
};

export const geminiEmbeddings: Dialect = {
  embeds: true,
  path: (model) => `/models/${model}:embedContent`,
  parameters: ['taskType', 'outputDimensionality'],
  headers: gemini.headers,
  body: ({ prompt }, _model, parameters) => ({ content: { parts: [{ text: prompt }] }, ...parameters }),
  read: ({ embedding }) => vectorAnswer(Object(embedding).values),
};

function vectorAnswer(vector: unknown, input?: number): Answer | undefined {
  if (!Array.isArray(vector)) return undefined;
  return { output: JSON.stringify(vector), tokens: input ? { input, output: 0 } : undefined };
}
