/** Calls and replies are lines of JSON on a worker's standard streams. `assets/python/worker.py` speaks it too. */

/** Starts each reply, which sets it apart from whatever the user's code prints. */
export const REPLY_MARK = '\u001eevalatch ';

/** In a reply, `{ [STREAM_KEY]: pieces }` stands for a generator or a stream that was read to its end. */
export const STREAM_KEY = 'evalatch:stream';

export interface WorkerCall {
  id: number;
  file: string;
  /** The export to call; by default the default one. */
  name?: string;
  args: unknown[];
  /** Where the export may be a provider: a class to construct with these options, or an object with `callApi`. */
  provider?: unknown;
  /** `data`: the export may be the value itself. `config` and `hook` are answered with an `Outcome`. */
  role?: 'data' | 'config' | 'hook';
}

export interface Outcome {
  /** What the function returned; else its context, which it may have changed. */
  result?: Record<string, unknown>;
  /** The environment variables that it set. */
  env?: Record<string, string | undefined>;
}

export interface WorkerReply {
  id: number;
  value?: unknown;
  error?: string;
}
