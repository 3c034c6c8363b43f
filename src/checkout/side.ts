import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Tree } from '../git/tree.ts';
import type { RunOptions } from '../run/options.ts';
import { Side } from '../run/side.ts';
import { loadSuite } from '../suite/load.ts';
import type { Suite } from '../suite/suite.ts';
import type { Needs, Workspace } from '../suite/workspace.ts';
import type { Defer } from '../support/cleanup.ts';
import { isInside, relativePath } from '../support/paths.ts';
import type { Environment } from '../workers/user-code.ts';
import { type Checkout, checkOut } from './checkout.ts';
import { copyInto, withSettings } from './ignored.ts';
import { ignoredInputsOf } from './ignored-inputs.ts';
import { configInPlace, predecessorOf } from './predecessor.ts';
import { Stage } from './stage.ts';

/** What it takes to load head's suite as it stood at another commit. */
export interface Context {
  head: Side;
  options: RunOptions;
  defer: Defer;
  /** The commit is newer than the change, which began without this suite. */
  isAhead?: boolean;
  /** The commit's own values of the variables that the change sets. */
  variables?: Environment;
  /** Besides the working tree, the files that the side is compared with. */
  others?: Tree[];
}

/** `undefined` where the commit has no such suite. `name` stands before its file names in messages. */
export async function sideAt(commit: string, name: string, context: Context): Promise<Side | undefined> {
  const { head, defer } = context;
  const expected = [...head.suite.workspace.inputs.files];
  return sideIn(await checkOut(await head.tree(), commit, defer, expected), name, context);
}

export async function sideIn(checkout: Checkout, name: string, context: Context): Promise<Side | undefined> {
  const { head, isAhead, variables } = context;
  const { configPath, workspace } = head.suite;
  const [ignored] = await Promise.all([ignoredInputsOf(head), withSettings(checkout, workspace.envFiles, variables)]);
  copyInto(checkout, ignored.copied);
  const load = (config?: string): Promise<Side> =>
    loadSide({ checkout, config, name, readsMadeFiles: ignored.made.length > 0 }, context);
  const config = configPath && configInPlace(configPath, checkout);
  return configPath && !config ? predecessorOf({ checkout, head, load, isAhead }) : load(config);
}

interface Place {
  checkout: Checkout;
  config?: string;
  name: string;
  /** The suite can't be read until packages are in place and `setup` has run. */
  readsMadeFiles: boolean;
}

async function loadSide({ checkout, config, name, readsMadeFiles }: Place, context: Context): Promise<Side> {
  const { head, options, defer, variables, others = [] } = context;
  const cwd = await cwdIn(checkout, config, head.suite);
  mkdirSync(cwd, { recursive: true });
  const workingTree = await head.tree();

  let stage: Stage | undefined;
  function stageOf({ dir, needs }: Workspace): Stage {
    stage ??= new Stage(
      {
        name,
        workingTree,
        folder: relativePath(checkout.root, dir),
        needs: withHeads(needs, head.suite.workspace.needs),
        checkout: (_, link) => checkout.fill(link).then(() => checkout),
        others: async () => [workingTree, ...others],
      },
      defer,
    );
    return stage;
  }
  const site = (workspace: Workspace) => stageOf(workspace).site(workspace);
  const onNeeds = async (workspace: Workspace): Promise<void> => {
    if (readsMadeFiles) await site(workspace);
  };
  const { translate, need } = checkout;
  const suite = await loadSuite(
    { ...options, config },
    { cwd, revision: name, translate, need, site, onNeeds, variables },
  );
  const { edition } = stageOf(suite.workspace);
  defer(() => suite.workspace.code.stop());
  return new Side(suite, async () => checkout, head.outputs, edition);
}

/** A change that adds `setup` or `share` says what base lacked too. A config that is code runs before it can say. */
function withHeads(own: Needs | undefined, head: Needs | undefined): Needs {
  const both = (key: keyof Needs): string[] => [...new Set([own, head].flatMap((needs) => needs?.[key] ?? []))];
  return { setup: own?.setup.length ? own.setup : (head?.setup ?? []), share: both('share'), starts: both('starts') };
}

/** A suite that moved to a new folder and is run from there was run from its old one. */
async function cwdIn(checkout: Checkout, config: string | undefined, { workspace }: Suite): Promise<string> {
  const cwd = checkout.translate(workspace.cwd);
  if (!config || workspace.cwd !== workspace.dir || dirname(config) === cwd) return cwd;
  const isOld = [...(await checkout.snapshot()).keys()].some((path) => isInside(cwd, join(checkout.root, path)));
  return isOld ? cwd : dirname(config);
}
