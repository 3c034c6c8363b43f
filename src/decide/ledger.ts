import { repeat } from '../support/values.ts';
import type { CaseLog } from './case-log.ts';
import type { DrawMore } from './confirm-case.ts';
import { type Draw, type Drawing, type Drawn, isPair } from './evidence.ts';
import { exceeds } from './limits.ts';

export interface Request {
  log: CaseLog;
  kind: Draw['kind'];
}

/** After this many errors in a row the provider is down, and asking again only takes time. */
const OUTAGE = 20;

export function costOf({ log, kind }: Request): number {
  return log.subject.drawCost * (isPair({ kind }) ? 2 : 1);
}

export function toDraw({ log, kind }: Request): Draw {
  return { subject: log.subject, kind };
}

/** For the screen. A redrawn sample is not fair, since the record chose its case. */
export function* drawUnbudgeted(requests: readonly Request[]): Drawing<void> {
  if (requests.length === 0) return;
  const answers = yield requests.map(toDraw);
  for (const [index, { log, kind }] of requests.entries()) log.add(kind, answers[index], kind !== 'fresh-base');
}

/** Every draw after the screen goes through here, which keeps the budget and files the outcomes. */
export class Ledger {
  left: number;
  private errorsInARow = 0;

  constructor(budget: number) {
    this.left = budget;
  }

  drawMore(log: CaseLog, kind: Draw['kind']): DrawMore {
    return (count) => this.draw(repeat({ log, kind }, log.keepsErroring ? 0 : count));
  }

  /** Draws as many of the requests, from the first on, as the budget pays for. A side that errored is left out. */
  *draw(requests: readonly Request[], { isFair = false, reserve = 0 } = {}): Drawing<Drawn[]> {
    const paid: Request[] = [];
    for (const request of requests) {
      if (this.errorsInARow >= OUTAGE || exceeds(costOf(request) + reserve, this.left)) break;
      this.left -= costOf(request);
      paid.push(request);
    }
    if (paid.length === 0) return [];
    const answers = yield paid.map(toDraw);
    return paid.map(({ log, kind }, index) => {
      const before = log.errors;
      const drawn = log.add(kind, answers[index], isFair);
      this.errorsInARow = log.errors > before ? this.errorsInARow + 1 : 0;
      return drawn;
    });
  }
}
