import { singleChecks } from '../checks/check.ts';
import { expectedDraws } from '../decide/screen.ts';
import type { Provider } from '../providers/provider.ts';
import { checkOutputs, writeOutputs } from '../report/files/outputs.ts';
import type { Language } from '../report/messages/index.ts';
import { callsOf } from '../run/budget.ts';
import { slotsOf } from '../run/repeats.ts';
import type { Sampler } from '../run/sampler.ts';
import { loadHead } from '../run/side.ts';
import type { Trial } from '../run/trial.ts';
import { withCleanup } from '../support/cleanup.ts';
import { type Gate, openGate } from './gate.ts';
import type { CheckOptions } from './options.ts';
import { RESULT_VERSION } from './result.ts';
import { trialsAtTag } from './tag-baseline.ts';

export interface Estimate {
  formatVersion: typeof RESULT_VERSION;
  kind: 'estimate';
  lang: Language;
  changedCases: number;
  /** What the screen will pay for, judge included. `usd` is absent where a price is unknown. */
  screen: { calls: number; cached: number; usd?: number };
  /** The most that confirming can add. */
  budget: { calls: number; usd?: number };
}

const ASSUMED_ANSWER_TOKENS = 200;
const ASSUMED_JUDGE_TOKENS = { instructions: 200, reply: 60 };
const BYTES_PER_TOKEN = 3.5;

/** What `check` would cost. It calls no model and needs no key. */
export function estimate(options: CheckOptions = {}): Promise<Estimate> {
  return withCleanup(async (defer) => {
    checkOutputs('estimate', options);
    const head = await loadHead(options, defer);
    const gate = await openGate({ head, options, defer }, options);
    const { sampler, budget, plan } = gate;
    const screen = { calls: 0, cached: 0, usd: 0 };
    for (const { trial, slot } of await screenDraws(gate)) {
      const isStored = (await sampler.stored(trial, slot)) !== undefined;
      screen[isStored ? 'cached' : 'calls'] += callsOf(trial);
      screen.usd += isStored ? 0 : await expectedPrice(trial, sampler);
    }
    const changedCases = plan.entries.filter(({ subject }) => subject.base !== 'same').length;
    const isPriced = !Number.isNaN(screen.usd);
    const confirming = isPriced ? { calls: budget.calls, usd: budget.usd } : { calls: budget.calls };
    const result: Estimate = {
      formatVersion: RESULT_VERSION,
      kind: 'estimate',
      lang: head.suite.lang,
      changedCases,
      screen: { ...screen, usd: isPriced ? screen.usd : undefined },
      budget: changedCases > 0 ? confirming : { calls: 0, usd: 0 },
    };
    await writeOutputs(result, options, head);
    return result;
  });
}

/** The samples that the gate draws before it has seen any. */
export async function screenDraws(gate: Gate): Promise<{ trial: Trial; slot: number }[]> {
  const planned = new Map(gate.plan.entries.map((entry) => [entry.subject, entry]));
  const draws = (await trialsAtTag(gate)).map(({ trial }) => ({ trial, slot: 0 }));
  const taken = new Map<Trial, number>();
  for (const { subject, kind } of expectedDraws(gate.question)) {
    const trial = planned.get(subject)?.[kind === 'base' ? 'base' : 'head'];
    if (!trial) continue;
    const slot = taken.get(trial) ?? 0;
    taken.set(trial, slot + 1);
    for (const one of slotsOf(slot, gate.round)) draws.push({ trial, slot: one });
  }
  return draws;
}

/** NaN where a price is unknown. */
async function expectedPrice(trial: Trial, sampler: Sampler): Promise<number> {
  const { request, testCase, judge } = trial;
  const price = async (provider: Provider, input: number, output: number): Promise<number> =>
    (await provider.price?.({ input, output })) ?? Number.NaN;
  const input = Buffer.byteLength(request.prompt) / BYTES_PER_TOKEN;
  let usd = (await sampler.stored(trial, 0))?.usd ?? (await price(trial.provider, input, ASSUMED_ANSWER_TOKENS));
  for (const check of singleChecks(testCase.checks).filter(({ isJudged }) => isJudged)) {
    const material = Buffer.byteLength(JSON.stringify([testCase.vars, check.written])) / BYTES_PER_TOKEN;
    const question = ASSUMED_JUDGE_TOKENS.instructions + material + ASSUMED_ANSWER_TOKENS;
    usd += check.judgeCalls * (await price(check.judge ?? judge, question, ASSUMED_JUDGE_TOKENS.reply));
  }
  return usd;
}
