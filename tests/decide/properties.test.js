import fc from 'fast-check';
import { expect, it } from 'vitest';
import { seeded } from '../../bench/verdict/simulate.ts';
import { upperBound, Wealth } from '../../src/decide/betting.ts';
import { exactChance, peersChance } from '../../src/decide/exact.ts';
import { cases, gate, gateSubjects, inState, record, reds, scored, toSubjects } from './suite.js';

const RUNS = { seed: 20, numRuns: 150 };

const behaviour = fc.constantFrom(1, 1, 1, 0, 0.2, 0.5, 0.9, 'crash', scored(0.9), scored(0.3), {
  status: 'pass',
  likeness: 0.4,
  metrics: { tone: 0.5 },
});
const spec = fc
  .record({
    was: behaviour,
    now: fc.option(behaviour, { freq: 2, nil: undefined }),
    frozenWas: behaviour,
    target: fc.constantFrom('a', 'b'),
    tags: fc.subarray(['safety']),
    isNew: fc.constantFrom(false, false, false, true),
    base: fc.constantFrom('runnable', 'runnable', 'runnable', 'same', 'recorded'),
    record: fc.constantFrom(undefined, record(5).record, record(3).record),
    frozen: fc.constantFrom(undefined, undefined, record(5).record),
    drawCost: fc.constantFrom(1, 2),
  })
  .map((one) => ({ ...one, now: one.now ?? one.was }));
const subjects = fc.array(spec, { minLength: 1, maxLength: 30 }).map(toSubjects);
const limits = fc.record(
  {
    maxRegressions: fc.constantFrom({ count: 0 }, { count: 2 }, { share: 0.5 }, 'net'),
    minPassRate: fc.constantFrom(0.3, 0.8),
    maxOutputDrift: fc.constant(0.25),
    tags: fc.constant({ safety: { maxDrop: 0, minPassRate: 1, samples: 2 } }),
    metrics: fc.constant({ tone: { maxDrop: 0.1, minPassRate: 0.4 } }),
    budget: fc.constantFrom(0, 25, 300),
  },
  { requiredKeys: [] },
);

it('asks for the same draws and decides the same in any order', () => {
  const summary = ({ decision, batches }) => ({
    ...decision,
    batches,
    cases: decision.cases.toSorted((a, b) => a.subject.case.localeCompare(b.subject.case)),
  });
  const twoOrders = subjects.chain((all) =>
    fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
  );
  fc.assert(
    fc.property(twoOrders, limits, ([one, other], held) => {
      expect(summary(gateSubjects(other, held))).toEqual(summary(gateSubjects(one, held)));
    }),
    RUNS,
  );
});

it('keeps to the budget, asks for nothing impossible, and reports only numbers', () => {
  fc.assert(
    fc.property(subjects, limits, (all, held) => {
      const { batches, question, findings, rates, doubts } = gateSubjects(all, held);
      const costs = batches
        .slice(1)
        .flat()
        .map(({ subject, kind }) => subject.drawCost * (kind.endsWith('pair') ? 2 : 1));
      expect(costs.reduce((a, b) => a + b, 0)).toBeLessThanOrEqual(question.limits.budget);
      expect(batches.every((batch) => batch.length > 0)).toBe(true);
      for (const { subject, kind } of batches.flat()) {
        if (kind.endsWith('base') || kind === 'pair') expect(subject.base).toBe('runnable');
        if (kind === 'frozen-pair') expect(subject.frozen).toBeDefined();
      }
      expect(JSON.stringify([findings, rates, doubts])).not.toContain('null');
    }),
    RUNS,
  );
});

it('never turns red into green through errors', () => {
  fc.assert(
    fc.property(subjects, limits, fc.constantFrom(0.005, 0.05, 0.5), (all, held, share) => {
      fc.pre(gateSubjects(all, held).verdict !== 'pass');
      expect(gateSubjects(all, held, { errorsAt: (luck) => luck < share }).verdict).not.toBe('pass');
    }),
    RUNS,
  );
});

it('passes exactly at a limit, and is red one case past it', () => {
  const sizes = fc.record({
    broken: fc.nat(12),
    fixed: fc.nat(5),
    passing: fc.integer({ min: 1, max: 120 }),
    failing: fc.nat(30),
  });
  fc.assert(
    fc.property(sizes, fc.boolean(), ({ broken, fixed, passing, failing }, hasBaseline) => {
      const known = (passes) => (hasBaseline ? record(passes) : {});
      const suite = (more) => [
        ...cases(fixed + broken + more, 1, 0, known(5)),
        ...cases(fixed, 0, 1, known(0)),
        ...cases(passing - more, 1, 1, known(5)),
        ...cases(failing, 0, 0, known(0)),
      ];
      const total = suite(0).length;
      const lax = { maxDrop: 1, maxRegressions: { share: 1 } };
      const each = [
        { maxDrop: broken / total },
        { maxRegressions: { count: fixed + broken } },
        { minPassRate: (fixed + passing) / total },
      ];
      expect(gate(suite(0), Object.assign({}, ...each)).verdict).toBe('pass');
      for (const limit of each) expect(gate(suite(1), { ...lax, ...limit }).verdict).toBe('block');
    }),
    { ...RUNS, numRuns: 60 },
  );
});

