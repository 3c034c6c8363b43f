import type { Fields } from '../../support/values.ts';
import { anthropicMessages } from './anthropic.ts';
import type { Dialect } from './dialect.ts';
import { geminiEmbeddings, ollamaEmbeddings, openaiEmbeddings } from './embeddings.ts';
import { gemini } from './gemini.ts';
import { ollamaChat } from './ollama.ts';
import { compatibleChat, mistralChat, openaiChat } from './openai-chat.ts';
import { openaiResponses } from './openai-responses.ts';

/** By the word between the service and the model in an id. Without one, it is `chat`. */
export type Apis = { chat: Dialect } & Record<string, Dialect>;

export interface Service {
  /** `X` stands for `X_API_KEY`, `X_BASE_URL`, `X_API_BASE_URL`, `X_API_BASE`, `X_ENDPOINT` and `X_API_HOST`. */
  variables: string[];
  /** Absent where each customer has their own. */
  url?: string;
  apis: Apis;
  /** The APIs at the base URL that ends like this, where the service has OpenAI's format as well. */
  compatibleAt?: RegExp;
  /** From the base URL as people write it to the address of one API. */
  address?(base: string, path: string, model: string, config: Fields): string;
  headers?(key: string): Record<string, string>;
  /** Its name in the price list. */
  prices?: string;
  /** It needs no key. */
  isSelfHosted?: boolean;
}

const OPENAI_APIS = { chat: openaiChat, responses: openaiResponses, embedding: openaiEmbeddings };
export const COMPATIBLE_APIS = { ...OPENAI_APIS, chat: compatibleChat };

function compatible(variable: string, url: string, more?: Partial<Service>): Service {
  return { variables: [variable], url, apis: COMPATIBLE_APIS, prices: variable.toLowerCase(), ...more };
}

const azure: Service = {
  variables: ['AZURE_OPENAI', 'AZURE'],
  apis: OPENAI_APIS,
  headers: (key) => ({ 'api-key': key }),
  address(base, path, model, { apiVersion }) {
    const root = base.replace(/\/openai(\/v1)?$/, '');
    if (!apiVersion || path === '/responses') return `${root}/openai/v1${path}`;
    return `${root}/openai/deployments/${model}${path}?api-version=${apiVersion}`;
  },
};

const google: Service = {
  variables: ['GEMINI', 'GOOGLE', 'GOOGLE_GEMINI', 'GOOGLE_GENERATIVE_AI'],
  url: 'https://generativelanguage.googleapis.com',
  apis: { chat: gemini, embedding: geminiEmbeddings },
  compatibleAt: /\/openai$/,
  address: (base, path, _, { apiVersion = 'v1beta' }) =>
    (/\/v1\w*$/.test(base) ? base : `${base}/${apiVersion}`) + path,
  prices: 'google',
};

const qwen = compatible('DASHSCOPE', 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1');

/** By the first word of a provider's id. */
export const SERVICES: Record<string, Service> = {
  openai: { variables: ['OPENAI'], url: 'https://api.openai.com/v1', apis: OPENAI_APIS },
  anthropic: {
    variables: ['ANTHROPIC'],
    url: 'https://api.anthropic.com',
    apis: { chat: anthropicMessages, messages: anthropicMessages },
    address: (base, path) => base.replace(/\/v1$/, '') + path,
  },
  google,
  gemini: google,
  azure,
  azureopenai: azure,
  ollama: {
    variables: ['OLLAMA'],
    url: 'http://localhost:11434',
    apis: { chat: ollamaChat, completion: ollamaChat, embedding: ollamaEmbeddings },
    compatibleAt: /\/v1$/,
    prices: 'ollama',
    isSelfHosted: true,
  },
  openrouter: compatible('OPENROUTER', 'https://openrouter.ai/api/v1'),
  deepseek: compatible('DEEPSEEK', 'https://api.deepseek.com/v1'),
  qwen,
  alibaba: qwen,
  alicloud: qwen,
  aliyun: qwen,
  dashscope: qwen,
  mistral: compatible('MISTRAL', 'https://api.mistral.ai/v1', { apis: { ...COMPATIBLE_APIS, chat: mistralChat } }),
  groq: compatible('GROQ', 'https://api.groq.com/openai/v1'),
  xai: compatible('XAI', 'https://api.x.ai/v1', { prices: 'x-ai' }),
  togetherai: compatible('TOGETHER', 'https://api.together.xyz/v1'),
  fireworks: compatible('FIREWORKS', 'https://api.fireworks.ai/inference/v1'),
  cerebras: compatible('CEREBRAS', 'https://api.cerebras.ai/v1'),
  perplexity: compatible('PERPLEXITY', 'https://api.perplexity.ai'),
  nvidia: compatible('NVIDIA', 'https://integrate.api.nvidia.com/v1'),
  moonshot: compatible('MOONSHOT', 'https://api.moonshot.ai/v1', { prices: 'moonshotai' }),
  minimax: compatible('MINIMAX', 'https://api.minimax.io/v1'),
  zhipu: compatible('ZHIPUAI', 'https://open.bigmodel.cn/api/paas/v4'),
  siliconflow: compatible('SILICONFLOW', 'https://api.siliconflow.cn/v1'),
  litellm: compatible('LITELLM', 'http://localhost:4000', { isSelfHosted: true, prices: undefined }),
  vllm: compatible('VLLM', 'http://localhost:8000/v1', { isSelfHosted: true }),
  localai: compatible('LOCALAI', 'http://localhost:8080/v1', { isSelfHosted: true }),
};

export const URL_SUFFIXES = ['BASE_URL', 'API_BASE_URL', 'API_BASE', 'ENDPOINT', 'API_HOST'];

/** Whether it gives a service's address or key. The services' own SDKs read these too. */
export function isServiceVariable(name: string): boolean {
  const prefixes = Object.values(SERVICES).flatMap(({ variables }) => variables);
  return prefixes.some((prefix) =>
    [...URL_SUFFIXES, 'HOST', 'API_KEY'].some((suffix) => name === `${prefix}_${suffix}`),
  );
}
