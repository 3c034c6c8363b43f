import type { UserFunction } from '../providers/code.ts';
import type { Answer, Provider, Request } from '../providers/provider.ts';
import type { Reasons } from '../report/messages/reasons.ts';
import type { Written } from '../suite/documents.ts';
import type { Case } from '../suite/suite.ts';
import type { Workspace } from '../suite/workspace.ts';
import type { Origin } from '../support/problems.ts';
import type { Fields } from '../support/values.ts';

/** What a check looks at. */
export interface Specimen {
  answer: Answer;
  request: Request;
  /** The one that answered. */
  provider: Provider;
  testCase: Case;
  /** The turns of the conversation before this one. */
  history: { testCase: Case; answer: Answer }[];
  /** What the check's `contextTransform` took from the answer. */
  context?: unknown;
  /** The words for what it finds, in the suite's language. */
  say: Reasons;
  /**
   * Puts a request to the judge. `read` turns the reply into a result, or returns `undefined` if it is unusable:
   * then the judge is asked again, and in the end the check is an error. Only usable replies are stored.
   */
  askJudge<T>(request: Request, read: (reply: Answer) => T | undefined): Promise<T>;
}

export interface Observation {
  holds: boolean;
  /** In [0, 1]. Only checks that measure a degree give one. */
  score?: number;
  /** Completes "expected the answer (not) to …". */
  expectation?: string;
  /** What was found instead, or the judge's reason. */
  detail?: string;
  /** Named scores that the user's code gave. */
  metrics?: Record<string, number>;
}

/** Why a check can't tell: through the app's fault (`crash`), or through none that the gate should blame (`error`). */
export class Ungradable extends Error {
  constructor(
    readonly status: 'crash' | 'error',
    message: string,
  ) {
    super(message);
  }
}

/** Throws where it can't tell, which no `not-` turns into a pass. */
export type Observer = (specimen: Specimen) => Observation | Promise<Observation>;

/** An entry under `assert`, its value filled with the case's variables. */
export interface Assertion {
  /** Without `not-`. */
  type: string;
  value: unknown;
  threshold?: number;
  config?: Fields;
  isNegated: boolean;
  vars: Fields;
  /** The user's own prompt for the judge, still a template. */
  rubricPrompt?: unknown;
  /** The scores of `factuality`'s categories. */
  factuality?: unknown;
  contextTransform?: UserFunction;
  origin: Origin;
  workspace: Workspace;
}

export interface CheckType {
  /** Judged checks cost a call, so they run last. */
  isJudged?: boolean;
  /** Its judge is an embedding model. */
  embeds?: boolean;
  /** For each sample, where that is not one. */
  judgeCalls?(value: unknown): number;
  /** Its value is the code to run. For any other type, a script gives the value. */
  isCode?: boolean;
  /** The settings that it takes besides the common ones. */
  takes?: readonly ('rubricPrompt' | 'contextTransform' | 'factuality')[];
  /** Refuses a bad assertion at once, before any call is paid for. */
  compile(assertion: Assertion): Observer | Promise<Observer>;
}

export interface Check {
  /** As written, with `not-`. */
  type: string;
  /** The assertion with its value filled in, for reports. */
  written: Fields;
  /** The same for two checks only if they grade alike. */
  readonly key: string;
  weight: number;
  metric?: string;
  isNegated: boolean;
  isJudged: boolean;
  /** The calls that grading one sample takes: none for a rule. */
  judgeCalls: number;
  /** In place of the suite's. */
  judge?: Provider;
  /** The user's own prompt for the judge, still a template. */
  rubricPrompt?: Written;
  /** How it grades: by looking at the answer, or, for an `assert-set`, as a case does by its checks. */
  method: Observer | { checks: Check[]; threshold?: number };
}

/** The checks that look at the answer, taken out of their sets. */
export function singleChecks(checks: readonly Check[]): Check[] {
  return checks.flatMap((check) => ('checks' in check.method ? singleChecks(check.method.checks) : check));
}

/** Whether any of them is judged and names no judge of its own. */
export function usesSuitesJudge(checks: readonly Check[]): boolean {
  return singleChecks(checks).some((check) => check.isJudged && !check.judge);
}
