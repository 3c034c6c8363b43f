/**
 * `transient`, `timeout` and `rate-limit` are tried again. `rejected` concerns this request only.
 * `denied` may concern this request (a firewall, moderation) or the key, which shows when others are denied too.
 * `crash` is the user's code failing. After a `fatal` one (a wrong key, a spent quota) no call can succeed.
 */
export type Failure = 'transient' | 'timeout' | 'rate-limit' | 'rejected' | 'denied' | 'crash' | 'fatal';

/** A call that gave no answer. It is never a pass or a fail, and never stored. */
export class CallError extends Error {
  override name = 'CallError';
  /** The work was done, or may have been, so the call counts as paid for. */
  isBilled: boolean;

  constructor(
    readonly failure: Failure,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
    this.isBilled = failure === 'timeout' || failure === 'crash';
  }

  /** For a reply that came, but can't be used. */
  billed(): this {
    this.isBilled = true;
    return this;
  }
}
