/** Three shapes of case load into one: promptfoo's, the scorer shape, and JSONL contracts. */

import * as z from 'zod';
import { type Origin, refuse } from '../../support/problems.ts';
import { didYouMean, isMisspelling, validate } from '../../support/validate.ts';
import { asList, type Fields, isFields } from '../../support/values.ts';
import { itemsOf, parseDocument, type Written } from '../documents.ts';
import { withReferences } from '../references.ts';
import { oneOrMore } from '../run-settings.ts';
import type { Case, Framing } from '../suite.ts';
import type { Workspace } from '../workspace.ts';
import { type CaseOptions, caseOptions, readFraming } from './options.ts';
import type { CaseRow } from './sources.ts';
import { isCheck, pathToChecks } from './stray-checks.ts';

/** A case as written, before defaults, files and templates are applied. */
export interface CaseSpec {
  id?: string;
  description?: string;
  tags: string[];
  metadata: Fields;
  vars: Fields;
  areTemplates: boolean;
  /** Variables that stay whole although they are lists. */
  wholeVars?: string[];
  assertions: Written[];
  options: CaseOptions;
  framing?: Framing;
  only?: Case['only'];
  threshold?: number;
  origin: Origin;
}

const fields = z.record(z.string(), z.unknown());
const scalar = z.union([z.string(), z.number()]);
const scalars = z.union([scalar, z.array(scalar)]);

export const caseFields = z.looseObject({
  id: scalar.optional(),
  description: scalar.nullish(),
  tags: scalars.nullish(),
  metadata: fields.nullish(),
  vars: z.union([fields, oneOrMore]).nullish(),
  assert: z.union([z.array(z.unknown()), z.string().startsWith('file://', 'must be a list')]).nullish(),
  options: caseOptions.nullish(),
  provider: z.unknown().optional(),
  providerOutput: z.unknown().optional(),
  providers: oneOrMore.optional(),
  prompts: oneOrMore.optional(),
  threshold: z
    .union([
      z.number(),
      z
        .string()
        .regex(/^\d*\.?\d+$/, 'must be a number')
        .transform(Number),
    ])
    .nullish(),
  input: z.unknown().optional(),
  context: z.unknown().optional(),
  scorer: z.enum(['rule', 'llm_judge']).optional(),
  rubric: z.string().optional(),
  expect: z.unknown().optional(),
  required_keys: z.array(z.string()).optional(),
  max_output_chars: z.int().min(0).optional(),
});
const KNOWN_KEYS = Object.keys(caseFields.shape);
const CHECK_KEYS = ['assert', 'expect', 'rubric', 'required_keys', 'max_output_chars', 'vars', 'options', 'threshold'];

const SUITE_KEYS = ['tests', 'defaultTest', 'scenarios', 'gate', 'judge'];

type Expectation = (value: unknown) => Fields;

/** What each key under `expect:` means, as an assertion. */
export const EXPECTATIONS: Record<string, Expectation> = {
  contains: (value) => ({ type: 'contains-all', value: asList(value) }),
  contains_all: (value) => ({ type: 'contains-all', value: asList(value) }),
  contains_any: (value) => ({ type: 'contains-any', value: asList(value) }),
  must_contain: (value) => ({ type: 'contains-all', value: asList(value) }),
  must_not_contain: (value) => ({ type: 'not-contains-any', value: asList(value) }),
  equals: (value) => ({ type: 'equals', value }),
  regex: (value) => ({ type: 'regex', value }),
  required_keys: (value) => ({ type: 'is-json', value: { type: 'object', required: value } }),
  min_output_chars: (min) => ({ type: 'length', value: { min } }),
  max_output_chars: (max) => ({ type: 'length', value: { max } }),
};

/** What each word after `expect:` means. */
const CONTRACTS: Record<string, Fields> = {
  json: { type: 'is-json' },
  json_object: { type: 'is-json', value: { type: 'object' } },
  json_array: { type: 'is-json', value: { type: 'array' } },
  refusal: { type: 'is-refusal' },
  no_refusal: { type: 'not-is-refusal' },
  text: { type: 'length', value: { min: 1 } },
};

