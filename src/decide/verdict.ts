import { sumBy } from '../support/numbers.ts';
import { groupBy } from '../support/values.ts';
import { blindness } from './blind.ts';
import type { CaseLog } from './case-log.ts';
import { compare } from './comparison.ts';
import type { CaseDecision, CaseState, Decision, Doubt, Finding, Interval } from './decision.ts';
import { looksFixed } from './fixes.ts';
import { type Gauge, gaugesOf, toFinding } from './gauges.ts';
import { allowedCases, exceeds, type Limits } from './limits.ts';
import { luckOf } from './luck.ts';
import { PASS } from './measure.ts';
import { byText, hasSomethingToGate, type Question, type Target } from './question.ts';
import { ratesOf } from './rates.ts';
import { allowedRegressions, regressionFinding, ruled, SAMPLES_TO_CONFIRM } from './regressions.ts';
import type { DropReading } from './survey.ts';

/** Everything that was learnt, by drawing or from stored results. */
export interface Inquiry {
  question: Question;
  logs: readonly CaseLog[];
  targets: readonly Target[];
  readings: Map<Gauge, DropReading>;
  /** Nothing can be drawn, so what looks past a limit blocks, marked as unconfirmed. */
  takesValuesAsRecorded?: boolean;
}

export function isBlocked(inquiry: Inquiry): boolean {
  return weigh(inquiry).findings.some((finding) => !inquiry.question.isWaived?.(finding));
}

export function conclude(inquiry: Inquiry): Decision {
  const { question, logs, targets, readings } = inquiry;
  const { limits } = question;
  const counts = (finding: Finding) => !question.isWaived?.(finding);
  const { findings, suspected } = weigh(inquiry);
  const blocks = findings.some(counts);
  // Beside a block, an unconfirmed mean changes nothing, and listing it lets one waiver accept the whole change.
  findings.push(...suspected.filter((finding) => finding.kind !== 'regression' && (blocks || !counts(finding))));

  const rates = ratesOf(targets, readings, question.bestOf);
  const blind = targets.flatMap((target) => blindness(target, readings) ?? []);
  const doubts = errorDoubts(targets, limits);
  if (!hasSomethingToGate(question)) doubts.push({ kind: 'nothing-to-gate' });
  if (blind.some(({ kind }) => kind === 'base-crashed')) doubts.push({ kind: 'base-crashed' });
  if (!blocks) doubts.push(...blind.filter(({ kind }) => kind !== 'base-crashed'));
  if (!blocks && blind.length === 0) {
    const isClear = doubts.length === 0 && !suspected.some(counts);
    const unsettled = (isClear ? dropsLeftOpen(inquiry, rates) : suspected).filter(counts);
    doubts.push(...unsettled.map((one): Doubt => ({ kind: 'inconclusive', suspected: one })));
  }

  const verdict = blocks ? 'block' : doubts.length > 0 ? 'undecided' : 'pass';
  const decision: Decision = { verdict, findings, doubts, ...rates, cases: logs.map(decideCase) };
  const open = [...readings.values()].flatMap(({ unresolved }) => unresolved ?? []);
  const budget = limits.budget + sumBy(open, ({ extraBudget }) => extraBudget);
  if (verdict === 'pass' && open.length > 0)
    decision.unresolved = { drop: Math.max(...open.map(({ drop }) => drop)), budget };
  if (doubts.some(({ kind }) => kind === 'inconclusive')) {
    const forSuspects = sumBy(logs, ({ ruling, subject }) => (ruling === 'suspect' ? subject.drawCost : 0));
    decision.neededBudget = Math.max(2 * limits.budget, budget + SAMPLES_TO_CONFIRM * forSuspects);
  }
  return decision;
}

