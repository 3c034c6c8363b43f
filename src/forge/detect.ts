import { jobEnvironment } from '../support/forge-variables.ts';
import { refuse } from '../support/problems.ts';
import type { Environment } from '../workers/user-code.ts';
import type { Forge } from './forge.ts';
import { GitHub } from './github/forge.ts';
import { githubRun } from './github/run.ts';
import { GitLab } from './gitlab/forge.ts';
import { gitlabRun } from './gitlab/run.ts';
import { type CiRun, forgeOfCi, type Repository } from './run.ts';

/** What the CI job that this process runs in is about. `undefined` outside GitHub Actions and GitLab CI. */
export function detectCi(env: Environment = jobEnvironment()): CiRun | undefined {
  const forge = forgeOfCi(env);
  return forge && (forge === 'github' ? githubRun(env) : gitlabRun(env));
}

export function requireCi(env: Environment = jobEnvironment()): CiRun {
  return detectCi(env) ?? refuse(undefined, 'This works only in a job of GitHub Actions or GitLab CI.');
}

export function connect(repository: Repository): Forge {
  return repository.forge === 'github' ? new GitHub(repository) : new GitLab(repository);
}
