import { describe, expect, it } from 'vitest';
import { Budget } from '../../src/run/budget.ts';
import { cases, gate, record, reds, scored } from './suite.js';

const ANY_CASES = { maxRegressions: { share: 1 } };

describe('pass-rate-drop', () => {
  const fellBy = (broken) => [...cases(broken, 1, 0), ...cases(100 - broken, 1, 1)];

  it('passes exactly at the limit and blocks just past it', () => {
    const limits = { maxRegressions: { count: 3 } };
    expect(gate(fellBy(3), limits)).toMatchObject({ verdict: 'pass', rates: { base: 1, head: 0.97 } });
    expect(new Set(gate(fellBy(4), limits).kinds)).toEqual(new Set(['regression', 'pass-rate-drop']));
    expect(gate(fellBy(4), ANY_CASES).findings).toMatchObject([
      { kind: 'pass-rate-drop', value: expect.closeTo(0.04, 9), confirmed: true },
    ]);
  });

  it.each([{}, ANY_CASES, { maxRegressions: 'net' }])('reports exact rates for 164 → 100 of 200 under %o', (limits) => {
    const specs = [...cases(97, 1, 0), ...cases(33, 0, 1), ...cases(67, 1, 1), ...cases(3, 0, 0)];
    const run = gate(specs, { ...limits, minPassRate: 0.8 });
    expect(run.rates).toMatchObject({ cases: 200, base: 0.82, head: 0.5, drop: { estimate: expect.closeTo(0.32, 9) } });
    expect(run.findings.filter((finding) => !finding.case)).toMatchObject([
      { kind: 'pass-rate-drop', confirmed: true },
      { kind: 'min-pass-rate', value: 0.5, confirmed: true },
    ]);
    expect(run.calls).toBeLessThan(400 + 250);
  });

  it('finds a loss that is spread over all cases', () => {
    expect(reds(50, (seed) => gate(cases(100, 1, 0.92, record(5)), {}, { seed }))).toBeGreaterThanOrEqual(48);
  });

  it('holds for each target apart', () => {
    const run = gate([...fellBy(5), ...cases(900, 1, 1, { target: 'harmless' })], ANY_CASES);
    expect(run.findings).toMatchObject([{ kind: 'pass-rate-drop', target: 'app' }]);
  });

  it('counts unchanged cases as no drop, without drawing them', () => {
    const specs = (same) => [...cases(3, 1, 0), ...cases(same, 1, 1, { base: 'same' })];
    expect(gate(specs(97), ANY_CASES).verdict).toBe('pass');
    const run = gate(specs(47), ANY_CASES);
    expect(run.findings).toMatchObject([{ kind: 'pass-rate-drop', value: 0.06 }]);
    expect(run.batches.flat().some(({ subject }) => subject.base === 'same')).toBe(false);
  });

  it('holds for a tag', () => {
    const specs = [
      ...cases(1, 1, 0, { tags: ['refunds'] }),
      ...cases(9, 1, 1, { tags: ['refunds'] }),
      ...cases(90, 1, 1),
    ];
    const run = gate(specs, { ...ANY_CASES, tags: { refunds: { maxDrop: 0.05 } } });
    expect(run.findings).toMatchObject([{ kind: 'pass-rate-drop', tag: 'refunds', limit: 0.05 }]);
    expect(run.ratesByTag.refunds).toMatchObject({ cases: 10, base: 1, head: 0.9 });
  });

  it("is confirmed against the record where base can't be run", () => {
    const specs = (now) => cases(100, 1, now, { base: 'recorded', ...record(5) });
    expect(gate(specs(0.85), ANY_CASES).findings).toMatchObject([{ kind: 'pass-rate-drop', confirmed: true }]);
    expect(gate(specs(1)).verdict).toBe('pass');
  });

  it('is confirmed against the record for noisy scores of a small suite', () => {
    const around =
      (mean) =>
      ({ luck }) =>
        scored(mean + (luck - 0.5) / 5);
    const specs = (mean) =>
      cases(6, 1, around(mean), { base: 'recorded', record: { samples: 5, passes: 5, score: 0.85 } });
    expect(gate(specs(0.72)).findings).toMatchObject([{ kind: 'score-drop', confirmed: true }]);
    expect(reds(100, (seed) => gate(specs(0.85), {}, { seed }))).toBeLessThanOrEqual(1);
  });

  it('asks for more against a record that is the best of many runs', () => {
    const lucky = [4, 4, 4, 3, 4, 3].flatMap((passes) => cases(5, 0.6, 0.6, { base: 'recorded', ...record(passes) }));
    const redsAt = (bestOf) => reds(50, (seed) => gate(lucky, ANY_CASES, { seed, bestOf }));
    expect(redsAt(1)).toBeGreaterThan(20);
    expect(redsAt(100)).toBeLessThanOrEqual(2);
  });

  it('says what a small budget could not rule out', () => {
    const run = gate(cases(30, 0.5, 0.5), { ...ANY_CASES, budget: 100 });
    expect(run.verdict).toBe('pass');
    expect(run.unresolved.drop).toBeGreaterThanOrEqual(0.06);
    expect(run.unresolved.budget).toBeGreaterThan(100);
  });

  it('is undecided, not green, where the budget ends on fair evidence of a drop', () => {
    const run = (seed) => gate(cases(50, 0.8, 0.6, record(4)), { ...ANY_CASES, budget: 300 }, { seed });
    const undecided = Array.from({ length: 100 }, (_, seed) => run(seed)).filter(
      ({ verdict }) => verdict === 'undecided',
    );
    expect(undecided.length).toBeGreaterThan(10);
    for (const { doubts } of undecided) expect(doubts).toMatchObject([{ suspected: { kind: 'pass-rate-drop' } }]);
  });

  it('is red on a large drop although suspects used up the budget', () => {
    expect(reds(100, (seed) => gate(cases(30, 1, 0.65, record(5)), { budget: 300 }, { seed }))).toBeGreaterThanOrEqual(
      98,
    );
  });

  it('finds a loss that only flaky cases carry', () => {
    const specs = [...cases(50, 1, 1, record(5)), ...cases(50, 0.6, 0.46, record(3))];
    const limits = { budget: new Budget({}, Array(100).fill(1)).calls, mustRuleOut: true };
    expect(reds(100, (seed) => gate(specs, limits, { seed }))).toBeGreaterThanOrEqual(80);
  });

  it("says what it could not rule out where base can't be run", () => {
    const run = gate(cases(30, 0.6, 0.6, { base: 'recorded', ...record(3) }), { ...ANY_CASES, budget: 20 });
    expect(run.verdict).toBe('pass');
    expect(run.unresolved.budget).toBe(120);
  });

  it('says so too where the budget had no room for more samples than the record has', () => {
    const slipping = ({ index }) => (index === 2 ? 'fail' : 'pass');
    const deployed = { base: 'recorded', ...record(5) };
    const specs = [...cases(5, 1, slipping, deployed), ...cases(15, 1, 1, deployed)];
    const run = gate(specs, { samples: 5, budget: 30 });
    expect(run).toMatchObject({ verdict: 'pass', unresolved: { budget: 572 } });
    expect(gate(specs, { samples: 5 }).unresolved).toBeUndefined();
  });

  it('ends where draws are free', () => {
    expect(gate(cases(30, 0.5, 0.5, { drawCost: 0 })).verdict).toBe('pass');
  });
});

