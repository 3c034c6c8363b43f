/** Where base can't be run, head meets the baseline's counts. */

import type { Tally } from '../decide/evidence.ts';
import type { Provider } from '../providers/provider.ts';
import { relativePath } from '../support/paths.ts';
import { refuse } from '../support/problems.ts';
import { groupBy } from '../support/values.ts';
import type { Plan, Planned } from './plan.ts';
import type { Reference } from './reference.ts';
import type { Retired } from './retired-judges.ts';
import type { Sides } from './sides.ts';

/**
 * An endpoint serves one version of the app, and that is head's. Base can be run only if it has an address of its own,
 * or if the change lies in the requests alone. Otherwise head meets the baseline's counts.
 */
export async function placeEndpoints(
  plan: Plan,
  sides: Sides,
  reference: Reference,
  retired: readonly Retired[],
): Promise<void> {
  // Another judge's counts serve only where the team had no say in losing it.
  const takesAnyJudge = reference.hasFormerDefaultJudge || retired.some(({ role }) => role === 'judge');
  for (const [target, { provider: before }] of plan.targets) {
    const { provider } = target;
    if (provider.kind !== 'endpoint' || provider.lane !== before.lane) continue;
    const entries = plan.entries.filter(({ head, base }) => head.target === target && base);
    const sendsTheSame = ({ head, base }: Planned): boolean => head.requestKey === base?.requestKey;
    const recorded = entries.map((entry) => (takesAnyJudge ? reference.countsOf(entry) : reference.entryOf(entry)));
    const hasRecord = recorded.some(Boolean);

    // With no `dependsOn`, what is deployed may have changed although no file here did.
    const needsRecord =
      (await changesCode(sides, provider)) ||
      (hasRecord && !provider.dependsOn && entries.every((it) => it.borrowed.edit || sendsTheSame(it)));
    if (needsRecord && !hasRecord && sides.rules.suite.gate.minPassRate === undefined) {
      const fix =
        'Record one on the default branch with "evalatch baseline", or set gate.minPassRate, or narrow the provider\'s "dependsOn".';
      refuse(undefined, `${provider.id} can't run base's code, and there is no baseline to compare with.`, fix);
    }
    for (const entry of entries) {
      entry.subject.frozen = undefined;
      entry.subject.base = sendsTheSame(entry) ? 'same' : 'runnable';
    }
    if (needsRecord) meetRecords(entries, recorded);
  }
}

/** A retired model answers neither for base nor for the baseline's commit. */
export function placeRetired(plan: Plan, reference: Reference, retired: readonly Retired[]): void {
  for (const { role, provider } of retired) {
    if (role === 'judge') continue;
    const callsIt = (entry: Planned): boolean =>
      provider === (role === 'model' ? entry.base?.provider : reference.frozenProvider(entry));
    const entries = plan.entries.filter(callsIt);
    reference.stopDrawing(entries);
    if (role === 'baseline') continue;
    for (const own of groupBy(entries, ({ head }) => head.target).values())
      meetRecords(
        own,
        own.map((entry) => reference.countsOf(entry)),
      );
  }
}

function meetRecords(entries: readonly Planned[], records: readonly (Tally | undefined)[]): void {
  const hasRecord = records.some(Boolean);
  for (const [index, { subject }] of entries.entries()) {
    const record = records[index];
    subject.base = record ? 'recorded' : 'absent';
    subject.record = record;
    // A case that the baseline lacks has nothing to meet; it must not thin out the mean of the others.
    subject.isNew ||= hasRecord && !record;
  }
}

async function changesCode({ head, base, change }: Sides, provider: Provider): Promise<boolean> {
  if (!change || !base) return false;
  const [ours, theirs] = await Promise.all(
    [head, base].map(async (side) => {
      const { root } = await side.tree();
      const suiteFiles = [...side.suite.workspace.inputs.files].map((path) => relativePath(root, path));
      return { suiteFiles, appFiles: (await side.filesOf(provider)).map(([path]) => path) };
    }),
  );
  const suiteFiles = new Set([ours, theirs].flatMap((side) => side?.suiteFiles ?? []));
  const appFiles = new Set([ours, theirs].flatMap((side) => side?.appFiles ?? []));
  return change.paths.some((path) => appFiles.has(path) && !suiteFiles.has(path));
}
