import { drive, plainSubject, seeded } from '../../bench/verdict/simulate.ts';
import { decide } from '../../src/decide/decide.ts';
import { DEFAULT_LIMITS } from '../../src/decide/limits.ts';
import { rankOf } from '../../src/support/numbers.ts';

/**
 * Cases are written as `{ was, now, ...subject }`. A side is a pass probability, a status, an outcome, or a function
 * from the draw's index and a random number to one of those. `frozenWas` is the baseline's commit, and
 * `stored` is base when its sample went into the store.
 */
export function cases(count, was, now, rest = {}) {
  return Array.from({ length: count }, () => ({ was, now, ...rest }));
}

export function toSubjects(specs) {
  return specs.map((spec, index) => ({
    ...plainSubject(`c${index}`),
    ...spec,
  }));
}

export const record = (passes, samples = 5) => ({ record: { samples, passes } });
export const scored = (score, status = 'pass') => ({ status, score });

export function gate(specs, limits = {}, options = {}) {
  return gateSubjects(toSubjects(specs), limits, options);
}

/** Like the sample store, it gives the n-th draw of a kind for a case the same outcome whenever it is asked for. */
export function gateSubjects(subjects, limits = {}, { seed = 1, isWaived, errorsAt, bestOf } = {}) {
  const counts = new Map();
  const question = { subjects, limits: { ...DEFAULT_LIMITS, ...limits }, isWaived, bestOf };
  const run = drive(decide(question), ({ subject, kind }) => {
    const key = `${subject.target} ${subject.case} ${kind}`;
    const index = counts.get(key) ?? 0;
    counts.set(key, index + 1);
    const random = seeded(rankOf(`${seed} ${key} ${index}`));
    const side = (behaviour) => {
      const luck = random();
      return errorsAt?.(random()) ? { status: 'error' } : outcomeOf(behaviour, index, luck, kind);
    };
    const drawn = { base: side(kind === 'frozen-pair' ? subject.frozenWas : subject.was), head: side(subject.now) };
    if (kind === 'base' && 'stored' in subject) return { base: side(subject.stored), isEarlier: true };
    return kind.endsWith('pair') ? drawn : kind === 'head' ? { head: drawn.head } : { base: drawn.base };
  });
  return { ...run.decision, ...run, question, kinds: run.decision.findings.map(({ kind }) => kind) };
}

function outcomeOf(behaviour, index, luck, kind) {
  if (typeof behaviour === 'function') return outcomeOf(behaviour({ index, luck, kind }), index, luck, kind);
  if (typeof behaviour === 'number') return { status: luck < behaviour ? 'pass' : 'fail' };
  return typeof behaviour === 'string' ? { status: behaviour } : behaviour;
}

export function inState({ cases }, state) {
  return cases.filter((one) => one.state === state).map(({ subject }) => subject.case);
}

/** How many of `runs` seeded runs are not green. */
export function reds(runs, run) {
  return Array.from({ length: runs }, (_, seed) => run(seed)).filter(({ verdict }) => verdict !== 'pass').length;
}
