import type { CaseReport, GateResult } from '../../gate/result.ts';
import type { LocatedProblem } from '../../support/problems.ts';
import { percent } from '../numbers.ts';
import { contrast, passesOf, Wording } from '../wording.ts';
import { blameMarkdown } from './blame.ts';
import { code, folded, link, prose, table } from './text.ts';

export interface MarkdownOptions {
  /** In characters. By default the text fits into a comment on GitHub. */
  limit?: number;
  /** The most rows of a list or a table. There are fewer where the limit needs it. */
  rows?: number;
  /** The page that has the full report. */
  reportUrl?: string;
  /** The address of a line in head's files. */
  lineUrl?(file: string, line?: number): string | undefined;
  /** What to do about a blocked change, in Markdown, in place of the usual advice. */
  nextOnBlock?: string;
}

export const MARKS = { pass: '✅', block: '❌', undecided: '⚠️' };
const COMMENT_LIMIT = 64_000;
const ROWS = 10;
const ANSWER_SHOWN = 300;

/** The verdict first, then what it rests on. Every item has a bounded length, so showing fewer always makes it fit. */
export function gateMarkdown(result: GateResult, options: MarkdownOptions = {}): string {
  const words = new Wording(result);
  for (let rows = options.rows ?? ROWS; ; rows = Math.floor(rows / 2)) {
    const text = new GatePage(words, options, rows).text();
    if (text.length <= (options.limit ?? COMMENT_LIMIT) || rows <= 1) return text;
  }
}

class GatePage {
  #isShortened = false;

  constructor(
    private readonly words: Wording,
    private readonly options: MarkdownOptions,
    private readonly rows: number,
  ) {}

  text(): string {
    const { words } = this;
    const { say, result } = words;
    const { labels } = say;
    const blocks = [
      [`## ${MARKS[result.verdict]} evalatch: ${say.verdict[result.verdict]}`],
      [
        ...this.#bullets(words.reasons(), (reason) => prose(reason)),
        ...this.#bullets(result.problems, (problem) => problemText(problem)),
      ],
      [this.#sides()],
      section(say.blame.title, blameMarkdown(words, this.rows, this.options.lineUrl)),
      this.#rates(),
      [result.subset ? prose(say.subset(result.subset.tags.join(say.comma), result.subset.leftOut)) : ''],
      section(labels.worst, this.#casesTable(words.worstCases())),
      section(labels.fixed, this.#casesTable(words.casesIn('fixed'))),
      section(
        labels.errors,
        this.#bullets(words.errors(), ([reason, count]) => `${count} × ${code(reason, 400)}`),
      ),
      section(
        labels.yardstick,
        this.#bullets(result.yardstick, (change) => code(words.yardstickChange(change), 400)),
      ),
      section(
        labels.pairings,
        this.#bullets(words.pairings(), (text) => code(text, 400)),
      ),
      section(labels.waivers, this.#waivers()),
      section(
        say.warnings,
        this.#bullets(result.warnings, (warning) => problemText(warning)),
      ),
      ...this.#asides(),
      [this.#next()],
      [this.#footer()],
    ];
    const paragraphs = blocks.map((lines) => lines.join('\n')).filter(Boolean);
    return `${paragraphs.join('\n\n')}\n`;
  }

  #sides(): string {
    const { words } = this;
    return (['base', 'head', 'baseline'] as const)
      .flatMap((name) => {
        const side = words.result[name];
        return side ? `${words.say.labels[name]} ${code(words.side(side))}` : [];
      })
      .join(' · ');
  }

  /** The tags that fell furthest come first. */
  #rates(): string[] {
    const { words } = this;
    const { labels } = words.say;
    const { passRate, drop, tags, cases } = words.result;
    if (cases.length === 0) return [];
    const byTag = Object.entries(tags)
      .map(([tag, rates]) => ({ name: code(tag), ...rates }))
      .sort((a, b) => (b.drop?.estimate ?? 0) - (a.drop?.estimate ?? 0));
    const rates = this.#table(
      [labels.passRate, labels.base, labels.head, labels.change],
      [{ name: `**${labels.all}**`, ...passRate, drop }, ...byTag],
      (row) => [row.name, percent(row.base), percent(row.head), words.change(row.drop)],
    );
    return [
      ...rates,
      '',
      [words.result.passes && words.say.passes(words.result.passes), words.counts()].filter(Boolean).join(' · '),
    ];
  }

  #casesTable(reports: CaseReport[]): string[] {
    const { labels, states, emptyAnswer, aside } = this.words.say;
    return this.#table([labels.case, labels.check, labels.base, labels.head], reports, (report) => {
      const { base, head } = contrast(report);
      const shown = report.state === 'fixed' ? failedOnBase(report) : { base, head, reason: head?.reason };
      const name = link(
        code(this.words.caseName(report)),
        report.file && this.options.lineUrl?.(report.file, report.line),
      );
      const input = Object.values(report.input).join(' · ');
      const cell = (side: 'base' | 'head'): string => {
        const answer = shown[side]?.answer;
        return `**${passesOf(report[side])}** ${answer === undefined ? '' : code(answer, ANSWER_SHOWN) || emptyAnswer}`;
      };
      const state = report.state === 'suspect' || report.state === 'brittle' ? aside(states[report.state]) : '';
      const inputLine = report.name.includes(input) ? '' : `<br>${code(input, 120)}`;
      return [name + state + inputLine, code(shown.reason ?? '', ANSWER_SHOWN), cell('base'), cell('head')];
    });
  }

