import { ungraded } from '../checks/grade.ts';
import { exceeds } from '../decide/limits.ts';
import { sumBy } from '../support/numbers.ts';
import type { Sample, Sampler, Slot } from './sampler.ts';
import type { Trial } from './trial.ts';

/** A sample's price is known only afterwards, so each one under way holds back this many times the dearest so far. */
const MARGIN = 2;

/**
 * Holds a run to a limit on dollars. Samples start in the order that they are asked for, and none starts that the rest
 * of the money might not cover. Stored samples count like new ones.
 */
export class Purse {
  /** How many samples it gave out, and how many it refused. */
  drawn = 0;
  refused = 0;
  #ofSamples = 0;
  #paid = 0;
  #dearest = 0;
  #underWay = 0;
  readonly #counted = new Set<string>();
  readonly #waiting: ((isAdmitted: boolean) => void)[] = [];

  constructor(public limit: number | undefined) {}

  /** Replies that were of no use are paid for, but are in no sample. */
  get spent(): number {
    return Math.max(this.#ofSamples, this.#paid);
  }

  get shareLeft(): number {
    return this.limit ? Math.max(0, 1 - this.spent / this.limit) : 1;
  }

  /** For one of several jobs that share the limit. */
  divideBy(jobs: number): void {
    if (this.limit) this.limit /= jobs;
  }

  /** A sample that is refused is an error. */
  async draw(sampler: Sampler, trial: Trial, slot: Slot): Promise<Sample> {
    if (this.limit === undefined) return sampler.draw(trial, slot);
    const name = `${trial.key} ${trial.testCase.id} ${slot}`;
    if (this.#counted.has(name)) return sampler.draw(trial, slot);
    const isAdmitted = await new Promise<boolean>((resolve) => {
      this.#waiting.push(resolve);
      this.#admit();
    });
    if (!isAdmitted) return { grade: ungraded('error', 'gate.budget.usd is spent.'), isCached: false, judged: [] };
    try {
      const sample = await sampler.draw(trial, slot);
      this.#counted.add(name);
      this.#count(sample, trial, sampler);
      return sample;
    } finally {
      this.drawn++;
      this.#underWay--;
      this.#admit();
    }
  }

  #count({ answer, judged }: Sample, { conversation }: Trial, { usage }: Sampler): void {
    const turns = 1 + (conversation?.turns.length ?? 0);
    const price = turns * (answer?.usd ?? 0) + sumBy(judged, ({ usd = 0 }) => usd);
    this.#ofSamples += price;
    this.#paid = usage.costUsd;
    this.#dearest = Math.max(this.#dearest, price, usage.costUsd / (this.drawn + this.#underWay));
  }

  #admit(): void {
    const limit = this.limit ?? Number.POSITIVE_INFINITY;
    while (this.#waiting.length > 0) {
      const fits = this.refused === 0 && !exceeds(this.spent + (1 + MARGIN * this.#underWay) * this.#dearest, limit);
      // No more are under way than have shown their price.
      if (this.#underWay > 0 && (!fits || this.#underWay >= this.drawn)) return;
      if (fits) this.#underWay++;
      else this.refused++;
      this.#waiting.shift()?.(fits);
    }
  }
}
