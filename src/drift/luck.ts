import type { Limits, ScopeLimits } from '../decide/limits.ts';
import { luckOf } from '../decide/luck.ts';
import type { Observed } from './evidence.ts';

/**
 * A baseline that only ever rises ends up as the luckiest of its nights, and an ordinary night then looks like a drop.
 * So each limit on a drop grows by the luck to expect, which is nothing where no case is flaky.
 */
export function withRoomForLuck(limits: Limits, all: readonly Observed[], bestOf: number): Limits {
  const widened = <Scope extends ScopeLimits>(scope: Scope, tag?: string): Scope => {
    const subjects = all.map(({ subject }) => subject).filter(({ tags }) => tag === undefined || tags.includes(tag));
    return scope.maxDrop === undefined ? scope : { ...scope, maxDrop: scope.maxDrop + luckOf(subjects, bestOf) };
  };
  const tags = Object.entries(limits.tags).map(([tag, own]) => [tag, widened(own, tag)]);
  return { ...widened(limits), tags: Object.fromEntries(tags) };
}