  #waivers(): string[] {
    const { words } = this;
    const { say, result } = words;
    const waived = result.findings.filter(({ waiver }) => waiver);
    return [
      ...this.#bullets(result.waivers, (it) => `${code(say.waiver(it), 600)} – ${say.waiverStatus[it.status]}`),
      ...this.#bullets(waived, (finding) => `${say.waived}${say.colon}${prose(words.finding(finding))}`),
    ];
  }

  /** What does not bear on the verdict. */
  #asides(): string[][] {
    const { words } = this;
    const { say } = words;
    const name = (report: CaseReport): string => code(words.caseName(report));
    const aside = (title: string, reports: CaseReport[], text = name): string[] =>
      folded(title + say.aside(reports.length), this.#bullets(reports, text));
    return [
      aside(
        say.labels.pivots,
        words.result.cases.filter(({ pivots }) => pivots),
        (report) => `${name(report)}${say.colon}${code(report.pivots?.map(say.pivot).join('; ') ?? '')}`,
      ),
      aside(say.labels.failing, words.casesIn('failing')),
      aside(say.labels.flaky, words.casesIn('flaky')),
      aside(say.cutOff, words.cutOffCases()),
    ];
  }

  #next(): string {
    const { say, result } = this.words;
    const usual = this.words.next()?.replace(/evalatch waive .*$/s, (command) => code(command, 500));
    const next = (result.verdict === 'block' && this.options.nextOnBlock) || usual;
    return next ? `**${say.labels.next}${say.colon.trim()}** ${next}` : '';
  }

  #footer(): string {
    const { say, result } = this.words;
    const { reportUrl } = this.options;
    return [
      `${say.labels.cost}${say.colon}${prose(say.usage(result.usage))}`,
      result.outputDrift === undefined ? [] : `${say.labels.drift}${say.colon}${percent(result.outputDrift)}`,
      reportUrl ? link(say.fullReport, reportUrl) : this.#isShortened ? say.fullReportHint : [],
    ]
      .flat()
      .join(' · ');
  }

  #bullets<T>(items: readonly T[], textOf: (item: T) => string): string[] {
    return [...items.slice(0, this.rows).map((item) => textOf(item)), ...this.#rest(items)].map((text) => `- ${text}`);
  }

  #table<T>(header: string[], items: readonly T[], cellsOf: (item: T) => string[]): string[] {
    if (items.length === 0) return [];
    return [...table(header, items.slice(0, this.rows).map(cellsOf)), ...this.#rest(items).flatMap((it) => ['', it])];
  }

  #rest({ length }: readonly unknown[]): string[] {
    if (length <= this.rows) return [];
    this.#isShortened = true;
    return [link(this.words.say.more(length - this.rows), this.options.reportUrl)];
  }
}

function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? [`### ${title}`, '', ...lines] : [];
}

function problemText({ file, line, message, fix }: LocatedProblem): string {
  const place = file && `${code(line ? `${file}:${line}` : file)}:`;
  return [place, prose(message), fix && prose(fix)].filter(Boolean).join(' ');
}

/** A fixed case is shown the other way round: base at its worst, and head at its best. */
function failedOnBase(report: CaseReport) {
  const { base: head, head: base } = contrast({ ...report, base: report.head, head: report.base });
  return { base, head, reason: base?.reason };
}
