import { join } from 'node:path';
import type { ForgeName } from '../forge/run.ts';
import { defaultModel } from '../providers/models/catalog.ts';
import type { Language } from '../report/messages/index.ts';
import { CONFIG_NAMES } from '../suite/config.ts';
import { type SuiteOptions, workingDir } from '../suite/load.ts';
import { relativePath } from '../support/paths.ts';
import { refuse } from '../support/problems.ts';
import { create, isTaken, type Planned } from './files.ts';
import { installedSource, parseSource } from './source.ts';
import { adoptingConfig, starterSuite } from './starter.ts';

export interface InitOptions extends Pick<SuiteOptions, 'cwd' | 'env'> {
  /** Of the sample suite and of reports. */
  lang?: Language;
  /** The sample suite's model. By default a small one of the provider whose key is set. */
  model?: string;
  /** Write this forge's CI files too. */
  ci?: ForgeName;
  /** Where those get evalatch from: `OWNER/NAME#TAG` on GitHub, or a git URL and `#TAG`. */
  source?: string;
  /** How many jobs share the calls. */
  shards?: number;
}

export interface Initialised {
  /** From `cwd`. */
  created: string[];
  /** Files that were there already, and are as they were. */
  kept: string[];
  /** The promptfoo config that the new one extends. */
  adopted?: string;
  /** What is left to do, in order. */
  steps: string[];
}

/** GitLab's limit, which is the lower one. */
const MOST_SHARDS = 200;
const LOCAL_STEPS = [
  'Run the suite: evalatch eval',
  'Commit it, change the prompt, and ask whether that made it worse: evalatch check',
  'Gate every pull request: evalatch init --ci github (or gitlab)',
];

/** Writes what is missing for a gate, and never changes a file that is there. */
export async function init(options: InitOptions = {}): Promise<Initialised> {
  const { lang = 'en', env = process.env, model = defaultModel(env) } = options;
  const { ci: forge, shards = 1 } = options;
  if (!forge && (options.source || options.shards)) refuse(undefined, '--source and --shards are for --ci.');
  if (shards > MOST_SHARDS) refuse(undefined, `A job can have at most ${MOST_SHARDS} shards.`);
  const source = options.source ? parseSource(options.source) : installedSource();
  const dir = workingDir(options);
  const found = CONFIG_NAMES.find((name) => isTaken(join(dir, name)));
  const adopted = found?.startsWith('promptfoo') ? found : undefined;
  const planned = adopted ? [adoptingConfig(dir, lang, adopted)] : found ? [] : starterSuite(dir, lang, model);

  const result: Initialised = { created: [], kept: found && !adopted ? [found] : [], adopted, steps: LOCAL_STEPS };
  const write = (files: Planned[]): void => {
    for (const file of files) result[create(file) ? 'created' : 'kept'].push(relativePath(dir, file.path));
  };
  write(planned);
  if (!forge) return result;
  const { files, steps } = await (await import('./ci.ts')).ciFiles(dir, { forge, source, shards, env });
  write(files);
  const verify = source
    ? `CI will run ${source.url}#${source.ref} with your secrets. If that is not your evalatch, correct it in these files.`
    : 'Say where CI gets evalatch from: set the CI variable EVALATCH_SOURCE to git+URL#TAG. Until then the jobs fail.';
  return { ...result, steps: options.source ? steps : [verify, ...steps] };
}
