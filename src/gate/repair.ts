/** A suite that does not load or run on the target branch gives nothing to compare with, yet its repair must merge. */

import { resolve } from 'node:path';
import type { Decision } from '../decide/decision.ts';
import { askGit } from '../git/git.ts';
import { fetchCommit, isShallow, parentsOf } from '../git/history.ts';
import type { Side } from '../run/side.ts';
import { isInside, relativePath } from '../support/paths.ts';
import { InputError, type Problem } from '../support/problems.ts';
import type { RuleFinding } from './result.ts';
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

/**
 * The findings where head mends an app that crashes on every case of base, and `undefined` where it does not.
 * A case that head fails may have been lost on the way, unless the baseline shows that it never passed.
 */
export function repairOfCrash({ names: { base } }: Sides, { doubts, cases }: Decision): RuleFinding[] | undefined {
  const compared = cases.filter(({ subject, state }) => subject.isChecked && state !== 'skipped');
  const isMended = compared.some(({ head }) => head.passes > 0);
  if (!doubts.some(({ kind }) => kind === 'base-crashed') || !isMended) return undefined;
  const mayBeLost = compared.some(
    ({ head, subject }) => head.passes === 0 && (subject.record ?? subject.frozen)?.passes !== 0,
  );
  return mayBeLost ? [{ kind: 'broken-base', about: [`${base.name} ${base.commit?.slice(0, 7) ?? ''}`.trim()] }] : [];
}
