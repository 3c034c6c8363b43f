import { exceeds } from '../decide/limits.ts';
import type { Round } from '../run/repeats.ts';
import type { Sample, Sampler, Slot } from '../run/sampler.ts';
import type { Trial } from '../run/trial.ts';
import { digest, getOrAdd } from '../support/values.ts';
import type { Planned } from './plan.ts';

interface FirstRound {
  /** The slots that this run paid for. */
  paid: Set<Slot>;
  isImperfect: boolean;
  hasError: boolean;
}

/**
 * Base's first sample serves every change, so it may be old. Where it fell short and was drawn beside this very head,
 * the store notes that. It then needs no redraw, in this run, a re-run, or the run that follows the shards.
 */
export class FreshBases {
  readonly #rounds = new Map<Trial, FirstRound>();

  constructor(
    private readonly sampler: Sampler,
    private readonly round: Round,
  ) {}

  note(trial: Trial, slot: Slot, { isCached, grade }: Sample): void {
    if (typeof slot !== 'number' || slot >= this.round.size) return;
    const first = getOrAdd(this.#rounds, trial, () => ({ paid: new Set<Slot>(), isImperfect: false, hasError: false }));
    const { status, score = 1, metrics = {} } = grade;
    if (!isCached) first.paid.add(slot);
    first.isImperfect ||= status !== 'pass' || exceeds(1, Math.min(score, ...Object.values(metrics)));
    first.hasError ||= status === 'error';
  }

  /** Once both sides are drawn. A head that is still to be drawn might meet another provider than base did. */
  async save(entries: Iterable<Planned>): Promise<void> {
    for (const planned of entries) {
      const [base, head] = [planned.base && this.#rounds.get(planned.base), this.#rounds.get(planned.head)];
      if (base?.isImperfect && base.paid.size === this.round.size && head && !head.hasError && !base.hasError)
        await this.sampler.store.put(this.#addressOf(planned), 'true');
    }
  }

  /** Those of the entries whose first sample of base is known to be from this comparison. */
  async among(entries: Iterable<Planned>): Promise<Set<Planned>> {
    const imperfect = [...entries].filter(({ base }) => base && this.#rounds.get(base)?.isImperfect);
    const notes = await Promise.all(imperfect.map((planned) => this.sampler.store.get(this.#addressOf(planned))));
    return new Set(imperfect.filter((_, index) => notes[index] !== undefined));
  }

  #addressOf(planned: Planned): string {
    return digest(`fresh base ${bothSides(planned)} ${this.round.size} ${this.sampler.attempt}`);
  }
}

/** A slot that is named after both sides is fresh for this comparison, and is replayed for it. */
export function slotOfComparison(kind: string, planned: Planned, index: number, base = planned.base): Slot {
  return `${kind} ${bothSides({ base, head: planned.head })} ${planned.subject.case} ${index}`;
}

function bothSides({ base, head }: Pick<Planned, 'base' | 'head'>): string {
  return `${base?.key} ${head.key} ${head.edition}`;
}
