import pMap from 'p-map';
import { SharedChecks } from '../../checks/shared.ts';
import { userFunction } from '../../providers/code.ts';
import type { SharedJudges } from '../../providers/judges.ts';
import { sumBy } from '../../support/numbers.ts';
import { refuse } from '../../support/problems.ts';
import { asText, type Fields, fingerprint, groupBy, isScalar } from '../../support/values.ts';
import { excerpt, oneLine } from '../../text/excerpt.ts';
import type { Written } from '../documents.ts';
import type { Case, Framing, WrittenVars } from '../suite.ts';
import type { Workspace } from '../workspace.ts';
import { choicesOf, combinationsOf, countOf } from './expansion.ts';
import type { CaseSpec } from './shapes.ts';
import { requireFewEnough } from './sources.ts';
import { linkTurns } from './turns.ts';
import { resolveVars } from './variables.ts';
import type { WrittenCases } from './written.ts';

export interface LoadedCases {
  cases: Case[];
  defaultVars: WrittenVars[];
  defaultFraming: Framing;
  judge: SharedJudges;
}

/** A variable's script may wait on a search or a database. */
const CASES_AT_ONCE = 8;

/** `extraVars` are over `defaultTest`'s, and under a case's own. */
export async function loadCases(
  workspace: Workspace,
  { specs, defaults, judges }: WrittenCases,
  extraVars?: WrittenVars,
): Promise<LoadedCases> {
  const { problems } = workspace;
  const defaultVars = [defaults && varsOf(defaults), extraVars].filter((layer) => layer !== undefined);
  const shared = defaults && { ...defaults, vars: { ...defaults.vars, ...extraVars?.values } };

  const checks = new SharedChecks();
  let storedNames: string[] = [];

  async function build({ spec, chosen }: { spec: CaseSpec; chosen?: Fields }): Promise<Case> {
    const { origin, description } = spec;
    const written = varsOf(spec, chosen, storedNames);
    const { storeOutputAs } = spec.options;
    if (storeOutputAs) storedNames = [...new Set([...storedNames, storeOutputAs])];
    const vars = await resolveVars(workspace, [...defaultVars, written]);
    const inherited = spec.options.disableDefaultAsserts ? [] : (defaults?.assertions ?? []);
    const options = [spec, defaults].flatMap((it) =>
      it ? { value: it.options, origin: it.origin.at('options') } : [],
    );
    const setting = { workspace, vars, judge: judgeOf(spec), options, storedNames: written.storedNames };
    const transform = transformOf(spec) ?? (defaults && transformOf(defaults));
    return {
      id: spec.id && chosen ? `${spec.id}-${fingerprint(chosen).slice(0, 6)}` : (spec.id ?? ''),
      name: nameOf(spec, chosen),
      description,
      tags: [...new Set([...(defaults?.tags ?? []), ...spec.tags])],
      metadata: { ...defaults?.metadata, ...spec.metadata },
      written,
      vars,
      framing: spec.framing,
      only: (spec.only ?? defaults?.only) && {
        prompts: spec.only?.prompts ?? defaults?.only?.prompts,
        providers: spec.only?.providers ?? defaults?.only?.providers,
      },
      transform: transform && userFunction(workspace, transform, ['output', 'context']),
      checks: await problems.each([...inherited, ...spec.assertions], (assertion) =>
        checks.compile(assertion, setting),
      ),
      threshold: spec.threshold ?? defaults?.threshold,
      storeOutputAs,
      origin,
    };
  }

  const expanding = await problems.each(specs, async (spec) => ({
    spec,
    choices: await choicesOf(workspace, spec, shared),
  }));
  requireFewEnough(
    sumBy(expanding, ({ choices }) => countOf(choices)),
    specs[0]?.origin,
  );
  const variants = expanding.flatMap(({ spec, choices }) =>
    choices.length > 0 ? combinationsOf(choices).map((chosen) => ({ spec, chosen })) : { spec },
  );
  const built = await pMap(variants, (variant) => problems.attempt(() => build(variant)), {
    concurrency: CASES_AT_ONCE,
  });
  const cases = built.filter((testCase) => testCase !== undefined);
  adoptIdColumn(cases);
  await problems.each([...groupByIdentity(cases)], ([id, group]) => assignIds(id, group));
  linkTurns(cases);
  return {
    cases,
    defaultVars,
    defaultFraming: defaults?.framing ?? {},
    judge: {
      ofOptions: defaults && judgeOf(defaults),
      ofCaseFiles: judges,
      ofDefaultTest: defaults?.framing?.provider,
    },
  };
}

function varsOf(
  { vars, areTemplates, options, origin }: CaseSpec,
  chosen?: Fields,
  storedNames?: string[],
): WrittenVars {
  return {
    values: chosen ? { ...vars, ...chosen } : vars,
    areTemplates,
    transform: options.transformVars,
    storedNames,
    origin,
  };
}

function nameOf({ id, description, vars }: CaseSpec, chosen?: Fields): string {
  const summary = (values: Fields): string =>
    excerpt(oneLine(Object.values(values).map(asText).join(' · ').slice(0, 500)), 60);
  const name = id ?? description;
  if (name === undefined) return summary({ ...vars, ...chosen });
  return chosen ? `${name} (${summary(chosen)})` : name;
}

function judgeOf({ options, origin }: CaseSpec): Written | undefined {
  return options.provider ? { value: options.provider, origin: origin.at('options', 'provider') } : undefined;
}

function transformOf({ options, origin }: CaseSpec): Written | undefined {
  const value = options.transform ?? options.postprocess;
  return value ? { value, origin: origin.at('options', 'transform') } : undefined;
}

/** A table's `id` column is a variable. It names the case too, unless it is another case's as well: an order's, say. */
function adoptIdColumn(cases: readonly Case[]): void {
  const columnOf = ({ written: { values, areTemplates } }: Case): string => {
    const cell = areTemplates ? undefined : (values.id ?? values.ID ?? values.Id);
    return isScalar(cell) ? String(cell).trim().normalize('NFC') : '';
  };
  for (const [id, [only, other]] of groupBy(cases, (testCase) => testCase.id || columnOf(testCase))) {
    if (id && only && !only.id && !other) Object.assign(only, { id, name: only.description ?? id });
  }
}

function groupByIdentity(cases: readonly Case[]): Map<string, Case[]> {
  return groupBy(cases, ({ id, written }) => id || `case-${fingerprint(written.values).slice(0, 12)}`);
}

/** Cases with the same variables and no id are told apart by their descriptions, else by their checks. */
function assignIds(id: string, group: Case[]): void {
  const [first, second] = group;
  if (first?.id && second) {
    refuse(
      second.origin.at('id'),
      `Two cases have the id "${id}".`,
      `Rename this one, or the one in ${first.origin.source.name}.`,
    );
  }
  const taken = new Map<string, number>();
  for (const testCase of group) {
    const mark = second
      ? `-${fingerprint(testCase.description ?? testCase.checks.map((check) => check.key)).slice(0, 6)}`
      : '';
    const repeat = taken.get(mark) ?? 0;
    taken.set(mark, repeat + 1);
    testCase.id = `${id}${mark}${repeat ? `-${repeat + 1}` : ''}`;
    testCase.name ||= testCase.id;
  }
}
