import pMap from 'p-map';
import { type Check, singleChecks } from '../checks/check.ts';
import { type Grade, grade, unanswered, ungraded } from '../checks/grade.ts';
import { CallError } from '../net/call-error.ts';
import { Limiter } from '../net/limiter.ts';
import { isAnswer } from '../providers/answer.ts';
import type { Answer, Provider, Request } from '../providers/provider.ts';
import { transformed } from '../providers/wrappers.ts';
import { reasons } from '../report/messages/reasons.ts';
import { openStore, type Store } from '../store/store.ts';
import type { Case, Suite } from '../suite/suite.ts';
import type { Defer } from '../support/cleanup.ts';
import { InputError } from '../support/problems.ts';
import { digest } from '../support/values.ts';
import { quote } from '../text/excerpt.ts';
import { UnusableReply } from './attempts.ts';
import { type Call, Caller, type Reply } from './caller.ts';
import { historyOf, type PlayedTurn, type Turn } from './conversation.ts';
import { drawWithHooks, type Hooked } from './hooked.ts';
import type { Progress, RunOptions } from './options.ts';
import { type Asked, settingsKey, type Trial } from './trial.ts';
import type { Usage } from './usage.ts';

/** One answer of a target to a case, with its grade. */
export interface Sample {
  /** Absent where the call failed. */
  answer?: Answer;
  grade: Grade;
  isCached: boolean;
  /** The judge's replies that went into the grade. */
  judged: Answer[];
  /** What was sent, where earlier answers made it differ from the trial's. */
  request?: Request;
}

/**
 * Names a draw. The same slot of the same trial is always the same stored sample, so a re-run replays for free.
 * A trial's own draws are 0, 1, 2…; whoever needs fresh ones makes up a name that nobody else uses.
 */
export type Slot = number | string;

/** Enough to keep every provider busy, and few enough that their answers fit in memory. */
const TASKS_AT_ONCE = 256;
/** As in promptfoo, whose users' hooks are written for it. */
const HOOKED_AT_ONCE = 4;

export { UnusableReply };

export async function openSampler(suite: Suite, options: RunOptions, defer: Defer): Promise<Sampler> {
  const store = await openStore(suite, options);
  defer(() => store.close());
  return new Sampler(store, { ...options, lang: suite.lang, concurrency: options.concurrency ?? suite.concurrency });
}

/** Draws and grades samples, paying only for those that are not in the store. */
export class Sampler {
  /** May keep a request from the judge, which leaves its check ungraded. `isFollowUp`: it builds on a reply. */
  admitsToJudge?: (trial: Trial, check: Check, request: Request, isFollowUp: boolean) => boolean;
  /** Above 0, the samples of apps and endpoints are drawn anew, under addresses of their own. */
  attempt = 0;
  readonly #caller: Caller;
  readonly #hookedDraws: Limiter;
  readonly #unchecked = new Set<Provider>();
  readonly #progress: Progress = { done: 0, total: 0 };

  constructor(
    readonly store: Store,
    private readonly options: Pick<RunOptions, 'concurrency' | 'onProgress'> & Pick<Suite, 'lang'>,
  ) {
    this.#caller = new Caller(store, options.concurrency, (call) => this.#preflight(call));
    this.#hookedDraws = new Limiter({ most: options.concurrency ?? HOOKED_AT_ONCE, isFixed: true });
  }

  get usage(): Usage {
    return this.#caller.usage;
  }

  /** The last failure of each provider that has not answered once in this run. */
  get silent(): ReadonlyMap<Provider, CallError> {
    return this.#caller.silent;
  }

