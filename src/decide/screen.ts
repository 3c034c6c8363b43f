import { repeat } from '../support/values.ts';
import type { CaseLog } from './case-log.ts';
import type { Draw, Drawing } from './evidence.ts';
import { type Gauge, gaugesOf } from './gauges.ts';
import { drawUnbudgeted, type Request, toDraw } from './ledger.ts';
import type { Limits } from './limits.ts';
import { changedTargets, hasSomethingToGate, openLogs, type Question, type Target } from './question.ts';
import { redraws } from './recheck.ts';

/** The draws that `decide` asks for first. Then come at most one redraw of base a case, and the budget. */
export function expectedDraws(question: Question): Draw[] {
  if (!hasSomethingToGate(question)) return [];
  const targets = changedTargets(openLogs(question));
  const gauges = targets.flatMap((target) => gaugesOf(target, question.limits));
  return screenRequests(targets, gauges, question.limits).map(toDraw);
}

/** One head sample for each changed case, and one of base unless its passes are on record. It only raises suspicion. */
export function screen(targets: readonly Target[], gauges: readonly Gauge[], limits: Limits): Drawing<void> {
  return drawUnbudgeted(screenRequests(targets, gauges, limits));
}

function screenRequests(targets: readonly Target[], gauges: readonly Gauge[], limits: Limits): Request[] {
  const neededAnyway = new Set(gauges.flatMap(unmeasuredMembers));
  const firsts = targets
    .flatMap(({ logs }) => logs)
    .filter((log) => log.subject.base !== 'same' || neededAnyway.has(log))
    .flatMap((log) => {
      const samples = Math.max(limits.samples ?? 1, ...log.subject.tags.map((tag) => limits.tags[tag]?.samples ?? 1));
      const bases = log.subject.base === 'runnable' && !log.base.record ? 1 : 0;
      return [...repeat<Request>({ log, kind: 'base' }, bases), ...repeat<Request>({ log, kind: 'head' }, samples)];
    });
  return [...firsts, ...redraws(targets, gauges)];
}

/** Floors and erosion need head's level even on cases that the change leaves alone. */
function unmeasuredMembers({ kind, members }: Gauge): CaseLog[] {
  if (kind !== 'min-pass-rate' && kind !== 'erosion') return [];
  return members.filter(({ head, frozen }) => !head.record && (kind === 'min-pass-rate' || frozen.record));
}
