import * as z from 'zod';
import { isBlank, withOutput } from '../providers/answer.ts';
import { type UserFunction, userFunction } from '../providers/code.ts';
import { withFiles, withScriptResults } from '../providers/files.ts';
import { judgeIn, loadEmbedder, loadJudge } from '../providers/judges.ts';
import type { Provider } from '../providers/provider.ts';
import { namesInTags } from '../suite/cases/turns.ts';
import { itemsOf, type Written } from '../suite/documents.ts';
import { isScriptPath } from '../suite/scripts.ts';
import { fillOrRefuse, renderDeep } from '../suite/template.ts';
import type { Workspace } from '../suite/workspace.ts';
import { sumBy } from '../support/numbers.ts';
import { InputError, messageOf, type Origin, Problems, refuse } from '../support/problems.ts';
import { validate } from '../support/validate.ts';
import { asText, type Fields, fingerprint } from '../support/values.ts';
import { checkTypeOf } from './catalog.ts';
import { type Assertion, type Check, type CheckType, type Observer, type Specimen, Ungradable } from './check.ts';
import { codeArguments } from './code.ts';
import { expectsNothing } from './grade.ts';
import { judgeFingerprint } from './judge-fingerprint.ts';

const commonFields = z.strictObject({
  type: z.string(),
  threshold: z.number().optional(),
  weight: z.number().min(0).optional(),
  metric: z.string().optional(),
  config: z.record(z.string(), z.unknown()).optional(),
  description: z.string().optional(),
});
export const assertionFields = commonFields.extend({
  value: z.unknown().optional(),
  provider: z.unknown().optional(),
  rubricPrompt: z.unknown().optional(),
  transform: z.string().optional(),
  contextTransform: z.string().optional(),
});
const setFields = commonFields.extend({ assert: z.array(z.unknown()).min(1, 'needs at least one check') });

export interface CheckSetting {
  workspace: Workspace;
  vars: Fields;
  /** The judge that the case names. */
  judge?: Written;
  /** The `options` of the case, then of `defaultTest`. */
  options?: Written<Fields>[];
  /** The variables that will hold the answers of earlier cases. */
  storedNames?: string[];
}

/** Works a check's key out when it is asked for. A getter on each check would cost far more memory. */
class Keyed {
  readonly #others: unknown[];
  #key?: string;

  constructor(
    readonly written: Fields,
    others: unknown[],
  ) {
    this.#others = others;
  }

  get key(): string {
    this.#key ??= fingerprint([{ ...this.written, description: undefined }, ...this.#others]);
    return this.#key;
  }
}

export async function compileCheck(entry: Written, setting: CheckSetting, inheritedConfig?: Fields): Promise<Check> {
  if (Object(entry.value).type === 'assert-set') return compileSet(entry, setting, inheritedConfig);
  const { origin } = entry;
  const { workspace, vars } = setting;
  const { provider, ...written } = validate(assertionFields, entry.value, origin);
  const checkType = checkTypeOf(written.type, origin);
  for (const name of ['rubricPrompt', 'contextTransform'] as const) {
    if (written[name] !== undefined && !checkType.takes?.includes(name))
      refuse(origin.at(name), `"${written.type}" takes no ${name}.`);
  }

  const code = (name: 'value' | 'transform' | 'contextTransform'): UserFunction | undefined =>
    written[name] === undefined
      ? undefined
      : userFunction(workspace, { value: written[name], origin: origin.at(name) }, ['output', 'context'], {
          pythonName: name === 'value' ? 'get_assert' : undefined,
        });
  const isScript =
    typeof written.value === 'string' && written.value.startsWith('file://') && isScriptPath(written.value.trim());
  const script = isScript ? code('value') : undefined;
  const [transform, contextTransform] = [code('transform'), code('contextTransform')];
  const { storedNames = [] } = setting;
  const usesStored = storedNames.length > 0 && namesInTags(asText(written.value), storedNames).length > 0;
  if (!script && !usesStored)
    written.value = fill(withFiles(workspace, { value: written.value, origin }), setting, origin.at('value'));
  if (written.metric) written.metric = String(fill(written.metric, setting, origin.at('metric')));
  if (inheritedConfig) written.config = { ...inheritedConfig, ...written.config };
  const judge = checkType.isJudged
    ? await judgeFor(checkType, { value: provider, origin: origin.at('provider') }, setting)
    : undefined;
  const taken = checkType.takes && (await optionsFor(checkType, { value: written, origin }, setting));
  const options = taken && Object.fromEntries([...taken].map(([name, { value }]) => [name, value]));

  const type = written.type.replace(/^not-/, '');
  const isNegated = type !== written.type;
  // A literal that starts with a spread would get a hidden class of its own, which is slow for many cases.
  const assertion = Object.assign({}, written, options, {
    value: written.value,
    type,
    isNegated,
    vars,
    contextTransform,
    origin,
    workspace,
  });
  const lateValue = usesStored
    ? ({ testCase }: Specimen) => fill(written.value, { ...setting, vars: testCase.vars }, origin)
    : script && !checkType.isCode && ((specimen: Specimen) => script.run(...codeArguments(specimen, written.config)));
  const observe = lateValue ? withLateValue(lateValue, checkType, assertion) : await checkType.compile(assertion);

  const extras = [transform?.key, contextTransform?.key, options];
  return Object.assign(new Keyed(written, [script?.key, judge && judgeFingerprint(judge), extras]), {
    type: written.type,
    weight: written.weight ?? 1,
    metric: written.metric,
    isNegated,
    isJudged: checkType.isJudged ?? false,
    judgeCalls: checkType.isJudged ? (checkType.judgeCalls?.(written.value) ?? 1) : 0,
    judge,
    rubricPrompt: taken?.get('rubricPrompt'),
    method: transform || contextTransform ? withTransforms(observe, written, transform, contextTransform) : observe,
  });
}

