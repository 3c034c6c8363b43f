import type { Interval } from '../decide/decision.ts';
import { clamp, sum, sumBy } from '../support/numbers.ts';
import type { Agreement, Label, Ruling, Share } from './result.ts';

/** A gold label, and what the judge said when it was asked twice. */
export interface Judged {
  label: Label;
  verdict: Ruling;
  secondVerdict: Ruling;
}

export const LABELS = ['pass', 'fail'] as const;
const Z_95 = 1.959964;

/** Of at least one row. The first verdict is the one that is held against the label. */
export function agreementOf(rows: readonly Judged[]): Agreement {
  const confusion = { pass: { pass: 0, fail: 0, unclear: 0 }, fail: { pass: 0, fail: 0, unclear: 0 } };
  for (const { label, verdict } of rows) confusion[label][verdict]++;
  const labelled = (label: Label): number => sum(Object.values(confusion[label]));
  const agreement = shareOf(confusion.pass.pass + confusion.fail.fail, rows.length);
  const byChance = sumBy(LABELS, (it) => labelled(it) * (confusion.pass[it] + confusion.fail[it])) / rows.length ** 2;
  const mistaken = (label: Label, verdict: Label): Share | undefined =>
    labelled(label) > 0 ? shareOf(confusion[label][verdict], labelled(label)) : undefined;
  return {
    agreement,
    kappa: byChance < 1 ? (agreement.rate - byChance) / (1 - byChance) : undefined,
    falsePasses: mistaken('fail', 'pass'),
    falseFails: mistaken('pass', 'fail'),
    selfAgreement: shareOf(rows.filter((row) => row.verdict === row.secondVerdict).length, rows.length),
    confusion,
  };
}

/**
 * The label, if any, on whose rows the judge is right at most half the time. Agreement alone can't tell: where most
 * answers are good, a judge that passes everything agrees with most labels.
 */
export function missedLabel({ confusion }: Pick<Agreement, 'confusion'>): Label | undefined {
  return LABELS.findLast((label) => 2 * confusion[label][label] <= sum(Object.values(confusion[label])));
}

function shareOf(count: number, of: number): Share {
  return { rate: count / of, count, of, interval: wilson(count, of) };
}

/** Wilson's score interval, which stays honest near 100% and on few rows. */
function wilson(count: number, of: number): Interval {
  const square = Z_95 ** 2;
  const centre = (count + square / 2) / (of + square);
  const reach = (Z_95 * Math.sqrt((count * (of - count)) / of + square / 4)) / (of + square);
  return [clamp(centre - reach, 0, count / of), clamp(centre + reach, count / of, 1)];
}
