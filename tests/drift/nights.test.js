import { describe, expect, it } from 'vitest';
import { bestBaseline, broken, namesOnly, simulateNight, spread } from '../../bench/drift/nights.ts';
import { seeded } from '../../bench/verdict/simulate.ts';

/** 60 cases: 39 that pass, 9 that fail and 12 flaky ones. */
const chances = Array.from({ length: 60 }, (_, index) => (index < 39 ? 1 : index < 48 ? 0 : ((index % 9) + 1) / 10));
const world = { chances, judgeNoise: 0.02 };
const nights = (count, run) => Array.from({ length: count }, (_, seed) => run(seeded(seed)));

describe('simulated nights', () => {
  it.each(['changes', 'provider', 'judge'])('name the cause when it is %s', (cause) => {
    for (const harm of [broken(1), spread(10)]) {
      const seen = nights(100, (random) => simulateNight({ ...world, cause, harm }, random));
      expect(seen.filter((night) => namesOnly(cause, night)).length).toBeGreaterThanOrEqual(95);
    }
  });

  it('stay quiet when nothing moved', () => {
    const seen = nights(300, (random) => simulateNight(world, random));
    expect(seen.filter(({ verdict }) => verdict !== 'pass').length).toBeLessThanOrEqual(3);
  });

  it('stay quiet against a baseline that was the luckiest of many', () => {
    const seen = nights(100, (random) =>
      simulateNight(world, random, { baseline: bestBaseline(world, 40, random), bestOf: 40 }),
    );
    expect(seen.filter(({ verdict }) => verdict !== 'pass').length).toBeLessThanOrEqual(1);
  });

  it('blame neither provider nor judge alone once the answers are lost', () => {
    for (const cause of ['provider', 'judge']) {
      const seen = nights(20, (random) =>
        simulateNight({ ...world, cause, harm: broken(2), answersAreLost: true }, random),
      );
      const alarms = seen.filter(({ verdict }) => verdict === 'block');
      expect(alarms.length).toBeGreaterThanOrEqual(18);
      for (const night of alarms) expect(night).toMatchObject({ causes: [], candidates: ['provider', 'judge'] });
    }
  });
});
