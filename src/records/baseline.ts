import * as z from 'zod';
import { succeedsAsDefault } from '../providers/models/catalog.ts';
import type { Provider } from '../providers/provider.ts';
import type { Suite } from '../suite/suite.ts';
import { sortKeys } from '../support/values.ts';
import { recordPath } from './paths.ts';
import { readRecord } from './record-file.ts';

export const BASELINE_VERSION = 1;

const unit = z.number().min(0).max(1);

const entry = z
  .object({
    /** Of the request and the target, as in the sample store. */
    key: z.string(),
    /** Of the checks and the judge. Counts are compared only under the same one. */
    grading: z.string(),
    samples: z.int().min(1),
    passes: z.int().min(0),
    score: unit.optional(),
    metrics: z.record(z.string(), unit).optional(),
  })
  .refine(({ samples, passes }) => passes <= samples, 'has more passes than samples');

/** The first four fields alone, as a script of one's own writes them, are a baseline too. */
const baselineFile = z.object({
  formatVersion: z.int().optional(),
  /** In percent. */
  passRate: z.number().min(0).max(100),
  passes: z.number().min(0),
  total: z.number().min(1),
  updatedAt: z.string().optional(),
  commit: z.string().optional(),
  /** The working tree had edits that `commit` lacks. */
  uncommitted: z.boolean().optional(),
  judge: z.object({ id: z.string(), fingerprint: z.string(), served: z.array(z.string()).optional() }).optional(),
  /** Who accepted a result below the one before, and why. */
  lowered: z.object({ by: z.string(), reason: z.string().min(1), from: z.number(), at: z.string() }).optional(),
  targets: z
    .record(z.string(), z.object({ served: z.array(z.string()).optional(), cases: z.record(z.string(), entry) }))
    .optional(),
});

export type BaselineEntry = z.output<typeof entry>;
export type Baseline = z.output<typeof baselineFile>;

export function readBaseline(suite: Suite): Baseline | undefined {
  return readRecord(suite.workspace, recordPath(suite, 'baseline'), BASELINE_VERSION, baselineFile);
}

/** Whether it was graded by the judge that an earlier release took by default. Its counts hold until it is recorded again. */
export function hasFormerDefaultJudge(baseline: Baseline | undefined, judge: Provider): boolean {
  return baseline?.judge !== undefined && succeedsAsDefault(judge.id, baseline.judge.id);
}

/** Sorted, with a line for each case, so that a diff shows which cases moved. */
export function baselineText({ targets = {}, ...summary }: Baseline): string {
  const blocks = Object.entries(sortKeys(targets)).map(([label, { served, cases }]) => {
    const lines = Object.entries(sortKeys(cases)).map(
      ([id, counts]) => `        ${JSON.stringify(id)}: ${JSON.stringify(counts)}`,
    );
    const models = served ? `      "served": ${JSON.stringify(served)},\n` : '';
    return `    ${JSON.stringify(label)}: {\n${models}      "cases": {\n${lines.join(',\n')}\n      }\n    }`;
  });
  return `${JSON.stringify(summary, null, 2).slice(0, -2)},\n  "targets": {\n${blocks.join(',\n')}\n  }\n}\n`;
}

/** A case's entry under a target's label. An id may be any text, `constructor` included. */
export function baselineEntry(baseline: Baseline | undefined, label: string, id: string): BaselineEntry | undefined {
  const cases = baseline?.targets?.[label]?.cases;
  return cases && Object.hasOwn(cases, id) ? cases[id] : undefined;
}
