import { clamp, sumBy } from '../support/numbers.ts';
import { groupBy } from '../support/values.ts';
import type { CaseLog } from './case-log.ts';
import { estimateDrop, intervalOf } from './comparison.ts';
import type { Interval, Rates } from './decision.ts';
import type { Gauge } from './gauges.ts';
import { luckOf } from './luck.ts';
import { PASS } from './measure.ts';
import { byText, type Target } from './question.ts';
import type { DropReading } from './survey.ts';

type Readings = ReadonlyMap<Gauge, DropReading>;

/** Pass rates by the fair samples, or by the fresh pairs where a drop was surveyed. Each case weighs the same. */
export function ratesOf(
  targets: readonly Target[],
  readings: Readings,
  bestOf?: number,
): { rates: Rates; ratesByTag: Record<string, Rates> } {
  const measured = targets.flatMap(({ logs }) =>
    logs.filter((log) => log.isRated && (!log.isSkipped || log.base.record)),
  );
  const compared = measured.filter(({ subject }) => subject.base !== 'absent');
  const logs = compared.length > 0 ? compared : measured;
  const tagged = logs.flatMap((log) => [...new Set(log.subject.tags)].map((tag) => ({ tag, log })));
  const byTag = [...groupBy(tagged, ({ tag }) => tag)].sort(([one], [other]) => byText(one, other));
  const undrawn = targets.flatMap(({ logs }) => logs.filter((log) => log.isRated && log.isSkipped && !log.base.record));
  const undrawnByTag = groupBy(
    undrawn.flatMap(({ subject }) => [...new Set(subject.tags)]),
    (tag) => tag,
  );
  const surveys = [...readings].filter(([{ kind }, { levels }]) => kind === 'pass-rate-drop' && levels);
  const surveysOf = (tag?: string) => surveys.filter(([{ scope }]) => scope.tag === tag).map(([, reading]) => reading);
  const ratesOfTag = (members: readonly CaseLog[], tag?: string): Rates => {
    const unchanged = tag === undefined ? undrawn.length : (undrawnByTag.get(tag)?.length ?? 0);
    const rates = ratesOver(members, [...surveysOf(tag), ...surveysOf()], unchanged, bestOf);
    const isConfirmed = [...readings].some(
      ([{ kind, scope }, { status }]) => kind === 'pass-rate-drop' && scope.tag === tag && status === 'over',
    );
    // The pairs have shown that head is worse, which an interval from the screen alone does not know.
    if (rates.drop && isConfirmed && targets.length === 1)
      rates.drop.interval[0] = clamp(0, rates.drop.interval[0], rates.drop.estimate);
    return rates;
  };
  return {
    rates: ratesOfTag(logs),
    ratesByTag: Object.fromEntries(
      byTag.map(([tag, members]) => [
        tag,
        ratesOfTag(
          members.map(({ log }) => log),
          tag,
        ),
      ]),
    ),
  };
}

/** The drop is over the `unchanged` cases too, as the limit is, although their own rate is not known. */
function ratesOver(
  logs: readonly CaseLog[],
  surveys: readonly DropReading[],
  unchanged: number,
  bestOf?: number,
): Rates {
  const cases = logs.length;
  const rows = logs.map((log) => {
    const head = log.isUngraded ? undefined : log.head.fairLevel(PASS);
    const base = log.subject.base === 'same' ? head : log.base.fairLevel(PASS);
    const fresh = surveys.find(({ levels }) => levels?.has(log))?.levels?.get(log);
    return {
      hasBase: base !== undefined,
      hasHead: head !== undefined,
      isConfirmed: log.ruling === 'broken',
      // An ungraded case stays in the denominator, so an error never raises a rate.
      base: { mean: fresh?.base ?? base?.mean ?? 0, samples: base?.samples ?? 1 },
      head: { mean: fresh?.head ?? head?.mean ?? 0, samples: head?.samples ?? 1 },
    };
  });
  const rate = (side: 'base' | 'head') => clamp(sumBy(rows, (row) => row[side].mean) / cases, 0, 1);
  const rates: Rates = { cases };
  if (rows.some(({ hasBase }) => hasBase)) rates.base = rate('base');
  if (rows.some(({ hasHead }) => hasHead)) rates.head = rate('head');
  if (rates.base === undefined || rates.head === undefined) return rates;

  const total = cases + unchanged;
  const estimate = (rates.base - rates.head) * (cases / total);
  const whole = surveys.find(({ levels }) => levels?.size === cases && logs.every((log) => levels.has(log)));
  // What a confirmed case lost is no noise.
  const { error } = estimateDrop(
    rows.filter(({ isConfirmed }) => !isConfirmed),
    total,
  );
  const [low, high] = whole?.interval ?? intervalOf({ value: estimate, error });
  // An ungraded case may have lost nothing, and a record that is the best of many runs is too high.
  const recorded = logs.map(({ subject }) => subject).filter(({ base }) => base === 'recorded');
  const unknown = sumBy(rows, ({ hasHead, base }) => (hasHead ? 0 : base.mean)) / total + luckOf(recorded, bestOf);
  const interval: Interval = [Math.max(-1, Math.min(low, estimate) - unknown), Math.max(high, estimate)];
  return { ...rates, drop: { estimate, interval } };
}
