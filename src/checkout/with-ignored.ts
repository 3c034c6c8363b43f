import { statSync } from 'node:fs';
import { join } from 'node:path';
import { Side } from '../run/side.ts';
import { loadSuite } from '../suite/load.ts';
import { NO_NEEDS, type Workspace } from '../suite/workspace.ts';
import { sumBy } from '../support/numbers.ts';
import { relativePath } from '../support/paths.ts';
import type { Environment } from '../workers/user-code.ts';
import { copyOf } from './checkout.ts';
import { ignoredData, withSettings } from './ignored.ts';
import type { Context } from './side.ts';
import { Stage, type StagePlan } from './stage.ts';

const MOST_COPIED = { files: 5000, bytes: 2 ** 28 };

/**
 * Head as it runs in the working tree, with all that git ignores. The app may write to that data,
 * so where it is small enough it runs in a copy that has all of it.
 */
export async function headWithIgnored(
  { head, options, defer }: Context,
  near: string,
  variables?: Environment,
): Promise<Side> {
  const tree = await head.tree();
  const { dir, needs = NO_NEEDS, envFiles } = head.suite.workspace;
  const share = (await ignoredData(tree)).map((path) => join(tree.root, path));
  const checkout: StagePlan['checkout'] = async (later, link) =>
    withSettings(await copyOf(tree, near, later, link), envFiles, variables);
  const folder = relativePath(tree.root, dir);
  const whole = { ...needs, setup: [], share: [...share, ...needs.share] };
  const stage = new Stage(
    { name: 'head', workingTree: tree, folder, needs: whole, checkout, others: async () => [] },
    defer,
  );
  async function site(workspace: Workspace) {
    const files = share.length > 0 ? await stage.shared() : [];
    const isSmall = files.length <= MOST_COPIED.files && sumBy(files, (it) => statSync(it).size) <= MOST_COPIED.bytes;
    return files.length > 0 && isSmall ? stage.site(workspace) : { env: workspace.env };
  }
  const suite = await loadSuite(options, { site, variables });
  defer(() => suite.workspace.code.stop());
  return new Side(suite, head.tree, head.outputs);
}
