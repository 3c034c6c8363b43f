/**
 * A model that is switched off can't answer for base, and the change that replaces it must still get a verdict.
 * The service's own refusal shows that it is gone, so finding out costs no call.
 */

import { singleChecks } from '../checks/check.ts';
import type { Decision } from '../decide/decision.ts';
import type { Provider } from '../providers/provider.ts';
import { caseIn } from '../suite/framing.ts';
import type { Case, Suite } from '../suite/suite.ts';
import { type Gate, planGate } from './gate.ts';
import type { GateResult, RuleFinding } from './result.ts';
import type { Retired } from './retired-judges.ts';

const NOT_FOUND = /\b(404|410)\b/;
/** Some services say so with a 400. */
const REFUSED = /\b(400|404|410)\b|\bNotFoundError\b/;
const SAYS_GONE = [
  /model_not_(found|available)|DeploymentNotFound|(invalid|unknown) model|No endpoints found|模型(不存在|已下线)/i,
  /\b(model|deployment)s?\b.{0,200}(not exist|not found|been deprecated|decommissioned|retired|no longer|end of (its )?life)/i,
  // Anthropic's whole message.
  /\bmodel: claude/,
];

/** The gate planned again, if its run met a retired model that head has replaced. */
export async function withoutRetired(gate: Gate): Promise<Gate | undefined> {
  const found = [...gate.sampler.silent.keys()]
    .flatMap((provider) => rolesOf(provider, gate))
    .filter((it) => isGone(it, gate))
    .filter((it) => !gate.retired.some(({ role, provider }) => role === it.role && provider === it.provider));
  if (found.length === 0) return undefined;
  gate.sampler.resume();
  return planGate(gate, [...gate.retired, ...found]);
}

/** The parts that the provider plays on base, where head has given them to another. */
function rolesOf(provider: Provider, { plan, sides: { base, head }, reference }: Gate): Retired[] {
  if (!base) return [];
  const isIt = ({ kind, lane }: Provider): boolean => kind === 'model' && lane === provider.lane;
  const roles: Retired[] = [];
  if (!plan.entries.some((entry) => entry.head.provider === provider || isIt(entry.head.provider))) {
    const ofBase = plan.entries.find((entry) => entry.base?.provider === provider);
    const entry = ofBase ?? plan.entries.find((it) => reference.frozenProvider(it) === provider);
    if (entry) roles.push({ role: ofBase ? 'model' : 'baseline', provider, successor: entry.head.provider });
  }
  const grades = (suite: Suite): boolean => suite.cases.some((testCase) => judgesIn(suite, testCase).some(isIt));
  const isInPlan = plan.entries.some(({ borrowed }) => judgesIn(borrowed, borrowed.testCase).some(isIt));
  if (isInPlan && (isIt(base.suite.judge) || grades(base.suite)) && !grades(head.suite)) {
    const successor = judgeInPlaceOf(isIt, base.suite, head.suite);
    if (!isIt(successor) && !successor.embeds === !provider.embeds) roles.push({ role: 'judge', provider, successor });
  }
  return roles;
}

function judgesIn({ judge }: Pick<Suite, 'judge'>, testCase?: Case): Provider[] {
  return singleChecks(testCase?.checks ?? []).flatMap((check) => (check.isJudged ? (check.judge ?? judge) : []));
}

/** The one that head gives the same check, or else its suite's. */
function judgeInPlaceOf(isRetired: (judge: Provider) => boolean, base: Suite, head: Suite): Provider {
  if (isRetired(base.judge) && !isRetired(head.judge)) return head.judge;
  for (const testCase of base.cases) {
    const successor = judgesIn(head, caseIn(head, testCase.id))[judgesIn(base, testCase).findIndex(isRetired)];
    if (successor) return successor;
  }
  return head.judge;
}

/** An outage or a wrong key says something else. A bare 404 counts only from the server that the successor is on. */
function isGone({ provider, successor }: Retired, { sampler }: Gate): boolean {
  const serverOf = ({ lane }: Provider): string | undefined => /^https?:\/\/[^\s/]+/.exec(lane)?.[0];
  const sharesServer = provider.kind === 'model' && serverOf(provider) === serverOf(successor);
  const saysGone = (one: Provider): boolean => {
    const { failure, message: said = '' } = sampler.silent.get(one) ?? {};
    if (failure !== 'fatal' && failure !== 'rejected' && failure !== 'crash') return false;
    return (
      (sharesServer && NOT_FOUND.test(said)) || (REFUSED.test(said) && SAYS_GONE.some((words) => words.test(said)))
    );
  };
  return saysGone(provider) && !saysGone(successor);
}

/** What the report says of each retired model, and the finding for those that left head with nothing to meet. */
export function retirementOutcome(
  { retired, plan, reference, sampler }: Gate,
  decision: Decision,
): { retired: GateResult['retired']; findings: RuleFinding[] } {
  const states = new Map(decision.cases.map(({ subject, state }) => [subject, state]));
  const unmet = new Set<string>();
  const reports = new Map<string, NonNullable<GateResult['retired']>[number]>();
  for (const { role, provider, successor } of retired.filter((it) => !sampler.silent.has(it.successor))) {
    const entries = plan.entries.filter(({ base }) => role === 'model' && base?.provider === provider);
    const hasBaseline = entries.some(({ subject }) => subject.record) || reference.isRateOnly;
    // A case that the baseline lacks has lost nothing if head passes it.
    const isUnmet = entries.some(
      ({ subject, borrowed }) =>
        !subject.record &&
        !borrowed.isAdded &&
        subject.isChecked &&
        (!hasBaseline || states.get(subject) !== 'passing'),
    );
    // No calibration can vouch for an embedding model.
    if (isUnmet || role === 'baseline' || provider.embeds) unmet.add(provider.id);
    if (role === 'judge' || (role === 'model' && hasBaseline))
      reports.set(`${role} ${provider.id}`, { role, id: provider.id, successor: successor.id });
  }
  return {
    retired: reports.size > 0 ? [...reports.values()] : undefined,
    findings: unmet.size > 0 ? [{ kind: 'retired-model', about: [...unmet].sort() }] : [],
  };
}
