import { singleChecks } from '../checks/check.ts';
import { expectedDraws } from '../decide/screen.ts';
import type { Provider } from '../providers/provider.ts';
import { checkOutputs, writeOutputs } from '../report/files/outputs.ts';
import type { Language } from '../report/messages/index.ts';
import { mostCallsOf } from '../run/attempts.ts';
import { callsOf } from '../run/budget.ts';
import { slotsOf } from '../run/repeats.ts';
import type { Slot } from '../run/sampler.ts';
import { resumeAttempt } from '../run/second-chance.ts';
import type { Trial } from '../run/trial.ts';
import { withCleanup } from '../support/cleanup.ts';
import { slotOfComparison } from './fresh-bases.ts';
import { type Gate, openGate } from './gate.ts';
import type { CheckOptions } from './options.ts';
import { MOST_PROBE_SAMPLES } from './probe.ts';
import { RESULT_VERSION } from './result.ts';
import { openContext } from './sides.ts';
import { trialsAtTag } from './tag-baseline.ts';

export interface Estimate {
  formatVersion: typeof RESULT_VERSION;
  kind: 'estimate';
  lang: Language;
  changedCases: number;
  /**
   * What the screen will pay for, judge included. It costs `usd` with short answers, and `mostUsd` with the longest.
   * Both are absent where a price is unknown, and `mostUsd` is where only earlier answers tell it.
   */
  screen: { calls: number; cached: number; usd?: number; mostUsd?: number };
  /** For confirming and blame. `isStrict`: `usd` is set, and so holds for the whole run. */
  budget: { calls: number; usd?: number; isStrict: boolean };
  /** The most that the run can take, retries included. */
  total: { calls: number; usd?: number };
}

interface Length {
  answer: number;
  verdict: number;
  bytesPerToken: number;
}

const SHORT: Length = { answer: 20, verdict: 20, bytesPerToken: 4 };
/** For a model with no limit of its own set. Thinking is billed as output. */
const LONG: Length = { answer: 32_000, verdict: 32_000, bytesPerToken: 2 };
const JUDGE_INSTRUCTION_TOKENS = 200;

/** What `check` would cost. It calls no model and needs no key. */
export function estimate(options: CheckOptions = {}): Promise<Estimate> {
  return withCleanup(async (defer) => {
    checkOutputs('estimate', options);
    const context = await openContext(options, defer);
    const { head } = context;
    const gate = await openGate(context, options);
    await resumeAttempt(gate.sampler, gate.sides.head);
    const { budget, plan } = gate;
    const changedCases = plan.entries.filter(({ subject }) => subject.base !== 'same').length;
    const { screen, most } = await estimateScreen(gate);
    const rest = changedCases > 0 ? await mostAfterScreen(gate) : { calls: 0, usd: 0 };
    const { limit } = budget.purse;
    const known = (usd: number) => (Number.isNaN(usd) ? undefined : usd);
    const result: Estimate = {
      formatVersion: RESULT_VERSION,
      kind: 'estimate',
      lang: head.suite.lang,
      changedCases,
      screen: { ...screen, usd: known(screen.usd), mostUsd: known(screen.mostUsd) },
      budget: {
        calls: changedCases > 0 ? budget.calls : 0,
        usd: limit ?? known(Math.min(rest.usd, budget.usd)),
        isStrict: limit !== undefined,
      },
      total: { calls: most.calls + rest.calls, usd: known(Math.min(most.usd + rest.usd, limit ?? Infinity)) },
    };
    await writeOutputs(result, options, head);
    return result;
  });
}

/** The samples that the gate draws before it has seen any. */
export async function screenDraws(gate: Gate): Promise<{ trial: Trial; slot: Slot }[]> {
  const entries = new Map(gate.plan.entries.map((entry) => [entry.subject, entry]));
  const draws = (await trialsAtTag(gate)).map(({ trial }) => ({ trial, slot: 0 as Slot }));
  const taken = new Map<Trial, number>();
  for (const { subject, kind } of expectedDraws(gate.question)) {
    const planned = entries.get(subject);
    const trial = planned?.[kind === 'head' ? 'head' : 'base'];
    if (!trial) continue;
    const index = taken.get(trial) ?? 0;
    taken.set(trial, index + 1);
    const slot = kind === 'fresh-base' ? slotOfComparison(kind, planned, index) : index;
    for (const one of slotsOf(slot, gate.round)) draws.push({ trial, slot: one });
  }
  return draws;
}

