/**
 * A case that fails on both sides for want of an ignored file can't show harm. So a few such cases also run
 * with the files that git ignores, and if that makes a difference, the run is undecided.
 */

import { basename, join } from 'node:path';
import { isSource } from '../checkout/difference.ts';
import { filesOf, type Lacking, lackingIn } from '../checkout/lacking.ts';
import { type Decision, looksWorse } from '../decide/decision.ts';
import { isBuildFolder } from '../git/tree.ts';
import { trialOn } from '../run/case-versions.ts';
import type { Sample } from '../run/sampler.ts';
import type { Side } from '../run/side.ts';
import { gradingKey, prepareTrial, type Trial } from '../run/trial.ts';
import { caseIn } from '../suite/framing.ts';
import { relativePath } from '../support/paths.ts';
import { type LocatedProblem, refuse } from '../support/problems.ts';
import { groupBy } from '../support/values.ts';
import type { Drawer, Evidence } from './drawing.ts';
import type { Gate } from './gate.ts';
import { comparedHead } from './sides.ts';
import { reportSample } from './summarise.ts';

/** More are tried where the app's files name something that the copies lack. */
const FEWEST_CASES = 5;
const MOST_CASES = 25;
/**
 * A flaky case may pass there by luck. If the files make no difference, each run is as likely to stand out as the other,
 * so ten pairs that the one wins before the other wins any have a chance of under 0.1%.
 */
const WINS_NEEDED = 10;
const MOST_PAIRS = 18;
export const MOST_PROBE_SAMPLES = MOST_CASES + 2 * MOST_PAIRS;
const MOST_NAMED = 5;

type Draw = (trial: Trial, name: string) => Promise<Sample>;
type StandsOut = (sample: Sample, evidence: Evidence) => boolean;

interface Probe {
  evidence: Evidence;
  /** With the ignored files. */
  trial: Trial;
}

/** Empty where the sides' copies lack nothing that shows. */
export async function probeCopies(gate: Gate, drawer: Drawer, decision: Decision): Promise<LocatedProblem[]> {
  const { head, change, variables } = gate.sides;
  if (!change || !head.suite.workspace.runsCode) return [];
  const failing = decision.cases
    .filter((it) => it.subject.isChecked && it.subject.base !== 'same' && !looksWorse(it))
    .map(({ subject }) => drawer.evidenceOf(subject))
    .filter((it) => it.head.length > 0 && it.head.every(({ status }) => status === 'fail' || status === 'crash'));
  if (failing.length === 0) return [];
  const lacking = await lackingIn(head);
  if (lacking.length === 0) return [];
  const fix = await adviceOn(head, likeliest(lacking, textOf(failing)));
  // Such a run is undecided anyway.
  if (isBlind(decision)) return [{ message: 'Both sides ran in clean copies, without what git ignores.', fix }];

  const side = await comparedHead(gate.context, variables, await filesOf(lacking, await head.tree()));
  const slot = `probe ${lacking.map(({ path }) => path)}`;
  const draw: Draw = async (trial, name) => {
    const sample = await gate.budget.purse.draw(gate.sampler, trial, `${slot} ${name}`);
    if (sample.grade.status !== 'error') return sample;
    const message = `Can't tell whether case "${trial.testCase.name}" fails for want of an ignored file`;
    return refuse(undefined, `${message}: ${sample.grade.reason}`);
  };
  // Another failing answer is no harm, unless the change may be what made the files.
  const editsSource = change.paths.some(isSource);
  const standsOut: StandsOut = (sample, evidence) =>
    sample.grade.status === 'pass' || (editsSource && breaksRepetition(sample, evidence));
  const chosen = mostTelling(failing).slice(0, lacking.some(({ isNamed }) => isNamed) ? MOST_CASES : FEWEST_CASES);
  const tried = await gate.sampler.each(chosen, async (evidence) => {
    const trial = await trialWith(side, head, evidence);
    return trial && standsOut(await draw(trial, 'first'), evidence) ? { evidence, trial } : [];
  });
  const probe = await confirmed(tried.flat(), draw, standsOut);
  if (!probe) return [];
  const message = `Case "${probe.trial.testCase.name}" fails in a clean copy of either side, but answers otherwise with the files that git ignores. So the sides lack something that the app needs, and harm might not show.`;
  return [{ message, fix }];
}

/** Whether harm could not have shown, for reasons that may lie outside the repository. */
export function isBlind({ doubts }: Pick<Decision, 'doubts'>): boolean {
  return doubts.some(({ kind }) => kind === 'no-pass' || kind === 'both-fail' || kind === 'base-crashed');
}

