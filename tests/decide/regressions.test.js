import { describe, expect, it } from 'vitest';
import { expectedDraws } from '../../src/decide/screen.ts';
import { cases, gate, inState, record, reds, scored } from './suite.js';

const ANY_DROP = { maxDrop: 1 };

describe('the screen', () => {
  it('is all that an unchanged deterministic suite of 100 costs', () => {
    const run = gate([...cases(80, 1, 1), ...cases(20, 0, 0)]);
    expect(run).toMatchObject({ verdict: 'pass', calls: 200, rates: { cases: 100, base: 0.8, head: 0.8 } });
    expect(inState(run, 'failing')).toHaveLength(20);
  });

  it.each([1, 2, 10, 30])('is followed by one more head sample at most on %i deterministic cases', (size) => {
    const run = gate(cases(size, 1, 1));
    expect(run.verdict).toBe('pass');
    expect(run.calls).toBeLessThanOrEqual(3 * size);
  });

  it('draws nothing when no request changed', () => {
    const run = gate(cases(5, 1, 0, { base: 'same' }), { minPassRate: 1 });
    expect(run).toMatchObject({ verdict: 'pass', batches: [] });
    expect(inState(run, 'skipped')).toHaveLength(5);
  });

  it('is what a dry run expects, with more samples for a critical tag', () => {
    const specs = [...cases(2, 1, 1, { tags: ['safety'] }), ...cases(3, 1, 1, record(5))];
    const run = gate(specs, { tags: { safety: { samples: 5 } } });
    expect(expectedDraws(run.question)).toEqual(run.batches[0]);
    expect(run.batches[0]).toHaveLength(2 + 2 * 5 + 3);
  });
});

