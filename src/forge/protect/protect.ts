import { recordPath } from '../../records/paths.ts';
import { loadHead } from '../../run/side.ts';
import { CONFIG_NAMES } from '../../suite/config.ts';
import type { SuiteOptions } from '../../suite/load.ts';
import { withCleanup } from '../../support/cleanup.ts';
import { jobEnvironment } from '../../support/forge-variables.ts';
import { isInside, relativePath } from '../../support/paths.ts';
import { refuse } from '../../support/problems.ts';
import { ForgeError } from '../api.ts';
import { GitHub } from '../github/forge.ts';
import { GitHubGuard } from '../github/guard.ts';
import { GitLab } from '../gitlab/forge.ts';
import { GitLabGuard } from '../gitlab/guard.ts';
import { jobName } from '../job-name.ts';
import type { Repository } from '../run.ts';
import type { Change, Guard, Point, Target } from './guard.ts';
import { type RepositoryOptions, repositoryOf } from './repository.ts';

export interface ProtectOptions extends Pick<SuiteOptions, 'cwd' | 'env' | 'config'>, RepositoryOptions {
  /** By default, the default branch. */
  branch?: string;
  /** The gate's job. By default, the one that `init` writes. */
  job?: string;
  /** Gets the change before it is made, and says whether to make it. Without it, nothing is changed. */
  confirm?(change: Change, repository: string): boolean | Promise<boolean>;
}

export interface Protection {
  repository: string;
  branch: string;
  /** Whether a red gate stops a merge. */
  blocks: boolean;
  points: Point[];
  /** Where `confirm` was asked, its answer. */
  wasChanged?: boolean;
}

const REFUSAL_FIXES = {
  github: 'This needs admin rights, and for a private repository a paid plan. Check the token, and --repo.',
  gitlab: 'This needs the Maintainer role and a token with the api scope. Check the token, and --repo.',
};

/** Makes the gate a required check if `confirm` agrees, then asks the forge whether a red gate really blocks. */
export async function protect(options: ProtectOptions = {}): Promise<Protection> {
  const { root, directory, ruleFiles } = await suiteFiles(options);
  const repository = await repositoryOf(root, options, options.env ?? jobEnvironment());
  const guard = guardOf(repository);
  try {
    const branch = options.branch ?? (await guard.defaultBranch());
    const target: Target = { branch, job: options.job ?? jobName(directory), ruleFiles };
    const change = options.confirm && (await guard.plan(target));
    const wasChanged = change && (await options.confirm?.(change, repository.id));
    if (change && wasChanged) await guard.apply(change);
    const points = await guard.verify(target);
    const blocks = points.every(({ status }) => status !== 'fails');
    return { repository: repository.id, branch, blocks, points, wasChanged };
  } catch (error) {
    if (!(error instanceof ForgeError && [401, 403, 404].includes(error.status ?? 0))) throw error;
    return refuse(undefined, error.message, REFUSAL_FIXES[repository.forge]);
  }
}

function guardOf(repository: Repository): Guard {
  return repository.forge === 'github'
    ? new GitHubGuard(new GitHub(repository).api, !/\/api\/v3\/?$/.test(repository.apiUrl))
    : new GitLabGuard(new GitLab(repository).api);
}

function suiteFiles(options: ProtectOptions): Promise<{ root: string; directory: string; ruleFiles: string[] }> {
  return withCleanup(async (defer) => {
    const { suite, tree } = await loadHead(options, defer);
    const { root } = await tree();
    const { dir, inputs } = suite.workspace;
    // The one that it extends counts too, and so does a name that would be read first if a change added it.
    const configs = [...inputs.files].filter((path) => CONFIG_NAMES.some((name) => path.endsWith(name)));
    const preferred = options.config ? [] : `${dir}/${CONFIG_NAMES[0]}`;
    const paths = [
      suite.configPath ?? [],
      configs,
      preferred,
      recordPath(suite, 'baseline'),
      recordPath(suite, 'waivers'),
    ];
    const ruleFiles = paths.flat().flatMap((path) => (isInside(root, path) ? relativePath(root, path) : []));
    return { root, directory: relativePath(root, dir), ruleFiles: [...new Set(ruleFiles)] };
  });
}
