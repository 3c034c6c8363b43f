import * as z from 'zod';
import { exceeds } from '../decide/limits.ts';
import type { Suite } from '../suite/suite.ts';
import { recordPath } from './paths.ts';
import { readRecord } from './record-file.ts';

const CALIBRATION_VERSION = 1;
export const DEFAULT_MIN_AGREEMENT = 0.8;

const unit = z.number().min(0).max(1);

/** The latest measurement of one judge. Rates are in [0, 1]. */
const entry = z.looseObject({
  id: z.string(),
  /** Where the user's own prompt was set, if the judge was measured with one. */
  rubricPrompt: z.string().optional(),
  fingerprint: z.string(),
  served: z.array(z.string()).optional(),
  passed: z.boolean(),
  agreement: unit,
  interval: z.tuple([unit, unit]).optional(),
  minAgreement: unit.optional(),
  kappa: z.number().optional(),
  falsePassRate: unit.optional(),
  falseFailRate: unit.optional(),
  selfAgreement: unit.optional(),
  gold: z.object({ file: z.string(), rows: z.int().min(1), digest: z.string() }),
  at: z.string(),
});

const calibrationFile = z.object({ formatVersion: z.int(), judges: z.array(entry) });

export type CalibrationEntry = z.output<typeof entry>;

export function readCalibration(suite: Suite): CalibrationEntry[] {
  const path = recordPath(suite, 'calibration');
  return readRecord(suite.workspace, path, CALIBRATION_VERSION, calibrationFile)?.judges ?? [];
}

export function calibrationText(judges: readonly CalibrationEntry[]): string {
  return `${JSON.stringify({ formatVersion: CALIBRATION_VERSION, judges }, null, 2)}\n`;
}

/**
 * The fingerprints whose latest measurement, in either suite's record, is a pass.
 * The bar is that of `rules`, whatever bar the record was made under.
 */
export function calibratedIn(suite: Suite, rules: Suite = suite): Set<string> {
  const bar = rules.gate.minJudgeAgreement ?? DEFAULT_MIN_AGREEMENT;
  const entries = [rules, suite].flatMap(readCalibration).sort((a, b) => a.at.localeCompare(b.at));
  const latest = [...new Map(entries.map((it) => [it.fingerprint, it])).values()];
  // An older record may vouch for a judge that gives every answer one verdict.
  const passing = latest.filter(
    ({ passed, agreement, falsePassRate = 0, falseFailRate = 0 }) =>
      passed && !exceeds(bar, agreement) && Math.max(falsePassRate, falseFailRate) < 0.5,
  );
  return new Set(passing.map(({ fingerprint }) => fingerprint));
}
