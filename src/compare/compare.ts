import { resolve } from 'node:path';
import { decideRecorded } from '../decide/decide-recorded.ts';
import { flagsOfRun } from '../gate/flags.ts';
import type { GateFinding, GateResult, SampleReport } from '../gate/result.ts';
import { emptyResult, reportSample, summarise, verdictOf } from '../gate/summarise.ts';
import { checkOutputs, spareInputs, writeOutputs } from '../report/files/outputs.ts';
import type { RunOptions } from '../run/options.ts';
import { loadSettings, type SuiteSettings } from '../suite/settings.ts';
import { locate } from '../support/locate.ts';
import { InputError, type Problem, refuse } from '../support/problems.ts';
import { noteFindings } from '../waivers/last-findings.ts';
import { type Entry, Evidence } from './evidence.ts';
import { readRecording } from './read.ts';
import type { RecordedSample, Recording } from './recording.ts';
import { waiversFor } from './waivers.ts';

export interface CompareOptions extends Pick<RunOptions, 'cwd' | 'env' | 'config' | 'subset' | 'outputs'> {
  /** Each a results file, or a folder with the files of one run. */
  base: string;
  head: string;
  /** Leave out the cases that only base has, as when a smoke run meets a full one. */
  allowMissing?: boolean;
}

/** The gate on stored results. It calls nothing. Bad input gives an undecided result with `problems`. */
export async function compare(options: CompareOptions): Promise<GateResult> {
  checkOutputs('gate', options);
  spareInputs(options, new Set([options.base, options.head].map((path) => resolve(options.cwd ?? '.', path))));
  let settings: SuiteSettings | undefined;
  let found: GateResult;
  try {
    settings = await loadSettings(options);
    found = await gateOn(settings, options);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    found = { ...emptyResult(), problems: await locate(error.problems) };
  }
  const result = {
    ...found,
    flags: flagsOfRun({ config: options.config }),
    lang: settings?.lang ?? 'en',
    base: { name: options.base },
    head: { name: options.head },
  };
  if (settings) noteFindings(settings, result);
  await writeOutputs(result, options);
  return result;
}

async function gateOn(settings: SuiteSettings, options: CompareOptions): Promise<GateResult> {
  const { gate, workspace } = settings;
  const [base, head] = [await readRun(settings, options.base), await readRun(settings, options.head)];
  const evidence = new Evidence(base, head, { ...options, measuresDrift: gate.maxOutputDrift !== undefined });
  const waivers = await waiversFor(settings);
  const entries = new Map<object, Entry>(evidence.entries.map((entry) => [entry.subject, entry]));
  const subjects = evidence.entries.map(({ subject }) => subject);
  const decision = decideRecorded({ subjects, limits: { ...gate, budget: 0 }, isWaived: waivers.excuses });

  const about = [...evidence.unvouched].sort();
  const findings: GateFinding[] = [...decision.findings];
  if (about.length > 0) findings.push({ kind: 'yardstick', about, case: about.length === 1 ? about[0] : undefined });
  const summary = summarise(decision, ({ subject }) => {
    const { facts, base, head } = entries.get(subject) as Entry;
    return { name: facts.name, vars: facts.input ?? {}, base: base.map(reportOf), head: head.map(reportOf) };
  });
  const result: GateResult = {
    ...summary,
    maxDrop: gate.maxDrop,
    findings: findings.map((finding) => ({ ...finding, waiver: waivers.accept(finding) })),
    subset: options.subset?.length ? { tags: options.subset, leftOut: evidence.leftOut } : undefined,
    prompts: evidence.prompts,
    pairings: evidence.pairings.length > 0 ? evidence.pairings : undefined,
    yardstick: evidence.yardstick,
    waivers: waivers.listed,
    warnings: await locate([...workspace.problems.warnings, ...warningsOf(settings, evidence, options)]),
  };
  return { ...result, verdict: verdictOf(result) };
}

async function readRun({ workspace }: SuiteSettings, name: string): Promise<Recording> {
  const recording = await readRecording(workspace, name);
  const samples = recording.cases.flatMap((one) => one.samples);
  if (samples.length === 0) refuse(undefined, `There are no results in ${name}.`);
  if (samples.every(({ status }) => status === 'error')) {
    refuse(undefined, `No result in ${name} has a grade: ${samples[0]?.reason ?? 'all are errors'}.`);
  }
  return recording;
}

function reportOf({ status, score, reason, output }: RecordedSample): SampleReport {
  const grade = { status, score, reason, overall: score ?? 0, results: [] };
  return reportSample({ answer: output && { output: output() }, grade });
}

/** Whatever was left unchecked is said. */
function warningsOf({ gate }: SuiteSettings, { entries, leftOut }: Evidence, { subset }: CompareOptions): Problem[] {
  const samples = entries.flatMap(({ head }) => head);
  const idle = [
    ...Object.keys(gate.tags)
      .filter((tag) => !entries.some(({ subject }) => subject.tags.includes(tag)))
      .map((tag) => `gate.tags.${tag}`),
    ...Object.keys(gate.metrics)
      .filter((name) => !samples.some(({ metrics }) => metrics?.[name] !== undefined))
      .map((name) => `gate.metrics.${name}`),
    ...(gate.maxOutputDrift !== undefined && !samples.some(({ output }) => output) ? ['gate.maxOutputDrift'] : []),
  ];
  const left = leftOut > 0 && !subset?.length ? [`Head lacks ${leftOut} of base's cases, which were left out.`] : [];
  return [...idle.map((name) => `${name} applies to nothing in these results.`), ...left].map((message) => ({
    message,
  }));
}
