/** Turns two recordings into what deciding takes, and notes how the cases themselves changed between them. */

import type { RecordedSubject } from '../decide/decide-recorded.ts';
import type { Outcome } from '../decide/evidence.ts';
import type { PromptChange, YardstickChange } from '../gate/result.ts';
import type { Pairing } from '../run/pairing.ts';
import { selectSubset } from '../run/subset.ts';
import { refuse } from '../support/problems.ts';
import { Namesakes } from '../text/namesakes.ts';
import { similarity } from '../text/similarity.ts';
import { type Pair, type PairedTargets, pairCases, pairTargets } from './pairing.ts';
import type { RecordedCase, RecordedSample, RecordedTarget, Recording } from './recording.ts';

export interface EvidenceOptions {
  subset?: string[];
  /** Leave out the cases that only base has. */
  allowMissing?: boolean;
  measuresDrift: boolean;
}

/** A case that head has, or should have. */
export interface Entry {
  subject: RecordedSubject;
  facts: RecordedCase;
  base: RecordedSample[];
  head: RecordedSample[];
}

const NOT_THERE: RecordedSample[] = [{ status: 'error', reason: 'not in the results of one of the runs' }];

export class Evidence {
  readonly entries: Entry[] = [];
  readonly yardstick: YardstickChange[] = [];
  readonly prompts: PromptChange[] = [];
  readonly pairings: Pairing[] = [];
  /** Cases that passed on base, and that head can't vouch for: it lacks them, or holds them to other checks. */
  readonly unvouched = new Set<string>();
  /** Cases that were out of the comparison's scope. */
  leftOut = 0;
  readonly #noted = new Set<string>();

  constructor(
    private readonly base: Recording,
    private readonly head: Recording,
    private readonly options: EvidenceOptions,
  ) {
    const all = pairTargets(base, head).flatMap((targets) => {
      this.#notePrompt(targets);
      this.#notePairing(targets);
      const ids = new Namesakes();
      return pairCases(targets).map((cases) => ({ targets, cases, id: ownId(either(cases), ids) }));
    });
    const chosen = selectSubset(all, ({ cases }) => (cases.base ?? either(cases)).tags ?? [], options.subset);
    if (!chosen.some(({ cases }) => cases.base && cases.head)) {
      refuse(undefined, 'The two runs have no case in common.', 'Cases pair by id, then by input or description.');
    }
    this.leftOut = all.length - chosen.length;
    for (const { targets, cases, id } of chosen) this.#add(targets, cases, id);
    dropBareScores(this.entries);
  }

  #add(targets: Pair<RecordedTarget>, { base, head }: Pair<RecordedCase>, id: string): void {
    const facts = either({ base, head });
    const enter = (before: RecordedSample[], after: RecordedSample[]): void => {
      const first = this.options.measuresDrift ? before.find(({ output }) => output)?.output?.() : undefined;
      const subject: RecordedSubject = {
        case: id,
        target: labelOf(either(targets)),
        // Base's tags hold, so that a case can't be moved out of a tag's limits.
        tags: (base ?? facts).tags ?? [],
        isNew: before.length === 0,
        isChecked: (base ?? facts).isChecked ?? true,
        base: before.length > 0 ? 'runnable' : targets.base ? 'recorded' : 'absent',
        drawCost: 0,
        outcomes: { base: before.map((one) => outcomeOf(one, first)), head: after.map((one) => outcomeOf(one, first)) },
      };
      this.entries.push({ subject, facts, base: before, head: after });
    };

    const hasFailed = head?.samples.some(({ status }) => status !== 'pass');
    const namesake = hasFailed && head?.namesake ? targets.base?.cases.get(head.namesake) : undefined;
    if (base && head) {
      this.#noteEdit(base, head, id);
      enter(base.samples, head.samples);
    } else if (namesake) enter(namesake.samples, facts.samples);
    else if (head) {
      const mayBeOld = this.base.coverage !== 'full' && !head.samples.every(({ status }) => status === 'pass');
      if (this.base.coverage === 'full')
        this.#note(targets.base ? ['case', head.name] : ['target', labelOf(either(targets))], 'added');
      enter(mayBeOld ? NOT_THERE : [], head.samples);
    } else if (this.options.allowMissing || this.head.coverage === 'filtered') this.leftOut++;
    else if (this.head.coverage === 'short') enter(facts.samples, NOT_THERE);
    else {
      const label = labelOf(either(targets));
      this.#note(targets.head ? ['case', facts.name] : ['target', label], 'removed', true);
      if (facts.samples.some(({ status }) => status === 'pass' || status === 'error')) {
        this.unvouched.add(targets.head ? id : label);
      }
    }
  }

  #noteEdit(base: RecordedCase, head: RecordedCase, id: string): void {
    if (this.base.tool !== this.head.tool) return;
    const hasLostCheck = (['checks', 'judgeSettings'] as const).some(
      (part) => head[part] && base[part]?.some((hash) => !head[part]?.includes(hash)),
    );
    const isEdited =
      hasLostCheck || base.checks?.length !== head.checks?.length || base.marks.input !== head.marks.input;
    if (isEdited) this.#note(['case', head.name], 'edited');
    if (!hasLostCheck) return;
    const passing = ({ samples }: RecordedCase) => samples.filter(({ status }) => status === 'pass');
    // An answer that base's checks passed needs no new grade.
    const approved = passing(base).map(({ output }) => output?.());
    const isUnknown = ({ output }: RecordedSample): boolean => !output || !approved.includes(output());
    if (approved.length > 0 && passing(head).some(isUnknown)) this.unvouched.add(id);
  }

  #note([kind, name]: ['case' | 'target', string], change: YardstickChange['change'], isLoosening?: boolean): void {
    const key = `${kind} ${change} ${name}`;
    if (!this.#noted.has(key)) this.yardstick.push({ kind, change, name, isLoosening, authors: [] });
    this.#noted.add(key);
  }

  #notePairing({ base, head, by }: PairedTargets): void {
    if (base && head && by) this.pairings.push({ base: labelOf(base), head: labelOf(head), by });
  }

  #notePrompt({ base, head }: Pair<RecordedTarget>): void {
    if (!base?.template || !head?.template || base.template === head.template) return;
    if (this.prompts.some(({ name }) => name === head.prompt)) return;
    this.prompts.push({ name: head.prompt, base: base.template, head: head.template });
  }
}

function either<T>({ base, head }: Pair<T>): T {
  return (head ?? base) as T;
}

function labelOf({ prompt, provider }: RecordedTarget): string {
  return [prompt, provider].filter(Boolean).join(' → ') || 'results';
}

function ownId({ id, name }: RecordedCase, taken: Namesakes): string {
  return (id ?? name) + taken.suffixFor(id ?? name);
}

function outcomeOf({ status, score, metrics, output }: RecordedSample, firstAnswer?: string): Outcome {
  return { status, score, metrics, likeness: output && firstAnswer ? similarity(firstAnswer, output()) : undefined };
}

/** Scores that only repeat pass or fail would report every drop twice. */
function dropBareScores(entries: readonly Entry[]): void {
  const outcomes = entries.flatMap(({ subject }) => [...subject.outcomes.base, ...subject.outcomes.head]);
  if (outcomes.some(({ status, score }) => score !== undefined && score !== Number(status === 'pass'))) return;
  for (const outcome of outcomes) outcome.score = undefined;
}
