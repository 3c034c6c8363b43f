import { refuseRewrites } from '../checkout/twins.ts';
import { type Check, singleChecks } from '../checks/check.ts';
import { checkOutputs, writeOutputs } from '../report/files/outputs.ts';
import type { Language } from '../report/messages/index.ts';
import type { Sampler } from '../run/sampler.ts';
import { resumeAttempt } from '../run/second-chance.ts';
import type { Trial } from '../run/trial.ts';
import type { Usage } from '../run/usage.ts';
import { warningsOf } from '../run/warnings.ts';
import { isCacheOff } from '../store/store.ts';
import { withCleanup } from '../support/cleanup.ts';
import { rankOf } from '../support/numbers.ts';
import { type LocatedProblem, refuse } from '../support/problems.ts';
import { digest, getOrAdd, groupBy } from '../support/values.ts';
import { screenDraws } from './estimate.ts';
import { FreshBases } from './fresh-bases.ts';
import { openGate } from './gate.ts';
import type { CheckOptions } from './options.ts';
import { RESULT_VERSION } from './result.ts';
import { withoutRetired } from './retirement.ts';
import { openContext } from './sides.ts';

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

export interface ShardOptions extends CheckOptions {
  shard: Shard;
}

/** It has no verdict. */
export interface ShardResult {
  formatVersion: typeof RESULT_VERSION;
  kind: 'shard';
  lang: Language;
  shard: Shard;
  /** Its share of the screen, and how much of that got an answer. */
  samples: number;
  drawn: number;
  usage: Usage;
  warnings: LocatedProblem[];
}

const STAND_IN = { output: 'An answer.' };

/** Draws one share of the screen into the store, for a later `check` to decide. Throws an `InputError` on bad input. */
export function fillShard(options: ShardOptions): Promise<ShardResult> {
  return withCleanup(async (defer) => {
    const { shard } = options;
    if (!(Number.isInteger(shard.index) && shard.index >= 1 && shard.index <= shard.count)) {
      refuse(undefined, `There is no shard ${shard.index}/${shard.count}.`, 'Shards count from 1, as in 1/4 to 4/4.');
    }
    checkOutputs('shard', options);
    const context = await openContext(options, defer);
    const { head } = context;
    if (isCacheOff(head.suite, options)) refuse(undefined, 'A shard only fills the cache, so it needs the cache on.');
    const gate = await openGate(context, options);
    const { sampler } = gate;
    const noteFailure = await resumeAttempt(sampler, gate.sides.head);
    const screen = await screenDraws(gate);
    const planned = gate.plan.entries.flatMap((entry) => [entry.head, entry.base ?? entry.head]);
    const shardOf = deal(screen, planned, shard.count);
    await shareJudging(sampler, shardOf, shard);

    const own = screen.filter(({ trial }) => shardOf.get(trial) === shard.index);
    // What can't be kept would be paid for twice.
    const stopIfUnkept = () => sampler.store.warning && sampler.stop(sampler.store.warning);
    stopIfUnkept();
    const bases = new FreshBases(sampler, gate.round);
    gate.budget.purse.divideBy(shard.count);
    const outcomes = await sampler.each(own, async ({ trial, slot }) => {
      const sample = await gate.budget.purse.draw(sampler, trial, slot);
      bases.note(trial, slot, sample);
      const { answer, grade } = sample;
      stopIfUnkept();
      return { isDrawn: answer !== undefined, outage: !answer && grade.status === 'error' ? grade.reason : undefined };
    });
    await refuseRewrites(gate.sides.head, noteFailure);
    await bases.save(gate.plan.entries);
    const drawn = outcomes.filter(({ isDrawn }) => isDrawn).length;
    const outage = sampler.store.warning ? undefined : outcomes.find((outcome) => outcome.outage)?.outage;
    if (outage && drawn === 0 && !(await withoutRetired(gate))) refuse(undefined, `No call succeeded: ${outage}`);
    const result: ShardResult = {
      formatVersion: RESULT_VERSION,
      kind: 'shard',
      lang: head.suite.lang,
      shard,
      samples: own.length,
      drawn,
      usage: sampler.usage,
      warnings: await warningsOf(head.suite, sampler, outage ? [{ message: outage }] : []),
    };
    await writeOutputs(result, options, head);
    return result;
  });
}

/** Deals the screen out evenly. The sides of a case, the turns of a conversation and equal requests stay together. */
function deal(screen: readonly { trial: Trial }[], planned: readonly Trial[], count: number): Map<Trial, number> {
  const links = new Map<string, string>();
  function leaderOf(name: string): string {
    let leader = name;
    for (let next = links.get(leader); next; next = links.get(leader)) leader = next;
    if (leader !== name) links.set(name, leader);
    return leader;
  }
  for (const { callKey, testCase, conversation } of [...planned, ...screen.map(({ trial }) => trial)]) {
    for (const { id } of [testCase, ...(conversation?.turns.map((turn) => turn.testCase) ?? [])]) {
      const [one, other] = [leaderOf(`case ${id}`), leaderOf(callKey)];
      if (one !== other) links.set(one, other);
    }
  }

  const loads = new Array<number>(count).fill(0);
  const shardOf = new Map<Trial, number>();
  for (const draws of groupBy(screen, ({ trial }) => leaderOf(trial.callKey)).values()) {
    const least = Math.min(...loads);
    const lightest = loads.indexOf(least);
    loads[lightest] = least + draws.length;
    for (const { trial } of draws) shardOf.set(trial, lightest + 1);
  }
  return shardOf;
}

/**
 * Two shards can come to put one request to the judge, where it holds nothing of the case: an embedding of the answer,
 * say. Grading a stand-in answer, with no call, shows which checks are like that. Each such request belongs to one
 * shard, by its hash, and the others leave it to the final check.
 */
async function shareJudging(sampler: Sampler, shardOf: Map<Trial, number>, { index, count }: Shard): Promise<void> {
  const askers = new Map<string, Map<Check, number>>();
  for (const [trial, shard] of shardOf) {
    const checks = singleChecks(trial.testCase.checks).filter(({ isJudged }) => isJudged);
    if (checks.length === 0) continue;
    sampler.admitsToJudge = (_, check, { prompt }) => {
      getOrAdd(askers, digest(prompt), () => new Map()).set(check, shard);
      return false;
    };
    await sampler.grade({ ...trial, testCase: { ...trial.testCase, checks } }, STAND_IN, 0);
  }
  const isOwn = new Map<Check, boolean>();
  for (const asking of askers.values()) {
    const isAlone = [...asking.values()].every((shard) => shard === index);
    for (const check of asking.keys()) isOwn.set(check, isAlone && (isOwn.get(check) ?? true));
  }
  sampler.admitsToJudge = (_, check, { prompt }, isFollowUp) =>
    (!isFollowUp && isOwn.get(check) === true) || rankOf(prompt) % count === index - 1;
}