  /** The models that a provider says it served. */
  served({ id }: Provider): string[] {
    return [...(this.#caller.served.get(id) ?? [])].sort();
  }

  /** Names trials that may be drawn, so that a missing key is reported before the first call is paid for. */
  expect(trials: Iterable<Trial>): void {
    for (const { provider, testCase, judge } of trials) {
      this.#unchecked.add(provider);
      for (const check of singleChecks(testCase.checks)) if (check.isJudged) this.#unchecked.add(check.judge ?? judge);
    }
  }

  /** Runs a task that draws for each item, with progress. If one throws, no further call is started. */
  async each<T, R>(items: readonly T[], task: (item: T, index: number) => Promise<R>): Promise<R[]> {
    this.#progress.total += items.length;
    const failures: unknown[] = [];
    // Tasks under way are waited for: their calls are paid for, and they must not outlive the store or the workers.
    const counted = async (item: T, index: number): Promise<R | undefined> => {
      if (failures.length > 0) return undefined;
      try {
        const result = await task(item, index);
        this.#progress.done++;
        this.options.onProgress?.(this.#progress);
        return result;
      } catch (error) {
        failures.push(error);
        this.stop('The run was stopped.');
        return undefined;
      }
    };
    const results = await pMap(items, counted, { concurrency: Math.max(TASKS_AT_ONCE, this.options.concurrency ?? 0) });
    if (failures.length > 0) throw failures[0];
    return results as R[];
  }

  /** Starts no more calls: the samples that are still to be drawn become errors. */
  stop(reason: string): void {
    this.#caller.halt(new CallError('fatal', reason));
  }

  /** Calls again after a stop, once its cause is out of the plan. */
  resume(): void {
    this.#unchecked.clear();
    this.#caller.resume();
  }

  /** A failed call is a sample with the grade `error` or `crash`. */
  async draw(trial: Trial, slot: Slot): Promise<Sample> {
    if (trial.hooked) return this.#drawHooked(trial, trial.hooked, slot);
    try {
      if (trial.conversation) return await this.#converse(trial, trial.conversation, slot);
      const { answer, isCached } = await this.#answer(trial, slot);
      return { answer, isCached, ...(await this.grade(trial, answer, slot)) };
    } catch (error) {
      if (!(error instanceof CallError)) throw error;
      return {
        grade: ungraded(error.failure === 'crash' ? 'crash' : 'error', error.message),
        isCached: false,
        judged: [],
      };
    }
  }

  /** The answer in a slot, if it was paid for already. */
  async stored(trial: Trial, slot: Slot): Promise<Answer | undefined> {
    const raw = await this.#caller.stored(this.#addressOf(trial, slot));
    return raw && withTransforms(trial, raw).catch(() => undefined);
  }

  /** Lets a stored answer fill another slot too, unless that one has an answer already. */
  async lend(trial: Trial, from: Slot, to: Slot): Promise<void> {
    if ((await this.store.get(this.#addressOf(trial, to))) !== undefined) return;
    const answer = await this.store.get(this.#addressOf(trial, from));
    if (answer !== undefined) await this.store.put(this.#addressOf(trial, to), answer);
  }

  /** Equal answers in one slot get one verdict, so the judge's own noise can't tell two sides apart. */
  async grade(
    trial: Trial,
    answer: Answer,
    slot: Slot,
    history: PlayedTurn[] = [],
  ): Promise<Pick<Sample, 'grade' | 'judged'>> {
    const { testCase, request } = trial;
    const judged: Answer[] = [];
    const answered = new Set<Check>();
    const say = reasons[this.options.lang];
    const failure = unanswered(answer, testCase.checks, say);
    if (failure) return { grade: failure, judged };
    const result = await grade(testCase, say, (check) => ({
      answer,
      request,
      provider: trial.provider,
      testCase,
      history,
      say,
      askJudge: async (question, read) => {
        if (this.admitsToJudge?.(trial, check, question, answered.has(check)) === false) throw new Error('Not asked.');
        const { value, reply } = await this.askJudge(check.judge ?? trial.judge, question, slot, read);
        judged.push(reply);
        answered.add(check);
        return value;
      },
    }));
    return { grade: result, judged };
  }

  /** Asks until `read` can use the reply. Throws if it never can. */
  async askJudge<T>(
    provider: Provider,
    request: Request,
    slot: Slot,
    read: (reply: Answer) => T | undefined,
  ): Promise<{ value: T; reply: Answer }> {
    const judge = [settingsKey(provider), ...(provider.imports?.() ?? [])].join();
    // A text has one embedding, whichever draw it turns up in.
    const key = digest(`judge ${judge} ${provider.embeds ? 0 : slot} ${request.prompt}`);
    const vet = (reply: Answer): T => {
      const value = isAnswer(reply) ? read(reply) : undefined;
      if (value !== undefined) return value;
      const advice = reply.finishReason === 'length' ? ' (it was cut off: raise its max_tokens)' : '';
      const fault = provider.embeds ? `${provider.id} gave no embedding` : `the judge gave no clear verdict${advice}`;
      throw new UnusableReply(`${fault}: ${quote(reply.output, 300)}`);
    };
    const { answer } = await this.#caller.get({ provider, request, key, isJudge: true, vet });
    return { value: vet(answer), reply: answer };
  }

  async #answer(trial: Trial, slot: Slot): Promise<Reply> {
    const { request, provider } = trial;
    const reply = await this.#caller.get({ provider, request, key: this.#addressOf(trial, slot) });
    return { ...reply, answer: await withTransforms(trial, reply.answer) };
  }

  /** Every turn is drawn in the one slot, so the cases of a conversation share their earlier answers. */
  async #converse(trial: Trial, { turns, last, ask }: NonNullable<Trial['conversation']>, slot: Slot): Promise<Sample> {
    const played = new Map<Case, PlayedTurn>();
    const next = (turn: Turn): Promise<Asked> =>
      ask(turn, played).catch((error) => {
        throw error instanceof InputError
          ? new CallError('crash', `An earlier answer does not fit the prompt: ${error.message}`)
          : error;
      });
    for (const turn of turns) {
      const asked = await next(turn);
      played.set(turn.testCase, { ...turn, ...asked, ...(await this.#answer({ ...trial, ...asked }, slot)) });
    }
    const asked = await next(last);
    const { answer, isCached } = await this.#answer({ ...trial, ...asked }, slot);
    const graded = await this.grade({ ...trial, ...asked }, answer, slot, historyOf(trial.testCase, played));
    return { answer, isCached, request: asked.request, ...graded };
  }

  /** At a concurrency of 1, a sample's hooks and its call are over before the next sample's begin. */
  #drawHooked(trial: Trial, hooked: Hooked, slot: Slot): Promise<Sample> {
    return this.#hookedDraws.run(() => drawWithHooks(trial, hooked, (ready) => this.draw(ready, slot)));
  }

  #addressOf({ callKey, edition, provider }: Trial, slot: Slot): string {
    const again = this.attempt > 0 && provider.kind !== 'model' ? ` attempt ${this.attempt}` : '';
    return digest(`${callKey} ${edition} ${slot}${again}`);
  }

  #preflight({ provider, isJudge }: Call): void {
    provider.preflight?.();
    if (isJudge) return;
    for (const expected of this.#unchecked) expected.preflight?.();
    this.#unchecked.clear();
  }
}

/** The provider's transform is part of the app, and the case's is part of its checks. */
async function withTransforms({ provider, testCase, request }: Trial, raw: Answer): Promise<Answer> {
  // A transform must not make an answer out of none.
  if (!isAnswer(raw)) return raw;
  const answer = (await provider.transform?.apply(raw, request)) ?? raw;
  return testCase.transform && isAnswer(answer) ? transformed(answer, request, testCase.transform, 'the case') : answer;
}
