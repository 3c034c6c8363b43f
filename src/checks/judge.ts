/** Builds what is put to a judge. */

import * as z from 'zod';
import type { Message, Request } from '../providers/provider.ts';
import type { Case } from '../suite/suite.ts';
import { render, TemplateError } from '../suite/template.ts';
import { toJson } from '../support/json.ts';
import { refuse } from '../support/problems.ts';
import { validate } from '../support/validate.ts';
import { asList, asText, type Fields, mapStrings, parseJson } from '../support/values.ts';
import type { Assertion, Specimen } from './check.ts';
import type { Instructions } from './instructions.ts';

export type Material = Record<'context' | 'conversation' | 'input' | 'answer', string>;

/** What of an assertion decides how its judge is asked and read. */
export type Judged = Pick<Assertion, 'type' | 'threshold' | 'rubricPrompt' | 'vars' | 'origin' | 'workspace'>;

const ownPrompt = z.union(
  [z.string().min(1), z.array(z.looseObject({ role: z.string() })).min(1)],
  'must be text or a list of messages',
);

/** Each piece of material goes between its own tags, which nothing inside it can close. */
export function judgeRequest({ text: instructions, schema }: Instructions, material: Record<string, string>): Request {
  const tags = new RegExp(`<(?=\\s*(?:/\\s*)?(?:${Object.keys(material).join('|')})\\s*>)`, 'gi');
  const content = Object.entries(material)
    .filter(([name, text]) => text || name === 'answer')
    .map(([name, text]) => `<${name}>\n${text.replace(tags, '&lt;')}\n</${name}>`)
    .join('\n\n');
  const messages = [
    { role: 'system', content: instructions },
    { role: 'user', content },
  ];
  // A judge in a file reads these, as it does under promptfoo.
  const vars = { ...material, output: material.answer };
  return { prompt: toJson(messages), messages, vars, schema };
}

/** The judge sees the case's own input, never the prompt under test, which could talk to it. */
export function materialOf({ testCase, history, answer }: Specimen): Material {
  const turns = history.map((turn) => `User: ${inputOf(turn.testCase)}\nApplication: ${turn.answer.output}`);
  return {
    context: contextText(testCase.vars.context),
    conversation: turns.join('\n'),
    input: inputOf(testCase),
    answer: answer.output,
  };
}

export function contextText(context: unknown): string {
  return asList(context).map(asText).join('\n\n').trim();
}

/** What the user asked. The other variables may hold the expected answer, which must not pass for context. */
export function queryOf(testCase: Case): string {
  const { query, question, input } = testCase.vars;
  return asText(query ?? question ?? input ?? inputOf(testCase));
}

export function inputOf({ vars, written }: Case): string {
  const names = Object.keys(written.values).filter((name) => name !== 'context');
  return names.map((name) => (names.length > 1 ? `${name}: ` : '') + asText(vars[name])).join('\n');
}

/** Makes requests from the user's `rubricPrompt`. `expected` has the names under which it gets the check's value. */
export function ownRequests(assertion: Judged, expected: Fields): ((material: Material) => Request) | undefined {
  const { rubricPrompt, vars, origin, workspace } = assertion;
  if (rubricPrompt === undefined) return undefined;
  const parsed = typeof rubricPrompt === 'string' ? parseJson(rubricPrompt) : undefined;
  const template = validate(ownPrompt, Array.isArray(parsed) ? parsed : rubricPrompt, origin.at('rubricPrompt'));

  function requestFor(output: unknown, input: string): Request {
    const scope = { input, ...vars, ...expected, output, completion: output };
    const filled = mapStrings(template, (text) => render(text, scope, workspace.env));
    const messages = (typeof filled === 'string' ? [{ role: 'user', content: filled }] : filled) as Message[];
    return { prompt: asText(filled), messages, vars: scope };
  }

  try {
    requestFor('', '');
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    // A field of the answer has no value until there is an answer.
    if (!/\{\{\s*(output|completion)\b|failed/.test(error.message))
      refuse(origin, `In its rubricPrompt: ${error.message}`, error.fix);
  }
  return ({ answer, input }) => {
    const parsedOutput = parseJson(answer);
    const isMap = parsedOutput instanceof Object && !Array.isArray(parsedOutput);
    return requestFor(isMap ? parsedOutput : answer, input);
  };
}
