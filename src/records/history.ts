import * as z from 'zod';
import type { Suite } from '../suite/suite.ts';
import type { Baseline } from './baseline.ts';
import { recordPath } from './paths.ts';
import { readRecord } from './record-file.ts';

const HISTORY_VERSION = 1;

const unit = z.number().min(0).max(1);
const move = z.number().min(-1).max(1);

/** One run of `drift` that reached a verdict. Rates are in [0, 1]; a negative move is a loss. */
const night = z.looseObject({
  /** When it started, which also tells nights apart. */
  at: z.iso.datetime(),
  commit: z.string().optional(),
  isAlarm: z.boolean(),
  /** `changes`, `provider` or `judge`, the largest first. */
  causes: z.array(z.string()),
  passRate: unit,
  /** The baseline that the night was held against: its pass rate on the same cases, and when it was recorded. */
  baseline: z.object({ passRate: unit.optional(), updatedAt: z.string().optional() }).optional(),
  /** The move of the pass rate since that baseline, by cause. */
  split: z.object({ changes: move, provider: move, judge: move, unsplit: move }).optional(),
  tags: z.record(z.string(), unit).optional(),
  /** The ids of the cases that regressed. */
  broken: z.array(z.string()).optional(),
  /** The models that providers said they served, the judge's included. */
  served: z.array(z.string()).optional(),
  /** Its samples were offered as the new baseline. */
  offeredAsBaseline: z.boolean().optional(),
  calls: z.int().min(0),
  costUsd: z.number().min(0),
});

const historyFile = z.object({ formatVersion: z.int(), nights: z.array(night) });

export type Night = z.output<typeof night>;

export function asNight(value: unknown): Night | undefined {
  return night.safeParse(value).data;
}

/** Oldest first. */
export function readHistory(suite: Suite): Night[] {
  return readRecord(suite.workspace, recordPath(suite, 'history'), HISTORY_VERSION, historyFile)?.nights ?? [];
}

/** The runs that the baseline is the best of. A signed lowering starts the count afresh. */
export function contenders(nights: readonly Night[], baseline: Baseline | undefined): number {
  const since = baseline?.lowered?.at ?? '';
  return 1 + nights.filter(({ at, offeredAsBaseline }) => offeredAsBaseline && at > since).length;
}

/** A line for each night, so that a diff shows only the new ones. */
export function historyText(nights: readonly Night[]): string {
  const lines = nights.map((entry) => `    ${JSON.stringify(entry)}`).join(',\n');
  return `{\n  "formatVersion": ${HISTORY_VERSION},\n  "nights": [\n${lines}\n  ]\n}\n`;
}
