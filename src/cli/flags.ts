import { type Command, InvalidArgumentError, Option } from 'commander';
import type { RunOptions } from '../run/options.ts';

/** What commander makes of `suiteFlags` and `runFlags`. */
export interface RunFlags {
  config?: string;
  prompts?: string[];
  providers?: string[];
  tests?: string[];
  grader?: string;
  envFile?: string[];
  subset?: string[];
  maxConcurrency?: number;
  cache?: boolean;
  cacheDir?: string;
  output?: string[];
  progressBar?: boolean;
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 up.');
  return Number(text);
}

/** For a flag that may be repeated, or hold a list with commas. */
export function commaList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((item) => item.trim())];
}

/** Were the last one to win, the other suite would go unchecked. */
export function configFlag(): Option {
  return new Option('-c, --config <file>', 'the config (default: evalatch.yaml, else promptfooconfig.yaml)').argParser(
    (file, earlier?: string) => {
      if (earlier) throw new InvalidArgumentError('Give one config, and run the command again for the other.');
      return file;
    },
  );
}

/** Which suite to load. */
export function suiteFlags(command: Command, config = configFlag()): Command {
  return command
    .addOption(config)
    .option('-p, --prompts <files...>', "in place of the config's prompts")
    .option('-r, --providers <ids...>', "in place of the config's providers")
    .option('-t, --tests <files...>', "in place of the config's cases")
    .option('--grader <id>', "in place of the config's judge")
    .option('--env-file <file>', 'read variables from this file too', commaList)
    .option('--subset <tag>', 'only the cases with this tag', commaList);
}

export function outputFlag(command: Command): Command {
  return command.option('-o, --output <files...>', 'write a report, in the format of its extension');
}

/** For a command with arguments, which a list of files would swallow. */
export function singleOutputFlag(command: Command): Command {
  const description = 'write a report, in the format of its extension';
  return command.option('-o, --output <file>', description, (file, earlier: string[] = []) => [...earlier, file]);
}

/** A command that calls no model still takes these, so that a script can give every command the same flags. */
export function tolerateCallFlags(command: Command): void {
  for (const option of callFlags()) {
    if (!command.options.some(({ long }) => long === option.long)) command.addOption(option.hideHelp());
  }
}

/** For a command that takes the whole suite. It still reads `--subset`, so that it can say why it refuses one. */
export function withoutSubset(command: Command): Command {
  command.options.find(({ long }) => long === '--subset')?.hideHelp();
  return command;
}

function callFlags(): Option[] {
  return [
    new Option('-j, --max-concurrency <n>', 'calls at once (default: adapts to each provider)').argParser(
      positiveInteger,
    ),
    new Option('--no-cache', 'neither read nor keep samples'),
    new Option(
      '--cache-dir <dir>',
      'folder or redis:// URL for samples (default: EVALATCH_CACHE_DIR, else .evalatch/cache)',
    ),
    new Option('--no-progress-bar', 'print plain lines instead'),
  ];
}

export function repeatFlags(command: Command): Command {
  return command
    .option('--repeat <n>', 'samples of each case', positiveInteger)
    .option('--repeat-min-pass <n>', 'how many of them must pass for the case to pass', positiveInteger);
}

/** How to call models. */
export function runFlags(command: Command, config?: Option): Command {
  suiteFlags(command, config);
  for (const option of callFlags()) command.addOption(option);
  return command;
}

export function runOptions(flags: RunFlags): RunOptions {
  const { config, prompts, providers, tests, subset, cache, cacheDir } = flags;
  const renamed = {
    judge: flags.grader,
    envFiles: flags.envFile,
    concurrency: flags.maxConcurrency,
    outputs: flags.output,
  };
  return { config, prompts, providers, tests, subset, cache, cacheDir, ...renamed };
}
