import { refuseRewrites } from '../checkout/twins.ts';
import { decide } from '../decide/decide.ts';
import { checkOutputs, spareInputs, writeOutputs } from '../report/files/outputs.ts';
import { resumeAttempt } from '../run/second-chance.ts';
import type { Side } from '../run/side.ts';
import { withCleanup } from '../support/cleanup.ts';
import { withholdForgeVariables } from '../support/forge-variables.ts';
import { locate } from '../support/locate.ts';
import { InputError } from '../support/problems.ts';
import { noteFindings } from '../waivers/last-findings.ts';
import { describe } from './describe.ts';
import { Drawer } from './drawing.ts';
import { ruleFindings, settle } from './findings.ts';
import { type Gate, openGate } from './gate.ts';
import type { CheckOptions } from './options.ts';
import { excuseBrittle } from './placebo.ts';
import { hintOnBlock, isBlind, probeCopies } from './probe.ts';
import type { GateResult } from './result.ts';
import { withoutRetired } from './retirement.ts';
import { openContext } from './sides.ts';
import { emptyResult, verdictOf } from './summarise.ts';
import { screenTag } from './tag-baseline.ts';
import { doubtsOfBase } from './variables.ts';

/** The gate: is the working tree worse than the target branch? Bad input gives an undecided result with `problems`. */
export async function check(options: CheckOptions = {}): Promise<GateResult> {
  checkOutputs('gate', options);
  let head: Side | undefined;
  let gate: Gate | undefined;
  const result = await withCleanup(async (defer) => {
    try {
      defer(withholdForgeVariables());
      const context = await openContext(options, defer);
      head = context.head;
      spareInputs(options, head.suite.workspace.inputs.files);
      gate = await openGate(context, options);
      const noteFailure = await resumeAttempt(gate.sampler, gate.sides.head);
      const result = await runGate(gate, options);
      await refuseRewrites(gate.sides.head, noteFailure);
      if (result.verdict !== 'pass' || result.counts.failing > 0)
        await noteFailure(isBlind(result) ? 'blind' : 'failures');
      return result;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const known = gate && { ...gate.sides.names, usage: gate.sampler.usage };
      return {
        ...emptyResult(),
        ...known,
        lang: head?.suite.lang ?? error.lang ?? 'en',
        problems: await locate(error.problems),
      };
    }
  });
  if (head) noteFindings(head.suite, result);
  await writeOutputs(result, options, head);
  return result;
}

async function runGate(gate: Gate, options: CheckOptions): Promise<GateResult> {
  const { plan, question } = gate;
  const ruled = await ruleFindings(gate);
  await screenTag(gate);
  const drawer = new Drawer(plan.entries, { ...gate, measuresDrift: question.limits.maxOutputDrift !== undefined });
  const decision = await excuseBrittle(gate, drawer, await drawer.run(decide(question)));
  const replanned = await withoutRetired(gate);
  if (replanned) return runGate(replanned, options);
  const settled = await settle(gate, drawer, decision, ruled);
  const result = { ...(await describe(gate, drawer, decision, gate.subset)), ...settled };
  if (verdictOf(result) !== 'block') {
    const { variables } = gate.sides;
    if (variables) result.problems.push(...doubtsOfBase(variables, result));
    if (verdictOf(result) === 'pass' || isBlind(result))
      result.problems.push(...(await probeCopies(gate, drawer, decision)));
    return { ...result, verdict: verdictOf(result) };
  }
  result.warnings.push(...(await hintOnBlock(gate, drawer, decision)));
  if (options.blame === false) return { ...result, verdict: 'block' };
  const { explain } = await import('../blame/explain.ts');
  return { ...result, verdict: 'block', blame: await explain(gate, drawer, decision, options) };
}
