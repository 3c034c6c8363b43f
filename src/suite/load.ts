import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { needsOf, providerEntries } from '../providers/entries.ts';
import { loadJudge, namedJudge } from '../providers/judges.ts';
import { defaultModel } from '../providers/models/catalog.ts';
import { loadProviders } from '../providers/resolve.ts';
import { withDelay } from '../providers/wrappers.ts';
import { refuse } from '../support/problems.ts';
import { validate } from '../support/validate.ts';
import { asList } from '../support/values.ts';
import type { Environment } from '../workers/user-code.ts';
import { loadCases } from './cases/load.ts';
import { readWrittenCases } from './cases/written.ts';
import { combineConfigs } from './combine.ts';
import { type Config, findConfig, fromFlag, readConfig } from './config.ts';
import type { Written } from './documents.ts';
import { framingOf, providerIn } from './framing.ts';
import { gateSettings } from './gate-settings.ts';
import { Hooks } from './hooks.ts';
import { loadPrompts, NO_PROMPT } from './prompts.ts';
import { oneOrMore, type RunSettings, readRunSettings } from './run-settings.ts';
import { setUp } from './setup.ts';
import type { Suite } from './suite.ts';
import { namesOfPrompt, namesOfProvider, requireMatches, runsOn, targetsOf } from './targets.ts';
import { Workspace, type WorkspaceOptions } from './workspace.ts';

/** Which suite to load. Paths are relative to `cwd`. */
export interface SuiteOptions {
  cwd?: string;
  env?: Environment;
  /** By default `evalatch.yaml`, else `promptfooconfig.yaml`. */
  config?: string;
  /** In place of `config`: several files or globs, which are combined into one suite. */
  configs?: string[];
  envFiles?: string[];
  /** These four replace the config's setting. With the first three, no config is needed. */
  prompts?: string[];
  providers?: string[];
  tests?: (string | Record<string, unknown>)[];
  judge?: string;
  /** Variables for every case, over `defaultTest`'s. A case's own win. */
  vars?: Record<string, string>;
  promptPrefix?: string;
  promptSuffix?: string;
  /** Milliseconds between the starts of a provider's calls. */
  delay?: number;
}

export function workingDir({ cwd = '.' }: SuiteOptions): string {
  return realpathSync(cwd);
}

/** Loads everything and calls no model. Throws one `InputError` with all the problems found. */
export async function loadSuite(options: SuiteOptions, side?: Partial<WorkspaceOptions>): Promise<Suite> {
  const workspace = new Workspace({ cwd: workingDir(options), env: options.env ?? process.env, ...side });
  try {
    const paths = await configPaths(workspace, options);
    const [configPath] = paths;
    if (!configPath && !options.tests) {
      refuse(
        undefined,
        'There is no evalatch.yaml or promptfooconfig.yaml here.',
        'Run "evalatch init", or name a config with -c.',
      );
    }
    if (configPath) workspace.dir = dirname(configPath);
    workspace.loadEnv(options.envFiles ?? []);
    const configs: Config[] = [];
    for (const path of paths) configs.push(await readConfig(workspace, path));
    const config = combineConfigs(workspace, configs);
    const settings = await readRunSettings(workspace, config);
    await setUp(workspace, config, options.envFiles ? { ...settings, envPath: [] } : settings);

    const { prompts, providers, tests, grader: judge } = settings;
    for (const [key, value] of Object.entries({ prompts, providers, tests, judge })) {
      const name = key as 'prompts' | 'providers' | 'tests' | 'judge';
      if (options[name]) config[name] = fromFlag(workspace, `--${name}`, options[name]);
      else if (value && config.commandLineOptions) config[name] = { ...config.commandLineOptions, value };
    }
    workspace.needs = needsOf(workspace, config.providers);
    await side?.onNeeds?.(workspace);
    return await assemble(workspace, { config, configPath, settings, options });
  } catch (error) {
    await workspace.code.stop();
    throw error;
  }
}

async function configPaths(workspace: Workspace, { config, configs }: SuiteOptions): Promise<string[]> {
  if (!configs) return asList(config ? workspace.resolve(config) : findConfig(workspace, workspace.cwd));
  const { origin } = fromFlag(workspace, '--config', configs);
  return [...new Set((await Promise.all(configs.map((name) => workspace.expand(name, origin)))).flat())];
}

interface Parts {
  config: Config;
  configPath?: string;
  settings: RunSettings;
  options: SuiteOptions;
}

