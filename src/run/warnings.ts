import { floatingWarnings } from '../checks/judge-pinning.ts';
import { judgesOf } from '../checks/judges-in-use.ts';
import type { Suite } from '../suite/suite.ts';
import { locate } from '../support/locate.ts';
import type { LocatedProblem, Problem } from '../support/problems.ts';
import { defaultJudgeWarnings } from './model-warnings.ts';
import type { Sampler } from './sampler.ts';

/** What a finished run has to say besides its result. */
export function warningsOf(suite: Suite, sampler: Sampler, more: Problem[] = []): Promise<LocatedProblem[]> {
  const { store } = sampler;
  const floating = floatingWarnings(judgesOf(suite.cases, suite.judge).values(), (judge) => sampler.served(judge));
  return locate([
    ...suite.warnings,
    ...floating,
    ...defaultJudgeWarnings(suite),
    ...more,
    ...(store.warning ? [{ message: store.warning }] : []),
  ]);
}
