import type { Command } from 'commander';
import type { BaselineOptions } from '../../baseline/record.ts';
import { upkeep } from '../../report/messages/upkeep.ts';
import { plain, problemLines } from '../../report/terminal/text.ts';
import { EXIT_CODES, paintFor, print } from '../console.ts';
import { outputFlag, positiveInteger, type RunFlags, runFlags, runOptions, withoutSubset } from '../flags.ts';
import { withProgress } from '../progress.ts';

export type BaselineFlags = RunFlags & Pick<BaselineOptions, 'samples' | 'reason' | 'by' | 'anyBranch'>;

export function baselineFlags(command: Command): Command {
  return withoutSubset(command)
    .option('--samples <n>', 'samples of each case (default: 5)', positiveInteger)
    .option('--reason <text>', 'why a result below the present baseline is accepted')
    .option('--by <name>', "who signs that reason (default: git's user)")
    .option('--any-branch', 'record although this is not the default branch');
}

export function addBaseline(program: Command): void {
  const command = program.command('baseline').description('record the baseline file');
  outputFlag(baselineFlags(runFlags(command))).action(async (flags: BaselineFlags) => {
    const [{ recordBaseline }, { messagesIn }] = await Promise.all([
      import('../../baseline/record.ts'),
      import('../../report/messages/index.ts'),
    ]);
    const { samples, reason, by, anyBranch } = flags;
    const options = { ...runOptions(flags), samples, reason, by, anyBranch };
    const recorded = await withProgress((onProgress) => recordBaseline({ ...options, onProgress }), {
      showsBar: flags.progressBar,
    });
    const { file, baseline, refusal, usage, warnings, lang, verdict } = recorded;
    const paint = paintFor();
    print([...problemLines(warnings, 'warning', paint), paint('dim', messagesIn(lang).usage(usage))]);
    if (refusal) print(problemLines([refusal], 'error', paintFor(process.stderr)), process.stderr);
    else if (baseline) print([upkeep[lang].wrote(plain(file), baseline)]);
    process.exitCode = EXIT_CODES[verdict];
  });
}
