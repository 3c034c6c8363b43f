/** Commands that run the app from somewhere else than the side's copy, where no guard can follow. */

import { join } from 'node:path';
import type { Side } from '../run/side.ts';
import { refuse } from '../support/problems.ts';
import { isSource } from './difference.ts';
import { bytesOf } from './files.ts';

/** It differs between the sides, for naming what `setup` builds or starts outside the copy. */
export const SIDE_VARIABLE = 'EVALATCH_SIDE';

const ESCAPES: { pattern: RegExp; what: string; fix: string }[] = [
  {
    // One that mounts the current folder runs the side's files.
    pattern: /\b(docker|podman|nerdctl|kubectl)\b.* (run|exec)\b(?!.*(\bpwd\b|\s["']?\.\/?\w*:))/i,
    what: 'a container',
    fix: `Build one for each side: "setup: docker build -t app-$${SIDE_VARIABLE} ." and "exec: sh -c 'docker run --rm app-$${SIDE_VARIABLE} \\"$@\\"' app".`,
  },
  {
    pattern: /\bjava\b.* ["']?(~|\$HOME|\$\{HOME\})?\/\S*\.jar\b/,
    what: 'a jar outside the repository',
    fix: 'Build it in the provider\'s "setup", and name it by a relative path.',
  },
  {
    pattern: /\bpython[\d.]*["']?( +-\w+)*? +-[a-zBO]*[IE]|\benv +(-i|-|--ignore-environment) /,
    what: 'a process that ignores its environment, and so may load an installed copy of the app',
    fix: 'Leave that flag out.',
  },
];

/** `changed` are the change's files, from the top folder. */
export async function refuseEscapes(head: Side, changed: readonly string[]): Promise<void> {
  const { providers, workspace } = head.suite;
  const { root } = await head.tree();
  const isShell = (path: string): boolean => /\.(sh|bash)$/.test(path);
  const scripts = [...workspace.inputs.files].filter(isShell).map(bytesOf);
  for (const provider of providers.filter(({ id }) => id.startsWith('exec:'))) {
    const text = [provider.id, ...scripts]
      .join('\n')
      .replace(/\\\n|^\s*#.*/gm, ' ')
      .replaceAll(root, '.');
    const found = !text.includes(SIDE_VARIABLE) && ESCAPES.find(({ pattern }) => pattern.test(text));
    if (!found) continue;
    const files = new Set((await head.filesOf(provider)).map(([path]) => path));
    const source = changed.find(
      (path) => files.has(path) && isSource(path) && !workspace.inputs.files.has(join(root, path)),
    );
    if (!source) continue;
    const message = `${provider.id} runs ${found.what}. That would be the same for both sides, though the change edits ${source}.`;
    refuse(
      undefined,
      message,
      `${found.fix} If the file is no part of the app, leave it out of the provider's "dependsOn".`,
    );
  }
}
