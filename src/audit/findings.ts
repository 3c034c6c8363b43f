/** Leaks where they matter most: in a change that adds one, and in a baseline that would freeze one. */

import type { RuleFinding } from '../gate/result.ts';
import type { Sides } from '../gate/sides.ts';
import { hasExpired, readWaivers } from '../records/waivers.ts';
import { placeOf } from '../report/outline.ts';
import { caseIn } from '../suite/framing.ts';
import type { Suite } from '../suite/suite.ts';
import type { LocatedProblem } from '../support/problems.ts';
import { promptTexts } from './exposed.ts';
import { findLeaks, LEAK_OK, mayLeak } from './leaks.ts';
import type { Leak } from './result.ts';

export async function leakFindings({ base, head, rules }: Sides): Promise<RuleFinding[]> {
  if (!base || base === head) return [];
  const found = await leaksIn(head.suite);
  // The base sets the rules: a change can't excuse a case that is there already by tagging it.
  const isExcused = (id: string): boolean => {
    const testCase = caseIn(rules.suite, id) ?? caseIn(head.suite, id);
    return testCase !== undefined && mayLeak(testCase);
  };
  const open = found.filter((leak) => !isExcused(leak.case));
  const known = new Set(open.length > 0 ? (await leaksIn(base.suite)).map(({ text }) => text) : []);
  const about = [...new Set(open.filter(({ text }) => !known.has(text)).map((leak) => leak.case))];
  return about.length > 0 ? [{ kind: 'leak', about, case: about.length === 1 ? about[0] : undefined }] : [];
}

/** The leaks that neither the tag nor a waiver in force accepts. */
export function unaccepted(suite: Suite, leaks: readonly Leak[]): Leak[] {
  const inForce = readWaivers(suite).flatMap((waiver) => (hasExpired(waiver) ? [] : waiver.findings));
  const waived = new Set(inForce.flatMap(({ kind, about = [] }) => (kind === 'leak' ? about : [])));
  const tagged = new Set(suite.cases.filter(mayLeak).map(({ id }) => id));
  return leaks.filter((leak) => !waived.has(leak.case) && !tagged.has(leak.case));
}

/** Why the suite is not fit to be frozen, if it is not. */
export async function leakRefusal(suite: Suite): Promise<LocatedProblem | undefined> {
  const [first, ...others] = unaccepted(suite, await leaksIn(suite));
  if (!first) return undefined;
  const more = others.length > 0 ? ` "evalatch audit" lists ${others.length} more.` : '';
  return {
    message: `No baseline was written: the ${first.part} of case "${first.name}" is in ${placeOf(first.foundIn)}, so passing it proves little.${more}`,
    fix: `Reword the one or the other, or give the case the tag "${LEAK_OK}" if it is meant to be there.`,
  };
}

function leaksIn(suite: Suite): Promise<Leak[]> {
  return findLeaks(suite.cases, promptTexts(suite));
}