/** A case that head alone fails stays blocked, since the working tree's files may be stale. It only gets a hint. */
export async function hintOnBlock(
  { sides: { head, change } }: Gate,
  drawer: Drawer,
  decision: Decision,
): Promise<LocatedProblem[]> {
  if (!change || !head.suite.workspace.runsCode) return [];
  const broken = decision.cases
    .filter(({ state }) => state === 'broken')
    .map(({ subject }) => drawer.evidenceOf(subject));
  const said = textOf(broken);
  // Most failures name no file at all, and then nothing is searched.
  const isSaid = (path: string): boolean => said.includes(basename(path));
  const missed = (await (await head.tree()).ignored()).some(isSaid)
    ? (await lackingIn(head)).filter(({ path }) => isSaid(path))
    : [];
  if (missed.length === 0) return [];
  return [
    { message: 'Head ran in a clean copy, and its failures name what git ignores.', fix: await adviceOn(head, missed) },
  ];
}

/** Cases that fail alike mostly fail for one reason, so each way of failing gets its turn. Recorded passes go first. */
function mostTelling(failing: readonly Evidence[]): Evidence[] {
  const promise = ({ planned: { subject } }: Evidence): number => (subject.record ?? subject.frozen)?.passes ?? 0;
  const wayOf = ({ head: [first] }: Evidence) => (first?.answer ?? first?.reason ?? '').replace(/\d+/g, '');
  const ways = [...groupBy(failing, wayOf).values()].sort((a, b) => b.length - a.length);
  const turns = ways.flatMap((alike) => alike.map((evidence, turn) => ({ evidence, turn })));
  turns.sort((a, b) => promise(b.evidence) - promise(a.evidence) || a.turn - b.turn);
  return turns.map(({ evidence }) => evidence);
}

/** A check's own code may be what lacks a file, so it runs there too, unless the change edits it. */
async function trialWith(side: Side, head: Side, { planned }: Evidence): Promise<Trial | undefined> {
  const target = side.suite.targets[head.suite.targets.indexOf(planned.head.target)];
  const own = caseIn(side.suite, planned.head.testCase.id);
  const { judge } = planned.head;
  if (!target) return undefined;
  const isUnedited = own && gradingKey({ testCase: own, judge }) === gradingKey(planned.head);
  return isUnedited ? prepareTrial(side, target, own, { judge }) : trialOn(side, target, planned.borrowed);
}

/** It is not the one answer that both sides gave. */
function breaksRepetition(sample: Sample, { base, head }: Evidence): boolean {
  const { answer } = reportSample(sample);
  const answers = new Set([...base, ...head].map((it) => it.answer));
  return answers.size === 1 && !answers.has(answer);
}

/** A case that stands out without the files too is only flaky, and the next one gets the pairs that are left. */
async function confirmed(probes: readonly Probe[], draw: Draw, standsOut: StandsOut): Promise<Probe | undefined> {
  let pair = 0;
  for (const { evidence, trial } of probes) {
    for (let wins = 0; WINS_NEEDED - wins <= MOST_PAIRS - pair; ) {
      const [withFiles, without] = await Promise.all([
        draw(trial, `with ${pair}`),
        draw(evidence.planned.head, `without ${pair}`),
      ]);
      pair++;
      if (standsOut(without, evidence)) break;
      if (standsOut(withFiles, evidence) && ++wins === WINS_NEEDED) return { evidence, trial };
    }
  }
  return undefined;
}

/** Those that the failures name, else those that the app's files name, else all. */
function likeliest(lacking: Lacking[], said: string): Lacking[] {
  const candidates = [
    lacking.filter(({ path }) => said.includes(basename(path))),
    lacking.filter(({ isNamed }) => isNamed),
  ];
  return candidates.find(({ length }) => length > 0) ?? lacking;
}

function textOf(cases: readonly Evidence[]): string {
  return cases.flatMap(({ head }) => head.slice(0, 1).flatMap(({ answer, reason }) => [answer, reason])).join('\n');
}

async function adviceOn({ tree, suite }: Side, lacking: readonly Lacking[]): Promise<string> {
  const { root } = await tree();
  const named = lacking.slice(0, MOST_NAMED).map(({ path }) => relativePath(suite.workspace.dir, join(root, path)));
  const [paths, example] = [named.join(', '), named.some(isBuildFolder) ? 'npm run build' : 'COMMAND'];
  return `If you build ${paths} from the repository, give the provider a "setup" that does so: "setup: ${example}". If it is the same for both sides, give it "share: [${paths}]". If it is only stale, delete it.`;
}
