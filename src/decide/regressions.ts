import { clamp, sumBy } from '../support/numbers.ts';
import { CASES_ALLOWANCE, nthShare } from './allowance.ts';
import type { CaseLog } from './case-log.ts';
import { type Answer, confirmByPairs, confirmByRecord, triage } from './confirm-case.ts';
import type { Finding } from './decision.ts';
import type { Drawing } from './evidence.ts';
import { confirmFixes, looksFixed } from './fixes.ts';
import type { Ledger } from './ledger.ts';
import { allowedCases, type Limits } from './limits.ts';
import type { Target } from './question.ts';
import { oddsOfBreak, type Suspicion, suspicionOf } from './suspicion.ts';
import { together } from './together.ts';

/** Confirmed together even where one would decide, since people want the names. */
export const HANDFUL = 5;
const FIRST_TRIAGE = 12;
export const SAMPLES_TO_CONFIRM = 32;

/** Marks the cases that look broken by the samples at hand. */
export function raiseSuspicions({ logs }: Target, odds: number): void {
  for (const log of logs) {
    if (log.ruling === 'broken' || log.ruling === 'cleared' || !log.isCompared) continue;
    const suspicion = suspicionOf(log.base, log.head);
    if (suspicion && oddsOfBreak(suspicion) >= odds) log.ruling = 'suspect';
    else if (!suspicion && log.ruling) log.ruling = 'doubted';
  }
}

/** The cases with this ruling that count against `maxRegressions`. */
export function ruled({ logs }: Target, ruling: CaseLog['ruling']): CaseLog[] {
  return logs.filter((log) => log.ruling === ruling && !log.isWaived);
}

export function allowedRegressions({ logs }: Target, { maxRegressions }: Limits): number {
  const rated = logs.filter((log) => log.isRated);
  return maxRegressions === 'net' ? rated.filter(looksFixed).length : allowedCases(maxRegressions, rated.length);
}

export function regressionFinding({ subject, base, head, ruling }: CaseLog, limit: number): Finding {
  const value =
    suspicionOf(base, head)?.loss ??
    base.count().passes / base.count().samples - head.count().passes / head.count().samples;
  return {
    kind: 'regression',
    target: subject.target,
    case: subject.case,
    value,
    limit,
    confirmed: ruling === 'broken',
  };
}

/** Triages and confirms suspects, the worst first, until it is clear whether too many cases broke. */
export class RegressionHunt {
  private readonly ledger: Ledger;
  private readonly limits: Limits;
  private readonly pairedAllowance: number;
  private readonly allowancePerRecord: number;
  private waves = 0;

  constructor(targets: readonly Target[], limits: Limits, ledger: Ledger) {
    this.ledger = ledger;
    this.limits = limits;
    const having = (base: string) =>
      sumBy(targets, ({ logs }) => sumBy(logs, ({ subject }) => Number(subject.base === base)));
    this.allowancePerRecord = CASES_ALLOWANCE / (having('recorded') + having('runnable'));
    this.pairedAllowance = this.allowancePerRecord * having('runnable');
  }

  *settle(target: Target): Drawing<void> {
    const atMost = ruled(target, 'suspect').length + ruled(target, 'broken').length;
    if (atMost === 0) return;
    if (this.limits.maxRegressions === 'net') yield* confirmFixes(target, atMost, this.ledger);
    const allowed = allowedRegressions(target, this.limits);
    const waiting = worstFirst(ruled(target, 'suspect'));
    let needed = allowed + 1 - ruled(target, 'broken').length;
    let survivors: CaseLog[] = [];
    for (let size = FIRST_TRIAGE; needed > 0 && waiting.length + survivors.length >= needed; size *= 8) {
      if (survivors.length < needed) {
        const batch = waiting.splice(0, this.affordable(waiting, Math.max(size, needed), SAMPLES_TO_CONFIRM / 2));
        survivors = worstFirst([...survivors, ...(yield* this.triage(batch))]);
        if (survivors.length < needed) continue;
      }
      const wave = survivors.splice(0, this.affordable(survivors, Math.max(HANDFUL, needed), SAMPLES_TO_CONFIRM));
      needed -= yield* this.confirm(wave);
    }
  }

  /** Waived cases decide nothing, but a report should say whether they are still broken. */
  *revisitWaived({ logs }: Target): Drawing<void> {
    const waived = worstFirst(logs.filter((log) => log.ruling === 'suspect' && log.isWaived));
    yield* this.confirm(yield* this.triage(waived.slice(0, HANDFUL)));
  }

  private *triage(logs: readonly CaseLog[]): Drawing<CaseLog[]> {
    const answers = yield* askEach(logs, (log, suspicion) =>
      triage(
        suspicion,
        this.ledger.drawMore(log, 'head'),
        log.subject.base === 'runnable' ? this.ledger.drawMore(log, 'fresh-base') : undefined,
      ),
    );
    for (const [index, log] of logs.entries()) if (answers[index] === 'no') log.ruling = 'doubted';
    return logs.filter((_, index) => answers[index] === 'yes');
  }

  /** Returns how many of them broke. Each wave's share of the allowance is fixed before its first pair is drawn. */
  private *confirm(logs: readonly CaseLog[]): Drawing<number> {
    if (logs.length === 0) return 0;
    const alpha = (this.pairedAllowance * nthShare(++this.waves)) / logs.length;
    const answers = yield* askEach(logs, (log, suspicion) =>
      log.subject.base === 'recorded'
        ? confirmByRecord(suspicion, log.head.all, this.allowancePerRecord, this.ledger.drawMore(log, 'head'))
        : confirmByPairs(suspicion, alpha, this.ledger.drawMore(log, 'pair')),
    );
    for (const [index, log] of logs.entries()) {
      if (answers[index] !== 'open') log.ruling = answers[index] === 'yes' ? 'broken' : 'cleared';
    }
    return answers.filter((answer) => answer === 'yes').length;
  }

  /** A small budget goes to one case rather than to several that it can't finish. */
  private affordable([first]: readonly CaseLog[], wanted: number, samplesEach: number): number {
    const samples = this.ledger.left / (first?.subject.drawCost ?? 0);
    // With nothing left to share out, going one by one would only take time.
    return samples >= 1 ? clamp(Math.floor(samples / samplesEach), 1, wanted) : wanted;
  }
}

function askEach(
  logs: readonly CaseLog[],
  ask: (log: CaseLog, suspicion: Suspicion) => Drawing<Answer>,
): Drawing<Answer[]> {
  return together(
    logs.map(function* (log): Drawing<Answer> {
      const suspicion = suspicionOf(log.base, log.head);
      return suspicion ? yield* ask(log, suspicion) : 'no';
    }),
  );
}

function worstFirst(logs: readonly CaseLog[]): CaseLog[] {
  return logs
    .map((log) => {
      const suspicion = suspicionOf(log.base, log.head);
      return { log, odds: suspicion ? oddsOfBreak(suspicion) : 0 };
    })
    .sort((one, other) => other.odds - one.odds)
    .map(({ log }) => log);
}
