import { type Command, Option } from 'commander';
import { defaultModel } from '../../providers/models/catalog.ts';
import type { Language } from '../../report/messages/index.ts';
import { EXIT_CODES, paintFor, print } from '../console.ts';
import { outputFlag, positiveInteger, type RunFlags } from '../flags.ts';
import { withProgress } from '../progress.ts';
import { showVerdict } from './check.ts';

interface DemoFlags extends Pick<RunFlags, 'output' | 'maxConcurrency'> {
  lang: Language;
  model?: string;
}

export function addDemo(program: Command): void {
  outputFlag(program.command('demo').description('see a harmless edit pass and a harmful one blocked; needs no key'))
    .addOption(new Option('--lang <language>', 'of the suite and the report').choices(['en', 'zh']).default('en'))
    .option('--model <id>', `play it on a real model, such as ${defaultModel()}`)
    .option('-j, --max-concurrency <n>', 'calls at once', positiveInteger)
    .action(async ({ lang, model, output, maxConcurrency }: DemoFlags) => {
      const [{ playDemo }, { messagesIn }] = await Promise.all([
        import('../../demo/demo.ts'),
        import('../../report/messages/index.ts'),
      ]);
      const say = messagesIn(lang).demo;
      const paint = paintFor();
      print([paint('dim', model ? say.realModel(model) : say.standIn)]);
      const wentAsTold = await playDemo({
        lang,
        model,
        outputs: output,
        concurrency: maxConcurrency,
        async present(edit, diff, runCheck) {
          const changes = diff.map(
            (line) => `  ${paint(line.startsWith('+') ? 'green' : 'red', line.replace(/^./, '$& '))}`,
          );
          print(['', paint('bold', say[edit]), '', ...changes, '', paint('dim', '$ evalatch check')]);
          const result = await withProgress(runCheck);
          await showVerdict(result);
          return result;
        },
      });
      print(['', wentAsTold ? say.asTold : say.notAsTold]);
      process.exitCode = EXIT_CODES[wentAsTold ? 'pass' : 'undecided'];
    });
}
