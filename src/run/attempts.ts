/** How often a reply that is of no use is paid for again. */

import { singleChecks } from '../checks/check.ts';
import { isBlank } from '../providers/answer.ts';
import type { Answer, Provider } from '../providers/provider.ts';
import { sumBy } from '../support/numbers.ts';
import type { Trial } from './trial.ts';

const MOST_ATTEMPTS = 3;
/** A judge is given up on after this many replies without a verdict, and ten more for each verdict that it gave. */
const PATIENCE = { atFirst: 24, perVerdict: 10 };

/** Empty replies are hiccups up to this many, and this share of a provider's replies. */
const HICCUPS = { atFirst: 4, share: 1 / 50 };

export class UnusableReply extends Error {}

/** The most calls that may be billed for one reply. Calls that a service turns away are free, and are not among them. */
export function mostAttempts({ retries = Infinity }: Provider): number {
  return Math.min(MOST_ATTEMPTS, retries + 1);
}

/** The most calls that one sample can add to a run's usage, retries included. */
export function mostCallsOf({ provider, testCase, judge, conversation }: Trial): number {
  const judging = sumBy(
    singleChecks(testCase.checks),
    (check) => check.judgeCalls * mostAttempts(check.judge ?? judge),
  );
  return (1 + (conversation?.turns.length ?? 0)) * mostAttempts(provider) + judging;
}

/** A service sends an empty reply now and then. Where it does so often, asking again would hide how often. */
export class HiccupRecord {
  #replies = 0;
  #empty = 0;

  /** Notes a reply, and tells whether to ask again. */
  isHiccup(answer: Answer, provider: Provider): boolean {
    this.#replies++;
    return mayBeHiccup(answer, provider) && ++this.#empty <= HICCUPS.atFirst + HICCUPS.share * this.#replies;
  }
}

/** An empty reply that ran out of tokens, or that the user's own code made, is meant. */
function mayBeHiccup(answer: Answer, { kind }: Provider): boolean {
  const isFromService = kind !== 'app' || answer.model !== undefined;
  return isFromService && answer.finishReason !== 'length' && isBlank(answer);
}

/** Keeps a judge that gives no verdicts from being paid for every case. */
export class JudgeRecord {
  #verdicts = 0;
  #faults = 0;
  #lastFault = '';

  noteVerdict(): void {
    this.#verdicts++;
  }

  noteFault({ message }: UnusableReply): void {
    this.#faults++;
    this.#lastFault = message;
  }

  throwIfHopeless(): void {
    if (this.#faults >= PATIENCE.atFirst + PATIENCE.perVerdict * this.#verdicts)
      throw new UnusableReply(`the judge is not asked any more in this run. Last time, ${this.#lastFault}`);
  }
}
