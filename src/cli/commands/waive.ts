import type { Command } from 'commander';
import { plain } from '../../report/terminal/text.ts';
import { print } from '../console.ts';
import { positiveInteger, type RunFlags, runOptions, suiteFlags, withoutSubset } from '../flags.ts';

interface WaiveFlags extends RunFlags {
  reason: string;
  by?: string;
  until?: string;
  days?: number;
}

export function addWaive(program: Command): void {
  withoutSubset(suiteFlags(program.command('waive').description('sign a reasoned, expiring exception')))
    .argument('[findings...]', 'cases, or kinds of finding (default: everything in the last verdict)')
    .requiredOption('--reason <text>', 'why this is accepted')
    .option('--by <name>', "who signs it (default: git's user)")
    .option('--until <date>', 'its last day, as YYYY-MM-DD')
    .option('--days <n>', 'how long it lasts (default: 14)', positiveInteger)
    .action(async (findings: string[], flags: WaiveFlags) => {
      const { waive } = await import('../../waivers/waive.ts');
      const { reason, by, until, days } = flags;
      const { file, waiver } = await waive({ ...runOptions(flags), findings, reason, by, until, days });
      const lines = waiver.findings.map(({ upTo, ...names }) => `  ${plain(Object.values(names).flat().join(' '))}`);
      print([
        `Waived by ${plain(waiver.by)} until ${waiver.until}:`,
        ...lines,
        `Commit ${plain(file)} with the change.`,
      ]);
    });
}