async function assemble(workspace: Workspace, parts: Parts): Promise<Suite> {
  const { config, configPath, settings, options } = parts;
  const { problems } = workspace;
  const absent = fromFlag(workspace, configPath ? workspace.nameOf(configPath) : 'command line', undefined);
  const setting = <Schema extends z.ZodType>(key: keyof Config, schema: Schema, fallback: unknown) =>
    problems.attempt(() => validate(schema, config[key]?.value ?? fallback, (config[key] ?? absent).origin));

  const gate = await setting('gate', gateSettings, {});
  const lang = await setting('lang', z.enum(['en', 'zh']), 'en');
  const outputPath = await setting('outputPath', oneOrMore, []);
  const prompts = config.prompts ? await loadPrompts(workspace, config.prompts) : [NO_PROMPT];
  workspace.filler.firstPrompt = prompts[0]?.raw ?? '';
  const hooks = await problems.attempt(() => config.extensions && new Hooks(workspace, config.extensions));
  const written = await readWrittenCases(workspace, config, { prompts, hooks });

  const {
    delay = settings.delay,
    promptPrefix = settings.promptPrefix,
    promptSuffix = settings.promptSuffix,
  } = options;
  const loaded = await loadProviders(workspace, config.providers ?? absent);
  const providers = delay ? loaded.map((provider) => withDelay(provider, delay)) : loaded;
  const values = { ...settings.var, ...options.vars };
  const extraVars = { values, areTemplates: false, origin: absent.origin };
  const cases = await problems.attempt(() => loadCases(workspace, written, extraVars));
  const named = await problems.attempt(() => namedJudge(workspace, config.judge, cases?.judge));
  const judge =
    named ?? (await problems.attempt(() => loadJudge(workspace, { ...absent, value: defaultModel(workspace.env) })));
  problems.throwIfAny(lang);
  if (!gate || !lang || !judge || !cases) throw new Error('A setting failed to load without a problem being noted');

  workspace.filler.noteCases(cases.cases);
  const suite: Suite = {
    ...cases,
    description: config.description?.value?.toString(),
    configPath,
    workspace,
    prompts,
    providers,
    targets: targetsOf(prompts, providers),
    defaultFraming: {
      ...cases.defaultFraming,
      ...(promptPrefix && { prefix: promptPrefix }),
      ...(promptSuffix && { suffix: promptSuffix }),
    },
    hooks,
    judge,
    hasDefaultJudge: !named,
    gate,
    concurrency: settings.maxConcurrency,
    evaluateOptions: settings,
    outputPath: settings.output ?? outputPath?.map((path) => workspace.withEnv(path, config.outputPath?.origin)) ?? [],
    lang,
    warnings: problems.warnings,
  };
  requireParts(suite, config, absent);
  await checkFit(suite, parts);
  problems.throwIfAny();
  return suite;
}

function requireParts(
  { workspace, configPath, providers, prompts, cases, defaultFraming }: Suite,
  config: Config,
  absent: Written,
) {
  const needsPrompt = () =>
    providers.some(({ kind }) => kind === 'model') &&
    cases.some((testCase) => !testCase.vars.prompt && framingOf({ defaultFraming }, testCase).output === undefined);
  const isMissing = {
    providers: providers.length === 0,
    prompts: prompts.length === 0 || (!config.prompts && needsPrompt()),
    tests: cases.length === 0,
  };
  for (const key of ['providers', 'prompts', 'tests'] as const) {
    const { origin } = config[key] ?? absent;
    const fix = configPath ? `List them under "${key}".` : `Name them with --${key}.`;
    const problem = { origin, message: `The suite has no ${key}.`, fix };
    if (isMissing[key]) workspace.problems.errors.push(problem);
  }
  workspace.problems.throwIfAny();
}

/** Refuses filters that match nothing, and loads the providers that cases name, which notes their files. */
async function checkFit(suite: Suite, { config, options }: Parts): Promise<void> {
  const { workspace, targets } = suite;
  const { problems } = workspace;
  const [prompts, providers] = [suite.prompts.flatMap(namesOfPrompt), suite.providers.flatMap(namesOfProvider)];
  const entries = config.providers && !options.prompts ? providerEntries(workspace, config.providers) : [];
  await problems.each(entries, ({ origin }, index) =>
    requireMatches(suite.providers[index]?.prompts, prompts, origin.at('prompts')),
  );
  const plain = suite.cases.find(({ framing, only }) => !framing && !only);
  const special = suite.cases.filter((testCase) => testCase.framing ?? testCase.only ?? testCase === plain);
  await problems.each(special, async (testCase) => {
    const { only, origin } = testCase;
    // Targets from the command line stand in for those that a case names.
    if (only && options.prompts) only.prompts = undefined;
    if (only && options.providers) only.providers = undefined;
    requireMatches(only?.prompts, prompts, origin.at('prompts'));
    requireMatches(only?.providers, providers, origin.at('providers'));
    if (!targets.some((target) => runsOn(testCase, target))) workspace.warnOnce(origin, 'This case runs on no target.');
    await providerIn(workspace, framingOf(suite, testCase));
  });
}
