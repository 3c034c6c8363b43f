import { expect, it } from 'vitest';
import { cases, gate, inState, record } from './suite.js';

const thenErrors =
  (first) =>
  ({ kind, index }) =>
    kind !== 'pair' && index === 0 ? first : 'error';

it('keeps ungraded cases in the denominator, and does not redraw them', () => {
  const run = gate([...cases(80, 1, 1), ...cases(10, 0, 0), ...cases(10, 1, 'error')]);
  expect(run).toMatchObject({ verdict: 'undecided', calls: 200, rates: { cases: 100, head: 0.8 } });
  expect(run.doubts).toEqual([{ kind: 'errors', count: 10, limit: 0 }]);
  expect(inState(run, 'ungraded')).toHaveLength(10);
});

it('passes up to `maxErrors`, but never with nothing graded or a floor in doubt', () => {
  const specs = [...cases(98, 1, 1), ...cases(2, 1, 'error')];
  expect(gate(specs, { maxErrors: { share: 0.02 } }).verdict).toBe('pass');
  expect(gate(specs, { maxErrors: { count: 1 } }).verdict).toBe('undecided');
  expect(gate(specs, { maxErrors: { count: 2 }, minPassRate: 0.99 }).verdict).toBe('undecided');
  expect(gate(cases(2, 1, 'error'), { maxErrors: { count: 2 } }).verdict).toBe('undecided');
});

it('never passes a suspect whose confirmation errors, and soon stops asking', () => {
  const run = gate([...cases(1, thenErrors(1), thenErrors(0)), ...cases(99, 1, 1)], { maxErrors: { count: 5 } });
  expect(run.doubts).toMatchObject([{ kind: 'inconclusive', suspected: { case: 'c0' } }]);
  expect(run.calls).toBeLessThan(320);
});

it('stops soon once every draw errors', () => {
  const run = gate(cases(1000, thenErrors(1), thenErrors(0)));
  expect(run.verdict).toBe('undecided');
  expect(run.calls).toBeLessThan(2100);
});

it('lets a confirmed block outrank errors', () => {
  expect(gate([...cases(1, 1, 0), ...cases(9, 1, 'error')]).verdict).toBe('block');
});

it.each([
  [1, 'crash', 'broken', 'block'],
  [0, 'crash', 'broken', 'block'],
  ['crash', 'crash', 'failing', 'pass'],
  ['crash', 0, 'failing', 'pass'],
  ['crash', 1, 'fixed', 'pass'],
])('takes base %s and head %s for %s', (was, now, state, verdict) => {
  const run = gate([...cases(1, was, now), ...cases(9, 1, 1)]);
  expect([run.cases[0].state, run.verdict]).toEqual([state, verdict]);
});

it('takes a crash for an error where there is no base', () => {
  expect(gate([...cases(1, 1, 'crash', { base: 'absent' }), ...cases(9, 1, 1, { base: 'absent' })]).verdict).toBe(
    'undecided',
  );
});

it('doubts a base that always crashes, with or without a record', () => {
  expect(gate(cases(5, 'crash', 1)).doubts).toEqual([{ kind: 'base-crashed' }]);
  expect(gate(cases(5, 'crash', 0, record(5))).doubts).toContainEqual({ kind: 'base-crashed' });
});

it('has nothing to gate without cases or without checks', () => {
  for (const specs of [[], cases(3, 1, 1, { isChecked: false })]) {
    expect(gate(specs)).toMatchObject({ verdict: 'undecided', doubts: [{ kind: 'nothing-to-gate' }], calls: 0 });
  }
});
