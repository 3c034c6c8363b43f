import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Check } from '../checks/check.ts';
import { judgeFingerprint } from '../checks/judge-fingerprint.ts';
import { floatingWarnings } from '../checks/judge-pinning.ts';
import { loadJudge } from '../providers/judges.ts';
import type { Provider } from '../providers/provider.ts';
import {
  type CalibrationEntry,
  calibrationText,
  DEFAULT_MIN_AGREEMENT,
  readCalibration,
} from '../records/calibration.ts';
import { recordPath } from '../records/paths.ts';
import { checkOutputs, spareInputs, writeOutputs } from '../report/files/outputs.ts';
import type { RunOptions } from '../run/options.ts';
import { openSampler } from '../run/sampler.ts';
import { loadHead } from '../run/side.ts';
import { CONFIG_NAMES, fromFlag } from '../suite/config.ts';
import { workingDir } from '../suite/load.ts';
import type { Suite } from '../suite/suite.ts';
import { withCleanup } from '../support/cleanup.ts';
import { locate } from '../support/locate.ts';
import { sumBy } from '../support/numbers.ts';
import { relativePath, saveFile } from '../support/paths.ts';
import { InputError, refuse } from '../support/problems.ts';
import { redact } from '../support/secrets.ts';
import { fingerprint } from '../support/values.ts';
import { quote } from '../text/excerpt.ts';
import { LABELS } from './agreement.ts';
import { type Gold, type GoldRow, readGold } from './gold.ts';
import { type Grader, gradersOf, gradersUnder, rubricOf } from './graders.ts';
import { measureJudge } from './measure.ts';
import { type GoldQuestion, goldQuestions } from './questions.ts';
import type { CalibrationResult, JudgeCalibration } from './result.ts';

export interface CalibrateOptions extends RunOptions {
  /** A file of rows with `input`, `output`, `rubric` and `label`. */
  gold: string;
  /** Candidates, of which one has to pass. By default the suite's own judges, which all have to. */
  judges?: string[];
  /** In [0, 1]. By default `gate.minJudgeAgreement`, else 80%. */
  minAgreement?: number;
}

/** Lets judges be compared in a folder that has no config yet. */
const NO_SUITE = { prompts: ['-'], providers: ['echo'], tests: [{ vars: {} }] };

/** Measures judges against gold labels, and writes the calibration record. */
export function calibrate(options: CalibrateOptions): Promise<CalibrationResult> {
  checkOutputs('calibration', options);
  return withCleanup(async (defer) => {
    const hasConfig = options.config || CONFIG_NAMES.some((name) => existsSync(join(workingDir(options), name)));
    const side = await loadHead(hasConfig ? options : { ...options, ...NO_SUITE }, defer);
    const { suite } = side;
    const minAgreement = options.minAgreement ?? suite.gate.minJudgeAgreement ?? DEFAULT_MIN_AGREEMENT;
    const earlier = readCalibration(suite);
    const gold = await readGold(suite.workspace, options.gold);
    spareInputs(options, suite.workspace.inputs.files);
    const { candidates, unmeasured } = await planOf(suite, gold, options);
    const providers = new Set(candidates.flat().map(({ grader }) => grader.judge));
    for (const judge of providers) judge.preflight?.();

    const sampler = await openSampler(suite, options, defer);
    const measured: JudgeCalibration[][] = [];
    for (const candidate of candidates) {
      const results: JudgeCalibration[] = [];
      for (const { grader, questions } of candidate)
        results.push(await measureJudge(grader, questions, { sampler, minAgreement }));
      measured.push(results);
    }
    const judges = measured.flat();
    const passing = measured.filter((results) => results.every(({ passes }) => passes));
    const createdAt = new Date().toISOString();

    const path = recordPath(suite, 'calibration');
    const kept = earlier.filter((entry) => judges.every((judge) => judge.fingerprint !== entry.fingerprint));
    const shared = { minAgreement, gold: describeGold(suite, gold), at: createdAt };
    await saveFile(path, redact(calibrationText([...kept, ...judges.map((judge) => entryOf(judge, shared))])));

    const result: CalibrationResult = {
      formatVersion: 1,
      kind: 'calibration',
      verdict: passing.length === 0 ? 'block' : unmeasured.length > 0 ? 'undecided' : 'pass',
      createdAt,
      lang: suite.lang,
      gold: { file: suite.workspace.nameOf(gold.path), rows: gold.rows.length },
      minAgreement,
      judges,
      cheapest: candidates.length > 1 && unmeasured.length === 0 ? cheapestOf(passing) : undefined,
      record: suite.workspace.nameOf(path),
      warnings: await locate([
        ...gold.warnings,
        ...unmeasured,
        ...floatingWarnings(providers, (judge) => sampler.served(judge)),
      ]),
      usage: sampler.usage,
    };
    await writeOutputs(result, options, side);
    return result;
  });
}

