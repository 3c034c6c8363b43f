import { decide } from '../decide/decide.ts';
import { checkOutputs, spareInputs, writeOutputs } from '../report/files/outputs.ts';
import { loadHead, type Side } from '../run/side.ts';
import { withCleanup } from '../support/cleanup.ts';
import { withholdForgeVariables } from '../support/forge-variables.ts';
import { locate } from '../support/locate.ts';
import { InputError, type LocatedProblem } from '../support/problems.ts';
import { noteFindings } from '../waivers/last-findings.ts';
import { describe } from './describe.ts';
import { Drawer } from './drawing.ts';
import { ruleFindings, settle } from './findings.ts';
import { type Gate, openGate } from './gate.ts';
import type { CheckOptions } from './options.ts';
import { excuseBrittle } from './placebo.ts';
import type { GateResult } from './result.ts';
import { emptyResult, verdictOf } from './summarise.ts';
import { screenTag } from './tag-baseline.ts';

/** The gate: is the working tree worse than the target branch? Bad input gives an undecided result with `problems`. */
export async function check(options: CheckOptions = {}): Promise<GateResult> {
  checkOutputs('gate', options);
  let head: Side | undefined;
  let gate: Gate | undefined;
  const result = await withCleanup(async (defer) => {
    try {
      defer(withholdForgeVariables());
      head = await loadHead(options, defer);
      spareInputs(options, head.suite.workspace.inputs.files);
      gate = await openGate({ head, options, defer }, options);
      return await runGate(gate, options);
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
  const settled = await settle(gate, drawer, decision, ruled);
  const result = { ...(await describe(gate, drawer, decision, gate.subset)), ...settled };
  result.problems.push(...(await unbuiltBase(gate, result)));
  const verdict = verdictOf(result);
  if (verdict !== 'block' || options.blame === false) return { ...result, verdict };
  const { explain } = await import('../blame/explain.ts');
  return { ...result, verdict, blame: await explain(gate, drawer, decision, options) };
}

/** An app that misses its build may answer all the same, and head would never look worse than that. */
async function unbuiltBase(
  { sides: { base, head, change } }: Gate,
  { passRate }: GateResult,
): Promise<LocatedProblem[]> {
  if (passRate.base !== 0 || !base || !change || base === head) return [];
  const apps = [base, head].flatMap(({ suite }) => suite.providers).filter(({ kind }) => kind === 'app');
  if (apps.length === 0 || apps.some(({ setup }) => setup) || !(await (await head.tree()).build())) return [];
  const message = 'Base passes no case, and it ran without the build that the working tree has.';
  return [{ message, fix: 'Give the provider a "setup" command that builds it.' }];
}