/** The drops that bar a pass although no test confirmed them: one that is shown past its limit, or not ruled out. */
function dropsLeftOpen(
  { question: { limits, bestOf }, targets, readings }: Inquiry,
  { rates, ratesByTag }: Pick<Decision, 'rates' | 'ratesByTag'>,
): Finding[] {
  const isPast = ({ members, limit }: Gauge, [least = 0]: Interval | [] = []) => {
    const recorded = members.map(({ subject }) => subject).filter(({ base }) => base === 'recorded');
    return exceeds(least, limit + luckOf(recorded, bestOf));
  };
  const open = [...readings].flatMap(([gauge, reading]) => {
    const { status, interval, isOpen } = reading;
    return status === 'within' && (isPast(gauge, interval) || (isOpen && limits.mustRuleOut))
      ? toFinding(gauge, reading)
      : [];
  });
  if (open.length > 0) return open;

  // Reports show the rates over all targets. The one that lost most answers for them.
  const gauges = targets.flatMap((target) => gaugesOf(target, limits)).filter(({ kind }) => kind === 'pass-rate-drop');
  return [...groupBy(gauges, ({ scope }) => scope.tag)].flatMap(([tag, alike]) => {
    const drop = (tag === undefined ? rates : ratesByTag[tag])?.drop;
    if (!drop || !alike.some(({ limit }) => exceeds(drop.interval[0], limit))) return [];
    const worst = alike.toSorted((one, other) => compare(other).value - compare(one).value).slice(0, 1);
    return worst.map((gauge) => toFinding(gauge, { status: 'within', value: drop.estimate, interval: drop.interval }));
  });
}

function weigh({
  question,
  targets,
  readings,
  takesValuesAsRecorded,
}: Inquiry): Record<'findings' | 'suspected', Finding[]> {
  let findings: Finding[] = [];
  const suspected: Finding[] = [];
  for (const target of targets) {
    const isBroken = ({ ruling }: CaseLog) => ruling === 'broken' || (ruling === 'suspect' && takesValuesAsRecorded);
    const broken = target.logs.filter(isBroken);
    const suspects = takesValuesAsRecorded ? [] : ruled(target, 'suspect');
    if (broken.length + suspects.length === 0) continue;
    const allowed = allowedRegressions(target, question.limits);
    const counted = broken.filter(({ isWaived }) => !isWaived).length;
    const listed = broken
      .filter(({ isWaived }) => isWaived || counted > allowed)
      .map((log) => regressionFinding(log, allowed));
    findings = findings.concat(
      listed.sort((one, other) => other.value - one.value || byText(one.case ?? '', other.case ?? '')),
    );
    const [first] = suspects;
    if (first && counted <= allowed && counted + suspects.length > allowed)
      suspected.push(regressionFinding(first, allowed));
  }
  const eroded = new Set<string | undefined>();
  for (const [gauge, reading] of readings) {
    if (reading.status === 'within' || (gauge.kind === 'erosion' && eroded.has(gauge.scope.target))) continue;
    if (gauge.kind === 'erosion' && reading.status === 'over') eroded.add(gauge.scope.target);
    (reading.status === 'over' || takesValuesAsRecorded ? findings : suspected).push(toFinding(gauge, reading));
  }
  return { findings, suspected };
}

/** A case counts if any draw for it errored: the lost sample might have been the one that blocks. */
function errorDoubts(targets: readonly Target[], { maxErrors }: Limits): Doubt[] {
  const over = targets
    .map(({ logs }) => ({
      count: logs.filter((log) => log.errors > 0 || log.isUngraded).length,
      limit: allowedCases(maxErrors, logs.filter(({ subject }) => !subject.isNew || subject.base === 'absent').length),
      isBlind: logs.every((log) => log.isUngraded || log.isSkipped),
    }))
    .filter(({ count, limit, isBlind }) => count > limit || (count > 0 && isBlind));
  if (over.length === 0) return [];
  return [{ kind: 'errors', count: sumBy(over, ({ count }) => count), limit: sumBy(over, ({ limit }) => limit) }];
}

function decideCase(log: CaseLog): CaseDecision {
  const head = log.isSkipped ? { samples: 0, passes: 0 } : log.head.count();
  return { subject: log.subject, state: stateOf(log), base: log.base.count(), head };
}

function stateOf(log: CaseLog): CaseState {
  const { base, head, ruling } = log;
  if (log.isSkipped) return 'skipped';
  if (log.isUngraded) return 'ungraded';
  if (ruling === 'broken' || ruling === 'suspect') return ruling;
  if (looksFixed(log)) return 'fixed';
  const passesOnHead = head.count().passes > 0;
  // The record may be stale: a case that base now fails every time is failing, not flaky.
  if (!passesOnHead && base.all.length > 1 && base.all.every(({ status }) => status !== 'pass')) return 'failing';
  if (base.varies(PASS) || head.varies(PASS)) return 'flaky';
  return passesOnHead ? 'passing' : 'failing';
}
