import type { CaseLog } from './case-log.ts';
import { confirmByPairs } from './confirm-case.ts';
import type { Drawing } from './evidence.ts';
import type { Ledger } from './ledger.ts';
import type { Target } from './question.ts';
import { oddsOfBreak, SUSPICIOUS_ODDS, SUSPICIOUS_ODDS_LATER, suspicionOf } from './suspicion.ts';
import { together } from './together.ts';

const FIRST_BATCH = 5;
const CHANCE_OF_LUCK = 0.005;
/** Two pairs, for when every fix tried so far was real. */
const CHANCE_OF_LUCK_IF_STEADY = 0.3;
const SAMPLES_AGAINST_RECORD = 8;

export function looksFixed(log: CaseLog): boolean {
  if (log.isFixed !== undefined || !log.isCompared) return log.isFixed ?? false;
  const gain = suspicionOf(log.head, log.base);
  if (gain && !gain.isOfPasses && log.base.onlyCrashed && log.head.count().passes === 0) return false;
  return gain !== undefined && (gain.base.samples > 1 ? oddsOfBreak(gain) >= SUSPICIOUS_ODDS : gain.head.passes === 0);
}

/** Checks fixes until `wanted` are real or none is left: a lucky sample must not pay for a broken case. */
export function* confirmFixes({ logs }: Target, wanted: number, ledger: Ledger): Drawing<void> {
  const unchecked = logs.filter((log) => log.isRated && log.isFixed === undefined && looksFixed(log));
  let real = logs.filter(({ isFixed }) => isFixed).length;
  let sawLuck = logs.some(({ isFixed }) => isFixed === false);
  for (let next = 0; next < unchecked.length && real < wanted; ) {
    const batch = unchecked.slice(next, next + Math.min(wanted - real, real < FIRST_BATCH ? FIRST_BATCH : wanted));
    const alpha = real >= FIRST_BATCH && !sawLuck ? CHANCE_OF_LUCK_IF_STEADY : CHANCE_OF_LUCK;
    yield* together(batch.map((log) => confirmFix(log, alpha, ledger)));
    next += batch.length;
    real += batch.filter(({ isFixed }) => isFixed).length;
    sawLuck ||= batch.some(({ isFixed }) => !isFixed);
  }
}

function* confirmFix(log: CaseLog, alpha: number, ledger: Ledger): Drawing<void> {
  const isRecorded = log.subject.base === 'recorded';
  if (isRecorded) yield* ledger.drawMore(log, 'head')(SAMPLES_AGAINST_RECORD);
  const gain = suspicionOf(log.head, log.base);
  if (!gain || isRecorded) {
    log.isFixed = gain !== undefined && oddsOfBreak(gain) >= SUSPICIOUS_ODDS_LATER;
    return;
  }
  const answer = yield* confirmByPairs(gain, alpha, function* (count) {
    const pairs = yield* ledger.drawMore(log, 'pair')(count);
    return pairs.map(({ base, head }) => ({ base: head, head: base }));
  });
  log.isFixed = answer === 'yes';
}
