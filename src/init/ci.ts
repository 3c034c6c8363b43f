import { jobName } from '../forge/job-name.ts';
import type { ForgeName } from '../forge/run.ts';
import { findRepository } from '../git/git.ts';
import type { SuiteOptions } from '../suite/load.ts';
import { relativePath } from '../support/paths.ts';
import { refuse } from '../support/problems.ts';
import { githubFiles } from './github.ts';
import { gitlabFiles } from './gitlab.ts';
import { needsOf } from './needs.ts';
import type { CiFiles } from './pipeline.ts';
import type { Source } from './source.ts';

interface Choices extends Pick<SuiteOptions, 'env'> {
  forge: ForgeName;
  source?: Source;
  shards: number;
}

/** The CI files for the suite in `dir`, which must be written by now. */
export async function ciFiles(dir: string, { forge, source, shards, env }: Choices): Promise<CiFiles> {
  const root = (await findRepository(dir)) ?? dir;
  const directory = relativePath(root, dir) || '.';
  if (/["$`\\\n]/.test(directory))
    refuse(undefined, `A CI script can't name the folder ${directory} safely.`, 'Rename it.');
  const needs = await needsOf({ cwd: dir, env });
  const pipeline = { ...needs, root, directory, name: jobName(directory), source, shards };
  const { files, steps } = (forge === 'github' ? githubFiles : gitlabFiles)(pipeline);
  const unloaded = 'The suite does not load, so its secrets are a guess. Run "evalatch validate" to see why.';
  return { files, steps: needs.isKnown ? steps : [unloaded, ...steps] };
}
