import { join } from 'node:path';
import type { Tree } from '../git/tree.ts';
import type { Needs, Workspace } from '../suite/workspace.ts';
import type { Defer } from '../support/cleanup.ts';
import { fingerprint, once } from '../support/values.ts';
import type { Site } from '../workers/user-code.ts';
import type { Checkout } from './checkout.ts';
import { hashOfFiles, sharedFiles } from './ignored.ts';
import { type Linker, MANY_FILES, Twins } from './twins.ts';

export interface StagePlan {
  /** What messages call the side. */
  name: string;
  workingTree: Tree;
  /** The config's folder, from the top one. */
  folder: string;
  needs: Needs;
  extras?: string[];
  /** With all of its files written. */
  checkout(defer: Defer, link?: Linker): Promise<Checkout>;
  /** The files that it is compared with. */
  others(defer: Defer): Promise<Tree[]>;
}

/** The clean copy that one side's code runs in. Nothing is installed or built until code has to run. */
export class Stage {
  readonly shared = once(() => {
    const { workingTree, folder, needs } = this.plan;
    return sharedFiles(workingTree, join(workingTree.root, folder), needs.share);
  });

  /** Tells stored samples apart by what the copy has besides the side's files. Never that of the working tree. */
  readonly edition = once(async () => {
    const { workingTree, needs } = this.plan;
    return fingerprint(['clean copy', needs.setup, await hashOfFiles(workingTree.root, await this.shared())]);
  });

  #copy?: Promise<Checkout>;
  #site?: Promise<Site>;

  readonly #cleanups: (() => unknown)[] = [];
  readonly #defer: Defer = (cleanup) => this.#cleanups.unshift(cleanup);

  /** The copy is made late, but must outlive whatever is deferred from now on, such as stopping its code. */
  constructor(
    readonly plan: StagePlan,
    defer: Defer,
  ) {
    defer(async () => {
      await Promise.allSettled([this.#copy, this.#site]);
      for (const cleanup of this.#cleanups) await cleanup();
    });
  }

  /** Starts to write the files, for code that is likely to run. A failure shows once it has to. */
  begin(): void {
    this.#checkout().catch(() => {});
  }

  site(workspace: Workspace): Promise<Site> {
    this.#site ??= this.#prepare(workspace);
    return this.#site;
  }

  #checkout(): Promise<Checkout> {
    this.#copy ??= this.#write(this.#defer);
    return this.#copy;
  }

  /** A setup command may well rewrite source files. */
  async #write(defer: Defer): Promise<Checkout> {
    const { workingTree, needs, checkout } = this.plan;
    const mayLink = needs.setup.length === 0 && (await workingTree.snapshot()).size > MANY_FILES;
    return mayLink ? Twins.of(workingTree).make((link) => checkout(defer, link)) : checkout(defer);
  }

  async #prepare({ env, inputs }: Workspace): Promise<Site> {
    const { name, needs, folder, extras = [] } = this.plan;
    const defer = this.#defer;
    const [{ prepareSite }, checkout, others, shared] = await Promise.all([
      import('./prepare.ts'),
      this.#checkout(),
      this.plan.others(defer),
      this.shared(),
    ]);
    const dir = join(checkout.root, folder);
    const files = Array.from(inputs.files, checkout.translate);
    return prepareSite(
      { name, checkout, others, needs, shared: [...shared, ...extras], dir, inputs: files, env },
      defer,
    );
  }
}
