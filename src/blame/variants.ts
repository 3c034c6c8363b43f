import { join } from 'node:path';
import { sideIn } from '../checkout/side.ts';
import type { Gate } from '../gate/gate.ts';
import { type Planned, withOwnInput } from '../gate/plan.ts';
import { trialOn } from '../run/case-versions.ts';
import { pairTargets } from '../run/pairing.ts';
import { Side } from '../run/side.ts';
import type { Trial } from '../run/trial.ts';
import { loadSuite } from '../suite/load.ts';
import type { Defer } from '../support/cleanup.ts';
import { InputError } from '../support/problems.ts';
import { getOrAdd } from '../support/values.ts';
import { type Change, realPath, rewritesOf } from './change.ts';
import { Checkouts } from './checkouts.ts';
import type { Rewrite } from './patch.ts';
import type { HunkSet } from './search/lab.ts';

interface Variant {
  side: Promise<Side | undefined>;
  cleanups: (() => unknown)[];
}

const NAME = 'blame';

/** Loads head with some of its hunks reverted. The working tree is never written to. */
export class Variants {
  /** The one used last comes last. */
  readonly #open = new Map<string, Variant>();
  readonly #checkouts: Checkouts;

  constructor(
    private readonly gate: Gate,
    private readonly change: Change,
  ) {
    const removals: Variant['cleanups'] = [];
    this.#checkouts = new Checkouts(gate.sides, (cleanup) => removals.push(cleanup));
    gate.context.defer(async () => {
      await this.close(0);
      for (const remove of removals) await remove();
    });
  }

  /** `undefined` where the variant does not load, or the case does not fit it. */
  async trialOf({ head, borrowed }: Planned, reverted: HunkSet): Promise<Trial | undefined> {
    if (reverted.length === 0) return head;
    const { suite } = this.gate.sides.head;
    try {
      const side = await this.#sideOf(reverted);
      const isInStep = side?.suite.targets.length === suite.targets.length;
      const target = isInStep
        ? side.suite.targets[suite.targets.indexOf(head.target)]
        : side && pairTargets(side.suite, suite).get(head.target);
      if (!side || !target) return undefined;
      return (await trialOn(side, target, borrowed)) ?? (await withOwnInput({ head: side }, target, borrowed));
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }

  /** Frees all but the last used, since each may hold a checkout and workers. None of their trials may be in use. */
  async close(kept = 1): Promise<void> {
    for (const [name, { cleanups }] of [...this.#open].slice(0, Math.max(0, this.#open.size - kept))) {
      this.#open.delete(name);
      for (const cleanup of cleanups) await cleanup();
    }
  }

  #sideOf(reverted: HunkSet): Promise<Side | undefined> {
    const name = reverted.join();
    const variant = getOrAdd(this.#open, name, () => {
      const cleanups: Variant['cleanups'] = [];
      const defer: Defer = (cleanup) => cleanups.unshift(cleanup);
      const rewrites = rewritesOf(this.change, reverted);
      const { head, change } = this.gate.sides;
      const needsFiles = change && head.suite.workspace.runsCode;
      return { cleanups, side: needsFiles ? this.#onDisk(rewrites, defer) : this.#inMemory(rewrites, defer) };
    });
    this.#open.delete(name);
    this.#open.set(name, variant);
    return variant.side;
  }

  async #inMemory(rewrites: readonly Rewrite[], defer: Defer): Promise<Side> {
    const { head, options } = this.gate.context;
    const overlay = new Map<string, Buffer>();
    for (const { path, content } of rewrites) if (content) overlay.set(join(this.change.root, path), content);
    for (const path of head.suite.workspace.inputs.files) {
      const linked = overlay.get(realPath(path));
      if (linked) overlay.set(path, linked);
    }
    const suite = await loadSuite(options, { overlay, variables: this.gate.sides.variables?.head });
    defer(() => suite.workspace.code.stop());
    return new Side(suite, head.tree, head.outputs);
  }

  async #onDisk(rewrites: readonly Rewrite[], defer: Defer): Promise<Side | undefined> {
    const { context, sides } = this.gate;
    const others = sides.base ? [await sides.base.tree()] : [];
    const checkout = await this.#checkouts.rewritten(rewrites, defer);
    return sideIn(checkout, NAME, { ...context, defer, others, variables: sides.variables?.head });
  }
}
