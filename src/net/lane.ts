import { CallError, type Failure } from './call-error.ts';
import type { Limiter } from './limiter.ts';

const DEFAULT_RETRIES = 4;
const TIMEOUT_RETRIES = 2;
/** Fewer calls than this may fail in a row for reasons of their own. More are an outage, which is waited out. */
const OUTAGE_CALLS = 64;
/** What shows that a provider is down, with no success in between. */
const DOWN = {
  denied: 4,
  rejected: 200,
  /** Slow failures, such as timeouts, would take hours to add up to an outage. */
  slow: { calls: 5, ms: 120_000 },
  /** A crash is the app's answer. But one that hangs on every case would hold a large run for days. */
  hangs: { calls: 16, ms: 60_000 },
  /** One that has never answered is more likely a wrong address than a passing outage. */
  outageMs: { neverUp: 3000, wasUp: 30_000 },
  /** Limits are set by the minute. */
  refusingMs: 70_000,
};
const LONGEST_BACKOFF_MS = 4000;

/** The failures since the last success. */
interface Streak {
  since: number;
  /** Each call once, however often it was tried. */
  calls: Set<unknown>;
  counts: Partial<Record<Failure, number>>;
  pauses: number;
  pausedMs: number;
}

/** The one retry layer: calls to a provider, at the pace it allows, until it turns out to be down. */
export class Lane {
  /** Why no more calls are made. */
  halted?: CallError;
  readonly #sleepers = new Set<() => void>();
  #successes = 0;
  #streak?: Streak;

  constructor(private readonly limiter: Limiter) {}

  /** Where the user sets `retries`, they hold for refusals and outages too, which are otherwise waited out. */
  async run<T>(call: () => Promise<T>, retries?: number, mayRetry = () => true): Promise<T> {
    for (let failures = 0; ; ) {
      const successesBefore = this.#successes;
      try {
        return await this.limiter.run(() => this.#attempt(call));
      } catch (error) {
        if (!(error instanceof CallError) || this.halted || !isRetried(error) || retries === 0 || !mayRetry())
          throw error;
        const isRefused = error.failure === 'rate-limit';
        const isPacing = isRefused && this.#successes > successesBefore;
        if (isPacing || (retries === undefined && (isRefused || this.#isInOutage()))) continue;
        const most = Math.min(retries ?? DEFAULT_RETRIES, error.failure === 'timeout' ? TIMEOUT_RETRIES : Infinity);
        if (++failures > most) throw error;
        if (!isRefused) await this.#sleep(error.retryAfterMs ?? backoff(250, failures - 1));
      }
    }
  }

  halt(reason: CallError): void {
    this.halted ??= reason;
    this.limiter.drain();
    for (const wake of this.#sleepers) wake();
  }

  async #attempt<T>(call: () => Promise<T>): Promise<T> {
    if (this.halted) throw this.halted;
    const start = performance.now();
    try {
      const value = await call();
      this.#successes++;
      this.#streak = undefined;
      return value;
    } catch (error) {
      if (!(error instanceof CallError) || this.halted) throw error;
      if (error.failure === 'crash' && performance.now() - start < DOWN.hangs.ms) throw error;
      this.#streak ??= { since: start, calls: new Set(), counts: {}, pauses: 0, pausedMs: 0 };
      this.#failed(error, this.#streak, call);
      throw error;
    }
  }

  #failed(error: CallError, streak: Streak, call: unknown): void {
    const { failure, retryAfterMs = 0 } = error;
    streak.counts[failure] = (streak.counts[failure] ?? 0) + 1;
    if (failure !== 'rate-limit' && failure !== 'crash') streak.calls.add(call);
    if (failure === 'fatal') this.halt(error);
    else if (this.#isDown(error, streak)) this.halt(new CallError('fatal', `Gave up: ${error.message}`));
    else if (this.limiter.isPaused) this.limiter.pause(retryAfterMs);
    else if (failure === 'rate-limit' || (isRetried(error) && this.#isInOutage())) {
      const waitMs = Math.max(retryAfterMs, backoff(50, streak.pauses++));
      streak.pausedMs += waitMs;
      this.limiter.pause(waitMs);
    }
  }

  #isDown({ failure }: CallError, { counts, calls, since, pausedMs }: Streak): boolean {
    const { denied = 0, rejected = 0, crash = 0 } = counts;
    if (denied >= DOWN.denied || rejected >= DOWN.rejected || crash >= DOWN.hangs.calls) return true;
    if (calls.size >= DOWN.slow.calls && performance.now() - since >= DOWN.slow.ms) return true;
    // The calls that were under way when a pause began say nothing about how it ends.
    if (this.limiter.isPaused) return false;
    if (failure === 'rate-limit') return pausedMs >= DOWN.refusingMs;
    return this.#isInOutage() && pausedMs >= DOWN.outageMs[this.#successes > 0 ? 'wasUp' : 'neverUp'];
  }

  #isInOutage(): boolean {
    return (this.#streak?.calls.size ?? 0) >= OUTAGE_CALLS;
  }

  #sleep(waitMs: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, waitMs);
      this.#sleepers.add(wake);
    });
  }
}

function isRetried({ failure }: CallError): boolean {
  return failure === 'transient' || failure === 'timeout' || failure === 'rate-limit';
}

function backoff(firstMs: number, doublings: number): number {
  return Math.min(firstMs * 2 ** doublings, LONGEST_BACKOFF_MS) * (0.75 + Math.random() / 2);
}
