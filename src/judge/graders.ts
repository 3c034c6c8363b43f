/** What a calibration record vouches for: a judge together with the prompt that it grades by. */

import { type Check, singleChecks } from '../checks/check.ts';
import { judgeFingerprint } from '../checks/judge-fingerprint.ts';
import type { Provider } from '../providers/provider.ts';
import type { Written } from '../suite/documents.ts';
import type { Case } from '../suite/suite.ts';
import { lineOf } from '../support/locate.ts';
import { asText, fingerprint, getOrAdd } from '../support/values.ts';

export interface Grader {
  judge: Provider;
  /** Absent for our own prompts. */
  rubricPrompt?: Written;
  /** Those that it grades. */
  checks: Check[];
}

/** With our own prompts it is the judge's. */
export function graderFingerprint({ judge, rubricPrompt }: Grader): string {
  return rubricPrompt ? fingerprint([judgeFingerprint(judge), rubricPrompt.value]) : judgeFingerprint(judge);
}

/** By fingerprint. An embedding model gives no verdicts, so it is none. */
export function gradersOf(cases: readonly Case[], suitesJudge: Provider): Map<string, Grader> {
  return gradersFor(cases, (check) => check.judge ?? suitesJudge);
}

/** The graders that these cases would have if one judge took all their checks. */
export function gradersUnder(cases: readonly Case[], judge: Provider): Map<string, Grader> {
  const graders = gradersFor(cases, () => judge);
  return graders.size > 0 ? graders : new Map([[judgeFingerprint(judge), { judge, checks: [] }]]);
}

function gradersFor(cases: readonly Case[], judgeOf: (check: Check) => Provider): Map<string, Grader> {
  const graders = new Map<string, Grader>();
  for (const check of cases.flatMap(({ checks }) => singleChecks(checks))) {
    if (!check.isJudged || check.judge?.embeds) continue;
    // Without a rubric beside it, a `rubricPrompt` is itself the rubric, and no gold row can be put through it.
    const rubricPrompt = /(llm-rubric|closedqa)$/.test(check.type) && rubricOf(check) ? check.rubricPrompt : undefined;
    const grader = { judge: judgeOf(check), rubricPrompt, checks: [] };
    getOrAdd(graders, graderFingerprint(grader), () => grader as Grader).checks.push(check);
  }
  return graders;
}

export function rubricOf({ written }: Check): string {
  return asText(written.value ?? '').trim();
}

/** Where its `rubricPrompt` is set, as `file:line`. */
export async function promptPlace({ rubricPrompt }: Grader): Promise<string | undefined> {
  return rubricPrompt && [rubricPrompt.origin.source.name, await lineOf(rubricPrompt.origin)].filter(Boolean).join(':');
}
