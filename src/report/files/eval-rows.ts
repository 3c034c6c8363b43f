/** The rows of promptfoo's results file. What only evalatch knows is under each row's `evalatch`. */

import { singleChecks } from '../../checks/check.ts';
import type { CheckResult } from '../../checks/grade.ts';
import { judgeFingerprint } from '../../checks/judge-fingerprint.ts';
import { judgesOf } from '../../checks/judges-in-use.ts';
import type { EvalResult, EvalRow } from '../../eval/result.ts';
import { countsAs } from '../../eval/verdict.ts';
import type { Answer } from '../../providers/provider.ts';
import type { Case, Prompt, Target } from '../../suite/suite.ts';
import { promptName } from '../../suite/targets.ts';
import { digest, fingerprint, getOrAdd, parseJson } from '../../support/values.ts';

export const FORMAT_VERSION = 1;

const FAILURE_REASONS = { success: 0, failure: 1, error: 2 };

export function* resultRows({ rows, suite, repeat }: EvalResult): Generator<object> {
  const columns = new Map(suite.targets.map((target, index) => [target, { index, id: promptId(target.prompt) }]));
  const positions = new Map<Case, number>();
  for (const row of rows) {
    const { trial, answer, grade } = row;
    const { testCase, target, request } = trial;
    const column = columns.get(target);
    const testIdx = getOrAdd(positions, testCase, () => positions.size) * repeat + row.repeat;
    const success = grade.status === 'pass';
    const namedScores = grade.metrics ?? {};
    const { assertions, ...ownUsage } = tokenUsageOf([row]);
    const grading = { pass: success, score: grade.overall, reason: grade.reason ?? 'every check passed', namedScores };
    yield {
      id: `${testIdx}-${column?.index}`,
      testIdx,
      promptIdx: column?.index,
      repeatIndex: repeat > 1 ? row.repeat : undefined,
      promptId: column?.id,
      provider: { id: target.provider.id, label: target.provider.label ?? '' },
      prompt: { raw: (row.request ?? request).prompt, label: promptLabel(target.prompt) },
      testCase: writtenCase(testCase),
      vars: testCase.vars,
      metadata: { ...testCase.metadata, ...answer?.metadata },
      response: answer ? responseOf(answer, row.isCached, ownUsage) : { error: grade.reason },
      success,
      score: grade.overall,
      namedScores,
      failureReason: FAILURE_REASONS[countsAs(row)],
      error: grade.reason,
      gradingResult: answer
        ? { ...grading, tokensUsed: assertions, componentResults: grade.results.flatMap(componentOf) }
        : null,
      latencyMs: answer?.latencyMs ?? 0,
      cost: costOf(row),
      tokenUsage: { ...ownUsage, assertions },
      evalatch: {
        status: grade.status,
        gradedScore: grade.score,
        ...namesOf(target),
        case: testCase.name,
        ...judgesIn(row),
      },
    };
  }
}

export function promptId({ raw }: Prompt): string {
  return digest(raw);
}

export function promptLabel({ label, path, raw }: Prompt): string {
  return label ?? (path ? `${path}: ${raw}` : raw);
}

export function costOf({ answer, isCached }: EvalRow): number {
  return isCached ? 0 : (answer?.usd ?? 0);
}

/** The judge's tokens stand apart, under `assertions`. Stored answers count as `cached`. */
export function tokenUsageOf(rows: readonly EvalRow[]) {
  const [own, assertions] = [noTokens(), noTokens()];
  for (const { answer, isCached, judged } of rows) {
    count(own, answer, isCached);
    for (const reply of judged) count(assertions, reply, false);
  }
  return { ...own, assertions };
}

function noTokens() {
  return { prompt: 0, completion: 0, cached: 0, total: 0, numRequests: 0 };
}

function count(usage: ReturnType<typeof noTokens>, answer: Answer | undefined, isCached: boolean): void {
  const { input = 0, output = 0 } = answer?.tokens ?? {};
  usage.numRequests++;
  usage.total += input + output;
  if (isCached) {
    usage.cached += input + output;
  } else {
    usage.prompt += input;
    usage.completion += output;
  }
}

/** Who graded the row, by fingerprint, and the models that served its verdicts. */
function judgesIn({ trial, judged }: EvalRow): object | undefined {
  const judges = [...judgesOf([trial.testCase], trial.judge)].map(([key, { id }]) => ({ id, fingerprint: key }));
  const judgedChecks = singleChecks(trial.testCase.checks).filter(({ isJudged }) => isJudged);
  if (judgedChecks.length === 0) return undefined;
  // A check may inherit these, and then its assertion does not show them.
  const settings = judgedChecks.map(({ rubricPrompt, judge }) =>
    fingerprint([rubricPrompt?.value, judge?.embeds && judgeFingerprint(judge)]),
  );
  const judgedBy = [...new Set(judged.flatMap(({ model }) => model ?? []))];
  return { judges, judgedBy, judgeSettings: [...new Set(settings)] };
}

function namesOf({ label, prompt }: Target): object {
  return { target: label, prompt: promptName(prompt) };
}

function writtenCase({ id, description, tags, vars, checks, threshold, metadata }: Case): object {
  return { id, description, tags, vars, assert: checks.map(({ written }) => written), threshold, metadata };
}

function responseOf(answer: Answer, cached: boolean, tokenUsage: object): object {
  const { output, isStructured, finishReason, latencyMs, usd, model, metadata } = answer;
  const parsed = isStructured ? parseJson(output) : output;
  return { output: parsed, cached, tokenUsage, finishReason, latencyMs, cost: usd, model, metadata };
}

/** A judged check that was skipped has no result, so no script counts it as a failure or averages its score. */
function componentOf({ status, score, reason, check, results }: CheckResult): object[] {
  if (status === 'skipped') return [];
  const metadata = status === 'error' ? { graderError: true } : undefined;
  const inner = results?.flatMap(componentOf);
  return [
    { pass: status === 'pass', score, reason, assertion: check.written, metadata, componentResults: inner },
    ...(inner ?? []),
  ];
}
