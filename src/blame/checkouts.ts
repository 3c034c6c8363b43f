import { lstatSync, mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Checkout, copyOf } from '../checkout/checkout.ts';
import type { Sides } from '../gate/sides.ts';
import type { Snapshot } from '../git/snapshot.ts';
import type { Defer } from '../support/cleanup.ts';
import { digest } from '../support/values.ts';
import type { Rewrite } from './patch.ts';

/** Copies of the working tree to rewrite. Making one is slow in a large repository, so each is used again. */
export class Checkouts {
  readonly #idle: Checkout[] = [];
  #clock = Math.floor(Date.now() / 1000);

  /** `defer` removes those that are kept. */
  constructor(
    private readonly sides: Sides,
    private readonly defer: Defer,
  ) {}

  /** Its snapshot, which keys an app's samples, is that of the rewritten files. `whenDone` hands it back. */
  async rewritten(rewrites: readonly Rewrite[], whenDone: Defer): Promise<Checkout> {
    const { head, base } = this.sides;
    // What a setup command builds must not outlive its variant.
    const isReusable = ![head, base].some((side) => side?.suite.providers.some(({ setup }) => setup));
    const checkout = this.#idle.pop() ?? (await this.#copy(isReusable ? this.defer : whenDone));
    const snapshot = new Map(await checkout.snapshot());
    for (const { path, content } of rewrites) {
      this.#write(join(checkout.root, path), content);
      if (content) snapshot.set(path, digest(content));
      else snapshot.delete(path);
    }
    if (isReusable) {
      whenDone(async () => {
        for (const { path, head } of rewrites) this.#write(join(checkout.root, path), head);
        removeUntracked(checkout.root, await checkout.snapshot());
        this.#idle.push(checkout);
      });
    }
    return { ...checkout, snapshot: async () => snapshot };
  }

  async #copy(defer: Defer): Promise<Checkout> {
    return copyOf(await this.sides.head.tree(), this.sides.change?.forkPoint ?? 'HEAD', defer);
  }

  /** Replaces the file rather than write to it, which would follow a link. */
  #write(path: string, content: Buffer | undefined): void {
    const mode = lstatSync(path, { throwIfNoEntry: false })?.mode;
    rmSync(path, { force: true });
    if (!content) return;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode });
    // Python takes a file of the same size, written in the same second, for the one that it compiled before.
    this.#clock--;
    utimesSync(path, this.#clock, this.#clock);
  }
}

/** A variant's packages, and whatever its app wrote, must not reach the next one. */
function removeUntracked(root: string, tracked: Snapshot, folder = ''): void {
  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    const path = folder + entry.name;
    if (entry.isDirectory()) removeUntracked(root, tracked, `${path}/`);
    else if (!tracked.has(path)) rmSync(join(root, path));
  }
  if (folder && readdirSync(join(root, folder)).length === 0) rmSync(join(root, folder), { recursive: true });
}
