import { rankOf } from '../support/numbers.ts';
import type { Count } from './decision.ts';
import type { Draw, Drawn, Outcome, Subject, Tally } from './evidence.ts';
import { differ, type Level, levelOf, type Measure, PASS } from './measure.ts';

/** What is known of one side of one case. Errors are not kept. */
export class Side {
  record: Tally | undefined;
  all: Outcome[] = [];
  /** Drawn whatever this side's earlier samples showed, so that their mean is unbiased. */
  fair: Outcome[] = [];
  /** Those of `all` that were drawn for this comparison, and those that may be older. */
  readonly fresh: Outcome[] = [];
  earlier: Outcome[] = [];

  constructor(record?: Tally) {
    this.record = record?.samples ? record : undefined;
  }

  level(measure: Measure): Level | undefined {
    return levelOf(measure, this.all, this.record);
  }

  fairLevel(measure: Measure): Level | undefined {
    return levelOf(measure, this.fair, this.record);
  }

  /** By what is only on record: the baseline's counts, and stored samples. */
  earlierLevel(measure: Measure): Level | undefined {
    return levelOf(measure, this.earlier, this.record);
  }

  count(outcomes: readonly Outcome[] = this.all): Count {
    const passes = outcomes.filter(({ status }) => status === 'pass').length;
    return { samples: outcomes.length + (this.record?.samples ?? 0), passes: passes + (this.record?.passes ?? 0) };
  }

  varies(measure: Measure): boolean {
    const level = this.level(measure)?.mean;
    if (level === undefined) return false;
    if (measure === PASS) return level > 0 && level < 1;
    return this.all.some((outcome) => differ(measure.ofOutcome(outcome) ?? level, level));
  }

  get onlyCrashed(): boolean {
    return !this.record && this.fair.length > 0 && this.fair.every(({ status }) => status === 'crash');
  }
}

/** `doubted`: triage spoke against the suspicion. `cleared`: confirmation did, which is final. */
export type Ruling = 'suspect' | 'doubted' | 'cleared' | 'broken';

const MAX_ERRORS_PER_CASE = 3;

/** Everything drawn for one subject. */
export class CaseLog {
  readonly subject: Subject;
  /** Whether its regression is waived. */
  readonly isWaived: boolean;
  readonly rank: number;
  readonly base: Side;
  readonly head: Side;
  readonly frozen: Side;
  /** Pairs drawn for a mean. Each limit reads them from the start, so that they are paid for once. */
  readonly surveyed: Partial<Record<Draw['kind'], Drawn[]>> = {};
  /** Every fresh pair with base, whatever it was drawn for. */
  readonly pairs: Drawn[] = [];
  /** Where base's first answer, which likeness is measured against, stands among base's samples. */
  referenceIndex: number | undefined;
  errors = 0;
  ruling: Ruling | undefined;
  /** Set once it has been asked whether a case that looks fixed is. */
  isFixed: boolean | undefined;

  constructor(subject: Subject, isWaived: boolean) {
    this.subject = subject;
    this.isWaived = isWaived;
    this.rank = rankOf(subject.case);
    this.base = new Side(subject.record);
    this.head = new Side(subject.base === 'same' ? subject.record : undefined);
    this.frozen = new Side(subject.frozen);
  }

  add(kind: Draw['kind'], drawn: Drawn | undefined, isFair: boolean): Drawn {
    if (kind === 'base') this.referenceIndex ??= this.base.all.length;
    const keep = (side: Side, outcome: Outcome | undefined) => {
      if (!outcome || outcome.status === 'error') {
        this.errors++;
        return undefined;
      }
      side.all.push(outcome);
      side[drawn?.isEarlier ? 'earlier' : 'fresh'].push(outcome);
      if (isFair) side.fair.push(outcome);
      return outcome;
    };
    const kept = {
      base: kind === 'head' ? undefined : keep(kind === 'frozen-pair' ? this.frozen : this.base, drawn?.base),
      head: kind === 'base' || kind === 'fresh-base' ? undefined : keep(this.head, drawn?.head),
    };
    if (kind === 'pair') this.pairs.push(kept);
    return kept;
  }

  /** From here on base is known by its fresh samples alone, if it has any. */
  setRecordAside(): void {
    const { base } = this;
    if (base.fresh.length === 0) return;
    base.record = undefined;
    base.earlier = [];
    base.all = [...base.fresh];
    base.fair = [...base.fresh];
    if (this.referenceIndex !== undefined) this.referenceIndex = -1;
  }

  get keepsErroring(): boolean {
    return this.errors >= MAX_ERRORS_PER_CASE;
  }

  get isSkipped(): boolean {
    return this.subject.base === 'same' && this.errors === 0 && this.head.all.length === 0;
  }

  private get hasTwoSides(): boolean {
    const { base, isNew } = this.subject;
    return base === 'runnable' || (base === 'recorded' && (!isNew || this.base.record !== undefined));
  }

  /** A crash is a failure of its side. Only with no base to compare with is it taken for a fault of the set-up. */
  get isUngraded(): boolean {
    if (this.isSkipped) return false;
    if (this.head.fair.length === 0 && !this.head.record) return true;
    if (!this.hasTwoSides) return this.subject.base !== 'same' && this.head.onlyCrashed && !this.frozen.record;
    return this.base.fair.length === 0 && !this.base.record;
  }

  get isCompared(): boolean {
    return this.hasTwoSides && !this.isUngraded;
  }

  /** Whether it belongs in rates and means. Where there is no base at all, every case is new. */
  get isRated(): boolean {
    const { isChecked, isNew, base } = this.subject;
    return isChecked && !this.isWaived && (!isNew || base === 'absent');
  }
}
