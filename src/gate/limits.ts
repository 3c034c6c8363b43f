import type { Finding } from '../decide/decision.ts';
import { exceeds, type Limits } from '../decide/limits.ts';
import type { Baseline } from '../records/baseline.ts';
import type { Budget } from '../run/budget.ts';
import type { GateSettings } from '../suite/gate-settings.ts';

/** A baseline that holds only a pass rate has no cases to pair with, so it is held as a floor, `maxDrop` below it. */
export function limitsOf(gate: GateSettings, budget: Budget, baseline?: Baseline): Limits {
  const floors = [gate.minPassRate, baseline && !baseline.targets ? baseline.passRate / 100 - gate.maxDrop : undefined];
  const set = floors.filter((floor) => floor !== undefined);
  return {
    ...gate,
    minPassRate: set.length > 0 ? Math.max(...set) : undefined,
    budget: budget.calls,
    mustRuleOut: !budget.isCutShort,
  };
}

/** Words a finding against that floor as the erosion that it is, beside one against `minPassRate` if that holds too. */
export function attributeFloor(finding: Finding, { minPassRate, maxDrop }: GateSettings): Finding[] {
  const { kind, tag, metric, value, limit } = finding;
  if (kind !== 'min-pass-rate' || (tag ?? metric) !== undefined || limit === minPassRate) return [finding];
  const erosion: Finding = {
    ...finding,
    kind: 'erosion',
    value: limit + maxDrop - value,
    limit: maxDrop,
    interval: undefined,
  };
  return minPassRate !== undefined && exceeds(minPassRate, value)
    ? [{ ...finding, limit: minPassRate }, erosion]
    : [erosion];
}
