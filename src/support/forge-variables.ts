/** The change under review must not be able to write to the forge or to the job's results. */

import type { Environment } from '../workers/user-code.ts';
import { rememberVariable } from './secrets.ts';

const FORGE_VARIABLE =
  /^(GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)|(GITHUB|GH)_(ENTERPRISE_)?TOKEN|GITLAB_(API_|ACCESS_)?TOKEN|GL_TOKEN|CI_(JOB_TOKEN|JOB_JWT.*|REPOSITORY_URL|(REGISTRY|DEPLOY|DEPENDENCY_PROXY)_PASSWORD)|ACTIONS_.*_TOKEN|INPUT_.*TOKEN)$/;

let withheld: Environment = {};
let holders = 0;

export function isForgeVariable(name: string): boolean {
  return FORGE_VARIABLE.test(name);
}

/** What a suite may see. */
export function withoutForgeVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isWithheld(name, env)));
}

/** Takes them out of `process.env`, where inline JavaScript would find them. Returns the way to put them back. */
export function withholdForgeVariables(): () => void {
  holders++;
  for (const name of Object.keys(process.env).filter((it) => isWithheld(it, process.env))) {
    withheld[name] = process.env[name];
    delete process.env[name];
  }
  return () => {
    if (--holders > 0) return;
    Object.assign(process.env, withheld);
    withheld = {};
  };
}

/** The environment as the job gave it, for evalatch's own dealings with git and the forge. */
export function jobEnvironment(): Environment {
  return { ...withheld, ...process.env };
}

/** No suite will get to note it as a secret, so that is done here. */
function isWithheld(name: string, env: Environment): boolean {
  if (!isForgeVariable(name)) return false;
  rememberVariable(name, env[name]);
  return true;
}
