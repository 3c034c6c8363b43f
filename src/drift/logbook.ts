import { decide } from '../decide/decide.ts';
import type { Decision } from '../decide/decision.ts';
import { type Drawn, isPair } from '../decide/evidence.ts';
import type { Question } from '../decide/question.ts';
import type { Ask, Asking, Observed, Source, Watched } from './evidence.ts';

/** Gives out the indexes of draws, and files their outcomes. */
export class Logbook {
  readonly cases: Observed[];
  private readonly originals: ReadonlyMap<Observed, Watched>;

  constructor(watched: readonly Watched[]) {
    const open = (it: Watched): Observed => ({
      ...it,
      subject: { ...it.subject },
      today: [],
      frozen: [],
      regraded: [],
    });
    this.originals = new Map(watched.map((it) => [open(it), it]));
    this.cases = [...this.originals.keys()];
  }

  /** Of one sample. Prices become known as samples come in. */
  costOf(observed: Observed): number {
    return this.originals.get(observed)?.subject.drawCost ?? 1;
  }

  /** Draws until each case has so many. */
  *fill(cases: readonly Observed[], source: Source, countOf: (observed: Observed) => number): Asking<void> {
    const lacking = (it: Observed) =>
      Array.from({ length: countOf(it) - it[source].length }, () => [it, source] as const);
    yield* this.draw(cases.flatMap(lacking));
  }

  /** The gate's own decision, with today's commit as head. */
  *decide(question: Omit<Question, 'subjects'>): Asking<Decision> {
    const cases = new Map(this.cases.map((it) => [it.subject, it]));
    const deciding = decide({ ...question, subjects: [...cases.keys()] });
    let step = deciding.next();
    while (!step.done) {
      const wanted = step.value.map(({ subject, kind }) => {
        const sources: Source[] = isPair({ kind }) ? ['frozen', 'today'] : kind === 'head' ? ['today'] : ['frozen'];
        return sources.map((source) => [cases.get(subject) as Observed, source] as const);
      });
      const outcomes = (yield* this.draw(wanted.flat())).values();
      const drawnOf = (sides: (typeof wanted)[number]): Drawn =>
        Object.fromEntries(sides.map(([, source]) => [source === 'today' ? 'head' : 'base', outcomes.next().value]));
      for (const [subject, it] of cases) subject.drawCost = this.costOf(it);
      step = deciding.next(wanted.map(drawnOf));
    }
    return step.value;
  }

  private *draw(wanted: readonly (readonly [Observed, Source])[]): Asking<Observed[Source]> {
    if (wanted.length === 0) return [];
    // A placeholder holds each index until its outcome comes.
    const asks = wanted.map(([it, source]): Ask => {
      return { watched: this.originals.get(it) as Watched, source, index: it[source].push({ status: 'error' }) - 1 };
    });
    const outcomes = yield asks;
    for (const [at, [it, source]] of wanted.entries())
      it[source][asks[at]?.index ?? 0] = outcomes[at] ?? { status: 'error' };
    return outcomes;
  }
}
