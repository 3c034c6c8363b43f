import { check } from '../gate/check.ts';
import type { CheckOptions } from '../gate/options.ts';
import type { GateResult } from '../gate/result.ts';
import { verdictOf } from '../gate/summarise.ts';
import { writeOutputs } from '../report/files/outputs.ts';
import { messagesIn } from '../report/messages/index.ts';
import { jobEnvironment } from '../support/forge-variables.ts';
import { type LocatedProblem, messageOf } from '../support/problems.ts';
import { connect, detectCi } from './detect.ts';
import { publish } from './publish.ts';
import { type ForgeWaivers, readForgeWaivers } from './waivers.ts';
import { lacksSecrets } from './withheld.ts';

export interface CiCheckOptions extends CheckOptions {
  /** False: leave no comment. */
  comment?: boolean;
}

/**
 * `check` as a CI job runs it: with the waivers on the pull or merge request, and with the verdict published there.
 * What could not be published is a warning, and never changes the verdict. Outside CI it is `check`.
 */
export async function checkInCi(options: CiCheckOptions = {}): Promise<GateResult> {
  const { env = jobEnvironment(), verifiedWaivers = [] } = options;
  const run = detectCi(env);
  if (!run) return check(options);
  const forge = run.repository.token ? connect(run.repository) : undefined;

  let waivers: ForgeWaivers & { failure?: string } = { verified: [], refused: [] };
  if (forge && run.change) {
    const unread = (error: unknown): typeof waivers => ({ ...waivers, failure: messageOf(error) });
    waivers = await readForgeWaivers(forge, run.change.number, run.change.head).catch(unread);
  }
  const result = await check({ ...options, verifiedWaivers: [...verifiedWaivers, ...waivers.verified] });

  const problems =
    run.withheld && lacksSecrets(result, run, env) ? [messagesIn(result.lang).withheld[run.withheld]] : [];
  const warnings = result.verdict === 'pass' ? [] : waiverWarnings(waivers, result);
  if (problems.length + warnings.length > 0) {
    result.problems.push(...problems);
    result.warnings.unshift(...warnings);
    result.verdict = verdictOf(result);
    await writeOutputs(result, options);
  }
  result.warnings.push(...(await publish(result, { run, forge, env, options })));
  return result;
}

function waiverWarnings(waivers: ForgeWaivers & { failure?: string }, { lang }: GateResult): LocatedProblem[] {
  const say = messagesIn(lang);
  const messages = waivers.failure ? [say.waiversUnread(waivers.failure)] : waivers.refused.map(say.waiverRefused);
  return [...new Set(messages)].map((message) => ({ message }));
}
