import * as z from 'zod';
import { toolDefinitions } from '../providers/messages.ts';
import type { Answer, Provider, ToolCall } from '../providers/provider.ts';
import { toolCallsOf } from '../providers/tool-calls.ts';
import type { Reasons } from '../report/messages/reasons.ts';
import { validate } from '../support/validate.ts';
import { asList, asText, type Fields, getOrAdd, isFields, isSameJson, parseJson } from '../support/values.ts';
import { excerpt } from '../text/excerpt.ts';
import { type Assertion, type CheckType, type Observation, type Observer, Ungradable } from './check.ts';
import type { SchemaCheck } from './json.ts';
import { needlesOf } from './text.ts';
import { scored } from './threshold.ts';

const named = z
  .strictObject({ name: z.string().min(1).optional(), pattern: z.string().min(1).optional() })
  .refine(({ name, pattern }) => name ?? pattern, 'needs a name or a pattern');
const counted = named.safeExtend({ min: z.int().min(0).optional(), max: z.int().min(0).optional() });
const withArguments = named
  .safeExtend({
    args: z.unknown().optional(),
    arguments: z.unknown().optional(),
    mode: z.enum(['partial', 'exact']).default('partial'),
    ignore: z.union([z.string(), z.array(z.string())]).optional(),
  })
  .refine((value) => (value.args ?? value.arguments) !== undefined, 'needs the args to expect');
const steps = z.array(z.union([z.string().min(1), named])).min(1);
const sequence = z.strictObject({ steps, mode: z.enum(['in_order', 'exact']).default('in_order') });

interface Matcher {
  label: string;
  matches(call: ToolCall): boolean;
}

const toolSchemas = new Map<string, SchemaCheck>();

