import { exceeds } from '../../decide/limits.ts';
import { missedLabel } from '../../judge/agreement.ts';
import type { CalibrationResult, Disagreement, JudgeCalibration } from '../../judge/result.ts';
import { sum } from '../../support/numbers.ts';
import { calibration } from '../messages/calibration.ts';
import { messagesIn } from '../messages/index.ts';
import { dollars, percent } from '../numbers.ts';
import { type Item, type Outline, placeOf } from '../outline.ts';

type Words = (typeof calibration)['en'];

export function calibrationOutline(result: CalibrationResult): Outline {
  const { lang, verdict, judges, gold, minAgreement } = result;
  const [say, common] = [calibration[lang], messagesIn(lang)];
  const { labels } = say;
  const cheapest = judges.find(({ id }) => id === result.cheapest);
  const [only] = judges.length === 1 ? judges : [];
  const itemOf = ({ row, line, label, verdict: said, secondVerdict, ...texts }: Disagreement): Item => ({
    text: say.disagreement(
      line ? `${row} (${placeOf({ file: gold.file, line })})` : row,
      say.rulings[label],
      say.rulings[said],
      said !== secondVerdict,
    ),
    details: (['input', 'output', 'rubric', 'reason'] as const).map((name) => [labels[name], texts[name]]),
  });
  return {
    lang,
    command: 'calibrate',
    verdict,
    headline: say.headline[verdict],
    reasons: [
      ...(cheapest ? [(cheapest.usdPerGrade === undefined ? say.best : say.cheapest)(cheapest.id)] : []),
      ...judges.flatMap((judge) => reasonsFor(judge, minAgreement, say)),
    ],
    warnings: result.warnings,
    sections: [
      ...judges.map((it) => ({ title: say.disagreements(graderName(it)), items: it.disagreements.map(itemOf) })),
      { title: labels.judges, table: only ? [] : comparison(judges, say) },
    ],
    totals: [
      ...(only ? figuresOf(only, say) : []),
      [labels.gold, say.gold(gold.file, gold.rows)],
      [labels.record, result.record],
      [common.labels.cost, common.usage(result.usage)],
    ],
    next: { pass: say.nextOnPass, block: say.nextOnFail, undecided: say.nextOnUndecided }[verdict],
  };
}

function figuresOf(judge: JudgeCalibration, { labels, share }: Words): Outline['totals'] {
  const { confusion, falsePasses, falseFails } = judge;
  const unclear = confusion.pass.unclear + confusion.fail.unclear;
  return [
    [labels.judge, `${judge.id} (${judge.fingerprint.slice(0, 8)})`],
    [labels.served, judge.served.join(', ')],
    [labels.agreement, share(judge.agreement)],
    [labels.kappa, kappaOf(judge)],
    [labels.falsePasses, falsePasses ? share(falsePasses) : '–'],
    [labels.falseFails, falseFails ? share(falseFails) : '–'],
    [labels.unclear, unclear > 0 ? String(unclear) : undefined],
    [labels.selfAgreement, share(judge.selfAgreement)],
  ];
}

function comparison(judges: readonly JudgeCalibration[], { labels }: Words): string[][] {
  const header = ['judge', 'agreement', 'kappa', 'falsePasses', 'falseFails', 'selfAgreement', 'price'] as const;
  const rows = judges.map((judge) => [
    `${judge.passes ? '✓' : '✗'} ${graderName(judge)}`,
    `${percent(judge.agreement.rate)} (${judge.agreement.interval.map(percent).join('–')})`,
    kappaOf(judge),
    ...[judge.falsePasses, judge.falseFails, judge.selfAgreement].map((share) => percent(share?.rate)),
    judge.usdPerGrade === undefined ? '–' : dollars(1000 * judge.usdPerGrade),
  ]);
  return [header.map((name) => labels[name]), ...rows];
}

function reasonsFor(judge: JudgeCalibration, bar: number, say: Words): string[] {
  const name = graderName(judge);
  const isEnough = !exceeds(bar, judge.agreement.rate);
  const agrees = say.agrees(name, judge.agreement.rate, bar, isEnough);
  const label = isEnough && missedLabel(judge);
  if (!label) return [agrees];
  const verdicts = judge.confusion[label];
  return [agrees, say.misses(name, say.rulings[label], verdicts[label], sum(Object.values(verdicts)))];
}

export function graderName({ id, rubricPrompt }: Pick<JudgeCalibration, 'id' | 'rubricPrompt'>): string {
  return rubricPrompt ? `${id} (rubricPrompt, ${rubricPrompt})` : id;
}

export function kappaOf({ kappa }: JudgeCalibration): string {
  return kappa?.toFixed(3) ?? '–';
}
