import { type Fields, parseJson } from '../../support/values.ts';
import type { Answer, Request } from '../provider.ts';

/** One wire format. */
export interface Dialect {
  path(model: string): string;
  /** The settings of a provider's `config` that go into the request. */
  parameters: readonly string[];
  headers(key: string | undefined): Record<string, string>;
  /** Sent unless the config says otherwise. */
  defaults?(model: string, parameters: Fields): Fields;
  /** For an API that needs a token limit: the parameter that leaves this much room for the reply. */
  requiredLimit?(room: number, parameters: Fields): Fields;
  /** The token limit that version 0.1 sent. It is not sent, but stands in the keys of baselines and calibrations. */
  limitInKeys?(model: string, parameters: Fields): Fields | undefined;
  body(request: Request, model: string, parameters: Fields): Fields;
  /** Asks for a reply in a JSON Schema. */
  schemaParameters?(schema: Fields): Fields;
  /** `undefined` where the reply holds no answer. */
  read(reply: Fields, parameters: Fields): Answer | undefined;
  /** It answers with a vector, as JSON. */
  embeds?: boolean;
}

export function bearer(key: string | undefined): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

/** An answer that was asked for in a schema reaches the user's code parsed, as it does in promptfoo. */
export function textAnswer(output: string, hasSchema: boolean): Answer {
  return { output, isStructured: (hasSchema && parseJson(output) instanceof Object) || undefined };
}

/** Splits parameters into those that a format nests in one field, and the rest. */
export function partition(parameters: Fields, names: readonly string[]): [named: Fields, rest: Fields] {
  const entries = Object.entries(parameters).filter(([, value]) => value !== undefined);
  return [
    Object.fromEntries(entries.filter(([name]) => names.includes(name))),
    Object.fromEntries(entries.filter(([name]) => !names.includes(name))),
  ];
}
