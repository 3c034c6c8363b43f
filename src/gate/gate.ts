import type { Question } from '../decide/question.ts';
import { contenders, readHistory } from '../records/history.ts';
import { readWaivers } from '../records/waivers.ts';
import { Budget, callsOf } from '../run/budget.ts';
import { type Round, roundOf } from '../run/repeats.ts';
import { openSampler, type Sampler } from '../run/sampler.ts';
import { SMOKE_TAG } from '../run/subset.ts';
import { refuse } from '../support/problems.ts';
import { Waivers } from '../waivers/waivers.ts';
import { placeEndpoints, placeRetired } from './endpoints.ts';
import { limitsOf } from './limits.ts';
import type { CheckOptions } from './options.ts';
import { makePlan, type Plan } from './plan.ts';
import { Reference } from './reference.ts';
import type { Retired } from './retired-judges.ts';
import { type GateContext, loadSides, type Sides } from './sides.ts';

/** Both sides loaded and planned, with nothing paid for yet. */
export interface Gate {
  context: GateContext;
  options: CheckOptions;
  sides: Sides;
  subset?: string[];
  plan: Plan;
  reference: Reference;
  waivers: Waivers;
  budget: Budget;
  round: Round;
  sampler: Sampler;
  question: Question;
  /** The models that turned out to be switched off, which the plan does without. */
  retired: Retired[];
}

export async function openGate(context: GateContext, options: CheckOptions): Promise<Gate> {
  const round = roundOf(options);
  const sides = await loadSides(context, options);
  // The target branch decides, or a change could tag one easy case and be held to that alone.
  const hasSmoke = options.smoke && sides.rules.suite.cases.some(({ tags }) => tags.includes(SMOKE_TAG));
  const subset = options.subset ?? (hasSmoke ? [SMOKE_TAG] : undefined);
  const reference = new Reference(sides, context);
  const sampler = await openSampler(sides.head.suite, options, context.defer);
  return planGate({ context, options, sides, subset, reference, round, sampler }, []);
}

export async function planGate(
  opened: Omit<Gate, 'plan' | 'waivers' | 'budget' | 'question' | 'retired'>,
  retired: Retired[],
): Promise<Gate> {
  const { options, sides, subset, reference, round, sampler } = opened;
  const plan = await makePlan(sides, subset, retired);
  reference.attachTo(plan.entries);
  await placeEndpoints(plan, sides, reference, retired);
  placeRetired(plan, reference, retired);
  if (round.size > 1) setRecordsAside(plan);
  const waivers = new Waivers(
    {
      written: readWaivers(sides.head.suite),
      merged: sides.change ? readWaivers(sides.rules.suite) : [],
      gate: sides.rules.suite.gate,
    },
    options.verifiedWaivers,
  );
  const changed = plan.entries.filter(({ subject }) => subject.base !== 'same');
  const budget = new Budget(
    sides.rules.suite.gate.budget,
    changed.map(({ head }) => round.size * callsOf(head)),
    new Set(changed.map(({ subject }) => subject.target)).size,
  );
  sampler.expect(
    changed.flatMap(({ subject, head, base }) => (base && subject.base === 'runnable' ? [head, base] : head)),
  );

  const samples = round.size === 1 ? options.repeat : undefined;
  const limits = {
    ...limitsOf(sides.rules.suite.gate, budget, plan.leftOut === 0 ? reference.file : undefined),
    samples,
  };
  const subjects = plan.entries.map(({ subject }) => subject);
  const meetsRecord = reference.file && subjects.some(({ base }) => base === 'recorded');
  const bestOf = meetsRecord ? contenders(readHistory(sides.rules.suite), reference.file) : undefined;
  const question = { subjects, limits, bestOf, isWaived: waivers.excuses };
  return { ...opened, plan, waivers, budget, question, retired };
}

/** The baseline counts single samples, which say little about rounds of several. */
function setRecordsAside({ entries }: Plan): void {
  for (const { subject } of entries) {
    if (subject.base === 'recorded')
      refuse(undefined, '--repeat-min-pass needs a base that can be run.', 'Use --repeat alone.');
    subject.record = undefined;
  }
}