describe('score-drop', () => {
  it.each([2, 30])('blocks a score that fell from 0.95 to 0.72 on %i cases that still pass', (size) => {
    const run = gate(cases(size, scored(0.95), scored(0.72)));
    expect(run.findings).toMatchObject([{ kind: 'score-drop', value: expect.closeTo(0.23), confirmed: true }]);
  });

  it('is undecided on that without a budget', () => {
    expect(gate(cases(30, scored(0.95), scored(0.72)), { budget: 0 }).verdict).toBe('undecided');
  });

  it('passes a judge that only wobbles, at little cost', () => {
    const wobbling = ({ luck }) => scored(0.75 + luck / 5);
    const run = gate(cases(100, wobbling, wobbling));
    expect(run).toMatchObject({ verdict: 'pass', calls: 200 });
  });

  it('holds for a named metric, over the cases that have it', () => {
    const tone = (value) => ({ status: 'pass', metrics: { tone: value } });
    const run = gate([...cases(10, tone(0.9), tone(0.7)), ...cases(90, 1, 1)], {
      metrics: { tone: { maxDrop: 0.1, minPassRate: 0.8 } },
    });
    expect(run.findings).toMatchObject([
      { kind: 'score-drop', metric: 'tone', value: expect.closeTo(0.2) },
      { kind: 'min-pass-rate', metric: 'tone', value: expect.closeTo(0.7) },
    ]);
  });
});

