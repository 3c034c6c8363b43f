import type { Workspace } from '../suite/workspace.ts';
import type { Origin } from '../support/problems.ts';
import type { Fields } from '../support/values.ts';
import type { Environment } from '../workers/user-code.ts';

export interface Message {
  role: string;
  content?: unknown;
  /** In place of `content`, in Gemini's own format. */
  parts?: unknown;
  tool_calls?: { id: string; function: ToolCall }[];
  tool_call_id?: string;
}

/** A prompt filled with one case's variables. */
export interface Request {
  /** As text; a chat prompt is its messages in JSON. */
  prompt: string;
  messages: Message[];
  vars: Fields;
  /** A JSON Schema that the answer should follow. Judges use it. */
  schema?: Fields;
  /** What the user's own code is told of the prompt's template and of the case. */
  about?: { prompt: Fields; test: Fields };
  /** Parameters for a model that this prompt or case sets, in place of the provider's. */
  config?: Fields;
}

export interface Tokens {
  /** Those read from a cache or written to one included. */
  input: number;
  /** Reasoning included. */
  output: number;
  cached?: number;
  cacheWrite?: number;
  /** Those of `cacheWrite` that are kept for an hour, which costs more. */
  cacheWriteHour?: number;
  audioInput?: number;
  audioOutput?: number;
  searches?: number;
  /** The service tier, where it is not the ordinary one. */
  tier?: string;
}

export interface ToolCall {
  name: string;
  /** JSON text, as the model wrote it. */
  arguments: string;
}

/** What a provider replied, without any reasoning that came before it. */
export interface Answer {
  output: string;
  /** `output` is the JSON of an object or a list, which code gets back parsed. */
  isStructured?: boolean;
  /** Absent where the provider does not say. */
  toolCalls?: ToolCall[];
  /** In OpenAI's words: `stop`, `length`, `tool_calls`, `content_filter`. */
  finishReason?: string;
  /** Whose token limit cut it off. `default` is ours, and what it leaves is no answer. */
  cutBy?: 'user' | 'service' | 'default';
  /** The provider itself says that this is a refusal. */
  refused?: boolean;
  /** The model that the provider says it served. */
  model?: string;
  tokens?: Tokens;
  usd?: number;
  latencyMs?: number;
  metadata?: Fields;
}

export interface Provider {
  id: string;
  label?: string;
  /**
   * A `model` depends on its request alone. An `app` is the user's code, which each side runs for itself.
   * An `endpoint` is the user's code running elsewhere, where base may be out of reach.
   */
  kind: 'model' | 'app' | 'endpoint';
  /** Whatever besides the request decides the answer. No keys, and no paths of this checkout. */
  settings: unknown;
  /** The digests of the modules that its file imports. A judge's stored verdicts depend on them. */
  imports?(): string[];
  /** A model's name, and its server if the config itself names one. The environment's differs between machines. */
  model?: { name: string; server?: string };
  /** What else decides the answer to one request, where that differs between requests. */
  parametersFor?(request: Request): Fields | undefined;
  transform?: Transform;
  /** The tools that it is offered, as they were written. */
  tools?: unknown;
  /** It answers with the embedding of the prompt, as JSON. */
  embeds?: boolean;
  /** Providers in the same lane share a rate limit. */
  lane: string;
  /** Globs, relative to the config, of the files that the app's answers depend on. By default, all. */
  dependsOn?: string[];
  /** The command that makes a fresh checkout able to run the app. */
  setup?: string;
  /** Ignored paths, relative to the config, that are the same for both sides. */
  share?: string[];
  /** The labels of the only prompts that it takes. */
  prompts?: string[];
  retries?: number;
  /** The limit on a reply's tokens that its config sets. */
  maxOutputTokens?: number;
  /** The environment variable that its key comes from, if it needs one. */
  keyVariable?: string;
  /** Throws an `InputError` if a call could not succeed, for want of a key. */
  preflight?(): void;
  /** Throws a `CallError` where there is no answer. */
  call(request: Request): Promise<Answer>;
  /** `undefined` where the price is unknown. `served` is the model that answered, which an alias may hide. */
  price?(tokens: Tokens, served?: string): Promise<number | undefined>;
}

/** The user's code that reshapes each answer. It runs on the stored answer, so that editing it costs no call. */
export interface Transform {
  /** The provider's settings less the transform: those that decide the stored answer. */
  callSettings: unknown;
  /** It can load other files, so it depends on the working tree as an app does. */
  isOpaque: boolean;
  /** Throws a `CallError` if the code fails. */
  apply(answer: Answer, request: Request): Promise<Answer>;
}

/** A provider as the config gives it. */
export interface ProviderSpec {
  id: string;
  config: Fields;
  /** The workspace's, with the provider's own `env` on top. */
  env: Environment;
  origin: Origin;
  workspace: Workspace;
}