/** Dollars are NaN where a price is unknown. */
async function estimateScreen(gate: Gate) {
  const { sampler } = gate;
  const screen = { calls: 0, cached: 0, usd: 0, mostUsd: 0 };
  const most = { calls: 0, usd: 0 };
  for (const { trial, slot } of await screenDraws(gate)) {
    const isStored = (await sampler.stored(trial, slot)) !== undefined;
    screen[isStored ? 'cached' : 'calls'] += callsOf(trial);
    // A stored answer may yet need the judge, and a hook may change the request.
    if (isStored && callsOf(trial) === 1 && !trial.hooked) continue;
    const dearest = await priceAt(LONG, trial);
    most.calls += mostCallsOf(trial);
    most.usd += dearest;
    if (isStored) continue;
    screen.usd += await priceAt(SHORT, trial, (await sampler.stored(trial, 0))?.usd);
    screen.mostUsd += dearest;
  }
  return { screen, most };
}

/** The budget, and the few samples outside it that the screen may call for. */
async function mostAfterScreen({ plan, budget, round, question, sides }: Gate): Promise<Required<Estimate['total']>> {
  const outside = { calls: 0, usd: 0 };
  // For each call that the budget counts.
  const most = { calls: 1, usd: 0 };
  const dearest = { calls: 0, usd: 0 };
  const readsFirstAnswer = question.limits.maxOutputDrift !== undefined;
  for (const { subject, head, base } of plan.entries) {
    const isRunnable = subject.base === 'runnable';
    const sampled = [
      // Head's own version of a case that it broke.
      { trial: head, samples: Number(subject.base !== 'same' && sides.base !== undefined) },
      ...(base && isRunnable ? [{ trial: base, samples: round.size + Number(readsFirstAnswer) }] : []),
    ];
    for (const { trial, samples } of sampled) {
      const [calls, usd] = [mostCallsOf(trial), await priceAt(LONG, trial)];
      outside.calls += samples * calls;
      outside.usd += samples * usd;
      dearest.calls = Math.max(dearest.calls, calls);
      dearest.usd = Math.max(dearest.usd, usd);
      most.calls = Math.max(most.calls, calls / callsOf(head));
      most.usd = Math.max(most.usd, usd / callsOf(head));
    }
  }
  if (sides.head.suite.workspace.runsCode) {
    outside.calls += MOST_PROBE_SAMPLES * dearest.calls;
    outside.usd += MOST_PROBE_SAMPLES * dearest.usd;
  }
  const inBudget = Math.min(budget.calls * most.usd, Math.max(budget.usd, budget.fewestCalls * most.usd));
  return { calls: outside.calls + Math.ceil(budget.calls * most.calls), usd: outside.usd + inBudget };
}

/** Of one sample. NaN where a price is unknown. */
async function priceAt(length: Length, trial: Trial, answerUsd?: number): Promise<number> {
  const { provider, request, testCase, judge, conversation } = trial;
  const tokensIn = (text: string) => Buffer.byteLength(text) / length.bytesPerToken;
  const outputOf = ({ maxOutputTokens }: Provider, tokens: number) =>
    length === LONG ? (maxOutputTokens ?? tokens) : Math.min(tokens, maxOutputTokens ?? tokens);
  const price = async (called: Provider, input: number, output: number): Promise<number> =>
    (await called.price?.({ input, output: called.embeds ? 0 : outputOf(called, output) })) ?? Number.NaN;
  const answer = outputOf(provider, length.answer);
  const turns = conversation?.turns.length ?? 0;
  const input = tokensIn(request.prompt) + (turns * answer) / 2;
  let usd = (1 + turns) * (answerUsd ?? (await price(provider, input, length.answer)));
  for (const check of singleChecks(testCase.checks).filter(({ isJudged }) => isJudged)) {
    const question = JUDGE_INSTRUCTION_TOKENS + tokensIn(JSON.stringify([testCase.vars, check.written])) + answer;
    usd += check.judgeCalls * (await price(check.judge ?? judge, question, length.verdict));
  }
  return usd;
}