/** Each candidate has the graders that must all pass for it to. The suite as it stands is a single one. */
async function planOf(suite: Suite, gold: Gold, options: CalibrateOptions) {
  const lack = lackingLabels(gold.rows);
  if (lack) {
    const message = `No row is labelled ${lack}, so a judge that always gives the other verdict would look perfect.`;
    refuse(gold.rows[0]?.origin, message, `Add answers that should ${lack}.`);
  }
  const questionsFor = goldQuestions(suite, gold.rows);
  const planned = (await candidatesOf(suite, options)).map((graders) =>
    [...graders.values()].map((grader) => ({ grader, questions: questionsFor(grader) })),
  );
  const lackOf = ({ questions }: { questions: GoldQuestion[] }) => lackingLabels(questions.map(({ row }) => row));
  const unmeasured = planned
    .flat()
    .filter(lackOf)
    .map((it) => ({
      origin: it.grader.rubricPrompt?.origin,
      message: `This rubricPrompt was not measured, and gets no record: no gold row that it grades is labelled ${lackOf(it)}.`,
      fix: `Add such rows with one of its rubrics, as in ${quote(rubricOf(it.grader.checks[0] as Check), 60)}.`,
    }));
  const candidates = planned.map((candidate) => candidate.filter((it) => !lackOf(it)));
  if (candidates.flat().length === 0) throw new InputError(unmeasured);
  return { candidates, unmeasured };
}

/** On rows of one label, a judge that always gives that verdict looks perfect. */
function lackingLabels(rows: readonly GoldRow[]): string {
  return LABELS.filter((label) => rows.every((row) => row.label !== label)).join(' or ');
}

async function candidatesOf(suite: Suite, { judges = [], judge }: CalibrateOptions): Promise<Map<string, Grader>[]> {
  const { workspace, cases } = suite;
  const inUse = gradersOf(cases, suite.judge);
  if (judges.length === 0) return [judge || inUse.size === 0 ? gradersUnder(cases, suite.judge) : inUse];
  const named = new Map<string, Provider>();
  for (const id of judges) {
    // The suite's own judge is measured with the settings that it has there.
    const own = [suite, ...inUse.values()].find(({ judge }) => judge.id === id)?.judge;
    const provider = own ?? (await loadJudge(workspace, fromFlag(workspace, '--judge', id)));
    named.set(judgeFingerprint(provider), provider);
  }
  return [...named.values()].map((provider) => gradersUnder(cases, provider));
}

/** An unknown price counts as the highest; between equal prices, the better judge wins. */
function cheapestOf(candidates: readonly JudgeCalibration[][]): string | undefined {
  const ranked = candidates.map((results) => ({
    id: results[0]?.id,
    price: Math.min(
      sumBy(results, ({ usdPerGrade }) => usdPerGrade ?? Infinity),
      Number.MAX_VALUE,
    ),
    agreement: sumBy(results, ({ agreement }) => agreement.rate),
  }));
  return ranked.sort((a, b) => a.price - b.price || b.agreement - a.agreement)[0]?.id;
}

function describeGold({ workspace }: Suite, { path, rows }: Gold): CalibrationEntry['gold'] {
  const content = rows.map(({ input, context, output, rubric, label }) => [input, context, output, rubric, label]);
  return { file: relativePath(workspace.dir, path), rows: rows.length, digest: fingerprint(content) };
}

function entryOf(
  judge: JudgeCalibration,
  shared: Pick<CalibrationEntry, 'minAgreement' | 'gold' | 'at'>,
): CalibrationEntry {
  const { id, rubricPrompt, served, passes, agreement, kappa, falsePasses, falseFails, selfAgreement } = judge;
  return {
    id,
    rubricPrompt,
    fingerprint: judge.fingerprint,
    served,
    passed: passes,
    agreement: agreement.rate,
    interval: agreement.interval,
    kappa,
    falsePassRate: falsePasses?.rate,
    falseFailRate: falseFails?.rate,
    selfAgreement: selfAgreement.rate,
    ...shared,
    gold: { ...shared.gold, rows: agreement.of },
  };
}
