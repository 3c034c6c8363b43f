/** What takes the place of a model that its service has switched off. */

import type { Check } from '../checks/check.ts';
import { judgeFingerprint } from '../checks/judge-fingerprint.ts';
import type { Provider } from '../providers/provider.ts';
import type { Borrowed } from '../run/case-versions.ts';
import { fingerprint } from '../support/values.ts';

export interface Retired {
  /** Who called it: a target of base, base's checks, or a target of the baseline's commit. */
  role: 'model' | 'judge' | 'baseline';
  provider: Provider;
  /** Head's, in its place. */
  successor: Provider;
}

/** The case with head's judges in the place of retired ones, for both sides alike. */
export function withNewJudges(borrowed: Borrowed, retired: readonly Retired[]): Borrowed {
  const judges = retired.filter(({ role }) => role === 'judge');
  if (judges.length === 0) return borrowed;
  const successorOf = (judge?: Provider): Provider | undefined =>
    judges.find(({ provider }) => provider.lane === judge?.lane)?.successor;

  function regraded(check: Check): Check {
    const { method, key } = check;
    if ('checks' in method) {
      const checks = method.checks.map(regraded);
      if (checks.every((inner, index) => inner === method.checks[index])) return check;
      return { ...check, method: { ...method, checks }, key: fingerprint([key, checks.map((inner) => inner.key)]) };
    }
    const judge = successorOf(check.judge);
    return judge ? { ...check, judge, key: fingerprint([key, judgeFingerprint(judge)]) } : check;
  }
  const { testCase, judge } = borrowed;
  return {
    ...borrowed,
    testCase: { ...testCase, checks: testCase.checks.map(regraded) },
    judge: successorOf(judge) ?? judge,
  };
}
