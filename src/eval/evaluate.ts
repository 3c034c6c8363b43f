import { checkOutputs, spareInputs, writeOutputs } from '../report/files/outputs.ts';
import type { RunOptions } from '../run/options.ts';
import { type RepeatOptions, roundOf } from '../run/repeats.ts';
import { openSampler, type Sample } from '../run/sampler.ts';
import { resumeAttempt } from '../run/second-chance.ts';
import { loadHead } from '../run/side.ts';
import { selectSubset } from '../run/subset.ts';
import { prepareTrials } from '../run/trial.ts';
import { warningsOf } from '../run/warnings.ts';
import { withCleanup } from '../support/cleanup.ts';
import { Spool } from '../support/spool.ts';
import { configured } from './configured.ts';
import { type Filters, filterCases, filterTargets } from './filters.ts';
import type { EvalResult } from './result.ts';
import { settingsIn } from './settings.ts';
import { statsOf, verdictOf } from './verdict.ts';

export interface EvalOptions extends RunOptions, RepeatOptions {
  /** From 0 to 1. By default `PROMPTFOO_PASS_RATE_THRESHOLD`, else 1. */
  minPassRate?: number;
  filters?: Filters;
  /** In place of the config's. */
  description?: string;
}

/** Runs the suite on the working tree. Throws an `InputError` on bad input, before any call is paid for. */
export function evaluate(given: EvalOptions = {}): Promise<EvalResult> {
  return withCleanup(async (defer) => {
    const start = Date.now();
    const side = await loadHead(given, defer);
    const { suite } = side;
    const options = configured(given, suite);
    const { repeat = 1, filters = {} } = options;
    checkOutputs('eval', options);
    spareInputs(options, suite.workspace.inputs.files);
    const round = roundOf(options);
    const { maxDurationMs, failedExitCode, ...settings } = settingsIn(suite.workspace.env);
    const minPassRate = options.minPassRate ?? settings.minPassRate;
    const subset = selectSubset(suite.cases, ({ tags }) => tags, options.subset);
    const cases = await filterCases(suite, subset, filters);
    const targets = filterTargets(suite, filters);
    const isPartial = cases.length < suite.cases.length || targets.length < suite.targets.length;
    Object.assign(suite, { targets, description: options.description ?? suite.description });

    const trials = await prepareTrials(side, cases);
    const sampler = await openSampler(suite, options, defer);
    const noteFailure = await resumeAttempt(sampler, side);
    sampler.expect(trials);
    if (maxDurationMs) {
      const timer = setTimeout(() => sampler.stop('The run reached PROMPTFOO_MAX_EVAL_TIME_MS.'), maxDurationMs);
      defer(() => clearTimeout(timer));
    }

    const spool = new Spool();
    const draws = trials.flatMap((trial) => Array.from({ length: repeat }, (_, index) => ({ trial, repeat: index })));
    const rows = await sampler.each(draws, async (draw) => ({
      trial: draw.trial,
      repeat: draw.repeat,
      ...spooled(await sampler.draw(draw.trial, draw.repeat), spool),
    }));

    await suite.hooks?.finish();
    if (rows.some(({ grade }) => grade.status !== 'pass')) await noteFailure('failures');

    const result: EvalResult = {
      kind: 'eval',
      verdict: verdictOf(rows, round, minPassRate),
      minPassRate,
      failedExitCode,
      isPartial,
      repeat,
      createdAt: new Date(start).toISOString(),
      durationMs: Date.now() - start,
      lang: suite.lang,
      suite,
      rows,
      stats: statsOf(rows),
      usage: sampler.usage,
      warnings: await warningsOf(suite, sampler),
    };
    await writeOutputs(result, options, side);
    return result;
  });
}

function spooled(sample: Sample, spool: Spool): Sample {
  const get = sample.answer && spool.moveOut(sample.answer.output);
  if (!sample.answer || !get) return sample;
  const { output, ...rest } = sample.answer;
  const answer = Object.defineProperty(rest, 'output', { get, enumerable: true });
  return { ...sample, answer: answer as Sample['answer'] };
}
