import type { Outcome } from '../decide/evidence.ts';
import { type Origin, refuse } from '../support/problems.ts';
import { Spool } from '../support/spool.ts';
import { type Fields, getOrAdd } from '../support/values.ts';
import { excerpt, oneLine } from '../text/excerpt.ts';

/** What a results file says of one answer. */
export interface Row extends Outcome {
  output?: string;
  reason?: string;
}

/** What it says of the case that was answered. */
export interface CaseFacts {
  /** Rows with the same key are repeats of one case. It means nothing outside the file. */
  key: string;
  name: string;
  /** The ways to find it in another run, the surest first. Never its position. */
  marks: { id?: string; inputAndTitle?: string; input?: string; title?: string };
  id?: string;
  input?: Fields;
  tags?: string[];
  /** A hash of each check and of whatever else sets the bar, where the file has them. */
  checks?: string[];
  /** The same for each `rubricPrompt` and embedding model. */
  judgeSettings?: string[];
  isChecked?: boolean;
  /** The key of the first case of the same name, where this may be only a later attempt at that one. */
  namesake?: string;
}

export interface RecordedSample extends Outcome {
  output?(): string;
  reason?: string;
}

export interface RecordedCase extends CaseFacts {
  samples: RecordedSample[];
}

/** In files that don't name what answered, these are empty. */
export interface TargetFacts {
  key: string;
  prompt: string;
  provider: string;
  /** The prompt's text. */
  template?: string;
}

export interface RecordedTarget extends TargetFacts {
  cases: Map<string, RecordedCase>;
}

export const UNNAMED: TargetFacts = { key: '', prompt: '', provider: '' };

/** Of a file that gives scores but no verdicts. */
export const PASS_MARK = 0.5;

/** One run's results, whichever tool wrote them. */
export class Recording {
  readonly targets = new Map<string, RecordedTarget>();
  /** `filtered`: the run was asked for only some cases. `short`: it has fewer than its suite, for whatever reason. */
  coverage: 'full' | 'filtered' | 'short' = 'full';
  /** Set where two tools share a format, but write a case's input and checks differently. */
  tool?: string;
  readonly #spool = new Spool();

  add(target: TargetFacts, facts: CaseFacts, { output, reason, ...outcome }: Row): void {
    const { cases } = getOrAdd(this.targets, target.key, () => ({ ...target, cases: new Map() }));
    getOrAdd(cases, facts.key, () => ({ ...facts, name: excerpt(oneLine(facts.name), 120), samples: [] })).samples.push(
      {
        ...outcome,
        output: output === undefined ? undefined : this.#spool.keep(output),
        reason: reason && excerpt(reason, 1000),
      },
    );
  }

  get cases(): RecordedCase[] {
    return [...this.targets.values()].flatMap(({ cases }) => [...cases.values()]);
  }
}

export function refuseUnfinished(origin: Origin, why: string): never {
  return refuse(origin, `These are not the results of a whole run: ${why}.`, 'Run it again, to its end.');
}

export function checkCount(origin: Origin, found: number, declared: number | null | undefined): void {
  if (declared && found < declared) refuseUnfinished(origin, `${found} of its ${declared} results are here`);
}

/** A score on another scale would pass every limit, however far it fell. */
export function checkScore(origin: Origin, score: number, subject: string): number {
  if (score >= 0 && score <= 1 + 1e-9) return Math.min(score, 1);
  return refuse(origin, `${subject} has the score ${score}.`, 'Scores must be from 0 to 1, where 1 is best.');
}
