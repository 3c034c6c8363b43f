/** The results of `promptfoo eval`, and so of `evalatch eval`. */

import * as z from 'zod';
import type { Status } from '../../decide/evidence.ts';
import { FORMAT_VERSION } from '../../report/files/eval-rows.ts';
import type { Written } from '../../suite/documents.ts';
import { promptName } from '../../suite/targets.ts';
import { clamp, mean } from '../../support/numbers.ts';
import { type Origin, refuse } from '../../support/problems.ts';
import { validate } from '../../support/validate.ts';
import { asList, asText, type Fields, fingerprint, isFields } from '../../support/values.ts';
import { type CaseFacts, checkCount, type Recording, refuseUnfinished, type TargetFacts } from '../recording.ts';

const fields = z.record(z.string(), z.unknown());
const component = z.object({ score: z.number().nullish(), assertion: fields.nullish(), metadata: fields.nullish() });
const resultRow = z.object({
  success: z.boolean(),
  score: z.number().nullish(),
  failureReason: z.number().nullish(),
  error: z.string().nullish(),
  namedScores: z.record(z.string(), z.number().nullable()).nullish(),
  promptIdx: z.number().nullish(),
  prompt: z.object({ label: z.string().nullish() }).nullish(),
  provider: z.object({ id: z.string().nullish(), label: z.string().nullish() }).nullish(),
  vars: fields.nullish(),
  testCase: z
    .object({
      id: z.union([z.string(), z.number()]).nullish(),
      description: z.unknown().optional(),
      tags: z.unknown().optional(),
      vars: fields.nullish(),
      assert: z.array(z.unknown()).nullish(),
      threshold: z.number().nullish(),
      options: fields.nullish(),
      metadata: fields.nullish(),
    })
    .nullish(),
  response: z.object({ output: z.unknown().optional(), metadata: fields.nullish() }).nullish(),
  gradingResult: z.object({ componentResults: z.array(component).nullish() }).nullish(),
  evalatch: z
    .object({
      status: z.enum(['pass', 'fail', 'crash', 'error']),
      gradedScore: z.number().optional(),
      prompt: z.string(),
      case: z.string(),
      judgeSettings: z.array(z.string()).optional(),
      judges: z.array(z.object({ fingerprint: z.string() })).optional(),
    })
    .optional(),
});
type ResultRow = z.output<typeof resultRow>;

const ours = z.object({
  formatVersion: z.int().optional(),
  isPartial: z.boolean().optional(),
  rowCount: z.int().optional(),
});
const resultsFile = z.object({
  results: z.object({
    results: z.array(z.unknown()),
    prompts: z.array(z.object({ raw: z.string().optional() })).nullish(),
    stats: z.object({ successes: z.number(), failures: z.number(), errors: z.number().default(0) }).optional(),
  }),
  config: z.object({ tests: z.unknown().optional() }).nullish(),
});

/** On these, promptfoo stops and writes the file without the remaining rows. */
const ABORTING_STATUSES = [401, 403, 404, 501];

export function readPromptfoo({ value, origin }: Written, recording: Recording): void {
  readOurFields({ value, origin }, recording);
  const { results, config } = validate(resultsFile, value, origin);
  const { successes = 0, failures = 0, errors = 0 } = results.stats ?? {};
  checkCount(origin, results.results.length, successes + failures + errors);
  for (const [index, row] of results.results.entries()) {
    readPromptfooRow({ value: row, origin: origin.at('results', 'results', index) }, recording);
  }
  for (const target of recording.targets.values()) {
    target.template = results.prompts?.[Number.parseInt(target.key, 10)]?.raw;
  }
  const mostCases = Math.max(0, ...[...recording.targets.values()].map(({ cases }) => cases.size));
  if (Array.isArray(config?.tests) && mostCases < config.tests.length) recording.coverage = 'short';
}

/** Returns the number of rows that the file should have, where it says so. */
export function readOurFields({ value, origin }: Written, recording: Recording): number | undefined {
  const { formatVersion = FORMAT_VERSION, isPartial, rowCount } = validate(ours, value, origin);
  if (formatVersion > FORMAT_VERSION) refuse(origin, 'A later release wrote these results.', 'Upgrade evalatch.');
  if (isPartial) recording.coverage = 'filtered';
  return rowCount;
}