it('spares a coin flip among 30 cases, and calls it flaky', () => {
  const specs = [...cases(1, 0.5, 0.5, record(3)), ...cases(29, 1, 1, record(5))];
  const runs = Array.from({ length: 1000 }, (_, seed) => gate(specs, {}, { seed }));
  expect(runs.filter(({ verdict }) => verdict !== 'pass').length).toBeLessThanOrEqual(10);
  expect(runs.filter((run) => inState(run, 'flaky').includes('c0')).length).toBeGreaterThanOrEqual(980);
  expect(reds(1000, (seed) => gate([...cases(1, 0.5, 0.5), ...cases(29, 1, 1)], {}, { seed }))).toBeLessThanOrEqual(10);
});

it('spares five cases at 87%, and blocks when one of them breaks for good', () => {
  expect(reds(500, (seed) => gate(cases(5, 0.87, 0.87), {}, { seed }))).toBeLessThanOrEqual(5);
  const broken = [...cases(1, 1, 0), ...cases(4, 0.87, 0.87)];
  for (let seed = 0; seed < 100; seed++) expect(gate(broken, {}, { seed }).verdict).toBe('block');
});

it('wins a fair game no more often than its allowance, however long it is watched', () => {
  const random = seeded(3);
  const games = Array.from({ length: 4000 }, () => {
    const wealth = new Wealth();
    for (let bet = 0; bet < 200; bet++) wealth.bet(0.5, random() < 0.5 ? 1 : -1);
    return wealth;
  });
  const share = games.filter((wealth) => wealth.rejectsAt(0.05)).length / games.length;
  expect(share).toBeGreaterThan(0.02);
  expect(share).toBeLessThanOrEqual(0.05);
});

it('bounds a mean from above', () => {
  const random = seeded(4);
  const bounds = Array.from({ length: 400 }, () =>
    upperBound(
      Array.from({ length: 60 }, () => Number(random() < 0.7)),
      0.05,
    ),
  );
  expect(bounds.filter((bound) => bound < 0.7).length).toBeLessThanOrEqual(20);
  expect(bounds.filter((bound) => bound < 0.95).length).toBeGreaterThan(380);
});

it("matches Fisher's and McNemar's exact tests", () => {
  const table = (base, head, samples) => ({ base: { samples, passes: base }, head: { samples, passes: head } });
  expect(exactChance([table(3, 1, 4)])).toBeCloseTo(17 / 70, 12);
  expect(exactChance([...Array(8).fill(table(1, 0, 1)), ...Array(2).fill(table(0, 1, 1)), table(1, 1, 1)])).toBeCloseTo(
    56 / 1024,
    12,
  );
  expect(exactChance([table(5, 5, 5)])).toBe(1);
});

it('gives weighted tables the chance that counting every arrangement gives', () => {
  const bits = fc.array(fc.constantFrom(0, 1), { minLength: 1, maxLength: 3 });
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const count = (side) => ({ samples: side.length, passes: sum(side) });
  const picks = (pool, size) =>
    size === 0 ? [0] : pool.flatMap((bit, at) => picks(pool.slice(at + 1), size - 1).map((rest) => bit + rest));
  fc.assert(
    fc.property(fc.array(fc.tuple(bits, bits, fc.integer({ min: 1, max: 6 })), { maxLength: 3 }), (strata) => {
      let totals = [0];
      for (const [base, head, weight] of strata)
        totals = totals.flatMap((total) => picks([...base, ...head], head.length).map((own) => total + weight * own));
      const seen = sum(strata.map(([, head, weight]) => weight * sum(head)));
      const tables = strata.map(([base, head, weight]) => ({ base: count(base), head: count(head), weight }));
      expect(exactChance(tables)).toBeCloseTo(totals.filter((total) => total <= seen).length / totals.length, 9);
    }),
    RUNS,
  );
});

it('weighs values by their range, on any scale', () => {
  const signChance = (losses) => peersChance(losses.map((loss) => ({ base: loss, heads: [0] })));
  expect(signChance([0.3, 0.3, 0.3, -0.01, 0])).toBeCloseTo(2 / 16, 12);
  expect(signChance([0.01, 0.01, 0.01, -0.3])).toBeCloseTo(9 / 16, 12);
  expect(signChance(Array(10).fill(0.001))).toBeCloseTo(1 / 1024, 12);
  expect(signChance([0.00003, 0.00003])).toBe(1);
  expect(peersChance(Array(2).fill({ base: 0.9, heads: [0.7, 0.72, 0.68] }))).toBeCloseTo(1 / 16, 12);
});
