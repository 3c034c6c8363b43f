import type { Subject } from '../decide/evidence.ts';
import { type CaseEdit, caseEdits } from '../run/case-edits.ts';
import { type Borrowed, trialOn } from '../run/case-versions.ts';
import { matchTargets, type Pairing } from '../run/pairing.ts';
import { selectSubset } from '../run/subset.ts';
import { prepareTrial, prepareTrials, type Trial } from '../run/trial.ts';
import { caseIn } from '../suite/framing.ts';
import type { Case, Suite, Target } from '../suite/suite.ts';
import { runsOn } from '../suite/targets.ts';
import { type Retired, withNewJudges } from './retired-judges.ts';
import type { Sides } from './sides.ts';

/** One case on one target, as both sides run it. Both trials are graded by the same checks. */
export interface Planned {
  subject: Subject;
  head: Trial;
  base?: Trial;
  borrowed: Borrowed;
}

export interface Plan {
  entries: Planned[];
  /** Head's targets, each with base's that it continues. */
  targets: Map<Target, Target>;
  /** The pairs of targets that had to be worked out. */
  pairings: Pairing[];
  removedTargets: Target[];
  /** The cases whose input the change edits, by base's id. */
  edits: Map<string, CaseEdit>;
  /** The ids of base's cases that head's prompt can't take. */
  misfits: Set<string>;
  /** How many cases the subset leaves out. */
  leftOut: number;
}

/** Base's cases run with base's checks, whatever the change did to them. New cases run on both sides. */
export async function makePlan(
  sides: Sides,
  subset: readonly string[] | undefined,
  retired: readonly Retired[] = [],
): Promise<Plan> {
  const { head, base, rules } = sides;
  const { judge } = rules.suite;
  const edits = base ? caseEdits(base.suite, head.suite) : new Map<string, CaseEdit>();
  const all: Borrowed[] = [
    ...rules.suite.cases.map((testCase) => ({ testCase, owner: rules.suite, judge })),
    ...newCases(sides, edits).map((testCase) => ({ testCase, owner: head.suite, judge, isAdded: true })),
  ].map((borrowed) => withNewJudges(borrowed, retired));
  const onHead = ({ testCase: { id } }: Borrowed): Case | undefined => caseIn(head.suite, id) ?? edits.get(id)?.after;
  // A change can put a case into the subset, but can't take one out.
  const cases = selectSubset(all, (borrowed) => [...borrowed.testCase.tags, ...(onHead(borrowed)?.tags ?? [])], subset);
  const own = await ownTrials(sides, [...new Set(cases.flatMap((borrowed) => onHead(borrowed) ?? []))]);

  const { targets, pairings } = base
    ? matchTargets(base.suite, head.suite)
    : { targets: new Map<Target, Target>(), pairings: [] };
  const continued = new Set(targets.values());
  const removedTargets = base?.suite.targets.filter((target) => !continued.has(target)) ?? [];
  const leftOut = all.length - cases.length;
  const plan: Plan = { entries: [], targets, pairings, removedTargets, edits, misfits: new Set(), leftOut };

  const idOf = subjectIds(rules.suite, edits);
  for (const target of head.suite.targets) {
    const baseTarget = targets.get(target);
    for (const borrowed of cases) {
      const { testCase, isAdded = false } = borrowed;
      // A change can put a case to a target, but can't take it away.
      const headRunsIt = own.get(target)?.has(onHead(borrowed) ?? testCase);
      if (!headRunsIt && !runsOn(testCase, baseTarget ?? target)) continue;
      const fitting = (rules === head && own.get(target)?.get(testCase)) || (await trialOn(head, target, borrowed));
      const before = base === head ? fitting : base && baseTarget && (await trialOn(base, baseTarget, borrowed));
      const isNew = !baseTarget || isAdded;

      const edit = isAdded ? undefined : edits.get(testCase.id);
      const asEdited = edit && edit.kind !== 'rewrite' ? { ...borrowed, edit } : undefined;
      const edited = asEdited && (await trialOn(head, target, asEdited));
      const after = fitting ?? edited ?? (await withOwnInput(sides, target, borrowed));
      if (!fitting && before && !isNew) plan.misfits.add(idOf(asEdited ?? borrowed));
      if (!after) continue;
      const entryOf = (trial: Trial): Planned => {
        const version = asEdited && trial === edited ? asEdited : borrowed;
        return {
          subject: subjectOf(idOf(version), trial, before, isNew),
          head: trial,
          base: before,
          borrowed: version,
        };
      };
      if (!edited || edited.key === after.key) plan.entries.push(entryOf(after));
      else if (!before || after.key === before.key) plan.entries.push(entryOf(edited));
      else plan.entries.push(...bothVersions(entryOf(after), entryOf(edited)));
    }
  }
  return plan;
}

