import { createInterface } from 'node:readline';
import { CallError } from '../net/call-error.ts';
import { toJson } from '../support/json.ts';
import { parseJson } from '../support/values.ts';
import type { Child } from './children.ts';
import { REPLY_MARK, STREAM_KEY, type WorkerCall, type WorkerReply } from './protocol.ts';
import { withStreams } from './streams.ts';

interface Worker {
  child: Child;
  pending: Map<number, (reply: WorkerReply | undefined) => void>;
  isExclusive: boolean;
  hasEnded: boolean;
}

/** Long-lived processes that run the user's functions. They start as they are needed. */
export class WorkerPool {
  readonly #workers = new Set<Worker>();
  readonly #waiting: (() => void)[] = [];
  #lastId = 0;

  /** `canShare`: one worker can have several calls under way, as Node can. */
  constructor(
    private readonly start: () => Child,
    private readonly options: { most: number; canShare: boolean },
  ) {}

  async call(call: Omit<WorkerCall, 'id'>, timeoutMs: number, isExclusive = !this.options.canShare): Promise<unknown> {
    const { reply, failure } = await this.#send(isExclusive, ++this.#lastId, call, timeoutMs);
    if (reply?.error !== undefined) throw new CallError('crash', reply.error);
    if (reply) return reply.value;
    // A shared worker takes innocent calls down with it. Alone, only the guilty one fails again.
    if (!isExclusive) return this.call(call, timeoutMs, true);
    throw new CallError('crash', failure);
  }

  async stop(): Promise<void> {
    await Promise.all(
      Array.from(this.#workers, async ({ child }) => {
        // Closing its input lets the app flush and clean up.
        child.process.stdin.end();
        const timer = setTimeout(child.kill, 1000);
        await child.ended;
        clearTimeout(timer);
      }),
    );
  }

  async #send(
    isExclusive: boolean,
    id: number,
    call: object,
    timeoutMs: number,
  ): Promise<{ reply?: WorkerReply; failure: string }> {
    let worker = this.#free(isExclusive);
    while (!worker) {
      await new Promise<void>((wake) => this.#waiting.push(wake));
      worker = this.#free(isExclusive);
    }
    const { child, pending } = worker;
    let timedOut = false;
    const timer = setTimeout(() => {
      timedOut = true;
      worker.hasEnded = true;
      child.kill();
    }, timeoutMs);
    const reply = await new Promise<WorkerReply | undefined>((resolve) => {
      pending.set(id, resolve);
      child.process.stdin.write(`${toJson({ id, ...call })}\n`);
    });
    clearTimeout(timer);
    pending.delete(id);
    this.#waiting.shift()?.();
    if (reply) return { reply, failure: '' };
    return { failure: timedOut ? `No answer in ${timeoutMs / 1000} s.` : `The process ${(await child.ended).summary}` };
  }

  #free(isExclusive: boolean): Worker | undefined {
    const alike = [...this.#workers].filter((worker) => worker.isExclusive === isExclusive && !worker.hasEnded);
    const free = alike.find(({ pending }) => !isExclusive || pending.size === 0);
    return free ?? (alike.length < this.options.most ? this.#spawn(isExclusive) : undefined);
  }

  #spawn(isExclusive: boolean): Worker {
    const worker: Worker = { child: this.start(), pending: new Map(), isExclusive, hasEnded: false };
    this.#workers.add(worker);
    createInterface({ input: worker.child.process.stdout }).on('line', (line) => {
      const reply =
        line.startsWith(REPLY_MARK) && (parseJson(line.slice(REPLY_MARK.length)) as WorkerReply | undefined);
      if (reply && line.includes(STREAM_KEY)) reply.value = withStreams(reply.value);
      if (reply) worker.pending.get(reply.id)?.(reply);
    });
    worker.child.ended.then(() => {
      this.#workers.delete(worker);
      for (const resolve of worker.pending.values()) resolve(undefined);
    });
    return worker;
  }
}
