import type { GateResult } from '../../../gate/result.ts';
import { isMeasured, Wording } from '../../wording.ts';
import type { Page, Section, TrendPoint } from '../page.ts';
import { caseSection, type Framing } from './compared-cases.ts';
import { culpritsOf, editSections } from './edits.ts';
import { changeSection, rateFigures, tagSection } from './rates.ts';
import { listSection, problemItems, usageFigures, VERDICT_TONES } from './shared.ts';
import { trendSection } from './trend.ts';

export function gatePage(result: GateResult): Page {
  const words = new Wording(result);
  const { say } = words;
  const trend = trendSection(result.history ?? [], say, thisRun(words));
  return comparisonPage(words, { sides: [say.labels.base, say.labels.head] }, trend);
}

/** `more` goes before the list of cases. */
export function comparisonPage(words: Wording, framing: Framing, more: Section[] = []): Page {
  const { result, say } = words;
  const { lang, description, createdAt, verdict, subset } = result;
  return {
    lang,
    description,
    createdAt,
    verdict: { label: say.verdict[verdict], tone: VERDICT_TONES[verdict] },
    reasons: [...words.reasons(), ...(subset ? [say.subset(subset.tags.join(say.comma), subset.leftOut)] : [])],
    culprits: culpritsOf(words),
    next: words.next(),
    subjects: (['base', 'head', 'baseline'] as const).flatMap((side) =>
      result[side] ? { label: say.labels[side], text: words.side(result[side]) } : [],
    ),
    figures:
      result.cases.length + result.usage.calls > 0 ? [...rateFigures(words), ...usageFigures(result.usage, say)] : [],
    sections: [
      ...listSection(say.page.problems, problemItems(result.problems, 'bad')),
      ...listSection(
        say.labels.errors,
        words.errors().map(([text, count]) => ({ text, badge: `${count} ×`, tone: 'warn' })),
      ),
      ...changeSection(words),
      ...tagSection(words, framing.sides),
      ...editSections(words),
      ...waiverSection(words),
      ...listSection(
        say.labels.yardstick,
        result.yardstick.map((change) => ({
          text: words.yardstickChange(change),
          badge: change.file,
          tone: change.isLoosening ? 'warn' : 'quiet',
        })),
      ),
      ...listSection(
        say.labels.pairings,
        words.pairings().map((text) => ({ text })),
      ),
      ...more,
      ...caseSection(words, framing),
      ...listSection(say.warnings, problemItems(result.warnings, 'warn')),
    ],
  };
}

/** A subset's rate is not on the scale of the nightly runs, which take every case. */
function thisRun({ result, say }: Wording): TrendPoint | undefined {
  const { createdAt, passRate, subset, verdict } = result;
  if (passRate.head === undefined || subset || !isMeasured(result)) return undefined;
  return { at: createdAt, rate: passRate.head, label: say.page.thisRun, tone: VERDICT_TONES[verdict] };
}

function waiverSection(words: Wording): Section[] {
  const { result, say } = words;
  return listSection(say.labels.waivers, [
    ...result.waivers.map((waiver) => ({
      text: say.waiver(waiver),
      badge: say.waiverStatus[waiver.status],
      tone: waiver.status === 'applied' ? ('warn' as const) : undefined,
    })),
    ...result.findings
      .filter(({ waiver }) => waiver)
      .map((finding) => ({ text: words.finding(finding), badge: say.waived })),
  ]);
}
