import { asText, type Fields, isFields, parseJson } from '../support/values.ts';
import type { Answer, ToolCall } from './provider.ts';

/** Field names are in lower case without separators, since each SDK has them in camel case and in snake case. */
const CALL_FIELDS = [
  'toolcalls',
  'toolcall',
  'tooluse',
  'toolrequest',
  'toolinvocation',
  'toolinvocations',
  'functioncall',
  'functioncalls',
];
const TOOL_NAME_FIELDS = ['toolname', 'tool', 'functionname'];
const ARGUMENT_FIELDS = ['arguments', 'args', 'input', 'toolinput', 'toolargs', 'toolkwargs'];
/** Ordinary JSON answers have such fields too, so they count only in what is known to be a call. */
const LOOSE_ARGUMENT_FIELDS = ['parameters', 'params', 'inputparameters', 'kwargs'];
const WRAPPER_FIELDS = ['custom', 'payload', 'rawitem', 'action', 'params', 'kwargs'];
/** Where a whole reply or a message keeps its parts. */
const PART_FIELDS = ['content', 'parts', 'message', 'messages', 'choices', 'candidates', 'output', 'steps'];

const CALL_TYPE = /(tool[-_]?use|[-_]call)$/;
const OTHER_TYPE = /^(text|message|reasoning|(redacted_)?thinking|step-start)$|[-_](result|return|output|text)$/;
const OTHER_PART_FIELDS = ['text', 'toolresult', 'toolresponse', 'functionresponse', 'reasoningcontent'];
/** No JSON, so that a check on the arguments knows that it has not seen them. */
const UNKNOWN_ARGUMENTS = '…';

/** The calls in a value that may be anything, such as an answer: in the format of any model service or agent SDK. */
export function toolCallsIn(value: unknown, isCall = false): ToolCall[] {
  if (Array.isArray(value)) return value.flatMap((item) => toolCallsIn(item, isCall));
  const calls = isFields(value) ? callsInMap(value, isCall) : isCall ? callsInText(value) : undefined;
  return calls ?? (isCall ? [{ name: '', arguments: asText(value) }] : []);
}

/** What an app gives as its calls. An entry that can't be read is kept without a name, so that no check overlooks it. */
export function reportedCalls(value: unknown): ToolCall[] | undefined {
  return value === undefined || value === null ? undefined : toolCallsIn(value, true);
}

/** Those that the provider reported, else those that its output holds. */
export function toolCallsOf({ toolCalls, output }: Answer): ToolCall[] {
  if (toolCalls) return toolCalls;
  const whole = parseJson(output);
  return toolCallsIn(whole ?? output.split('\n').flatMap((line) => (line.startsWith('{') ? parseJson(line) : [])));
}

/** A tool's bare name, or calls as JSON. */
function callsInText(value: unknown): ToolCall[] | undefined {
  if (typeof value !== 'string') return undefined;
  const parsed = parseJson(value);
  if (parsed !== undefined) return parsed instanceof Object ? toolCallsIn(parsed, true) : undefined;
  return /^[\p{L}\d_.:/-]+$/u.test(value) ? [{ name: value, arguments: UNKNOWN_ARGUMENTS }] : undefined;
}

/** `undefined` where the map is neither a call nor known to be something else. */
function callsInMap(value: Fields, isKnownCall: boolean): ToolCall[] | undefined {
  const fields = new Map(Object.entries(value).map(([key, item]) => [key.toLowerCase().replace(/[_-]/g, ''), item]));
  const objectsAt = (names: string[]) => names.map((name) => fields.get(name)).filter((it) => it instanceof Object);
  const held = objectsAt(CALL_FIELDS).map((calls) => toolCallsIn(calls, true));
  if (held.length > 0) return held.find((calls) => calls.length > 0) ?? [];

  const type = asText(fields.get('partkind') ?? fields.get('type'));
  const isMessage = typeof value.role === 'string';
  const inParts = () => objectsAt(PART_FIELDS).flatMap((parts) => toolCallsIn(parts));
  if (value.role === 'tool' || OTHER_TYPE.test(type)) return type === 'message' ? inParts() : [];
  if (isMessage) return inParts();

  const isCall = isKnownCall || CALL_TYPE.test(type);
  const call = callOf(fields, type, isCall);
  if (call) return [call];
  for (const inner of objectsAt(['function', ...(isCall ? WRAPPER_FIELDS : [])])) {
    const calls = toolCallsIn(inner, true);
    if (calls.length > 0 && calls.every(({ name }) => name)) return calls;
  }
  if (!isCall) return inParts();
  if (!isKnownCall) return /tool|function/.test(type) ? [{ name: '', arguments: asText(value) }] : [];
  const filled = [...fields].filter(([, item]) => item !== null).map(([name]) => name);
  return filled.length > 0 && filled.every((name) => OTHER_PART_FIELDS.includes(name)) ? [] : undefined;
}

function callOf(fields: Map<string, unknown>, type: string, isCall: boolean): ToolCall | undefined {
  // The AI SDK's message parts and OpenAI's own tools have the name in their type.
  const ofType = /^tool-(?!call$|use$|invocation$)(.+)|^(?!function|tool|custom|mcp)(\w+)_call$/.exec(type);
  const names = [...TOOL_NAME_FIELDS, 'function', 'name'].map((field) => fields.get(field));
  const name = [...names, ofType?.[1] ?? ofType?.[2]].find((it) => typeof it === 'string' && it !== '');
  if (typeof name !== 'string' || isFields(fields.get('function'))) return undefined;
  const known = isCall ? [...ARGUMENT_FIELDS, ...LOOSE_ARGUMENT_FIELDS] : ARGUMENT_FIELDS;
  const given = known.map((field) => fields.get(field)).find((it) => it !== undefined && it !== null);
  if (given !== undefined) return { name, arguments: asText(given) };
  const hasNone = known.some((field) => fields.has(field));
  if (!isCall && !hasNone) return undefined;
  const mayBeElsewhere = !hasNone && [...fields.values()].some((item) => item instanceof Object);
  return { name, arguments: mayBeElsewhere ? UNKNOWN_ARGUMENTS : '{}' };
}
