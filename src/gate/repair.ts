/** A suite that does not load on the target branch has no rules to give, yet its repair must be able to merge. */

import { resolve } from 'node:path';
import { askGit } from '../git/git.ts';
import { fetchCommit, isShallow, parentsOf } from '../git/history.ts';
import type { Side } from '../run/side.ts';
import { isInside, relativePath } from '../support/paths.ts';
import { InputError, type Problem } from '../support/problems.ts';
import type { Sides } from './sides.ts';

const MOST_COMMITS_TRIED = 10;

/** The problems that lie in the files of the revision with this name. */
export function faultsIn(name: string, error: unknown): Problem[] {
  const problems = error instanceof InputError ? error.problems : [];
  return problems.filter(({ origin }) => origin?.source.name.startsWith(`${name}:`));
}

/**
 * Compares with the last commit before `tip` where the suite loads. What was merged since has no say in that,
 * so the result carries a finding that someone has to sign.
 */
export async function sidesBeforeFault(
  head: Side,
  { name, tip, faults }: { name: string; tip: string; faults: Problem[] },
  sidesAgainst: (commit: string) => Promise<Sides>,
): Promise<Sides | undefined> {
  const { root } = await head.tree();
  const { cwd, inputs } = head.suite.workspace;
  const faulty = faults.map(({ origin }) => resolve(cwd, origin?.source.name.slice(name.length + 1) ?? ''));
  const paths = [...inputs.files, ...faulty].filter((path) => isInside(root, path)).map((it) => relativePath(root, it));
  if (await isShallow(root)) await fetchCommit(root, [tip]);
  const log = ['--literal-pathspecs', 'rev-list', '--first-parent', `--max-count=${MOST_COMMITS_TRIED}`, '--stdin'];
  const edits = await askGit(root, log, { input: [tip, '--', ...paths, ''].join('\n') });
  const configs = paths.filter((path) => /\.(ya?ml|json|[cm]?[jt]s)$/.test(path));
  const hasApprovers = await askGit(root, ['grep', '-lE', 'approvers.?:', tip, '--', ...configs]);
  for (const edit of edits?.split('\n') ?? []) {
    const [before] = await parentsOf(root, edit);
    if (!before) break;
    try {
      const sides = await sidesAgainst(before);
      // A change can make base fail to load. That must not rid it of the comparison, or of those who approve waivers.
      const isWeaker = !sides.base || (hasApprovers && !sides.rules.suite.gate.approvers);
      return isWeaker ? undefined : { ...sides, repaired: `${name} ${tip.slice(0, 7)}` };
    } catch (error) {
      if (faultsIn(name, error).length === 0) throw error;
    }
  }
  return undefined;
}
