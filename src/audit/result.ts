/** The health of a suite. `audit -o x.json` writes it. */

import type { Verdict } from '../decide/decision.ts';
import type { Language } from '../report/messages/index.ts';
import type { LocatedProblem } from '../support/problems.ts';

export interface Place {
  file?: string;
  line?: number;
}

/** A case's input or reference answer, found where the model can see it. */
export interface Leak {
  /** The case's id. */
  case: string;
  name: string;
  part: 'input' | 'reference';
  /** The start of the case's text. */
  text: string;
  /** The share of that text that was found, from 0 to 1. */
  overlap: number;
  foundIn: Place;
}

/** `about` names cases, tags, judges or settings. */
export type AuditFinding = Place & { about: string[] } & (
    | { kind: 'leak'; leak: Leak }
    | { kind: 'key-in-config' | 'duplicate' | 'cannot-fail' | 'flaky' | 'no-smoke-case' }
    | { kind: 'unpinned-judge'; pinned?: string }
    | { kind: 'unnamed-judge' }
    | { kind: 'uncalibrated-judge'; rubricPrompt?: string }
    | { kind: 'stale-baseline'; outdated: number; of: number; days?: number }
  );

export interface AuditResult {
  formatVersion: 1;
  kind: 'audit';
  /** `block` for a leak or a key, and under `strict` for any finding. */
  verdict: Verdict;
  createdAt: string;
  lang: Language;
  cases: number;
  checks: { total: number; rules: number };
  /** What was searched for leaks. */
  searched: { texts: number; bytes: number };
  /** The gravest first. */
  findings: (AuditFinding & { blocks: boolean })[];
  /** With `suggestSmoke`. `uncovered` lists the tags that so few cases can't reach. */
  smoke?: { cases: { id: string; name: string; tags: string[]; caught: number }[]; uncovered: string[] };
  warnings: LocatedProblem[];
}
