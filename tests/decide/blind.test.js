import { expect, it } from 'vitest';
import { cases, gate, inState, record, reds } from './suite.js';

it.each([
  [1, 0.3, {}],
  [2, 0.2, {}],
  [4, 0.7, record(5)],
])('does not take %i cases that pass at %s for blind', (size, rate, known) => {
  expect(reds(300, (seed) => gate(cases(size, rate, rate, known), {}, { seed }))).toBeLessThanOrEqual(3);
});

it('does not judge the suite by the few cases that a change reaches', () => {
  const unchanged = cases(9, 1, 1, { base: 'same' });
  for (const side of [0, 'crash']) expect(gate([...cases(1, side, side), ...unchanged]).verdict).toBe('pass');
  expect(gate([...cases(1, 'crash', 'crash', record(0)), ...cases(9, 1, 1, record(5))]).verdict).toBe('pass');
});

it('doubts each target apart, and a base that crashes behind its record', () => {
  const run = gate([...cases(9, 1, 1), ...cases(9, 0, 0, { target: 'keyless' })]);
  expect(run.doubts).toEqual([{ kind: 'no-pass', target: 'keyless' }]);
  const unbuilt = [...cases(1, 'crash', 0, record(5)), ...cases(19, 'crash', 1, record(5))];
  expect(gate(unbuilt).doubts).toEqual([{ kind: 'base-crashed' }]);
});

it('holds a baseline that base has moved on from to the same fifth', () => {
  const frozen = (frozenWas) => ({ frozen: record(5).record, frozenWas });
  const run = gate([...cases(5, 0, 0, frozen(0)), ...cases(15, 1, 1, frozen(1))]);
  expect(run.doubts).toMatchObject([{ kind: 'both-fail', count: 5, of: 20 }]);
});

it('lets no stored failure pay for a break, in the mean or under `net`', () => {
  const specs = [
    ...cases(31, 1, 0, { stored: 1 }),
    ...cases(10, 1, 1, { stored: 0 }),
    ...cases(959, 1, 1, { stored: 1 }),
  ];
  const run = gate(specs, { maxRegressions: { share: 1 } });
  expect([run.kinds, inState(run, 'fixed')]).toEqual([['pass-rate-drop'], []]);
  expect(gate(specs.slice(30, 100), { maxDrop: 1, maxRegressions: 'net' }).verdict).toBe('block');
});

it('blocks a break of a case that the baseline caught in a short outage', () => {
  for (const passes of [1, 2, 3])
    expect(gate([...cases(1, 1, 0, record(passes)), ...cases(99, 1, 1, record(5))]).verdict).toBe('block');
});

it('never passes while it shows a drop wholly past the limit', () => {
  for (let seed = 0; seed < 200; seed++) {
    const limits = { budget: [0, 100, 300][seed % 3], maxRegressions: { share: seed % 2 } };
    const { verdict, rates } = gate(cases(100, 0.9, 0.8, seed % 5 ? {} : record(5)), limits, { seed });
    expect(verdict === 'pass' && rates.drop.interval[0] > 0.03).toBe(false);
  }
});
