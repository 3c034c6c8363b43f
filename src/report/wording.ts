/** What every report of the gate says, as plain text. Each format escapes it in its own way. */

import type { CaseState, Doubt, Rates } from '../decide/decision.ts';
import type {
  CaseReport,
  CaseSide,
  GateFinding,
  GateResult,
  SampleReport,
  SideName,
  YardstickChange,
} from '../gate/result.ts';
import { sum, sumBy } from '../support/numbers.ts';
import { type Messages, messagesIn } from './messages/index.ts';
import { signedPoints } from './numbers.ts';

const NAMES_LISTED = 8;
const ALWAYS_COUNTED: CaseState[] = ['broken', 'fixed', 'flaky'];

export class Wording {
  readonly say: Messages;
  #names?: Map<string, string>;

  constructor(readonly result: GateResult) {
    this.say = messagesIn(result.lang);
  }

  /** Why the verdict is what it is, the main reason first. Never empty. */
  reasons(): string[] {
    const { say, result } = this;
    const { findings, doubts, problems, comparison, unresolved } = result;
    if (problems.length > 0) return [say.notEvaluated];
    const open = findings.filter(({ waiver }) => !waiver);
    const regressions = open.filter(({ kind }) => kind === 'regression');
    // A waiver from the forge has no last day, and is applied only after the rates are taken.
    const waivedCases = findings.filter(({ kind, waiver }) => kind === 'regression' && waiver?.until).length;
    const brittle = this.casesIn('brittle').map((report) => this.caseName(report));
    const reasons = [
      ...(regressions.length > 0 ? [this.#regressed(regressions)] : []),
      ...open.filter(({ kind }) => kind !== 'regression').map((finding) => this.finding(finding)),
      ...doubts.map((doubt) => this.doubt(doubt)),
      ...(open.length < findings.length ? [say.passedByWaiver(findings.length - open.length)] : []),
      ...(waivedCases > 0 ? [say.waivedOutOfRates(waivedCases)] : []),
      ...(unresolved && result.verdict === 'pass' ? [say.unresolved(unresolved)] : []),
      ...(brittle.length > 0 ? [say.brittle(this.list(brittle))] : []),
      ...(comparison === 'none' ? [say.noComparison] : []),
    ];
    if (reasons.length === 0) reasons.push(comparison === 'unchanged' ? say.unchanged : say.passed);
    return [...reasons, ...(result.retired ?? []).map(say.retired)];
  }

  finding(finding: GateFinding): string {
    const { say } = this;
    if ('about' in finding)
      return say.sentence(
        say.findings[finding.kind](this.list(finding.about.map((id) => this.#nameOf(id))), finding),
        [],
      );
    const scopes = (['target', 'tag', 'metric'] as const).filter(
      (scope) => finding[scope] && (scope !== 'target' || this.result.targets.length > 1),
    );
    const notes = [
      ...scopes.map((scope) => `${say.scope[scope]} ${finding[scope]}`),
      ...(finding.confirmed ? [] : [say.unconfirmed]),
    ];
    return say.sentence(
      say.findings[finding.kind]({ ...finding, case: finding.case && this.#nameOf(finding.case) }),
      notes,
    );
  }

  doubt(doubt: Doubt): string {
    return this.say.doubt(
      doubt,
      doubt.kind === 'inconclusive' ? this.finding({ ...doubt.suspected, confirmed: true }) : '',
    );
  }

  /** What to do about the verdict. */
  next(): string | undefined {
    const { say, result } = this;
    if (result.verdict === 'block') return this.command(say.nextOnBlock);
    const step = say.nextOnDoubts(result);
    return step && this.command(step);
  }

  /** Advice that names a command, with the flags of this run. */
  command(advice: string): string {
    const { flags } = this.result;
    return advice.replace(
      /evalatch (waive|blame)/,
      (command, name: 'waive' | 'blame') => command + (flags?.[name] ?? ''),
    );
  }

  side({ name, commit, hasUncommittedEdits }: SideName): string {
    const short = commit?.slice(0, 7);
    const named = [short && name.startsWith(short) ? '' : name, short].filter(Boolean).join(' ');
    return named + (hasUncommittedEdits ? this.say.aside(this.say.uncommitted) : '');
  }

  /** Head less base, with its interval. */
  change(drop: Rates['drop']): string {
    if (!drop || !isMeasured(this.result)) return '';
    const [least, most] = drop.interval;
    return this.say.interval(signedPoints(-drop.estimate), signedPoints(-most), signedPoints(-least));
  }

  counts(): string {
    const { say, result } = this;
    const states = (Object.keys(say.states) as CaseState[]).filter(
      (state) => result.counts[state] > 0 || ALWAYS_COUNTED.includes(state),
    );
    const total = sum(Object.values(result.counts));
    const names = result.comparison === 'none' ? { ...say.states, failing: say.failingAlone } : say.states;
    const parts = states.map((state) => say.stateCount(result.counts[state], names[state]));
    return [...parts, say.ofCases(total)].join(' · ');
  }

  caseName({ name, target }: Pick<CaseReport, 'name' | 'target'>): string {
    return this.result.targets.length > 1 ? name + this.say.aside(target) : name;
  }

  casesIn(...states: CaseState[]): CaseReport[] {
    return this.result.cases.filter(({ state }) => states.includes(state));
  }

  /** The cases that got worse. Where none broke outright, those that lost most. */
  worstCases(): CaseReport[] {
    const broken = this.casesIn('broken', 'suspect', 'brittle');
    if (broken.length > 0 || this.result.verdict === 'pass') return broken;
    const scoreOf = ({ drawn }: CaseSide): number => sumBy(drawn, ({ score = 0 }) => score) / (drawn.length || 1);
    const rateOf = ({ passes, samples }: CaseSide): number => (samples ? passes / samples : 1);
    const lossOf = ({ base, head, drift = 0 }: CaseReport): number =>
      rateOf(base) -
      rateOf(head) +
      (base.drawn.length > 0 ? scoreOf(base) - scoreOf(head) : 0) +
      (this.#has('output-drift') ? drift : 0);
    const isNotable = (report: CaseReport): boolean =>
      lossOf(report) > 0 || (report.state === 'failing' && this.#has('min-pass-rate'));
    return this.casesIn('flaky', 'failing', 'passing')
      .filter(isNotable)
      .sort((a, b) => lossOf(b) - lossOf(a));
  }

  /** Each distinct reason that samples were not graded for, with how many cases it hit. */
  errors(): [reason: string, cases: number][] {
    const counts = new Map<string, number>();
    for (const { base, head, state } of this.result.cases) {
      const failed = [...base.drawn, ...head.drawn].filter(
        ({ status }) => status === 'error' || (status === 'crash' && state === 'ungraded'),
      );
      for (const reason of new Set(failed.map((sample) => sample.reason ?? '')))
        counts.set(reason, (counts.get(reason) ?? 0) + 1);
    }
    return [...counts].sort((a, b) => b[1] - a[1]);
  }

  cutOffCases(): CaseReport[] {
    return this.result.cases.filter(({ head }) => head.drawn.some(({ wasCutOff }) => wasCutOff));
  }

  pairings(): string[] {
    return (this.result.pairings ?? []).map(this.say.pairing);
  }

  yardstickChange(change: YardstickChange): string {
    const { say } = this;
    const values =
      (change.from ?? change.to) === undefined ? '' : `${say.colon}${change.from ?? '–'} → ${change.to ?? '–'}`;
    const notes = [
      change.isLoosening && say.loosened,
      change.authors.length > 0 && say.by(change.authors.join(say.comma)),
    ].filter(Boolean);
    return `${say.yardstickChange(change)}${values}${notes.length > 0 ? say.aside(notes.join(say.comma)) : ''}`;
  }

  list(names: readonly string[]): string {
    const rest = names.length > NAMES_LISTED ? ` ${this.say.more(names.length - NAMES_LISTED)}` : '';
    return names.slice(0, NAMES_LISTED).join(this.say.comma) + rest;
  }

  #regressed(regressions: readonly GateFinding[]): string {
    const { say, result } = this;
    const isConfirmed = regressions.every((finding) => 'confirmed' in finding && finding.confirmed);
    const suspects = isConfirmed ? result.counts.suspect : 0;
    return say.sentence(say.regressed(regressions.length, suspects), isConfirmed ? [] : [say.unconfirmed]);
  }

  #has(kind: GateFinding['kind']): boolean {
    return this.result.findings.some((finding) => finding.kind === kind);
  }

  #nameOf(id: string): string {
    this.#names ??= new Map(this.result.cases.map((report) => [report.id, report.name]));
    return this.#names.get(id) ?? id;
  }
}

/** An ungraded case counts as not passed, so in an outage a drop would be no measure of the change. */
export function isMeasured({ cases, doubts }: GateResult): boolean {
  return cases.length > 0 && !doubts.some(({ kind }) => ['errors', 'base-crashed', 'over-budget'].includes(kind));
}

/** The two samples that show best what happened to a case: base at its best, and head at its worst. */
export function contrast({ base, head }: CaseReport): { base?: SampleReport; head?: SampleReport } {
  const pick = ({ drawn }: CaseSide, ...statuses: string[]) =>
    drawn.find(({ status }) => statuses.includes(status)) ?? drawn[0];
  return { base: pick(base, 'pass'), head: pick(head, 'fail', 'crash') };
}

export function passesOf({ passes, samples }: CaseSide): string {
  return samples > 0 ? `${passes}/${samples}` : '–';
}