describe('regressions', () => {
  it('names both cases of a suite of two', () => {
    const run = gate(cases(2, 1, 0));
    expect(run.verdict).toBe('block');
    expect(inState(run, 'broken')).toEqual(['c0', 'c1']);
    expect(run.findings[0]).toEqual({
      kind: 'regression',
      target: 'app',
      case: 'c0',
      value: 1,
      limit: 0,
      confirmed: true,
    });
  });

  it('confirms a handful of 13 and lists the rest', () => {
    const run = gate([...cases(13, 1, 0), ...cases(7, 1, 1)]);
    expect(inState(run, 'broken')).toHaveLength(5);
    expect(inState(run, 'suspect')).toHaveLength(8);
    expect(run.kinds).toContain('pass-rate-drop');
    expect(run.batches.length).toBeLessThanOrEqual(7);
  });

  it.each([{ count: 0 }, { share: 0.1 }])('blocks 10,000 broken cases cheaply with %o allowed', (maxRegressions) => {
    const run = gate(cases(10_000, 1, 0), { maxRegressions });
    expect(run.verdict).toBe('block');
    expect(run.calls).toBeLessThan(20_300);
  });

  it('spends a small budget on one case', () => {
    expect(gate(cases(20, 1, 0), { budget: 30 }).verdict).toBe('block');
  });

  it.each([0, 1, 5, 12])('is undecided on a broken case with a budget of %i', (budget) => {
    const run = gate([...cases(1, 1, 0), ...cases(99, 1, 1)], { budget });
    expect(run.verdict).toBe('undecided');
    expect(run.doubts).toMatchObject([{ kind: 'inconclusive', suspected: { kind: 'regression', case: 'c0' } }]);
    expect(run.calls).toBeLessThanOrEqual(200 + budget);
  });

  it('counts a score that lost over half, and not one that lost half', () => {
    const suite = (score) => [...cases(1, scored(0.9), scored(score)), ...cases(40, scored(0.9), scored(0.9))];
    expect(gate(suite(0.4)).findings).toMatchObject([{ kind: 'regression', case: 'c0', value: expect.closeTo(0.5) }]);
    expect(gate(suite(0.45)).verdict).toBe('pass');
  });

  it('holds a new case to it, and keeps new cases out of rates and shares', () => {
    const padding = cases(100, 1, 1, { isNew: true });
    expect(gate([...cases(1, 1, 0, { isNew: true }), ...cases(9, 1, 1)])).toMatchObject({
      kinds: ['regression'],
      rates: { cases: 9, head: 1 },
    });
    expect(gate([...cases(1, 0, 0, { isNew: true }), ...cases(9, 1, 1)]).verdict).toBe('pass');
    const limits = { ...ANY_DROP, maxRegressions: { share: 0.1 } };
    expect(gate([...cases(1, 1, 0), ...cases(9, 1, 1), ...padding], limits).verdict).toBe('pass');
    expect(gate([...cases(2, 1, 0), ...cases(8, 1, 1), ...padding], limits).verdict).toBe('block');
  });

  it('allows as many as are fixed under `net`', () => {
    const run = (fixed) =>
      gate([...cases(3, 1, 0), ...cases(fixed, 0, 1), ...cases(50, 1, 1)], { ...ANY_DROP, maxRegressions: 'net' });
    expect(run(3).verdict).toBe('pass');
    expect(inState(run(3), 'fixed')).toHaveLength(3);
    expect(run(2).findings).toMatchObject([{ limit: 2 }, { limit: 2 }, { limit: 2 }]);
  });

  it('takes no lucky sample for a fix under `net`', () => {
    const specs = [...cases(1, 1, 0), ...cases(10, 0.5, 0.5), ...cases(30, 1, 1)];
    expect(reds(200, (seed) => gate(specs, { ...ANY_DROP, maxRegressions: 'net' }, { seed }))).toBeGreaterThan(190);
  });

  it('clears a case that base fails too since its record was made', () => {
    const run = gate([...cases(5, 0, 0, record(5)), ...cases(45, 1, 1, record(5))]);
    expect(run).toMatchObject({ verdict: 'pass', rates: { base: 0.9, head: 0.9 } });
    expect(inState(run, 'failing')).toHaveLength(5);
  });

  it("confirms by an exact test where base can't be run", () => {
    const deployed = { base: 'recorded', ...record(5) };
    const run = gate([...cases(1, 1, 0, deployed), ...cases(99, 1, 1, deployed)]);
    expect(run.findings).toMatchObject([{ kind: 'regression', case: 'c0', confirmed: true }]);
    expect(run.batches.flat().every(({ kind }) => kind === 'head')).toBe(true);
  });

  it('confirms a break although the record has a failure and head a rare pass', () => {
    const rarely = ({ index }) => (index % 50 === 30 ? 'pass' : 'fail');
    const others = cases(99, 1, 1, { base: 'recorded', ...record(5) });
    const run = gate([...cases(1, 1, rarely, { base: 'recorded', ...record(4) }), ...others]);
    expect(run.findings).toMatchObject([{ kind: 'regression', case: 'c0', confirmed: true }]);
  });

  it('confirms against a record that a score was halved, although the case still passes', () => {
    const deployed = { base: 'recorded', record: { samples: 5, passes: 5, score: 0.92 } };
    const low = ({ index }) => scored(index === 10 ? 0.6 : 0.3);
    const run = gate([...cases(1, 1, low, deployed), ...cases(49, 1, scored(0.92), deployed)]);
    expect(run.findings).toMatchObject([{ kind: 'regression', case: 'c0', confirmed: true }]);
  });

  it('is undecided where the record is too thin for that test', () => {
    const deployed = { base: 'recorded', ...record(1, 1) };
    expect(gate([...cases(1, 1, 0, deployed), ...cases(99, 1, 1, deployed)]).verdict).toBe('undecided');
  });
});

describe('waivers', () => {
  const waiving = (...ids) => ({ isWaived: (finding) => finding.kind === 'regression' && ids.includes(finding.case) });

  it('list the finding, leave the case out of the mean, and cover no other', () => {
    const specs = [...cases(2, 1, 0), ...cases(8, 1, 1)];
    const both = gate(specs, {}, waiving('c0', 'c1'));
    expect(both).toMatchObject({ verdict: 'pass', kinds: ['regression', 'regression'], rates: { cases: 8, head: 1 } });
    expect(gate(specs, {}, waiving('c0')).verdict).toBe('block');
  });

  it('make the same job pass once every finding and suspect is accepted', () => {
    const specs = [...cases(13, 1, 0), ...cases(30, scored(0.9), scored(0.8)), ...cases(7, 0, 0)];
    const limits = { minPassRate: 0.9 };
    const first = gate(specs, limits);
    const accepted = new Set([
      ...first.findings.map((finding) => `${finding.kind} ${finding.case}`),
      ...inState(first, 'suspect').map((id) => `regression ${id}`),
    ]);
    const isWaived = (finding) => accepted.has(`${finding.kind} ${finding.case}`);
    expect([first.verdict, gate(specs, limits, { isWaived }).verdict]).toEqual(['block', 'pass']);
  });
});
