import { ungraded } from '../checks/grade.ts';
import type { Decision } from '../decide/decision.ts';
import { drive } from '../decide/drive.ts';
import type { Draw, Drawing, Drawn, Outcome, Subject } from '../decide/evidence.ts';
import { type Budget, callsOf, meanPrice, priceOf } from '../run/budget.ts';
import { decisiveOf, type Round, slotsOf } from '../run/repeats.ts';
import type { Sample, Sampler, Slot } from '../run/sampler.ts';
import type { Trial } from '../run/trial.ts';
import { getOrAdd } from '../support/values.ts';
import { similarity } from '../text/similarity.ts';
import { FreshBases, slotOfComparison } from './fresh-bases.ts';
import type { Planned } from './plan.ts';
import type { Reference } from './reference.ts';
import type { SampleReport } from './result.ts';
import { reportSample } from './summarise.ts';

/** What was drawn for one subject, in the order that it was asked for. */
export interface Evidence {
  planned: Planned;
  base: SampleReport[];
  head: SampleReport[];
  /** Of each answered sample; `undefined` where unknown. */
  prices: (number | undefined)[];
  asked: Partial<Record<Draw['kind'], number>>;
}

interface Taken {
  outcome: Outcome;
  report: SampleReport;
  price?: number;
}

export interface DrawingSetting {
  sampler: Sampler;
  reference: Reference;
  budget: Budget;
  round: Round;
  /** Whether outcomes carry their likeness to base's first answer. */
  measuresDrift: boolean;
}

/** Answers a decision's requests with real samples, and keeps what reports will show of them. */
export class Drawer {
  readonly #planned: Map<Subject, Planned>;
  readonly #evidence = new Map<Subject, Evidence>();
  readonly #freshBases: FreshBases;

  constructor(
    entries: readonly Planned[],
    readonly setting: DrawingSetting,
    /** The samples that the store does not keep, by trial and slot, so that this run asks for none of them twice. */
    private readonly unkept = new Map<Trial, Map<Slot, Sample>>(),
  ) {
    this.#freshBases = new FreshBases(setting.sampler, setting.round);
    this.#planned = new Map(entries.map((planned) => [planned.subject, planned]));
    for (const planned of entries) this.#reprice({ planned, prices: [] });
  }

  evidenceOf(subject: Subject): Evidence {
    const planned = this.#planned.get(subject);
    if (!planned) throw new Error(`"${subject.case}" is not in the plan`);
    return getOrAdd(this.#evidence, subject, () => ({ planned, base: [], head: [], prices: [], asked: {} }));
  }

  /** For a second decision on the same samples. */
  again(): Drawer {
    return new Drawer([...this.#planned.values()], this.setting, this.unkept);
  }

  async run(deciding: Drawing<Decision>): Promise<Decision> {
    const decision = await drive(deciding, (draws) => this.draw(draws));
    const { budget } = this.setting;
    const { refused, spent, limit = 0 } = budget.purse;
    const budgetLeft = budget.affordable(decision.budgetLeft ?? 0);
    if (refused === 0) return { ...decision, budgetLeft };
    // A block that was confirmed in time stands. Any other doubt may come from the samples that were refused.
    if (decision.verdict === 'block') return { ...decision, doubts: [], budgetLeft: 0 };
    const doubts: Decision['doubts'] = [{ kind: 'over-budget', spent, limit }];
    return { ...decision, verdict: 'undecided', doubts, unresolved: undefined, budgetLeft: 0 };
  }

  /** Slots are given out, and samples filed, in the order of the requests: concurrency can't change what is decided. */
  async draw(draws: readonly Draw[]): Promise<Drawn[]> {
    const requests = draws.map(({ subject, kind }) => {
      const evidence = this.evidenceOf(subject);
      const index = evidence.asked[kind] ?? 0;
      evidence.asked[kind] = index + 1;
      return { evidence, kind, index };
    });
    const results = await this.setting.sampler.each(requests, async ({ evidence, kind, index }) => ({
      evidence,
      kind,
      index,
      ...(await this.#take(evidence.planned, kind, index)),
    }));
    const firsts = requests.flatMap(({ evidence, kind, index }) =>
      kind === 'base' && index === 0 ? evidence.planned : [],
    );
    await this.#freshBases.save(firsts);
    const fresh = await this.#freshBases.among(firsts);
    return results.map(({ evidence, kind, index, base, head }) => {
      // The frozen commit's answers are not base's, but its failures to answer must be seen.
      if (base && (kind !== 'frozen-pair' || base.report.answer === undefined)) evidence.base.push(base.report);
      if (head) evidence.head.push(head.report);
      for (const taken of [base, head]) if (taken?.report.answer !== undefined) evidence.prices.push(taken.price);
      this.#reprice(evidence);
      const isEarlier = kind === 'base' && !(index === 0 && fresh.has(evidence.planned));
      return { base: base?.outcome, head: head?.outcome, isEarlier };
    });
  }

  async #take(planned: Planned, kind: Draw['kind'], index: number): Promise<{ base?: Taken; head?: Taken }> {
    const { head } = planned;
    if (kind === 'head') return { head: await this.#sample(planned, head, index) };
    const isFrozen = kind === 'frozen-pair' && planned.subject.frozen;
    const base = isFrozen ? await this.setting.reference.frozenTrial(planned) : planned.base;
    if (!base) {
      const grade = ungraded('error', "The case does not fit the baseline's commit.");
      return { base: this.#taken({ grade, isCached: false, judged: [] }) };
    }
    if (kind === 'base') return { base: await this.#sample(planned, base, index) };
    const slot = slotOfComparison(kind, planned, index, base);
    if (kind === 'fresh-base') return { base: await this.#sample(planned, base, slot) };
    const [before, after] = await Promise.all([this.#sample(planned, base, slot), this.#sample(planned, head, slot)]);
    return { base: before, head: after };
  }

  async #sample({ base, subject }: Planned, trial: Trial, slot: Slot): Promise<Taken> {
    const { round, measuresDrift } = this.setting;
    const sample = decisiveOf(await Promise.all(slotsOf(slot, round).map((one) => this.#drawOne(trial, one))), round);
    if (!measuresDrift || !base || !sample.answer || subject.base !== 'runnable') return this.#taken(sample);
    const first = await this.#drawOne(base, 0);
    if (!first.answer) return this.#taken(first.grade.status === 'error' ? first : sample);
    return this.#taken(sample, similarity(first.answer.output, sample.answer.output));
  }

  async #drawOne(trial: Trial, slot: Slot): Promise<Sample> {
    const { sampler, budget } = this.setting;
    const sample = this.unkept.get(trial)?.get(slot) ?? (await budget.purse.draw(sampler, trial, slot));
    if (!sample.answer || sample.grade.status === 'error')
      getOrAdd(this.unkept, trial, () => new Map()).set(slot, sample);
    this.#freshBases.note(trial, slot, sample);
    return sample;
  }

  #taken(sample: Sample, likeness?: number): Taken {
    const { status, score, metrics } = sample.grade;
    return { outcome: { status, score, metrics, likeness }, report: reportSample(sample), price: priceOf(sample) };
  }

  #reprice({ planned, prices }: Pick<Evidence, 'planned' | 'prices'>): void {
    const { budget, round } = this.setting;
    planned.subject.drawCost = round.size * budget.costOf(callsOf(planned.head), meanPrice(prices));
  }
}