/** In a pattern, `*` and `?` stand for any characters and for one. */
function matcherOf(tool: string | z.output<typeof named>): Matcher {
  const { name, pattern = name ?? '' } = typeof tool === 'string' ? { name: undefined, pattern: tool } : tool;
  const source = pattern
    .replace(/[^\w*?]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`)
    .replaceAll('*', '.*')
    .replaceAll('?', '.');
  const glob = new RegExp(`^${source}$`, 'u');
  return { label: pattern, matches: (call) => glob.test(call.name) };
}

function madeText(calls: ToolCall[], say: Reasons): string {
  if (calls.length === 0) return say.saw.noCall;
  return say.saw.calls(excerpt(say.list(calls.map((call) => `${call.name}(${call.arguments})`)), 400));
}

/** A call that can't be read may be of any tool. */
function readableCalls(answer: Answer, { id }: Provider): ToolCall[] {
  const calls = toolCallsOf(answer);
  const unread = calls.find(({ name }) => !name);
  if (!unread) return calls;
  const entry = excerpt(String(unread.arguments), 120);
  throw new Ungradable('error', `can't read the tool call ${entry} from ${id}; give each call as { name, arguments }`);
}

/** An app that says nothing of its calls may have made any, so it can't be shown not to have made one. */
function overCalls(observe: (calls: ToolCall[], say: Reasons) => Observation, isNegated: boolean): Observer {
  return ({ answer, provider, say }) => {
    const calls = readableCalls(answer, provider);
    const observation = observe(calls, say);
    const isUnknown = provider.kind !== 'model' && !answer.toolCalls && calls.length === 0;
    if (isUnknown && observation.holds !== isNegated)
      throw new Ungradable(
        'error',
        `${provider.id} does not report its tool calls; return "toolCalls" beside "output"`,
      );
    return { ...observation, detail: say.clauses([observation.detail, madeText(calls, say)]) };
  };
}

/** A tool that is listed once may be called any number of times; one that is listed more often, just that often. */
const toolCallF1: CheckType = {
  compile(assertion) {
    const expected = needlesOf(assertion);
    const isRepeated = (name: string): boolean => expected.indexOf(name) !== expected.lastIndexOf(name);
    return overCalls((calls, say) => {
      const made = calls
        .map(({ name }) => name)
        .filter((name, at, all) => isRepeated(name) || all.indexOf(name) === at);
      const missing = [...expected];
      for (const name of made) if (missing.includes(name)) missing.splice(missing.indexOf(name), 1);
      const f1 = (2 * (expected.length - missing.length)) / (expected.length + made.length);
      const lack = missing.length > 0 ? say.saw.missing(say.list(missing)) : undefined;
      return scored(say, f1, assertion.threshold ?? 1, say.subject.calling(say.list(expected)), lack);
    }, assertion.isNegated);
  },
};

/** Of a list, the check wants every tool, and its `not-` form none. */
const toolUsed: CheckType = {
  compile({ value, isNegated, origin }) {
    if (isFields(value)) {
      const { max = Infinity, min = Math.min(1, max), ...tool } = validate(counted, value, origin.at('value'));
      const { label, matches } = matcherOf(tool);
      return overCalls((calls, say) => {
        const count = calls.filter(matches).length;
        const detail = count < min ? say.saw.tooFewCalls(min - count) : undefined;
        return {
          holds: count >= min && count <= max,
          expectation: say.expect.callTimes(label, min, max),
          detail,
        };
      }, isNegated);
    }
    const tools = validate(steps, asList(value), origin.at('value')).map(matcherOf);
    return overCalls((calls, say) => {
      const labels = (list: Matcher[]): string => say.list(list.map(({ label }) => label));
      const missing = tools.filter(({ matches }) => !calls.some(matches));
      return {
        holds: isNegated ? missing.length < tools.length : missing.length === 0,
        expectation: say.expect.call(labels(tools)),
        detail: !isNegated && missing.length > 0 ? say.saw.missing(labels(missing)) : undefined,
      };
    }, isNegated);
  },
};

const toolArgsMatch: CheckType = {
  compile({ value, isNegated, origin }) {
    const { args, arguments: alias, mode, ignore, ...tool } = validate(withArguments, value, origin.at('value'));
    const { label, matches } = matcherOf(tool);
    const kept = (all: unknown): unknown =>
      isFields(all) ? Object.fromEntries(Object.entries(all).filter(([name]) => !asList(ignore).includes(name))) : all;
    const expected = kept(args ?? alias);
    const fits = (actual: unknown): boolean =>
      mode === 'exact' ? isSameJson(actual, expected) : includes(actual, expected);
    return overCalls((calls, say) => {
      const given = calls.filter(matches).map((call) => parseJson(call.arguments || '{}'));
      const holds = given.some((actual) => fits(kept(actual)));
      if (isNegated && !holds && given.includes(undefined))
        throw new Ungradable('crash', `can't read the arguments of a call of ${label} as JSON`);
      return { holds, expectation: say.expect.call(`${label}(${asText(expected)})`) };
    }, isNegated);
  },
};

/** Maps may have more keys than expected, at any depth. */
function includes(actual: unknown, expected: unknown): boolean {
  if (Array.isArray(expected))
    return (
      Array.isArray(actual) &&
      actual.length === expected.length &&
      expected.every((item, at) => includes(actual[at], item))
    );
  if (!isFields(expected)) return isSameJson(actual, expected);
  return isFields(actual) && Object.entries(expected).every(([key, item]) => includes(actual[key], item));
}

const toolSequence: CheckType = {
  compile({ value, isNegated, origin }: Assertion) {
    const written = validate(sequence, Array.isArray(value) ? { steps: value } : value, origin.at('value'));
    const tools = written.steps.map(matcherOf);
    return overCalls((calls, say) => {
      let reached = 0;
      for (const call of calls) if (tools[reached]?.matches(call)) reached++;
      return {
        holds: reached === tools.length && (written.mode !== 'exact' || calls.length === reached),
        expectation: say.expect.callInOrder(
          tools.map(({ label }) => label),
          written.mode === 'exact',
        ),
      };
    }, isNegated);
  },
};

const isValidCall: CheckType = {
  async compile() {
    const { compileToolSchema } = await import('./json-schema.ts');
    const schemaCheck = (schema: Fields) =>
      getOrAdd(toolSchemas, JSON.stringify(schema), () => compileToolSchema(schema));
    return ({ answer, provider, request, say }) => {
      const tools = toolDefinitions(provider.parametersFor?.(request)?.tools ?? provider.tools);
      const calls = readableCalls(answer, provider);
      const faults = calls.map((call) => {
        const tool = tools.find(({ name }) => name === call.name);
        if (!tool) return say.saw.unknownTool(call.name);
        const value = parseJson(call.arguments || '{}');
        const fault = value === undefined ? say.saw.badArguments : schemaCheck(tool.parameters ?? {})(value, say);
        return fault && say.about(call.name, fault);
      });
      const detail = calls.length === 0 ? madeText(calls, say) : faults.find(Boolean);
      return { holds: !detail, expectation: say.expect.validCalls, detail };
    };
  },
};

export const TOOL_CHECKS = {
  'is-valid-openai-tools-call': isValidCall,
  'is-valid-openai-function-call': isValidCall,
  'is-valid-function-call': isValidCall,
  'tool-call-f1': toolCallF1,
  'trajectory:tool-used': toolUsed,
  'trajectory:tool-args-match': toolArgsMatch,
  'trajectory:tool-sequence': toolSequence,
};
