import type { Decision } from '../decide/decision.ts';
import { looksWorse } from '../decide/decision.ts';
import type { Subject } from '../decide/evidence.ts';
import { readHistory } from '../records/history.ts';
import { callsOf, meanPrice } from '../run/budget.ts';
import { warningsOf } from '../run/warnings.ts';
import { caseIn } from '../suite/framing.ts';
import { promptName } from '../suite/targets.ts';
import { lineOf } from '../support/locate.ts';
import { mean, sumBy } from '../support/numbers.ts';
import { relativePath } from '../support/paths.ts';
import type { Problem } from '../support/problems.ts';
import { ignoringErrors } from '../support/values.ts';
import { ANSWER_KEPT, excerpt } from '../text/excerpt.ts';
import type { Drawer } from './drawing.ts';
import { flagsOfRun } from './flags.ts';
import type { Gate } from './gate.ts';
import type { CaseReport, GateResult, PromptChange } from './result.ts';
import { ownVars, summarise } from './summarise.ts';
import { yardstickChanges } from './yardstick.ts';

const PROMPT_KEPT = 200_000;
const NIGHTS_SHOWN = 90;
const CASES_LOCATED = 50;
/** Finding a line means parsing the file again, slowly. */
const LARGEST_FILE_LOCATED = 2 ** 19;

/** The decision, with all that a reader needs to know about the run. */
export async function describe(
  gate: Gate,
  drawer: Drawer,
  decision: Decision,
  subset: string[] = [],
): Promise<GateResult> {
  const { sides, plan, reference, sampler } = gate;
  const { suite } = sides.head;
  const earlier = await earlierAnswers(gate, drawer);
  const summary = summarise(decision, ({ subject }) => {
    const { planned, base, head } = drawer.evidenceOf(subject);
    const { testCase } = planned.head;
    return { name: testCase.name, vars: ownVars(testCase), base, head, earlierAnswer: earlier.get(subject) };
  });
  await locateWorst(summary.cases, gate);
  const { unresolved } = decision;
  const isUnchanged = plan.entries.every(({ subject }) => subject.base === 'same');
  return {
    ...summary,
    ...sides.names,
    lang: suite.lang,
    description: suite.description,
    comparison: !sides.base ? 'none' : isUnchanged ? 'unchanged' : 'made',
    flags: flagsOfRun(gate.context.options),
    baseline: reference.describe(),
    maxDrop: gate.question.limits.maxDrop,
    warnings: await warningsOf(suite, sampler, [
      ...sides.warnings,
      ...reference.warnings,
      ...budgetWarnings(gate, drawer),
    ]),
    unresolved: unresolved && { drop: unresolved.drop, ...inCallsAndDollars(unresolved.budget, gate, drawer) },
    neededBudget: neededBudget(decision, gate, drawer),
    subset: subset.length > 0 ? { tags: subset, leftOut: plan.leftOut } : undefined,
    prompts: promptChanges(gate),
    yardstick: await yardstickChanges(sides, plan),
    waivers: gate.waivers.listed,
    usage: sampler.usage,
    // It is only shown, so a damaged history stops no check.
    history: ignoringErrors(() => readHistory(suite).slice(-NIGHTS_SHOWN)),
  };
}

/** The baseline keeps no answers, but the store may still have one to measure drift from. */
async function earlierAnswers({ plan, sampler }: Gate, drawer: Drawer): Promise<Map<Subject, string>> {
  const answers = new Map<Subject, string>();
  for (const { subject, base } of plan.entries) {
    if (!base || subject.base !== 'runnable' || drawer.evidenceOf(subject).base.length > 0) continue;
    const answer = await sampler.stored(base, 0);
    if (answer) answers.set(subject, excerpt(answer.output, ANSWER_KEPT));
  }
  return answers;
}

async function locateWorst(cases: CaseReport[], { sides, plan }: Gate): Promise<void> {
  for (const report of cases.slice(0, CASES_LOCATED).filter(looksWorse)) {
    const origin = (caseIn(sides.head.suite, report.id) ?? plan.edits.get(report.id)?.after)?.origin;
    if (!origin) continue;
    report.file = relativePath(sides.change?.root ?? sides.head.suite.workspace.cwd, origin.source.path);
    if (origin.line !== undefined || origin.source.text.length <= LARGEST_FILE_LOCATED)
      report.line = await lineOf(origin);
  }
}

function inCallsAndDollars(allowance: number, { plan, round }: Gate, drawer: Drawer): { calls: number; usd?: number } {
  const changed = plan.entries.filter(({ subject }) => subject.base !== 'same');
  const samples = (round.size * allowance) / (mean(changed.map(({ subject }) => subject.drawCost)) ?? 1);
  const price = meanPrice(pricesOf(plan, drawer));
  const calls = Math.ceil(samples * (mean(changed.map(({ head }) => callsOf(head))) ?? 1));
  return { calls, usd: price === undefined ? price : price * samples };
}

function pricesOf({ entries }: Gate['plan'], drawer: Drawer): (number | undefined)[] {
  return entries.flatMap(({ subject }) => drawer.evidenceOf(subject).prices);
}

/** The limits that are too low, each raised to what is likely to do. */
function neededBudget(decision: Decision, gate: Gate, drawer: Drawer): GateResult['neededBudget'] {
  const { budget, plan } = gate;
  const { spent, drawn, refused, limit = 0 } = budget.purse;
  // Twice the cost of the samples that were asked for leaves room to confirm.
  if (decision.doubts.some(({ kind }) => kind === 'over-budget'))
    return { usd: roundedUp(2 * Math.max(limit, (spent / drawn) * (drawn + refused))) };
  if (decision.neededBudget === undefined) return undefined;
  const { calls, usd } = inCallsAndDollars(decision.neededBudget, gate, drawer);
  const inAll = usd && usd + sumBy(pricesOf(plan, drawer), (price) => price ?? 0);
  return {
    calls: calls > budget.calls ? roundedUp(calls) : undefined,
    usd: inAll && inAll > budget.usd ? roundedUp(inAll) : undefined,
  };
}

/** To two digits. */
function roundedUp(value: number): number {
  const step = 10 ** (Math.floor(Math.log10(value)) - 1);
  return Number((Math.ceil(value / step) * step).toPrecision(2));
}

function budgetWarnings({ budget, plan }: Gate, drawer: Drawer): Problem[] {
  if (budget.purse.limit === undefined || !pricesOf(plan, drawer).includes(undefined)) return [];
  const message = 'gate.budget.usd does not count the calls whose price is unknown.';
  return [{ message, fix: 'Give the provider a price, or set gate.budget.calls.' }];
}

function promptChanges({ plan, sides }: Gate): PromptChange[] {
  const { workspace } = sides.head.suite;
  const pairs = new Map([...plan.targets].map(([after, before]) => [after.prompt, before.prompt]));
  return [...pairs]
    .filter(([after, before]) => after.raw !== before.raw)
    .map(([after, before]) => ({
      name: promptName(after),
      file: after.path && after.origin && relativePath(sides.change?.root ?? workspace.cwd, after.origin.source.path),
      base: excerpt(before.raw, PROMPT_KEPT),
      head: excerpt(after.raw, PROMPT_KEPT),
    }));
}
