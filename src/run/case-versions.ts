import { join, relative } from 'node:path';
import type { Provider } from '../providers/provider.ts';
import { resolveVars } from '../suite/cases/variables.ts';
import { caseIn } from '../suite/framing.ts';
import type { Case, Suite, Target } from '../suite/suite.ts';
import { InputError, Origin } from '../support/problems.ts';
import type { Fields } from '../support/values.ts';
import { type CaseEdit, hasSameInput } from './case-edits.ts';
import type { Side } from './side.ts';
import { prepareTrial, type Trial } from './trial.ts';

export { hasSameInput };

/** A case, and the suite that it is taken from. */
export interface Borrowed {
  testCase: Case;
  owner: Suite;
  judge: Provider;
  /** The change brings it, with its checks. */
  isAdded?: boolean;
  /** A side that has this version of the case runs it, under `testCase`'s checks. */
  edit?: CaseEdit;
}

/** Puts another side's case to this side's target. `undefined` where it does not fit, as after renaming a variable. */
export async function trialOn(side: Side, target: Target, borrowed: Borrowed): Promise<Trial | undefined> {
  const { testCase, judge, edit } = borrowed;
  const own = edit && caseIn(side.suite, edit.after.id);
  try {
    if (own && hasSameInput(own, edit.after))
      return await prepareTrial(side, target, gradedLike(testCase, own, edit), { vars: own.vars, judge });
    const varsOf = (turn: Case): Promise<Fields> => varsOn(side.suite, { ...borrowed, testCase: turn });
    return await prepareTrial(side, target, testCase, { vars: await varsOf(testCase), judge, varsOf });
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Checks and judges read a case's variables. They get base's, unless those hold another question. */
function gradedLike(before: Case, own: Case, { kind }: CaseEdit): Case {
  const { checks, threshold, transform, tags, vars, written } = before;
  if (kind === 'instructions') return { ...own, checks, threshold, transform, tags, vars, written };
  const twins = checks.map((check) => own.checks.find(({ key }) => check.isJudged && key === check.key) ?? check);
  return { ...own, checks: twins, threshold, transform, tags };
}

/** Default variables, and the files that variables name, are part of the app. So each side fills them in for itself. */
async function varsOn(suite: Suite, { testCase, owner }: Borrowed): Promise<Fields> {
  const own = caseIn(suite, testCase.id);
  if (own && hasSameInput(own, testCase)) return own.vars;
  const { written } = testCase;
  const { source, keys, line } = written.origin;
  const path = join(suite.workspace.dir, relative(owner.workspace.dir, source.path));
  try {
    return await resolveVars(suite.workspace, [
      ...suite.defaultVars,
      { ...written, origin: new Origin({ ...source, path }, keys, line) },
    ]);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // Its file was added or deleted along with it.
    return resolveVars(suite.workspace, [...suite.defaultVars, written]);
  }
}
