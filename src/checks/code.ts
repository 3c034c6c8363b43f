import { outputValue, providerResponse } from '../providers/answer.ts';
import { TIME_LIMITS_MS, userFunction } from '../providers/code.ts';
import type { Reasons } from '../report/messages/reasons.ts';
import { isScriptPath } from '../suite/scripts.ts';
import type { Workspace } from '../suite/workspace.ts';
import { packageFile } from '../support/package.ts';
import { messageOf, refuse } from '../support/problems.ts';
import { asText, type Fields, getOrAdd, isFields, parseJson } from '../support/values.ts';
import { excerpt, oneLine } from '../text/excerpt.ts';
import type { Assertion, CheckType, Observation, Specimen } from './check.ts';
import { reaches } from './threshold.ts';

type Run = (...args: unknown[]) => Promise<unknown>;

const syntaxChecks = new WeakMap<Workspace, Map<string, Promise<unknown>>>();

function codeCheck(language: 'javascript' | 'python'): CheckType {
  return {
    isCode: true,
    async compile(assertion) {
      const { value, threshold, config, origin, workspace } = assertion;
      const code = typeof value === 'boolean' || typeof value === 'number' ? String(value) : value;
      if (typeof code !== 'string' || !code.trim())
        refuse(origin, `"${language}" needs code or a file:// path as its value.`);
      const timeoutMs = Number(config?.timeout) || undefined;
      const run =
        language === 'python' && !(code.startsWith('file://') && isScriptPath(code.trim()))
          ? await inlinePython(code, assertion, timeoutMs)
          : userFunction(workspace, { value: code, origin: origin.at('value') }, ['output', 'context'], {
              pythonName: 'get_assert',
              timeoutMs,
            }).run;
      const shown = excerpt(oneLine(code), 80);
      return async (specimen) => {
        const result = await run(...codeArguments(specimen, config));
        const isJsonText = language === 'python' && typeof result === 'string';
        const observation = observationOf(isJsonText ? (parseJson(result) ?? result) : result, threshold, specimen.say);
        return { expectation: specimen.say.expect.satisfy(shown), ...observation };
      };
    },
  };
}

export const CODE_CHECKS = { javascript: codeCheck('javascript'), python: codeCheck('python') };

/** `output` and `context`, as all code in a check gets them. */
export function codeArguments({ answer, request, provider, testCase }: Specimen, config?: Fields): [unknown, Fields] {
  const { vars, description, metadata } = testCase;
  const context = {
    vars,
    prompt: request.prompt,
    test: { vars, description, metadata },
    config: config ?? {},
    provider: { id: provider.id, label: provider.label },
    metadata: answer.metadata,
    providerResponse: providerResponse(answer),
  };
  return [outputValue(answer), context];
}

async function inlinePython(
  code: string,
  { workspace, origin }: Assertion,
  timeoutMs = TIME_LIMITS_MS.python,
): Promise<Run> {
  const file = packageFile('assets/python/inline_check.py');
  const call = (name: string, args: unknown[], isInert = false) =>
    workspace.code.call({ file, name, args: [code, ...args], timeoutMs, isInert });
  workspace.runsCode = true;
  // Base's code is not started unless it has to grade.
  if (!workspace.revision) {
    const checked = syntaxChecks.get(workspace) ?? new Map<string, Promise<unknown>>();
    syntaxChecks.set(workspace, checked);
    const fault = await getOrAdd(checked, code, () => call('syntax_error', [], true).catch(messageOf));
    if (fault) refuse(origin.at('value'), `Can't run this Python: ${fault}.`);
  }
  return async (...args) => call('run', [await workspace.code.pathOf(workspace.dir), ...args]);
}

/** Code returns a boolean, a score, or `{ pass, score, reason }`. */
function observationOf(result: unknown, threshold: number | undefined, say: Reasons): Observation {
  if (typeof result === 'boolean') return { holds: result };
  if (typeof result === 'number' && Number.isFinite(result)) {
    return {
      holds: threshold === undefined ? result > 0 : reaches(result, threshold),
      score: result,
      detail: say.saw.score(result),
    };
  }
  // `pass` is a keyword in Python, so a class there names the field `pass_`.
  const {
    pass_,
    pass = pass_,
    score,
    reason,
    named_scores,
    namedScores = named_scores,
  }: Fields = isFields(result) ? result : {};
  if (typeof pass !== 'boolean') {
    throw new Error(
      `it returned ${excerpt(JSON.stringify(result) ?? 'nothing', 80)}, not a boolean, a number or { pass }`,
    );
  }
  const degree = Number.isFinite(score) ? Number(score) : undefined;
  const metrics = Object.entries(Object(namedScores)).filter((entry): entry is [string, number] =>
    Number.isFinite(entry[1]),
  );
  return {
    holds: pass && (degree === undefined || threshold === undefined || reaches(degree, threshold)),
    score: degree,
    detail: reason ? asText(reason) : undefined,
    metrics: Object.fromEntries(metrics),
  };
}
