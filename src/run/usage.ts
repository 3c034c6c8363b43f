/** What a run paid for. Samples that came from the store cost nothing. */
export interface Usage {
  /** Calls that may be billed, retries and the judge's included. Those that a service turned away are not. */
  calls: number;
  judgeCalls: number;
  /** Calls that the store saved. */
  cached: number;
  tokens: { input: number; output: number };
  costUsd: number;
  /** Calls that `costUsd` leaves out, because their price is not known. */
  unpricedCalls: number;
}

export function noUsage(): Usage {
  return { calls: 0, judgeCalls: 0, cached: 0, tokens: { input: 0, output: 0 }, costUsd: 0, unpricedCalls: 0 };
}
