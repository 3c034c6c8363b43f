import { dirname, join } from 'node:path';
import { changedPaths, type Snapshot } from '../git/snapshot.ts';
import type { Tree } from '../git/tree.ts';
import { isInside } from '../support/paths.ts';
import { parseJson } from '../support/values.ts';
import type { Checkout } from './checkout.ts';
import { bytesOf, named } from './files.ts';

/** One side's tracked files, by their paths from the top folder. */
export interface Version {
  tracked: Snapshot;
  /** Where a file can be read. */
  locate(path: string): string;
  /** Empty where the side lacks it. */
  read(path: string): string;
}

/** How a side differs from those that it is compared with. What was made from these files is not the same for both. */
export interface Difference {
  checkout: Checkout;
  own: Version;
  others: Version[];
  changed: string[];
  /** Those that any of the sides has. */
  paths: string[];
}

const NEVER_BUILT = /(^|\/)(README|CHANGELOG|CONTRIBUTING|LICENSE)[^/]*$|^\.git(hub|lab|ignore)|(^|\/)evals\/.*\.json$/;

/** Of the others, only the files that differ are ever read. */
export async function differenceOf(checkout: Checkout, trees: readonly Tree[]): Promise<Difference> {
  const files = await checkout.snapshot();
  function versionOf({ root, need }: Tree, tracked: Snapshot): Version {
    const locate = (path: string): string => {
      if (tracked.get(path) === files.get(path)) return join(checkout.root, path);
      need(join(root, path));
      return join(root, path);
    };
    return { tracked, locate, read: (path) => (tracked.has(path) ? bytesOf(locate(path)) : '') };
  }
  const others = await Promise.all(trees.map(async (tree) => versionOf(tree, await tree.snapshot())));
  const changed = [...new Set(others.flatMap(({ tracked }) => changedPaths(files, tracked)))];
  const paths = [...files.keys(), ...changed.filter((path) => !files.has(path))];
  return { checkout, own: versionOf(checkout, files), others, changed, paths };
}

/** Whether a build may take it in. */
export function isSource(path: string): boolean {
  return !NEVER_BUILT.test(path);
}

/** What the guards in `assets/` need to tell an installed copy of the repository's own code. */
export function ownPackagesOf({ checkout, own, others, changed, paths: files }: Difference): object {
  const sources = changed.filter(isSource);
  const folderOf = (manifest: string): string => join(checkout.root, dirname(manifest));
  const touches = (paths: string[], manifest: string) =>
    paths.some((it) => isInside(folderOf(manifest), join(checkout.root, it)));
  const touched = (...names: string[]): string[] => named(files, ...names).filter((path) => touches(changed, path));
  const packages = touched('package.json').flatMap((path) => {
    const manifests = [own, ...others].map(({ read }) => Object(parseJson(read(path))));
    const [{ name }] = manifests;
    const versions = manifests.map(({ version }) => version);
    return name ? { name, versions, folder: folderOf(path), needsBuild: touches(sources, path) } : [];
  });
  const projects = touched('pyproject.toml').flatMap((path) => {
    const [, name] = /^\[(?:project|tool\.poetry)\][^[]*?^name *= *["'](.+?)["']/m.exec(own.read(path)) ?? [];
    return name ? [[name.toLowerCase().replace(/[-_.]+/g, '_'), folderOf(path)]] : [];
  });
  return { changed, packages, projects: Object.fromEntries(projects) };
}
