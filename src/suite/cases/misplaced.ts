/** One space too many puts a case's checks among its variables, where they check nothing. */

import type { Origin, Problem } from '../../support/problems.ts';
import { asText, isFields, once } from '../../support/values.ts';
import { caseOptions } from './options.ts';
import { type CaseSpec, EXPECTATIONS } from './shapes.ts';
import { areChecks, isCheck, pathToChecks } from './stray-checks.ts';

type Fits = (value: unknown) => boolean;

const hasKeyOf =
  (names: object): Fits =>
  (value) =>
    isFields(value) && Object.keys(value).some((key) => Object.hasOwn(names, key));

/** The keys that decide a grade, and the values that would make sense for them. */
const CASE_KEYS = new Map<string, Fits>([
  ['options', hasKeyOf(caseOptions.shape)],
  ['threshold', (value) => typeof value === 'number'],
  ['expect', (value) => typeof value === 'string' || hasKeyOf(EXPECTATIONS)(value)],
  ['rubric', (value) => typeof value === 'string'],
  ['required_keys', Array.isArray],
  ['max_output_chars', (value) => typeof value === 'number'],
  ['providerOutput', () => true],
  ['transform', (value) => typeof value === 'string' && /\boutput\b|^file:/.test(value)],
  ['vars', isFields],
]);

const CODE = /file:\/\/|exec:|python:|\.(py|[cm]?[jt]s)\b/;
const CHECKS_IN_TEXT = /^\s*assert: *\n\s*- type: *(\S+)/m;

/** `readers` are whatever else may read a variable: the prompts and the providers. One that is read is meant. */
export function misplacedKeys(
  cases: readonly CaseSpec[],
  defaults: CaseSpec | undefined,
  readers: { prompts: string[]; providers: unknown },
): Problem[] {
  const specs = defaults ? [defaults, ...cases] : cases;
  const settings = once(() =>
    asText([
      readers.providers,
      specs.map(({ assertions, options }) => [assertions.map(({ value }) => value), options]),
    ]),
  );
  const words = once(() => {
    const tags = specs.flatMap(({ vars }) => asText(vars).match(/\{[{%][^{}]*[%}]\}/g) ?? []);
    const code = [settings().replace(/"\w+":/g, ''), ...readers.prompts, ...tags].join('\n');
    return new Set(code.match(/\{[{%][^{}]*[%}]\}|\bvars\W{1,4}(get\W+)?\w+/g)?.flatMap((use) => use.split(/\W+/)));
  });
  const hasCode = once(() => CODE.test(settings()));
  const hasChecks = once(() => specs.some(({ assertions }) => assertions.length > 0));

  return specs.flatMap(({ vars, metadata, options, assertions, areTemplates, origin }) => {
    const problems: Problem[] = [];
    const report = (...path: string[]): number => problems.push(misplaced(origin, path));
    const elsewhere = pathToChecks({ metadata, options });
    if (elsewhere) report(...elsewhere);
    for (const [name, value] of Object.entries(vars)) {
      const path = areChecks(name, value) ? [] : pathToChecks(value);
      if (path) {
        if (!words().has(name)) report('vars', name, ...path);
      } else if (!areTemplates) continue;
      else if (/^__expected\d*$/.test(name) && !words().has(name) && !hasCode()) {
        const message = `"${name}" is a table's column. Under "vars" it checks nothing.`;
        problems.push({ origin: origin.at('vars', name), message, fix: 'Write the check under "assert".' });
      } else if (CASE_KEYS.get(name)?.(value)) {
        // Code may read a variable unseen. A map of our own keys is plain enough, and so is a suite with no check.
        const isPlain = (isFields(value) && name !== 'vars') || !hasChecks();
        if (!words().has(name) && (isPlain || !hasCode())) report('vars', name);
      } else if (
        assertions.length === 0 &&
        typeof value === 'string' &&
        isCheck({ type: CHECKS_IN_TEXT.exec(value)?.[1] })
      ) {
        const message = `The text of "${name}" takes in the checks below it, so nothing is checked.`;
        problems.push({ origin: origin.at('vars', name), message, fix: 'Indent "assert" as far as "vars".' });
      }
    }
    return problems;
  });
}

function misplaced(origin: Origin, path: string[]): Problem {
  const [parent, key] = [path[0], path.at(-1)];
  const move = key === 'transform' ? 'Put it under "options".' : `Indent it as far as "${parent}".`;
  return {
    origin: origin.at(...path),
    message: `"${key}" is under "${parent}", where it has no effect on the grade.`,
    fix: parent === 'vars' ? `${move} If it is meant as a variable, give it another name.` : move,
  };
}
