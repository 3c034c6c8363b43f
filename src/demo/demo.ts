import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { check } from '../gate/check.ts';
import type { GateResult } from '../gate/result.ts';
import { git } from '../git/git.ts';
import { checkOutputs } from '../report/files/outputs.ts';
import { type Language, messagesIn } from '../report/messages/index.ts';
import type { RunOptions } from '../run/options.ts';
import { Workspace } from '../suite/workspace.ts';
import { withCleanup } from '../support/cleanup.ts';
import { packageFile } from '../support/package.ts';
import { makeScratchDir, removeScratchDir } from '../support/scratch.ts';

export type Edit = 'harmless' | 'harmful';

export interface DemoOptions extends Pick<RunOptions, 'outputs' | 'concurrency'> {
  lang: Language;
  /** A provider's id. By default, the stand-in. */
  model?: string;
  /** Shows an edit, as lines of a diff, and then what the gate makes of it. */
  present(
    edit: Edit,
    diff: string[],
    runCheck: (onProgress: RunOptions['onProgress']) => Promise<GateResult>,
  ): Promise<GateResult>;
}

const PROMPT = 'prompts/support.txt';
const STAND_IN = { id: 'file://stand-in.mjs', label: 'stand-in', dependsOn: 'stand-in.mjs' };
/** The user's own git settings, such as signing and hooks, have no say in the scratch repository. */
const GIT_ENV = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'demo',
  GIT_AUTHOR_EMAIL: 'demo@example.invalid',
  GIT_COMMITTER_NAME: 'demo',
  GIT_COMMITTER_EMAIL: 'demo@example.invalid',
};

/**
 * Plays two pull requests through the real gate, in a scratch repository.
 * True if the first passed and the second was blocked.
 */
export function playDemo({ lang, model, outputs = [], concurrency, present }: DemoOptions): Promise<boolean> {
  return withCleanup(async (defer) => {
    checkOutputs('gate', { outputs });
    const cwd = makeScratchDir();
    defer(() => removeScratchDir(cwd));
    const run = (...args: string[]): Promise<string> => git(cwd, args, { env: GIT_ENV });
    const commit = async (message: string, files: Record<string, string>): Promise<void> => {
      for (const [name, asset] of Object.entries(files)) {
        mkdirSync(dirname(join(cwd, name)), { recursive: true });
        copyFileSync(packageFile('assets/demo', asset), join(cwd, name));
      }
      await run('add', '--all');
      await run('commit', '--quiet', '--message', message);
    };

    const description = messagesIn(lang).demo.suite;
    const config = {
      description,
      lang,
      prompts: [`file://${PROMPT}`],
      providers: [model ?? STAND_IN],
      tests: 'file://evals/cases.yaml',
    };
    writeFileSync(join(cwd, 'evalatch.json'), JSON.stringify(config, null, 2));
    await run('init', '--quiet', '--initial-branch=main');
    await commit('Add the suite', {
      [PROMPT]: `${lang}/prompt.txt`,
      'evals/cases.yaml': `${lang}/cases.yaml`,
      'stand-in.mjs': 'stand-in.mjs',
    });

    const env = model ? environmentHere() : process.env;
    async function propose(edit: Edit, reports: string[]): Promise<GateResult> {
      await run('checkout', '--quiet', '-b', edit);
      await commit('Edit the prompt', { [PROMPT]: `${lang}/${edit}.txt` });
      const diff = (await run('diff', '--unified=0', 'main'))
        .split('\n')
        .filter((line) => /^[+-](?![+-]{2} )/.test(line));
      const options = { cwd, env, concurrency, base: 'main', cacheDir: join(cwd, '.evalatch'), outputs: reports };
      return present(edit, diff, (onProgress) => check({ ...options, onProgress }));
    }

    const first = await propose('harmless', []);
    if (first.problems.length > 0) return false;
    await run('branch', '--force', 'main');
    const second = await propose(
      'harmful',
      outputs.map((path) => resolve(path)),
    );
    return first.verdict === 'pass' && second.verdict === 'block';
  });
}

/** The key may be in a `.env` where the demo was started. */
function environmentHere(): Workspace['env'] {
  const workspace = new Workspace({ cwd: process.cwd(), env: process.env });
  workspace.loadEnv([]);
  return workspace.env;
}
