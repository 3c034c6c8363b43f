import type { CalibrationResult, JudgeCalibration, Share } from '../../../judge/result.ts';
import { calibration } from '../../messages/calibration.ts';
import { type Messages, messagesIn } from '../../messages/index.ts';
import { percent } from '../../numbers.ts';
import { calibrationOutline, graderName, kappaOf } from '../../outlines/calibration.ts';
import type { Figure, Page, Section } from '../page.ts';
import { listSection, problemItems, usageFigures, VERDICT_TONES } from './shared.ts';

type Words = (typeof calibration)['en'];

export function calibrationPage(result: CalibrationResult): Page {
  const { lang, createdAt, verdict, judges, gold, record } = result;
  const [say, common] = [calibration[lang], messagesIn(lang)];
  const { headline, reasons, next, sections } = calibrationOutline(result);
  const [only] = judges.length === 1 ? judges : [];
  const tables = sections.flatMap((section): Section[] => {
    const [header, ...rows] = 'table' in section ? section.table : [];
    return header ? [{ kind: 'table', title: section.title, header, rows }] : [];
  });
  const disagreements = sections.flatMap((section) =>
    listSection(section.title, 'items' in section ? section.items : []),
  );
  return {
    lang,
    command: 'calibrate',
    createdAt,
    verdict: { label: headline, tone: VERDICT_TONES[verdict] },
    reasons,
    next,
    subjects: [
      { label: say.labels.gold, text: say.gold(gold.file, gold.rows) },
      ...(only?.served.length ? [{ label: say.labels.served, text: only.served.join(', ') }] : []),
      ...(record ? [{ label: say.labels.record, text: record }] : []),
    ],
    figures: [...(only ? figuresOf(only, say, common) : []), ...usageFigures(result.usage, common)],
    sections: [
      ...tables,
      ...judges.map((judge) => confusionOf(judge, say, common)),
      ...disagreements,
      ...listSection(common.warnings, problemItems(result.warnings, 'warn')),
    ],
  };
}

function figuresOf(judge: JudgeCalibration, { labels }: Words, { page }: Messages): Figure[] {
  const figure = (label: string, share?: Share): Figure => ({
    label,
    value: percent(share?.rate),
    note: share && page.between(...share.interval),
  });
  return [
    { ...figure(labels.agreement, judge.agreement), tone: judge.passes ? undefined : 'bad' },
    { label: labels.kappa, value: kappaOf(judge) },
    figure(labels.falsePasses, judge.falsePasses),
    figure(labels.falseFails, judge.falseFails),
    figure(labels.selfAgreement, judge.selfAgreement),
  ];
}

function confusionOf({ confusion, ...judge }: JudgeCalibration, { rulings }: Words, { page }: Messages): Section {
  const verdicts = ['pass', 'fail', 'unclear'] as const;
  const rows = (['pass', 'fail'] as const).map((label) => [
    page.labelled(rulings[label]),
    ...verdicts.map((ruling) => {
      const count = confusion[label][ruling];
      return {
        text: String(count),
        tone: count === 0 ? ('quiet' as const) : ruling === label ? undefined : ('bad' as const),
      };
    }),
  ]);
  return {
    kind: 'table',
    title: graderName(judge),
    header: ['', ...verdicts.map((ruling) => page.judged(rulings[ruling]))],
    rows,
    isHalf: true,
  };
}
