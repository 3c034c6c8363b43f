/** promptfoo's results file, so that the scripts which read it keep working. */

import type { EvalResult, EvalRow } from '../../eval/result.ts';
import { statsOf } from '../../eval/verdict.ts';
import type { Target } from '../../suite/suite.ts';
import { toJson } from '../../support/json.ts';
import { sumBy } from '../../support/numbers.ts';
import { VERSION } from '../../support/package.ts';
import { redact } from '../../support/secrets.ts';
import { getOrAdd } from '../../support/values.ts';
import { rowsByTarget } from '../eval-summary.ts';
import { costOf, FORMAT_VERSION, promptId, promptLabel, resultRows, tokenUsageOf } from './eval-rows.ts';
import { jsonWithList, LIST } from './json.ts';

export function evalJson(result: EvalResult): Iterable<string> {
  return jsonWithList(resultsFile(result), resultRows(result));
}

/** Each line carries the number of rows, which shows a file that was cut off between two lines. */
export function* evalJsonLines(result: EvalResult): Generator<string> {
  const file = { formatVersion: FORMAT_VERSION, rowCount: result.rows.length, isPartial: result.isPartial };
  for (const row of resultRows(result)) yield `${redact(toJson({ ...row, ...file }))}\n`;
}

/** All but the rows, for which `LIST` stands. */
export function resultsFile(result: EvalResult): object {
  const { createdAt, durationMs, rows, stats, suite, usage, verdict, isPartial, repeat } = result;
  const tokenUsage = tokenUsageOf(rows);
  return {
    formatVersion: FORMAT_VERSION,
    evalId: `eval-${createdAt}`,
    verdict,
    isPartial,
    usage,
    results: {
      version: 3,
      timestamp: createdAt,
      stats: { ...stats, tokenUsage, durationMs, evaluationDurationMs: durationMs },
      prompts: [...rowsByTarget(result)].map(([target, ofTarget]) => column(target, ofTarget)),
      results: LIST,
    },
    // Providers' settings may hold keys, so they are named and no more.
    config: {
      description: suite.description,
      prompts: suite.prompts.map(({ label, path, raw }) => ({ id: path && `file://${path}`, label, raw })),
      providers: suite.providers.map(({ id, label }) => ({ id, label })),
    },
    shareableUrl: null,
    metadata: { evalatchVersion: VERSION, nodeVersion: process.version, evaluationCreatedAt: createdAt },
    vars: [...new Set(rows.flatMap(({ trial }) => Object.keys(trial.testCase.vars)))],
    runtimeOptions: { repeat },
  };
}

function column({ prompt, provider }: Target, rows: readonly EvalRow[]): object {
  const total = (of: (row: EvalRow) => number): number => sumBy(rows, of);
  const checksThat = (...statuses: string[]): number =>
    total(({ grade }) => grade.results.filter(({ status }) => statuses.includes(status)).length);
  const { successes, failures, errors } = statsOf(rows);
  const metrics = {
    score: total(({ grade }) => grade.overall),
    testPassCount: successes,
    testFailCount: failures,
    testErrorCount: errors,
    testCacheHitCount: total(({ isCached }) => Number(isCached)),
    assertPassCount: checksThat('pass'),
    assertFailCount: checksThat('fail', 'crash', 'error'),
    totalLatencyMs: total(({ answer }) => answer?.latencyMs ?? 0),
    tokenUsage: tokenUsageOf(rows),
    ...namedScoresOf(rows),
    cost: total(costOf),
  };
  const label = promptLabel(prompt);
  return { id: promptId(prompt), raw: prompt.raw, label, provider: provider.label ?? provider.id, metrics };
}

/** Sums, and what to divide them by. */
function namedScoresOf(rows: readonly EvalRow[]): object {
  const sums = new Map<string, { score: number; count: number; weight: number }>();
  for (const { check, status, score } of rows.flatMap(({ grade }) => grade.results)) {
    if (check.metric === undefined || status === 'skipped') continue;
    const sum = getOrAdd(sums, check.metric, () => ({ score: 0, count: 0, weight: 0 }));
    sum.score += score * check.weight;
    sum.count++;
    sum.weight += check.weight;
  }
  const pick = (key: 'score' | 'count' | 'weight') =>
    Object.fromEntries([...sums].map(([metric, sum]) => [metric, sum[key]]));
  return { namedScores: pick('score'), namedScoresCount: pick('count'), namedScoreWeights: pick('weight') };
}
