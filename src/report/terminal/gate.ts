import type { CaseReport, GateResult, SampleReport, SideName } from '../../gate/result.ts';
import { percent } from '../numbers.ts';
import { contrast, passesOf, Wording } from '../wording.ts';
import { blameLines } from './blame.ts';
import { aligned, type Paint, plain, problemLines, type Row, VERDICT_COLORS } from './text.ts';

const CASES_SHOWN = 5;
const LINES_SHOWN = 8;
const ANSWER_SHOWN = 160;

/** Details first and the verdict last, where the eye lands. */
export function gateLines(result: GateResult, paint: Paint): string[] {
  const words = new Wording(result);
  const { say } = words;
  const section = (title: string, lines: string[]): string[] => {
    const rest = lines.length > LINES_SHOWN ? [say.more(lines.length - LINES_SHOWN)] : [];
    return lines.length > 0
      ? [paint('bold', title), ...[...lines.slice(0, LINES_SHOWN), ...rest].map((line) => `  ${plain(line, 500)}`), '']
      : [];
  };
  const worst = words.worstCases();
  const turned = result.cases.filter((report) => report.pivots && report.state === 'passing');
  const waivers = result.waivers.map((waiver) => `${say.waiver(waiver)} – ${say.waiverStatus[waiver.status]}`);
  const waived = result.findings
    .filter(({ waiver }) => waiver)
    .map((finding) => `${say.waived}${say.colon}${words.finding(finding)}`);
  const [reason = '', ...reasons] = words.reasons().map((text) => plain(text, 1000));
  const next = words.next();
  return [
    ...problemLines(result.warnings, 'warning', paint, result.lang),
    ...worst.slice(0, CASES_SHOWN).flatMap((report) => caseLines(report, words, paint)),
    ...(worst.length > CASES_SHOWN
      ? [plain(`✗ ${words.list(worst.slice(CASES_SHOWN).map((report) => words.caseName(report)))}`, 1000), '']
      : []),
    ...blameLines(words, paint),
    ...section(
      say.labels.errors,
      words.errors().map(([text, count]) => `${count} × ${text}`),
    ),
    ...section(
      say.labels.pivots,
      turned
        .slice(0, 3)
        .map((report) => `${words.caseName(report)}${say.colon}${report.pivots?.map(say.pivot).join('; ')}`),
    ),
    ...section(
      say.labels.yardstick,
      result.yardstick.map((change) => words.yardstickChange(change)),
    ),
    ...section(say.labels.pairings, words.pairings()),
    ...section(say.labels.waivers, [...waivers, ...waived]),
    ...aligned(totals(words), paint),
    ...(result.subset ? [plain(say.subset(result.subset.tags.join(say.comma), result.subset.leftOut))] : []),
    '',
    `${paint([VERDICT_COLORS[result.verdict], 'bold'], say.verdict[result.verdict])}  ${reason}`,
    ...reasons.map((text) => `  ${text}`),
    ...(next ? [paint('dim', `  ${next}`)] : []),
  ];
}

function caseLines(report: CaseReport, words: Wording, paint: Paint): string[] {
  const { say } = words;
  const { base, head } = contrast(report);
  const answerOf = (sample: SampleReport | undefined): string | undefined =>
    sample?.answer === undefined
      ? undefined
      : (plain(sample.answer, ANSWER_SHOWN) || say.emptyAnswer) + (sample.wasCutOff ? say.aside(say.cutOff) : '');
  const state = report.state === 'suspect' ? ` ${say.unconfirmed}` : '';
  const rows: Row[] = [
    [say.labels.check, head?.reason && plain(head.reason, 300)],
    [say.labels.base, answerOf(base)],
    [say.labels.head, answerOf(head)],
    [say.labels.change, report.pivots && plain(report.pivots.map(say.pivot).join('; '))],
  ];
  return [
    `${paint('red', '✗')} ${paint('bold', plain(words.caseName(report)))}  ${paint('dim', `${passesOf(report.base)} → ${passesOf(report.head)}${state}`)}`,
    ...aligned(rows, paint).map((line) => `    ${line}`),
    '',
  ];
}

function totals(words: Wording): Row[] {
  const { say, result } = words;
  const { labels } = say;
  const { base, head, baseline, passRate, outputDrift } = result;
  const hasCases = result.cases.length > 0;
  const rated = (rate: number | undefined, side: SideName): string =>
    (hasCases ? percent(rate).padEnd(7) : '') + plain(words.side(side));
  const names = (reports: CaseReport[]): string =>
    plain(words.list(reports.map((report) => words.caseName(report))), 400);
  return [
    [labels.base, base && rated(passRate.base, base)],
    [labels.head, head && rated(passRate.head, head)],
    [labels.baseline, baseline && rated(baseline.passRate, baseline)],
    [
      labels.change,
      [result.passes && say.passes(result.passes), words.change(result.drop)].filter(Boolean).join(' · '),
    ],
    [labels.cases, hasCases ? words.counts() : undefined],
    [labels.fixed, names(words.casesIn('fixed'))],
    [labels.flaky, names(words.casesIn('flaky'))],
    [labels.failing, names(words.casesIn('failing'))],
    [labels.cutOff, names(words.cutOffCases())],
    [labels.drift, outputDrift === undefined ? undefined : percent(outputDrift)],
    [labels.cost, say.usage(result.usage)],
  ];
}