/** An edited case goes by the id that head gives it. Under its own checks it is a second subject. */
function subjectIds(rules: Suite, edits: Map<string, CaseEdit>): (borrowed: Borrowed) => string {
  const compared = new Set([...edits.values()].flatMap(({ after, kind }) => (kind === 'rewrite' ? [] : after.id)));
  return ({ testCase: { id }, edit, isAdded }) => {
    if (isAdded) return caseIn(rules, id) || compared.has(id) ? `${id} (new checks)` : id;
    return edit && !caseIn(rules, edit.after.id) ? edit.after.id : id;
  };
}

/** Those that the target branch lacks, and edited ones that bring checks of their own. */
function newCases({ head, rules }: Sides, edits: Map<string, CaseEdit>): Case[] {
  const keysOf = ({ checks }: Case): string => checks.map(({ key }) => key).join();
  const checksBefore = new Map<Case, string>();
  for (const [id, { after }] of edits) {
    const before = caseIn(rules.suite, id);
    if (before) checksBefore.set(after, keysOf(before));
  }
  return head.suite.cases.filter((testCase) =>
    caseIn(rules.suite, testCase.id)
      ? edits.get(testCase.id)?.kind === 'rewrite'
      : checksBefore.get(testCase) !== keysOf(testCase),
  );
}

/**
 * Where the app changed too, base's input on head shows harm that the edit would hide, and head's input the harm that
 * it does. Either can regress. The rates count the case once: as edited, unless that is another question.
 */
function bothVersions(unedited: Planned, edited: Planned): Planned[] {
  const isSameQuestion = edited.borrowed.edit?.kind === 'instructions';
  const [rated, other, mark] = isSameQuestion ? [edited, unedited, 'unedited'] : [unedited, edited, 'edited'];
  const { subject, head } = other;
  const testCase = { ...head.testCase, name: `${head.testCase.name} (${mark})` };
  const beside = { ...subject, case: `${subject.case} (${mark})`, isNew: true };
  return [rated, { ...other, subject: beside, head: { ...head, testCase } }];
}

/** Head's own cases must fit head, or the merge would break the gate for everyone. */
async function ownTrials({ head }: Sides, cases: readonly Case[]): Promise<Map<Target, Map<Case, Trial>>> {
  const byTarget = new Map(head.suite.targets.map((target) => [target, new Map<Case, Trial>()]));
  for (const trial of await prepareTrials(head, cases)) byTarget.get(trial.target)?.set(trial.testCase, trial);
  return byTarget;
}

/** A case that no longer fits is still compared if head has a version that does: its input, with base's checks. */
export async function withOwnInput(
  { head }: Pick<Sides, 'head'>,
  target: Target,
  { testCase, judge }: Borrowed,
): Promise<Trial | undefined> {
  const { id, description } = testCase;
  const revised =
    caseIn(head.suite, id) ??
    (description ? head.suite.cases.find((other) => other.description === description) : undefined);
  return revised && prepareTrial(head, target, testCase, { vars: revised.vars, judge });
}

function subjectOf(id: string, head: Trial, base: Trial | undefined, isNew: boolean): Subject {
  const { tags, checks } = head.testCase;
  return {
    case: id,
    target: head.target.label,
    tags,
    isNew,
    isChecked: checks.length > 0,
    base: !base ? 'absent' : base.key === head.key ? 'same' : 'runnable',
    drawCost: 1,
  };
}
