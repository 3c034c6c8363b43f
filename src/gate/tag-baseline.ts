import { tallyOf } from '../run/tally.ts';
import type { Trial } from '../run/trial.ts';
import type { Gate } from './gate.ts';
import type { Planned } from './plan.ts';

/** A tag has no counts on record. These are the cases to draw once at the tag, because base has moved on from it. */
export async function trialsAtTag({ plan, reference }: Gate): Promise<{ planned: Planned; trial: Trial }[]> {
  if (!reference.tag) return [];
  const changed = new Set(
    plan.entries.filter(({ subject }) => subject.base === 'runnable').map(({ head }) => head.target),
  );
  const trials: { planned: Planned; trial: Trial }[] = [];
  for (const planned of plan.entries) {
    const { subject, head, base } = planned;
    if (subject.isNew || !changed.has(head.target) || head.target.provider.kind === 'endpoint') continue;
    const trial = await reference.frozenTrial(planned);
    if (trial && trial.key !== base?.key && trial.key !== head.key) trials.push({ planned, trial });
  }
  return trials;
}

export async function screenTag(gate: Gate): Promise<void> {
  await gate.sampler.each(await trialsAtTag(gate), async ({ planned, trial }) => {
    const { grade, answer } = await gate.budget.purse.draw(gate.sampler, trial, 0);
    // Without an answer, assume the best of the tag: that raises suspicion, and the pairs then show the fault.
    planned.subject.frozen = answer && grade.status !== 'error' ? tallyOf([grade]) : { samples: 1, passes: 1 };
  });
}
