import { join } from 'node:path';
import type { Context } from '../checkout/side.ts';
import { obtainCommit } from '../git/base-commit.ts';
import { askGit } from '../git/git.ts';
import type { Provider } from '../providers/provider.ts';
import {
  type Baseline,
  type BaselineEntry,
  baselineEntry,
  hasFormerDefaultJudge,
  readBaseline,
} from '../records/baseline.ts';
import { recordPath } from '../records/paths.ts';
import { hasSameInput } from '../run/case-edits.ts';
import { trialOn } from '../run/case-versions.ts';
import { endWarnings } from '../run/model-warnings.ts';
import { pairLabels, pairTargets } from '../run/pairing.ts';
import type { Side } from '../run/side.ts';
import { gradingKey, gradingKeyUnder, type Trial } from '../run/trial.ts';
import { caseIn } from '../suite/framing.ts';
import { baselineTag } from '../suite/gate-settings.ts';
import type { Target } from '../suite/suite.ts';
import { relativePath } from '../support/paths.ts';
import { type Problem, refuse } from '../support/problems.ts';
import { once } from '../support/values.ts';
import type { Planned } from './plan.ts';
import type { GateResult } from './result.ts';
import type { Sides } from './sides.ts';

/** The frozen baseline of the target branch: a file of counts, or a git tag. */
export class Reference {
  readonly file?: Baseline;
  readonly tag?: string;
  readonly warnings: Problem[];
  readonly #labels: Map<string, string>;
  readonly #frozen = once(() => this.#loadFrozen());
  readonly #undrawn = new Set<Target>();
  #frozenTargets?: Map<Target, Target>;
  #commit?: string;

  constructor(
    private readonly sides: Sides,
    private readonly context: Context,
  ) {
    const { suite } = sides.rules;
    this.warnings = endWarnings(sides.head.suite);
    const named = suite.gate.baseline;
    if (sides.change && sides.base) {
      this.tag = baselineTag(suite.gate);
      this.file = this.tag ? undefined : readBaseline(suite);
      if (named && !this.tag && !this.file) {
        this.warnings.push({
          message: `The baseline ${named} is not on ${sides.names.base.name} yet.`,
          fix: 'Record it there with "evalatch baseline".',
        });
      }
    }
    const labels = sides.base?.suite.targets.map(({ label }) => label) ?? [];
    this.#labels = pairLabels(Object.keys(this.file?.targets ?? {}), labels);
  }

  describe(): GateResult['baseline'] {
    if (this.tag) return { name: this.tag, commit: this.#commit };
    if (!this.file) return undefined;
    const { rules, head } = this.sides;
    // The rules may come from a checkout, and the command from a folder outside the repository.
    const path = join(
      head.suite.workspace.dir,
      relativePath(rules.suite.workspace.dir, recordPath(rules.suite, 'baseline')),
    );
    const { commit, passRate, updatedAt } = this.file;
    return {
      name: head.suite.workspace.nameOf(path),
      commit,
      passRate: passRate / 100,
      updatedAt,
    };
  }

  /** It has a pass rate for the whole suite, and no cases. */
  get isRateOnly(): boolean {
    return this.file !== undefined && !this.file.targets;
  }

  get hasFormerDefaultJudge(): boolean {
    return hasFormerDefaultJudge(this.file, this.sides.rules.suite.judge);
  }

  /** The file's counts for a case, if they were graded as the case is now. */
  entryOf(planned: Planned): BaselineEntry | undefined {
    const entry = this.#find(planned);
    return entry && planned.base && entry.grading === gradingKey(planned.base) ? entry : undefined;
  }

  /** Its counts under the checks that the case has now, even if another judge gave them. */
  countsOf(planned: Planned): BaselineEntry | undefined {
    const entry = this.#find(planned);
    const written = entry && caseIn(this.sides.rules.suite, planned.borrowed.testCase.id);
    const hasSameChecks = written && entry.grading === gradingKeyUnder(written, this.file?.judge?.fingerprint ?? '');
    return hasSameChecks ? entry : this.entryOf(planned);
  }

  #find({ base }: Planned): BaselineEntry | undefined {
    const label = base && this.#labels.get(base.target.label);
    return base && label !== undefined ? baselineEntry(this.file, label, base.testCase.id) : undefined;
  }