export function readPromptfooRow({ value, origin }: Written, recording: Recording): void {
  const row = validate(resultRow, value, origin);
  refuseIfAborted(row, origin);
  const output = row.response?.output;
  const metrics = Object.entries(row.namedScores ?? {}).map(([name, score]) => [name, clamp(score ?? 0, 0, 1)]);
  recording.tool = row.evalatch ? 'evalatch' : 'promptfoo';
  recording.add(targetOf(row), caseOf(row), {
    status: row.evalatch?.status ?? statusOf(row),
    score: row.evalatch ? row.evalatch.gradedScore : gradedScoreOf(row),
    metrics: metrics.length > 0 ? Object.fromEntries(metrics) : undefined,
    output: output === undefined || output === null ? undefined : asText(output),
    reason: row.error ?? undefined,
  });
}

function refuseIfAborted({ response, failureReason, evalatch }: ResultRow, origin: Origin): void {
  const http = response?.metadata?.http;
  if (!evalatch && failureReason === 2 && isFields(http) && ABORTING_STATUSES.includes(Number(http.status))) {
    refuseUnfinished(origin, `promptfoo stopped when the provider answered ${http.status}`);
  }
}

/** promptfoo books a judge's fault as a failed check, and a threshold can even turn it into a pass. */
function statusOf({ success, failureReason, gradingResult }: ResultRow): Status {
  if (gradingResult?.componentResults?.some(({ metadata }) => metadata?.graderError)) return 'error';
  return success ? 'pass' : failureReason === 2 || !gradingResult ? 'error' : 'fail';
}

const MEASURES_A_DEGREE =
  /^(not-)?(llm-rubric|g-eval|similar|rouge|bleu|gleu|meteor|context-|answer-relevance|factuality|javascript|python)/;

function gradedScoreOf({ gradingResult }: ResultRow): number | undefined {
  const graded = (gradingResult?.componentResults ?? []).filter(
    ({ assertion }) => MEASURES_A_DEGREE.test(String(assertion?.type)) && assertion?.weight !== 0,
  );
  const weightOf = ({ assertion }: (typeof graded)[number]): number => Number(assertion?.weight ?? 1);
  const total = mean(graded.map((result) => clamp(result.score ?? 0, 0, 1) * weightOf(result)));
  return total === undefined ? undefined : total / (mean(graded.map(weightOf)) ?? 1);
}

function targetOf({ prompt, provider, promptIdx, evalatch }: ResultRow): TargetFacts {
  // Without a label, a prompt goes by "path: text", which changes with every edit.
  const label = prompt?.label ?? '';
  const path = /^(?:file:\/\/)?([^\s:]+\.\w{1,5}): /.exec(label)?.[1];
  const unlabelled = /\{\{|\n/.test(label) ? promptName({ raw: label }) : undefined;
  const names = {
    prompt: evalatch?.prompt ?? path ?? unlabelled ?? label,
    provider: provider?.label || provider?.id || '',
  };
  return { key: `${promptIdx ?? label} ${names.provider}`, ...names };
}

function checkKey(assertion: unknown): string {
  const { metric: _, ...rest } = isFields(assertion) ? assertion : { assertion };
  return fingerprint(rest);
}

const ASKS_A_MODEL =
  /^(not-)?(llm-rubric|g-eval|similar|context-|answer-relevance|factuality|model-graded|select-best)/;

function asksAModel(assertion: unknown): boolean {
  return (
    isFields(assertion) && (ASKS_A_MODEL.test(String(assertion.type)) || asList(assertion.assert).some(asksAModel))
  );
}

/** promptfoo writes the judge that a case inherits, from the config or from `--grader`, among its options. */
function judgeSettingsOf(testCase: ResultRow['testCase']): string[] | undefined {
  const { provider, rubricPrompt } = testCase?.options ?? {};
  return testCase?.assert?.some(asksAModel) ? [fingerprint([provider, rubricPrompt])] : undefined;
}

function caseOf({ testCase, vars, evalatch }: ResultRow): CaseFacts {
  const input: Fields = testCase?.vars ?? vars ?? {};
  const title = testCase?.description ? asText(testCase.description) : undefined;
  const id = testCase?.id?.toString();
  const assertions = testCase?.assert ?? undefined;
  const judges = evalatch?.judges?.map((judge) => `judge ${judge.fingerprint}`) ?? [];
  const checks = assertions && [...assertions.map(checkKey), ...judges, `threshold ${testCase?.threshold ?? 'none'}`];
  const marks = { id, inputAndTitle: fingerprint([input, title]), input: fingerprint(input), title };
  return {
    key: fingerprint([id, marks.inputAndTitle, checks]),
    name: evalatch?.case ?? id ?? title ?? Object.values(input).map(asText).join(' · '),
    marks,
    id,
    input,
    tags: [...new Set([...asList(testCase?.tags), ...asList(testCase?.metadata?.tags)].map(asText))],
    checks,
    judgeSettings: evalatch ? evalatch.judgeSettings : judgeSettingsOf(testCase),
    isChecked: assertions?.length !== 0,
  };
}
