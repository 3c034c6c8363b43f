import type { Decision, Doubt } from '../decide/decision.ts';
import { looksWorse } from '../decide/decision.ts';
import { prepareTrial } from '../run/trial.ts';
import { caseIn } from '../suite/framing.ts';
import { canonicalJson } from '../support/values.ts';
import type { Drawer } from './drawing.ts';
import type { Gate } from './gate.ts';
import { attributeFloor } from './limits.ts';
import type { Planned } from './plan.ts';
import type { GateFinding, RuleFinding } from './result.ts';
import { baselineFindings, isEdited } from './yardstick.ts';

/** The findings that need no sample. They are gathered first, since a damaged record is an error. */
export async function ruleFindings({ sides }: Gate): Promise<RuleFinding[]> {
  const repair: RuleFinding[] = sides.repaired ? [{ kind: 'broken-base', about: [sides.repaired] }] : [];
  if (!sides.base || sides.base === sides.head) return repair;
  const [{ judgeFindings }, { leakFindings }] = await Promise.all([
    import('../judge/findings.ts'),
    import('../audit/findings.ts'),
  ]);
  return [...repair, ...baselineFindings(sides), ...judgeFindings(sides), ...(await leakFindings(sides))];
}

/** Adds the findings about the yardstick to the decision's, and applies the waivers. */
export async function settle(
  gate: Gate,
  drawer: Drawer,
  decision: Decision,
  ruled: RuleFinding[],
): Promise<{ findings: GateFinding[]; doubts: Doubt[] }> {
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
  const all: GateFinding[] = [
    ...decision.findings
      .filter((finding) => finding.kind !== 'regression' || !excused.has(finding.case ?? ''))
      .flatMap((finding) => attributeFloor(finding, settings)),
    ...(about.length > 0 ? [yardstick] : []),
    ...ruled,
  ];
  const findings = all.map((finding) => ({ ...finding, waiver: waivers.accept(finding) }));

  const doubts: Doubt[] = [];
  for (const doubt of decision.doubts) {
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
  return { findings, doubts };
}

/** Whether the change deleted a case that it breaks, or edited it so that it passes. */
async function isExcusedByEdit({ head, subject }: Planned, { sides, sampler }: Gate): Promise<boolean> {
  const before = sides.base && caseIn(sides.base.suite, subject.case);
  const after = caseIn(sides.head.suite, subject.case);
  if (!before || subject.isNew) return false;
  if (!after) return true;
  if (!isEdited(before, after) && canonicalJson(before.vars) === canonicalJson(after.vars)) return false;
  const revised = await prepareTrial(sides.head, head.target, after, { judge: head.judge });
  return (await sampler.draw(revised, 0)).grade.status === 'pass';
}
