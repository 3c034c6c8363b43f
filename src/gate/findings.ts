import type { Decision, Doubt } from '../decide/decision.ts';
import { looksWorse } from '../decide/decision.ts';
import { prepareTrial } from '../run/trial.ts';
import { caseIn } from '../suite/framing.ts';
import { canonicalJson } from '../support/values.ts';
import type { Drawer } from './drawing.ts';
import type { Gate } from './gate.ts';
import { attributeFloor } from './limits.ts';
import type { Planned } from './plan.ts';
import { repairOfCrash } from './repair.ts';
import type { GateFinding, GateResult, RuleFinding } from './result.ts';
import { retirementOutcome } from './retirement.ts';
import { baselineFindings, isEdited } from './yardstick.ts';

/** The findings that need no sample. They are gathered first, since a damaged record is an error. */
export async function ruleFindings({ sides, plan, retired }: Gate): Promise<RuleFinding[]> {
  const repair: RuleFinding[] = sides.repaired ? [{ kind: 'broken-base', about: [sides.repaired] }] : [];
  if (!sides.base || sides.base === sides.head) return repair;
  const [{ gradersAmong, judgeFindings }, { leakFindings }] = await Promise.all([
    import('../judge/findings.ts'),
    import('../audit/findings.ts'),
  ]);
  const standIns = gradersAmong(
    plan.entries.map(({ head }) => head),
    retired.flatMap(({ role, successor }) => (role === 'judge' ? successor : [])),
  );
  return [...repair, ...baselineFindings(sides), ...judgeFindings(sides, standIns), ...(await leakFindings(sides))];
}

/** Adds the findings about the yardstick to the decision's, and applies the waivers. */
export async function settle(
  gate: Gate,
  drawer: Drawer,
  decision: Decision,
  ruled: RuleFinding[],
): Promise<Pick<GateResult, 'findings' | 'doubts' | 'pairings' | 'retired'>> {
  const { plan, sides, waivers } = gate;
  const settings = sides.rules.suite.gate;
  const regressed = decision.findings.some(({ kind }) => kind === 'regression') ? decision.cases : [];
  const worse = regressed.filter(looksWorse).map(({ subject }) => drawer.evidenceOf(subject).planned);
  const isExcused = await gate.sampler.each(worse, (planned) => isExcusedByEdit(planned, gate));
  const unexcused = new Set(worse.filter((_, index) => !isExcused[index]).map(({ subject }) => subject.case));
  const excused = new Set(worse.map(({ subject }) => subject.case).filter((id) => !unexcused.has(id)));

  const cases = [...new Set([...excused, ...plan.misfits])].sort();
  const about = [...cases, ...plan.removedTargets.map(({ label }) => label)];
  const yardstick: RuleFinding = { kind: 'yardstick', about, case: about.length === 1 ? cases[0] : undefined };
  const { retired, findings: unmet } = retirementOutcome(gate, decision);
  const repair = repairOfCrash(sides, decision);
  const all: GateFinding[] = [
    ...decision.findings
      .filter((finding) => finding.kind !== 'regression' || !excused.has(finding.case ?? ''))
      .flatMap((finding) => attributeFloor(finding, settings)),
    ...(about.length > 0 ? [yardstick] : []),
    ...unmet,
    ...(repair ?? []),
    ...ruled,
  ];
  const findings = all.map((finding) => ({ ...finding, waiver: waivers.accept(finding) }));

  const doubts: Doubt[] = [];
  for (const doubt of decision.doubts) {
    if (doubt.kind === 'base-crashed' && repair) continue;
    if (doubt.kind !== 'inconclusive') {
      doubts.push(doubt);
      continue;
    }
    for (const suspected of attributeFloor(doubt.suspected, settings)) {
      const waiver = waivers.accept(suspected);
      if (waiver) findings.push({ ...suspected, waiver });
      else doubts.push({ kind: 'inconclusive', suspected });
    }
  }
  return { findings, doubts, pairings: plan.pairings.length > 0 ? plan.pairings : undefined, retired };
}

/** Whether the change deleted a case that it breaks, or edited it so that it passes. */
async function isExcusedByEdit({ head, base, borrowed }: Planned, gate: Gate): Promise<boolean> {
  const { sides, plan, sampler, budget } = gate;
  const { id } = borrowed.testCase;
  const before = sides.base && caseIn(sides.base.suite, id);
  const after = caseIn(sides.head.suite, id) ?? plan.edits.get(id)?.after;
  if (!before || !base || borrowed.isAdded) return false;
  if (!after) return true;
  // What failed is head's own input, so only edited checks can make it pass.
  const ran = borrowed.edit ? { ...before, written: after.written, vars: after.vars } : before;
  if (!isEdited(ran, after) && canonicalJson(ran.vars) === canonicalJson(after.vars)) return false;
  const revised = await prepareTrial(sides.head, head.target, after, { judge: head.judge });
  return (await budget.purse.draw(sampler, revised, 0)).grade.status === 'pass';
}
