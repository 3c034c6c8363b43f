/**
 * At temperature 0 any rewording can flip a borderline case for good. The placebo gives both sides the same meaningless
 * changes of spacing. A case that base fails under them too, and that the edit moves little further, is brittle.
 * See docs/brittle.md.
 */

import { decide } from '../decide/decide.ts';
import type { CaseDecision, Decision, Finding } from '../decide/decision.ts';
import { looksWorse } from '../decide/decision.ts';
import { exceeds } from '../decide/limits.ts';
import { trialOn } from '../run/case-versions.ts';
import { sumBy } from '../support/numbers.ts';
import type { Drawer } from './drawing.ts';
import { slotOfComparison } from './fresh-bases.ts';
import type { Gate } from './gate.ts';
import { JITTERS, withJitter } from './jitter.ts';

/** More flips than this are no accident of wording. */
const MOST_FLIPPED_SHARE = 0.1;
const MOST_FLIPPED = 30;
const CONTROLS = 4;

/** The decision as it was, or a pass if every case that flipped is brittle and nothing else is wrong. */
export async function excuseBrittle(gate: Gate, drawer: Drawer, decision: Decision): Promise<Decision> {
  const { question, waivers } = gate;
  const compared = decision.cases.filter(({ subject }) => !subject.isNew && subject.isChecked);
  const flipped = decision.cases.filter(
    (decided) => looksWorse(decided) && !waivers.excuses({ kind: 'regression', ...decided.subject }),
  );
  const isWorthTrying =
    gate.sides.rules.suite.gate.placebo &&
    decision.verdict === 'block' &&
    decision.doubts.length === 0 &&
    decision.findings.every((finding) => isExcusable(finding) || waivers.excuses(finding)) &&
    flipped.length > 0 &&
    flipped.length <= Math.min(MOST_FLIPPED, compared.length * MOST_FLIPPED_SHARE) &&
    flipped.every((decided) => mayBeBrittle(decided, gate, drawer));
  if (!isWorthTrying) return decision;

  const placebo = new Placebo(gate, drawer, decision.budgetLeft ?? 0);
  const loss = await placebo.lossIfBrittle(flipped, compared);
  if (loss === undefined) return { ...decision, budgetLeft: gate.budget.affordable(placebo.budgetLeft) };

  // The other cases were not looked at closely, since the verdict seemed clear. Now it depends on them.
  const isBrittle = ({ kind, target, case: id }: Pick<Finding, 'kind' | 'target' | 'case'>): boolean =>
    kind === 'regression' && flipped.some(({ subject }) => subject.case === id && subject.target === target);
  const limits = { ...question.limits, budget: placebo.budgetLeft };
  const rest = await drawer
    .again()
    .run(decide({ ...question, limits, isWaived: (finding) => isBrittle(finding) || waivers.excuses(finding) }));
  const casesLost = loss + (rest.rates.drop?.estimate ?? 0) * rest.rates.cases;
  const casesOfTarget = compared.length / new Set(compared.map(({ subject }) => subject.target)).size;
  if (rest.verdict !== 'pass' || exceeds(casesLost / casesOfTarget, limits.maxDrop))
    return { ...decision, budgetLeft: rest.budgetLeft };

  return {
    ...decision,
    verdict: 'pass',
    findings: rest.findings.filter((finding) => !isBrittle(finding)),
    rates: rest.rates,
    ratesByTag: rest.ratesByTag,
    unresolved: rest.unresolved,
    cases: decision.cases.map((decided) => (flipped.includes(decided) ? { ...decided, state: 'brittle' } : decided)),
  };
}

/** Floors, erosion, drift and the limits of a tag or a metric are held as they are written. */
function isExcusable({ kind, tag, metric }: Finding): boolean {
  return ['regression', 'pass-rate-drop', 'score-drop'].includes(kind) && tag === undefined && metric === undefined;
}

/** Only a case that flipped outright: where samples vary, the confirming pairs have told noise from harm already. */
function mayBeBrittle({ subject, base, head }: CaseDecision, { question }: Gate, drawer: Drawer): boolean {
  const { planned, head: drawn } = drawer.evidenceOf(subject);
  const takesJitter = [planned.base, planned.head].every(
    (trial) => trial?.target.provider.kind === 'model' && !trial.conversation,
  );
  const isCritical = subject.tags.some((tag) => question.limits.tags[tag]);
  return (
    takesJitter &&
    !isCritical &&
    base.passes === base.samples &&
    head.passes === 0 &&
    drawn.every(({ status }) => status === 'fail')
  );
}

class Placebo {
  constructor(
    private readonly gate: Gate,
    private readonly drawer: Drawer,
    public budgetLeft: number,
  ) {}

  /** How many cases' worth is lost with jitter on both sides. It gives up at the first case that is not brittle. */
  async lossIfBrittle(
    flipped: readonly CaseDecision[],
    compared: readonly CaseDecision[],
  ): Promise<number | undefined> {
    const gaps: number[] = [];
    for (const decided of flipped) {
      const base = await this.#passes(decided, 'base');
      const gap = base < JITTERS.length ? base - (await this.#passes(decided, 'head')) : Number.NaN;
      if (!(gap <= JITTERS.length / 2)) return undefined;
      gaps.push(gap);
    }

    // Where jitter is no placebo, as for a strict parser, it fails every case and would hide any harm.
    // Sound cases show that.
    const targets = new Set(flipped.map(({ subject }) => subject.target));
    const sound = compared.filter(({ state, subject }) => state === 'passing' && targets.has(subject.target));
    const controls = sound.toSorted((a, b) => (a.subject.case < b.subject.case ? -1 : 1)).slice(0, CONTROLS);
    let survived = 0;
    for (const control of controls) survived += (await this.#passes(control, 'base')) / controls.length;
    const areBrittle = survived >= JITTERS.length / 2 && gaps.every((gap) => gap <= survived / 2);
    return areBrittle ? sumBy(gaps, (gap) => gap / survived) : undefined;
  }

  /** Under how many jitters a side passes. NaN where a sample is missing, so that every comparison with it fails. */
  async #passes({ subject }: CaseDecision, name: 'base' | 'head'): Promise<number> {
    const { sides, sampler, budget } = this.gate;
    const { planned } = this.drawer.evidenceOf(subject);
    const [side, target] = [sides[name], planned[name]?.target];
    const cost = subject.drawCost * JITTERS.length;
    if (!side || !target || exceeds(cost, this.budgetLeft)) return Number.NaN;
    this.budgetLeft -= cost;
    // A failure of base is what excuses head here, so it must not come from an earlier comparison.
    const slot = slotOfComparison('placebo', planned, 0);
    const statuses = await sampler.each(JITTERS, async (jitter) => {
      const trial = await trialOn(side, withJitter(target, jitter), planned.borrowed);
      return trial && (await budget.purse.draw(sampler, trial, slot)).grade.status;
    });
    return sumBy(statuses, (status) => (status === 'pass' ? 1 : status === 'fail' ? 0 : Number.NaN));
  }
}
