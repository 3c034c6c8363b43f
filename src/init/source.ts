import { readFileSync } from 'node:fs';
import { packageFile, VERSION } from '../support/package.ts';
import { refuse } from '../support/problems.ts';
import { ignoringErrors } from '../support/values.ts';

/** Where a CI job gets evalatch from, since it is on no registry. */
export interface Source {
  url: string;
  /** A tag or a commit. */
  ref: string;
  /** `owner/name`, where a workflow can name it as an action. */
  action?: string;
}

/** Nothing that a shell or YAML would read as more than text. */
const PLAIN_URL = /^(https?|ssh|file):\/\/[\w.~:@%+/-]+$/;
const PLAIN_REF = /^\w[\w./+-]*$/;

/** From `owner/name` on GitHub or a git URL, with `#REF` (or `@REF`) to pin. */
export function parseSource(text: string): Source {
  const [, short, shortRef] = /^([\w-]+\/[\w.-]+)(?:[@#](.*))?$/.exec(text) ?? [];
  const [written = '', ref = shortRef ?? `v${VERSION}`] = short ? [`https://github.com/${short}`] : text.split('#');
  const url = written.replace(/^git\+/, '').replace(/^(\w+@[\w.-]+):\/?/, 'ssh://$1/');
  if (!PLAIN_URL.test(url) || !PLAIN_REF.test(ref))
    refuse(undefined, `"${text}" names no repository.`, 'Write OWNER/NAME#TAG for GitHub, or a git URL and #TAG.');
  if (/^https?:\/\/[^/]*@/.test(url))
    refuse(undefined, 'The address of evalatch holds a login, which would be committed.', 'Leave the login out.');
  return { url, ref, action: /^(?:https:\/\/|ssh:\/\/git@)github\.com\/([^/]+\/[^/]+?)(?:\.git)?\/?$/.exec(url)?.[1] };
}

/** The commit that npm installed this copy from, which the user trusts already. Any other address would be a guess. */
export function installedSource(): Source | undefined {
  const lock = ignoringErrors(() => JSON.parse(readFileSync(packageFile('../.package-lock.json'), 'utf8')));
  const resolved = String(lock?.packages?.['node_modules/evalatch']?.resolved);
  // A local folder is out of CI's reach.
  return /^git\+(https|ssh):/.test(resolved) ? ignoringErrors(() => parseSource(resolved)) : undefined;
}
