import { setTimeout as sleep } from 'node:timers/promises';
import { CallError } from '../net/call-error.ts';
import { Lane } from '../net/lane.ts';
import { Limiter } from '../net/limiter.ts';
import type { Answer, Provider, Request } from '../providers/provider.ts';
import type { Store } from '../store/store.ts';
import { parseRedacted, redactedJson } from '../support/secrets.ts';
import { getOrAdd } from '../support/values.ts';
import { HiccupRecord, JudgeRecord, mostAttempts, UnusableReply } from './attempts.ts';
import { noUsage } from './usage.ts';

export interface Call {
  provider: Provider;
  request: Request;
  /** The reply's address in the store. */
  key: string;
  isJudge?: boolean;
  /** Throws an `UnusableReply` if the reply is of no use. It is then asked for again, and never stored. */
  vet?(answer: Answer): void;
}

export interface Reply {
  answer: Answer;
  isCached: boolean;
}

/** The most calls at once that adapting may reach. */
const MOST_AT_ONCE = { model: 96, endpoint: 16, app: 8 };
const HICCUP_MS = 200;

/** Gets each reply once: from the store, from a call under way, or from the provider. */
export class Caller {
  readonly usage = noUsage();
  /** The models that providers say they served, by provider id. */
  readonly served = new Map<string, Set<string>>();
  /** The last failure of each provider that was called and has never answered in this run. Stored replies don't count. */
  readonly silent = new Map<Provider, CallError>();
  readonly #answered = new WeakSet<Provider>();
  readonly #lanes = new Map<string, Lane>();
  readonly #underWay = new Map<string, Promise<Reply>>();
  readonly #judges = new Map<Provider, JudgeRecord>();
  readonly #hiccups = new Map<Provider, HiccupRecord>();
  readonly #seen = new Set<string>();
  readonly #sharedLimiter?: Limiter;
  #halted?: CallError;

  /** `beforePaying` runs right before every attempt, and may throw. */
  constructor(
    private readonly store: Store,
    concurrency: number | undefined,
    private readonly beforePaying: (call: Call) => void,
  ) {
    if (concurrency) this.#sharedLimiter = new Limiter({ most: concurrency, isFixed: true });
  }

  /** Throws a `CallError` where there is no reply. */
  get(call: Call): Promise<Reply> {
    return getOrAdd(this.#underWay, call.key, () => this.#get(call).finally(() => this.#underWay.delete(call.key)));
  }

  async stored(key: string): Promise<Answer | undefined> {
    const text = await this.store.get(key);
    const answer = text === undefined ? undefined : (parseRedacted(text) as Answer | undefined);
    // Version 0.1 cut answers off at a limit of its own, and did not note whose limit it was.
    return answer?.finishReason === 'length' && !answer.cutBy ? undefined : answer;
  }

  /** After a wrong key or a spent quota the run has no verdict, so no other provider is paid either. */
  halt(reason: CallError): void {
    this.#halted ??= reason;
    for (const lane of this.#lanes.values()) lane.halt(this.#halted);
  }

  /** Calls again after a halt, once its cause is out of the plan. */
  resume(): void {
    this.#halted = undefined;
    this.#lanes.clear();
  }

  async #get(call: Call): Promise<Reply> {
    const stored = await this.stored(call.key);
    const answer = stored ?? (await this.#pay(call));
    if (stored && !this.#seen.has(call.key)) this.usage.cached++;
    this.#seen.add(call.key);
    if (answer.model) getOrAdd(this.served, call.provider.id, () => new Set()).add(answer.model);
    return { answer, isCached: stored !== undefined };
  }

  async #pay(call: Call): Promise<Answer> {
    const { provider, key } = call;
    if (this.#halted) throw this.#halted;
    const lane = getOrAdd(this.#lanes, provider.lane, () => {
      return new Lane(this.#sharedLimiter ?? new Limiter({ most: MOST_AT_ONCE[provider.kind], isFixed: false }));
    });
    try {
      const answer = await this.#ask(call, lane);
      await this.store.put(key, redactedJson(answer));
      return answer;
    } catch (error) {
      if (error instanceof CallError && lane.halted) this.halt(lane.halted);
      throw error;
    }
  }

  /** Every call that may be billed takes one of the attempts. An answer that stays empty is the answer. */
  async #ask(call: Call, lane: Lane): Promise<Answer> {
    const { provider, request, vet } = call;
    const judge = vet && getOrAdd(this.#judges, provider, () => new JudgeRecord());
    let attemptsLeft = mostAttempts(provider);
    const attempt = async (): Promise<Answer> => {
      judge?.throwIfHopeless();
      this.beforePaying(call);
      const bill = (paid: Partial<Answer>): void => {
        attemptsLeft--;
        this.#count(paid, call);
      };
      try {
        const answer = await timed(provider, request);
        bill(answer);
        this.#answered.add(provider);
        this.silent.delete(provider);
        return answer;
      } catch (error) {
        if (!(error instanceof CallError)) throw error;
        if (error.isBilled) bill({});
        if (!this.#answered.has(provider)) this.silent.set(provider, error);
        throw error;
      }
    };
    for (;;) {
      const answer = await lane.run(attempt, provider.retries, () => attemptsLeft > 0);
      if (!judge) {
        const hiccups = getOrAdd(this.#hiccups, provider, () => new HiccupRecord());
        if (!hiccups.isHiccup(answer, provider) || attemptsLeft === 0) return answer;
        await sleep(HICCUP_MS);
        continue;
      }
      try {
        vet(answer);
        judge.noteVerdict();
        return answer;
      } catch (error) {
        if (!(error instanceof UnusableReply)) throw error;
        judge.noteFault(error);
        if (attemptsLeft === 0) throw error;
      }
    }
  }

  #count({ tokens, usd }: Partial<Answer>, { isJudge }: Call): void {
    const { usage } = this;
    usage.calls++;
    if (isJudge) usage.judgeCalls++;
    usage.tokens.input += tokens?.input ?? 0;
    usage.tokens.output += tokens?.output ?? 0;
    if (usd === undefined) usage.unpricedCalls++;
    else usage.costUsd += usd;
  }
}

async function timed(provider: Provider, request: Request): Promise<Answer> {
  const start = performance.now();
  const answer = await provider.call(request);
  if (answer.finishReason === 'length') answer.cutBy ??= 'user';
  answer.latencyMs ??= Math.round(performance.now() - start);
  // Loading the prices takes a while. Outside the lane, answers would pile up unstored meanwhile, for a kill to lose.
  answer.usd ??= answer.tokens && (await provider.price?.(answer.tokens, answer.model));
  return answer;
}