  /**
   * Counts that still describe base spare its draws. Those that base has moved on from raise the suspicion of erosion,
   * whichever judge gave them: the pairs that confirm it are graded by today's.
   */
  attachTo(entries: readonly Planned[]): void {
    for (const planned of entries) {
      const counts = this.countsOf(planned);
      if (counts?.key === planned.base?.key) planned.subject.record = this.entryOf(planned);
      else if (counts?.key !== planned.head.key) planned.subject.frozen = counts;
    }
  }

  /** The case as the baseline's commit runs it. That commit is checked out only now. */
  async frozenTrial({ base, borrowed }: Planned): Promise<Trial | undefined> {
    if (base && this.#undrawn.has(base.target)) return undefined;
    const { side, targets } = await this.#frozen();
    const target = base && targets.get(base.target);
    // An edit to the case's input is a merged change too.
    const then = caseIn(side.suite, borrowed.testCase.id);
    const edit =
      then && !hasSameInput(then, borrowed.testCase) ? { after: then, kind: 'question' as const } : undefined;
    return target && trialOn(side, target, { ...borrowed, edit });
  }

  /** Who answers the case at the baseline's commit, once that is checked out. */
  frozenProvider({ base }: Planned): Provider | undefined {
    return base && this.#frozenTargets?.get(base.target)?.provider;
  }

  /** For cases that the baseline's commit can no longer answer. */
  stopDrawing(entries: readonly Planned[]): void {
    for (const { subject, base } of entries) {
      subject.frozen = undefined;
      if (base) this.#undrawn.add(base.target);
    }
  }

  async #loadFrozen(): Promise<{ side: Side; targets: Map<Target, Target> }> {
    const { base, change, rules } = this.sides;
    const name = this.tag ?? 'baseline';
    if (!base || !change) throw new Error('There is no baseline without a base commit');
    this.#commit = await frozenCommit(rules, this.tag ?? this.file, change);
    const { sideAt } = await import('../checkout/side.ts');
    const side =
      (await sideAt(this.#commit, name, this.context)) ?? refuse(undefined, `The suite does not exist at ${name}.`);
    this.#frozenTargets = pairTargets(side.suite, base.suite);
    return { side, targets: this.#frozenTargets };
  }
}

/** The commit that a tag or a baseline file stands for. `side` is the one that the file was read from, at `tip`. */
export async function frozenCommit(
  side: Side,
  baseline: string | Baseline | undefined,
  { root, tip }: { root: string; tip: string },
): Promise<string> {
  if (typeof baseline === 'string') {
    const fix = 'gate.baseline names a .json file or a git tag. Push the tag, or correct the name.';
    return (
      (await obtainCommit(root, baseline)) ?? refuse(undefined, `Can't find the baseline's tag "${baseline}".`, fix)
    );
  }
  const recorded = baseline?.commit && !baseline.uncommitted ? await obtainCommit(root, baseline.commit) : undefined;
  if (recorded) return recorded;
  // Edits that were not committed, or a branch that was squashed, went in together with the file.
  const path = relativePath((await side.tree()).root, recordPath(side.suite, 'baseline'));
  const [added, parents] = (await askGit(root, ['log', '-1', '--format=%H%n%P', tip, '--', path]))?.split('\n') ?? [];
  const isCutOff = !parents && (await askGit(root, ['rev-parse', '--is-shallow-repository'])) === 'true';
  if (added && !isCutOff) return added;
  return refuse(
    undefined,
    "Can't find the commit that the baseline was recorded on.",
    'Fetch the whole history, or record the baseline again.',
  );
}
