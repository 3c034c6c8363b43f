/** The files that choose a project's packages. */

import { existsSync } from 'node:fs';
import { basename, join, posix } from 'node:path';

export type Ecosystem = 'node' | 'python';

export const NODE_LOCKS = [
  'pnpm-lock.yaml',
  'yarn.lock',
  'npm-shrinkwrap.json',
  'package-lock.json',
  'bun.lock',
  'bun.lockb',
];
export const REQUIREMENTS = /(^|\/)([^/]*(requirements|constraints)[^/]*|requirements\/[^/]+)\.txt$/;
const MANIFESTS: Record<Ecosystem, RegExp> = {
  node: /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?|patches\/[^/]+\.patch)$/,
  python: new RegExp(
    `${REQUIREMENTS.source}|(^|/)(pyproject\\.toml|setup\\.(py|cfg)|(uv|poetry|pdm)\\.lock|Pipfile(\\.lock)?|environment\\.ya?ml)$`,
  ),
};

/** `path` has forward slashes. */
export function isManifest(path: string, ecosystem?: Ecosystem): boolean {
  return ecosystem ? MANIFESTS[ecosystem].test(path) : MANIFESTS.node.test(path) || MANIFESTS.python.test(path);
}

/** Whether a manifest can name it as a package or a patch. */
export function mayBeInstalled(path: string, ecosystem: Ecosystem): boolean {
  return (ecosystem === 'node' ? /\.(tgz|patch)$/ : /\.(whl|tar\.gz)$/).test(path);
}

/** The folder whose packages a manifest chooses. */
export function projectOf(manifest: string): string {
  const folder = posix.dirname(manifest);
  const isGathered = /(^|\/)(requirements\/[^/]+\.txt|patches\/[^/]+\.patch)$/.test(manifest);
  return isGathered ? posix.dirname(folder) : folder;
}

export function isPythonEnvironment(dir: string): boolean {
  return ['pyvenv.cfg', 'conda-meta'].some((mark) => existsSync(join(dir, mark)));
}

export function isPackageFolder(dir: string): boolean {
  return basename(dir) === 'node_modules' || isPythonEnvironment(dir);
}
