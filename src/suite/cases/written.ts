import { asList, canonicalJson, type Fields } from '../../support/values.ts';
import type { Config } from '../config.ts';
import { itemsOf, type Written } from '../documents.ts';
import type { Hooks } from '../hooks.ts';
import type { Prompt } from '../suite.ts';
import { namesIn } from '../template.ts';
import type { Workspace } from '../workspace.ts';
import { misplacedKeys } from './misplaced.ts';
import { readScenarios } from './scenarios.ts';
import { type CaseSpec, readCase, readDocument } from './shapes.ts';
import { type CaseRow, CaseSources } from './sources.ts';

/** The cases of a config as written, before defaults, files and templates are applied. */
export interface WrittenCases {
  specs: CaseSpec[];
  defaults?: CaseSpec;
  /** The judges that case files name. */
  judges: Written[];
}

export async function readWrittenCases(
  workspace: Workspace,
  config: Config,
  { prompts, hooks }: { prompts: readonly Prompt[]; hooks?: Hooks },
): Promise<WrittenCases> {
  const { problems } = workspace;
  let defaultTest = await problems.attempt(() => opened(workspace, config.defaultTest));
  const templates = [...prompts.map(({ raw }) => raw), JSON.stringify([defaultTest?.value, config.providers?.value])];
  const columns = templates.flatMap(namesIn);
  // A prompt without variables of its own, such as `system:` alone, takes these.
  if (columns.length === 0) columns.push('input', 'prompt');
  const isChecked = Boolean(hooks ?? config.scenarios) || asList(Object(defaultTest?.value).assert).length > 0;
  const sources = new CaseSources(workspace, { columns, isChecked });

  let rows = config.tests ? await sources.read(config.tests) : [];
  if (hooks && problems.errors.length === 0)
    ({ rows, defaultTest } = await beforeAll(hooks, config, rows, defaultTest));
  const defaults = await problems.attempt(() => defaultTest && readCase(workspace, { ...defaultTest, isData: false }));
  // Checks for all cases, and no cases: each prompt runs once as it is.
  if (rows.length === 0 && !config.tests && !config.scenarios && defaults?.assertions.length)
    rows = [{ value: {}, origin: defaults.origin, isData: false }];

  const specs = await problems.each(rows, (row) => readCase(workspace, row));
  const ofScenarios = config.scenarios && (await readScenarios(workspace, config.scenarios, sources));
  const readers = { prompts: prompts.map(({ raw }) => raw), providers: config.providers?.value };
  for (const problem of misplacedKeys(specs.concat(ofScenarios?.parts ?? []), defaults, readers))
    problems.errors.push(problem);
  return { specs: specs.concat(ofScenarios?.specs ?? []), defaults, judges: sources.judges };
}

function opened(workspace: Workspace, written?: Written): Written | undefined {
  return typeof written?.value === 'string' ? readDocument(workspace, written.value, written.origin) : written;
}

/** Lets the hooks add, drop and change cases. Those that they leave alone keep their place in a file. */
async function beforeAll(hooks: Hooks, config: Config, rows: CaseRow[], defaultTest?: Written) {
  const before: Fields = {
    description: config.description?.value,
    prompts: config.prompts?.value,
    providers: config.providers?.value,
    scenarios: config.scenarios?.value,
    env: config.env?.value,
    tests: rows.map(({ value }) => value),
    defaultTest: { vars: {}, assert: [], options: {}, metadata: {}, ...Object(defaultTest?.value) },
  };
  const after = await hooks.start(before);
  const fixed = ['prompts', 'providers', 'scenarios', 'env'];
  hooks.requireSame('beforeAll', before, after, fixed, 'Write the config in JavaScript instead.');
  const known = new Map(rows.map((row) => [canonicalJson(row.value), row]));
  const isData = rows.length > 0 && rows.every((row) => row.isData);
  return {
    rows: itemsOf({ value: after.tests, origin: hooks.origin }).map(
      (item) => known.get(canonicalJson(item.value)) ?? { ...item, isData },
    ),
    defaultTest: { value: after.defaultTest ?? {}, origin: defaultTest?.origin ?? hooks.origin },
  };
}
