import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isManifest, projectOf } from '../checkout/packages/manifests.ts';
import { uncommittedPaths } from '../git/snapshot.ts';
import { hashBuildOutput, type Tree, workingTree } from '../git/tree.ts';
import type { Provider } from '../providers/provider.ts';
import { isRecordPath, recordPath } from '../records/paths.ts';
import { readNote } from '../records/state.ts';
import { isSegmentFile } from '../store/folder-store.ts';
import { loadSuite } from '../suite/load.ts';
import type { Suite } from '../suite/suite.ts';
import type { Defer } from '../support/cleanup.ts';
import { isInside, relativePath } from '../support/paths.ts';
import { refuse } from '../support/problems.ts';
import { isSecretVariable } from '../support/secrets.ts';
import { asList, fingerprint, getOrAdd, ignoringErrors, once } from '../support/values.ts';
import type { RunOptions } from './options.ts';

/** What an app's answers depend on besides the request. */
export interface CodeState {
  revision: string;
  /** Tells stored samples apart, but not the sides: what the app runs with that git lacks, or an endpoint's commit. */
  edition: string;
}

/** Base or head: a suite, and the files that its app runs from. */
export class Side {
  readonly #states = new Map<Provider, Promise<CodeState>>();

  constructor(
    readonly suite: Suite,
    readonly tree: () => Promise<Tree>,
    /** Reports, which are no part of the app. Absolute paths of the working tree. */
    readonly outputs: readonly string[],
    /** A hash of what the app runs with that git does not track. */
    private readonly edition = once(async () => hashBuildOutput(await tree(), outputs)),
  ) {}

  codeOf(provider: Provider): Promise<CodeState> {
    return getOrAdd(this.#states, provider, async () => {
      const tree = await this.tree();
      const edition = provider.kind === 'endpoint' ? ((await tree.commit()) ?? '') : await this.edition();
      const settings = Object.entries(this.suite.workspace.dotenv).filter(([name]) => !isSecretVariable(name));
      const files = Object.fromEntries(await this.filesOf(provider));
      return { revision: fingerprint([files, Object.fromEntries(settings), ...asList(provider.setup)]), edition };
    });
  }

  /**
   * The files that the app may depend on, with their hashes: all but our own, unless `dependsOn` narrows them.
   * It can't leave out those that choose the packages, or that `setup` names.
   */
  async filesOf({ dependsOn, id, setup = '' }: Provider): Promise<[path: string, hash: string][]> {
    const { root, snapshot } = await this.tree();
    const isOurs = this.ownFiles(root);
    const files = [...(await snapshot())].filter(([path]) => !isOurs(path));
    if (!dependsOn) return files;
    const { default: picomatch } = await import('picomatch');
    const matchers = dependsOn.map((glob) => {
      const pattern = relativePath(root, join(this.suite.workspace.dir, glob.replace(/^file:\/\//, '')));
      const matches = picomatch([pattern, `${pattern}/**`].filter(Boolean), { dot: true });
      // A misspelt glob would hide every change to the app. Base may simply not have the files yet.
      if (!this.suite.workspace.revision && !files.some(([path]) => matches(path))) {
        refuse(
          undefined,
          `"dependsOn" of ${id} names ${glob}, which matches no file.`,
          'Globs are relative to the config.',
        );
      }
      return matches;
    });
    const folders = [this.suite.workspace.dir, ...dependsOn.map((glob) => join(this.suite.workspace.dir, glob))];
    const choosesPackages = (path: string): boolean =>
      isManifest(path) && folders.some((folder) => isInside(join(root, projectOf(path)), folder));
    const inSetup = new Set(
      setup.split(/[\s;&|"'<>=]+/).map((word) => relativePath(root, join(this.suite.workspace.dir, word))),
    );
    return files.filter(
      ([path]) => choosesPackages(path) || inSetup.has(path) || matchers.some((matches) => matches(path)),
    );
  }

  /** The files that the suite reads although git does not track them, so that no other commit has its own version. */
  async ignoredInputs(): Promise<string[]> {
    const { root, snapshot } = await this.tree();
    const files = await snapshot();
    const isTracked = (path: string): boolean =>
      path !== root && (files.has(relativePath(root, path)) || isTracked(dirname(path)));
    const isOurs = this.ownFiles(root);
    const { inputs, envFiles } = this.suite.workspace;
    const inside = [...inputs.files].filter((path) => isInside(root, path));
    return inside.filter((path) => !isTracked(path) && !envFiles.has(path) && !isOurs(relativePath(root, path)));
  }

  /** Whether the working tree differs from its commit, other than by our own files. */
  async hasUncommittedEdits(): Promise<boolean> {
    const { root, isInGit } = await this.tree();
    const isOurs = this.ownFiles(root);
    return isInGit && (await uncommittedPaths(root)).some((path) => !isOurs(path));
  }

  /** Tells the files that evalatch writes, by their paths from `root`. */
  ownFiles(root: string): (path: string) => boolean {
    const { suite } = this;
    const fromRoot = (path: string): string => relativePath(root, suite.workspace.translate(path));
    const files = new Set([...this.outputs, recordPath(suite, 'baseline')].map(fromRoot));
    return (path) => files.has(path) || (isRecordPath(path) && !isUsersOwn(join(root, path))) || isSegmentFile(path);
  }
}

/** An app may keep data of its own under a record's name, such as a chat's `history.json`. */
function isUsersOwn(path: string): boolean {
  const text = ignoringErrors(() => readFileSync(path, 'utf8'));
  return text !== undefined && !/"(formatVersion|passRate)"/.test(text);
}

/** Loads the suite as it stands in the working tree. Its code runs there too. */
export async function loadHead(options: RunOptions, defer: Defer): Promise<Side> {
  const suite = await loadSuite(options);
  const { dir, cwd, code } = suite.workspace;
  defer(() => code.stop());
  return new Side(
    suite,
    once(() => workingTree(dir, cwd)),
    outputsOf(suite, options),
  );
}

/** The reports that this run or an earlier one writes. */
export function outputsOf({ workspace: { dir, cwd }, outputPath }: Suite, options: RunOptions): string[] {
  const earlier = asList(readNote(dir, 'outputs')).map(String);
  const named = [...asList(options.outputs), ...outputPath];
  return [...new Set([...earlier, ...named.map((path) => resolve(cwd, path))])];
}
