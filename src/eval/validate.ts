import { floatingWarnings } from '../checks/judge-pinning.ts';
import { judgesOf } from '../checks/judges-in-use.ts';
import { checkOutputs, writeOutputs } from '../report/files/outputs.ts';
import type { Language } from '../report/messages/index.ts';
import { defaultJudgeWarnings, endWarnings } from '../run/model-warnings.ts';
import type { RunOptions } from '../run/options.ts';
import { loadHead, type Side } from '../run/side.ts';
import { selectSubset } from '../run/subset.ts';
import { prepareTrials } from '../run/trial.ts';
import { withCleanup } from '../support/cleanup.ts';
import { locate } from '../support/locate.ts';
import { sumBy } from '../support/numbers.ts';
import { InputError, type LocatedProblem } from '../support/problems.ts';

export interface Validation {
  cases: number;
  checks: number;
  targets: number;
  warnings: LocatedProblem[];
}

export interface ValidationResult extends Validation {
  kind: 'validation';
  createdAt: string;
  lang: Language;
  verdict: 'pass' | 'undecided';
  problems: LocatedProblem[];
}

/** Loads everything, fills every prompt and calls no model. Throws one `InputError` with all the problems. */
export function validate(options: RunOptions = {}): Promise<Validation> {
  checkOutputs('validation', options);
  return withCleanup(async (defer) => {
    let side: Side | undefined;
    const report = (found: Validation, problems: LocatedProblem[], lang = side?.suite.lang ?? 'en') => {
      const verdict = problems.length > 0 ? 'undecided' : 'pass';
      const createdAt = new Date().toISOString();
      return writeOutputs({ kind: 'validation', createdAt, lang, verdict, ...found, problems }, options, side);
    };
    let found: Validation;
    try {
      side = await loadHead(options, defer);
      found = await examine(side, options);
    } catch (error) {
      if (error instanceof InputError)
        await report({ cases: 0, checks: 0, targets: 0, warnings: [] }, await locate(error.problems), error.lang);
      throw error;
    }
    await report(found, []);
    return found;
  });
}

async function examine(side: Side, { subset }: RunOptions): Promise<Validation> {
  const cases = selectSubset(side.suite.cases, ({ tags }) => tags, subset);
  await prepareTrials(side, cases);
  const { targets, judge } = side.suite;
  const warnings = [
    ...side.suite.warnings,
    ...floatingWarnings(judgesOf(side.suite.cases, judge).values()),
    ...endWarnings(side.suite),
    ...defaultJudgeWarnings(side.suite),
  ];
  const checks = sumBy(cases, (testCase) => testCase.checks.length);
  return { cases: cases.length, checks, targets: targets.length, warnings: await locate(warnings) };
}
