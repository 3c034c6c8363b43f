/** `--retry-errors`. Answers are stored and errors never are, so to retry a run's errors is to run it again. */

import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { leaveNote, readNote } from '../records/state.ts';
import { workingDir } from '../suite/load.ts';
import { STATE_DIR } from '../support/paths.ts';
import { refuse } from '../support/problems.ts';
import { makeScratchDir } from '../support/scratch.ts';
import { ignoringErrors, isFields } from '../support/values.ts';
import { type EvalOptions, evaluate } from './evaluate.ts';
import type { EvalResult } from './result.ts';

interface LastRun extends Pick<EvalResult, 'verdict' | 'stats' | 'failedExitCode'> {
  options: EvalOptions;
}

export function lastRun(): LastRun {
  const run = readNote(workingDir({}), 'last-eval');
  if (!isFields(run)) refuse(undefined, 'There is no earlier run in this folder to retry.', 'Run "evalatch eval".');
  return run as unknown as LastRun;
}

/** With the cache off, the samples outlast the run only if it leaves errors to retry. */
export async function evaluateAndRemember(options: EvalOptions, isRetry: boolean): Promise<EvalResult> {
  const cwd = workingDir(options);
  const [kept, scratchDir] = [join(cwd, STATE_DIR, 'retry'), makeScratchDir()];
  if (isRetry && existsSync(kept)) cpSync(kept, scratchDir, { recursive: true });
  // A run that is refused or killed must not leave an earlier, green one to be taken for it.
  else if (readNote(cwd, 'last-eval')) leaveNote(cwd, 'last-eval', 'null');

  const result = await evaluate({ ...options, scratchDir });
  const { verdict, stats, failedExitCode } = result;
  leaveNote(cwd, 'last-eval', JSON.stringify({ options, verdict, stats, failedExitCode } satisfies LastRun));
  ignoringErrors(() => {
    rmSync(kept, { recursive: true, force: true });
    if (stats.errors > 0 && readdirSync(scratchDir).length > 0) cpSync(scratchDir, kept, { recursive: true });
  });
  return result;
}
