import * as z from 'zod';
import { validate } from '../../support/validate.ts';
import { fingerprint } from '../../support/values.ts';
import { fieldOf, itemsOf, parseDocument, type Written } from '../documents.ts';
import { withReferences } from '../references.ts';
import type { Workspace } from '../workspace.ts';
import { type CaseSpec, readCase } from './shapes.ts';
import { type CaseSources, requireFewEnough } from './sources.ts';

export const scenarioFields = z.strictObject({
  description: z.string().optional(),
  config: z.union([z.string(), z.array(z.unknown()).min(1)]),
  tests: z.union([z.string(), z.array(z.unknown())]).optional(),
});

/** Each of a scenario's `tests` with each entry of its `config`. `parts` are both as they were written. */
export async function readScenarios(
  workspace: Workspace,
  written: Written,
  sources: CaseSources,
): Promise<{ specs: CaseSpec[]; parts: CaseSpec[] }> {
  const { problems } = workspace;
  const parts: CaseSpec[][] = [];
  const specsOf = async (list: Written) => problems.each(await sources.read(list), (row) => readCase(workspace, row));
  const scenarios = await problems.each(itemsOf(written), (item) => scenariosIn(workspace, item));
  let count = 0;
  const lists = await problems.each(scenarios.flat(), async (scenario) => {
    const { description } = validate(scenarioFields, scenario.value, scenario.origin);
    const settings = await specsOf(fieldOf(scenario, 'config'));
    const tests = await specsOf(fieldOf(scenario, 'tests'));
    parts.push(settings, tests);
    count += settings.length * tests.length;
    requireFewEnough(count, scenario.origin);
    return settings.flatMap((setting) => {
      const mark = fingerprint(setting.vars).slice(0, 6);
      const specs = tests.length > 0 ? tests.map((test) => merged(setting, test, mark)) : [setting];
      return specs.map((spec) => ({
        ...spec,
        description: spec.description ?? description,
        metadata: { conversationId: `scenario-${mark}`, ...spec.metadata },
      }));
    });
  });
  return { specs: lists.flat(), parts: parts.flat() };
}

async function scenariosIn(workspace: Workspace, item: Written): Promise<Written[]> {
  const { value, origin } = item;
  if (typeof value !== 'string') return [item];
  const paths = await workspace.expand(value, origin, 'yaml,yml,json');
  return paths.flatMap((path) => itemsOf(withReferences(workspace, parseDocument(workspace.read(path, origin)))));
}

function merged(setting: CaseSpec, test: CaseSpec, mark: string): CaseSpec {
  return {
    ...test,
    id: test.id && `${test.id}-${setting.id ?? mark}`,
    description: test.description ?? setting.description,
    tags: [...new Set([...setting.tags, ...test.tags])],
    metadata: { ...setting.metadata, ...test.metadata },
    vars: { ...setting.vars, ...test.vars },
    areTemplates: setting.areTemplates && test.areTemplates,
    assertions: [...setting.assertions, ...test.assertions],
    options: { ...setting.options, ...test.options },
    framing: (setting.framing ?? test.framing) && { ...setting.framing, ...test.framing },
    only: test.only ?? setting.only,
    threshold: test.threshold ?? setting.threshold,
  };
}