describe('min-pass-rate', () => {
  const passing = (count, total, rest) => [...cases(count, 1, 1, rest), ...cases(total - count, 0, 0, rest)];

  it.each([
    [9, 10],
    [90, 100],
    [900, 1000],
  ])('passes %i of %i at 90%, and is red with one fewer', (count, total) => {
    expect(gate(passing(count, total), { minPassRate: 0.9 }).verdict).toBe('pass');
    expect(gate(passing(count - 1, total), { minPassRate: 0.9 }).findings).toMatchObject([
      { kind: 'min-pass-rate', value: expect.closeTo((count - 1) / total, 9), confirmed: true },
    ]);
  });

  it('is undecided where the gap is too small for the budget', () => {
    expect(gate(passing(8999, 10_000), { minPassRate: 0.9 }).verdict).toBe('undecided');
  });

  it('spares a noisy head that is at the floor, and blocks one well under it', () => {
    const at = (rate) => (seed) => gate(cases(50, rate, rate, { base: 'absent' }), { minPassRate: 0.9 }, { seed });
    expect(reds(300, at(0.9))).toBeLessThanOrEqual(3);
    expect(reds(100, at(0.75))).toBeGreaterThanOrEqual(95);
  });

  it('is not green well under the floor when the budget ends', () => {
    const specs = cases(30, 0.75, 0.75, { base: 'absent' });
    expect(reds(100, (seed) => gate(specs, { minPassRate: 0.9, budget: 300 }, { seed }))).toBeGreaterThanOrEqual(75);
  });

  it('counts one failure against a floor of 100%', () => {
    const once = ({ index }) => (index === 3 ? 'fail' : 'pass');
    const run = gate([...cases(1, 1, once, { tags: ['safety'] }), ...cases(99, 1, 1)], {
      tags: { safety: { minPassRate: 1, samples: 5 } },
    });
    expect(run.findings).toMatchObject([{ kind: 'min-pass-rate', tag: 'safety', confirmed: true }]);
  });

  it('draws an unchanged case only where it has no record', () => {
    const specs = [
      ...cases(1, 1, 1),
      ...cases(1, 0, 0, { base: 'same' }),
      ...cases(1, 1, 1, { base: 'same', ...record(5) }),
    ];
    const run = gate(specs, { minPassRate: 0.9 });
    expect(run.kinds).toEqual(['min-pass-rate']);
    expect(run.batches[0].map(({ subject }) => subject.case).sort()).toEqual(['c0', 'c0', 'c1']);
  });

  it('is all that holds where there is no base', () => {
    const specs = passing(5, 10, { base: 'absent', isNew: true });
    expect(gate(specs)).toMatchObject({ verdict: 'pass', calls: 10 });
    expect(gate(specs).rates).toEqual({ cases: 10, head: 0.5 });
    expect(gate(specs, { minPassRate: 0.6 }).kinds).toEqual(['min-pass-rate']);
  });
});

describe('erosion', () => {
  const frozen = { frozen: { samples: 5, passes: 5 }, frozenWas: 1 };

  it('blocks losses that added up since the baseline', () => {
    const run = gate([...cases(5, 0, 0, frozen), ...cases(95, 1, 1, frozen)]);
    expect(run.findings).toMatchObject([{ kind: 'erosion', value: expect.closeTo(0.05, 9), confirmed: true }]);
  });

  it("passes where the baseline's commit fails them too today", () => {
    expect(gate([...cases(5, 0, 0, { ...frozen, frozenWas: 0 }), ...cases(95, 1, 1, frozen)]).verdict).toBe('pass');
  });

  it('looks at unchanged cases only beside a changed one', () => {
    const eroded = cases(5, 0, 0, { ...frozen, base: 'same' });
    expect(gate(eroded)).toMatchObject({ verdict: 'pass', calls: 0 });
    expect(gate([...eroded, ...cases(5, 1, 1, frozen)]).kinds).toEqual(['erosion']);
  });
});

describe('output-drift', () => {
  const like = (likeness) => ({ status: 'pass', likeness });
  const rambling = ({ index, kind }) => like(kind === 'base' && index === 0 ? 1 : 0.3);
  const limits = { maxOutputDrift: 0.25 };

  it('blocks past the limit, also without checks, and passes at it', () => {
    const drifted = (likeness) => gate(cases(10, like(1), like(likeness), { isChecked: false }), limits);
    expect(drifted(0.7).findings).toMatchObject([
      { kind: 'output-drift', value: expect.closeTo(0.3), confirmed: true },
    ]);
    expect(drifted(0.75)).toMatchObject({ verdict: 'pass', calls: 20 });
  });

  it('leaves out cases that are unstable on base', () => {
    const unstable = cases(30, rambling, like(0.3), record(5));
    expect(gate([...unstable, ...cases(5, like(1), like(1))], limits).verdict).toBe('pass');
    expect(gate([...unstable, ...cases(5, like(1), like(0.5))], limits).findings).toMatchObject([
      { kind: 'output-drift', value: 0.5 },
    ]);
  });

  it('passes where base moved as far since its first answer', () => {
    const moved = ({ kind }) => like(kind === 'base' ? 1 : 0.3);
    expect(gate(cases(10, moved, like(0.3)), limits).verdict).toBe('pass');
  });
});