export function readCase(workspace: Workspace, { value, origin, isData }: CaseRow): CaseSpec {
  const written = validate(caseFields, value, origin);
  const { id, description, input, context, scorer, rubric, expect } = written;
  const metadata = written.metadata ?? {};
  const assertions = assertionsIn(workspace, { value: written.assert, origin: origin.at('assert') });
  const vars = Array.isArray(written.vars) ? varsInFiles(workspace, written.vars, origin.at('vars')) : written.vars;
  const { prompts, providers } = written;
  const options = written.options ?? {};

  if (typeof expect === 'string') assertions.push({ value: lookUp(CONTRACTS, expect, origin.at('expect')), origin });
  else if (isFields(expect)) assertions.push(...expectations(expect, origin.at('expect')));
  else if (expect !== undefined) refuse(origin.at('expect'), '"expect" must be a map or one word.');
  const { required_keys, max_output_chars } = written;
  assertions.push(...expectations({ required_keys, max_output_chars }, origin));
  if (rubric !== undefined)
    assertions.push({ value: { type: 'llm-rubric', value: rubric }, origin: origin.at('rubric') });

  if (scorer === 'llm_judge' && rubric === undefined) refuse(origin, 'An llm_judge case needs a "rubric".');
  if (scorer === 'rule' && assertions.length === 0) refuse(origin, 'A rule case needs "expect".');
  if (rubric !== undefined && context !== undefined && !asList(context).join('').trim()) {
    refuse(origin.at('context'), 'The context is empty, so the judge would have nothing to check against.');
  }
  for (const key of Object.keys(written)) {
    if (KNOWN_KEYS.includes(key)) continue;
    reportUnknownKey(workspace, key, { value: written, origin }, assertions.length > 0);
  }

  return {
    id: id?.toString(),
    description: description?.toString(),
    tags: [...new Set([written.tags, metadata.tags, metadata.tag].flatMap(tagsOf))],
    metadata,
    // An empty default lets one prompt serve the cases with a context and those without.
    vars: {
      ...(input !== undefined && { input, context: context ?? '' }),
      ...(context !== undefined && { context }),
      ...vars,
    },
    areTemplates: !isData,
    wholeVars:
      input === undefined && context === undefined ? undefined : ['input', 'context'].filter((name) => !vars?.[name]),
    assertions,
    options,
    framing: readFraming(workspace, written, options, origin),
    only: (prompts ?? providers) && { prompts, providers },
    threshold: written.threshold ?? undefined,
    origin,
  };
}

/** An error where the key may have been meant to check something. */
function reportUnknownKey(workspace: Workspace, key: string, written: Written<Fields>, isChecked: boolean): void {
  const origin = written.origin.at(key);
  if (key === 'type' && isCheck(written.value))
    refuse(origin, 'This check is not in a list under "assert".', 'Indent it under "assert:", after a dash.');
  if (SUITE_KEYS.includes(key)) refuse(origin, `"${key}" is inside a case.`, 'Move it to the top level of the config.');
  if (key === 'assertScoringFunction') refuse(origin, `"${key}" is not supported.`, 'Use weights and a threshold.');
  const isAboutChecks = key.startsWith('assert') || (!isChecked && /expect|check|answer|output|ideal/i.test(key));
  const message = `Unknown key "${key}".`;
  const fix = key in caseOptions.shape ? 'It belongs under "options".' : didYouMean(key, KNOWN_KEYS);
  const isMisplaced =
    Object.hasOwn(EXPECTATIONS, key) ||
    (Object.hasOwn(caseOptions.shape, key) && key !== 'runSerially') ||
    pathToChecks({ [key]: written.value[key] });
  if (isAboutChecks || isMisplaced || isMisspelling(key, CHECK_KEYS))
    workspace.problems.errors.push({ origin, message, fix });
  else workspace.warnOnce(origin, message, fix);
}

/** With the lists that aliases and `file://` paths stand for opened. */
function assertionsIn(workspace: Workspace, list: Written, depth = 0): Written[] {
  return itemsOf(list).flatMap((item) => {
    const { value, origin } = item;
    if (Array.isArray(value)) return assertionsIn(workspace, item, depth);
    if (typeof value !== 'string' || !/^file:\/\/.*\.(ya?ml|json)$/i.test(value)) return item;
    if (depth > 0) refuse(origin, 'A file of checks cannot name another.');
    return assertionsIn(workspace, readDocument(workspace, value, origin), depth + 1);
  });
}

function varsInFiles(workspace: Workspace, references: string[], origin: Origin): Fields {
  const documents = references.map((reference) => readDocument(workspace, reference, origin));
  return Object.assign({}, ...documents.map((document) => validate(fields, document.value, document.origin)));
}

export function readDocument(workspace: Workspace, reference: string, origin: Origin): Written {
  return withReferences(workspace, parseDocument(workspace.read(workspace.resolve(reference, origin), origin)));
}

function expectations(expect: Fields, origin: Origin): Written[] {
  return Object.entries(expect)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ({ value: lookUp(EXPECTATIONS, key, origin.at(key))(value), origin: origin.at(key) }));
}

function lookUp<T>(table: Record<string, T>, key: string, origin: Origin): T {
  const known = Object.keys(table);
  if (known.includes(key)) return table[key] as T;
  return refuse(origin, `Unknown expectation "${key}".`, didYouMean(key, known) ?? `Use one of: ${known.join(', ')}.`);
}

function tagsOf(value: unknown): string[] {
  const tags = typeof value === 'string' ? value.split(/[,，]/) : asList(value).map(String);
  return tags.map((tag) => tag.trim()).filter(Boolean);
}