async function compileSet({ value, origin }: Written, setting: CheckSetting, inheritedConfig?: Fields): Promise<Check> {
  const { assert, ...written } = validate(setFields, value, origin);
  const config = written.config ? { ...inheritedConfig, ...written.config } : inheritedConfig;
  const problems = new Problems();
  const checks = await problems.each(itemsOf({ value: assert, origin: origin.at('assert') }), (entry) =>
    compileCheck(entry, setting, config),
  );
  problems.throwIfAny();
  return {
    type: written.type,
    written: { ...written, assert: checks.map((check) => check.written) },
    get key() {
      return fingerprint([{ ...written, description: undefined }, checks.map(({ key }) => key)]);
    },
    weight: written.weight ?? 1,
    metric: written.metric,
    isNegated: false,
    isJudged: checks.some(({ isJudged }) => isJudged),
    judgeCalls: sumBy(checks, ({ judgeCalls }) => judgeCalls),
    method: { checks, threshold: written.threshold },
  };
}

/** `undefined` where the suite's judge is to grade. */
async function judgeFor({ embeds }: CheckType, own: Written, setting: CheckSetting): Promise<Provider | undefined> {
  const { workspace, judge, options = [] } = setting;
  if (embeds)
    return loadEmbedder(
      workspace,
      own,
      options.flatMap((entry) => optionIn(entry, 'provider')),
    );
  return own.value ? loadJudge(workspace, own) : judge && judgeIn(workspace, judge);
}

/** The settings that a check takes from itself, else from its case, else from `defaultTest`. */
async function optionsFor(
  { takes = [] }: CheckType,
  own: Written<Fields>,
  setting: CheckSetting,
): Promise<Map<string, Written>> {
  const { workspace, options = [] } = setting;
  const found = new Map<string, Written>();
  for (const name of takes.filter((it) => it !== 'contextTransform')) {
    const [nearest] = [own, ...options].flatMap((entry) => optionIn(entry, name));
    if (!nearest) continue;
    const value = await withScriptResults(workspace, { ...nearest, value: withFiles(workspace, nearest) });
    found.set(name, { ...nearest, value });
  }
  return found;
}

function optionIn({ value, origin }: Written<Fields>, name: string): Written[] {
  return value[name] ? [{ value: value[name], origin: origin.at(name) }] : [];
}

/** For a value that a script gives, or that holds an earlier answer. */
function withLateValue(
  valueFor: (specimen: Specimen) => unknown,
  checkType: CheckType,
  assertion: Assertion,
): Observer {
  return async (specimen) => {
    const observe = await blamingTheAnswer('working out its value', async () =>
      checkType.compile({ ...assertion, value: await valueFor(specimen) }),
    );
    return observe(specimen);
  };
}

/** Both transforms get the provider's answer, so one can pick the text and the other the sources. */
function withTransforms(
  observe: Observer,
  written: Fields,
  transform?: UserFunction,
  contextTransform?: UserFunction,
): Observer {
  return async (specimen: Specimen) => {
    const args = codeArguments(specimen);
    const answer =
      transform &&
      (await blamingTheAnswer('its transform', async () => withOutput(specimen.answer, await transform.run(...args))));
    if (answer && isBlank(answer) && !expectsNothing(written)) {
      // The outcome that fails it, with or without `not-`.
      return { holds: String(written.type).startsWith('not-'), detail: specimen.say.noAnswer.transformed };
    }
    const context =
      contextTransform && (await blamingTheAnswer('its contextTransform', () => contextTransform.run(...args)));
    return observe({ ...specimen, answer: answer ?? specimen.answer, context });
  };
}

/** Code that reads the answer fails on an answer of the wrong shape, which is no fault of a judge. */
async function blamingTheAnswer<T>(subject: string, step: () => Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new Ungradable('crash', `${subject} failed: ${messageOf(error)}`);
  }
}

function fill(value: unknown, { vars, workspace }: CheckSetting, origin: Origin): unknown {
  return fillOrRefuse(origin, () => renderDeep(value, vars, workspace.env));
}
