/** Providers that run the app from somewhere else than the side's copy, where no guard can follow. */

import { basename, join } from 'node:path';
import { isServiceVariable } from '../providers/models/services.ts';
import type { Provider } from '../providers/provider.ts';
import type { Side } from '../run/side.ts';
import type { Workspace } from '../suite/workspace.ts';
import { refuse } from '../support/problems.ts';
import { isSource } from './difference.ts';
import { bytesOf } from './files.ts';
import { portServedFrom } from './services.ts';

/** It differs between the sides, for naming what `setup` builds or starts outside the copy. */
export const SIDE_VARIABLE = 'EVALATCH_SIDE';

interface Escape {
  what: string;
  fix: string;
}

const ON_LOOPBACK = /(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):(\d+)/g;
const COMMANDS: (Escape & { pattern: RegExp })[] = [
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
  const sources = changed.filter((path) => isSource(path) && !workspace.inputs.files.has(join(root, path)));
  if (sources.length === 0) return;
  for (const provider of providers.filter(({ kind }) => kind === 'app')) {
    const found = byCommand(provider, workspace, root) ?? (await byServer(provider, head));
    const files = new Set(found ? (await head.filesOf(provider)).map(([path]) => path) : []);
    const source = sources.find((path) => files.has(path));
    if (!found || !source) continue;
    const message = `${provider.id} runs ${found.what}. That would be the same for both sides, though the change edits ${source}.`;
    refuse(
      undefined,
      message,
      `${found.fix} If the file is no part of the app, leave it out of the provider's "dependsOn".`,
    );
  }
}

function byCommand({ id }: Provider, { inputs }: Workspace, root: string): Escape | undefined {
  if (!id.startsWith('exec:')) return undefined;
  const scripts = [...inputs.files].filter((path) => /\.(sh|bash)$/.test(path)).map(bytesOf);
  const text = [id, ...scripts]
    .join('\n')
    .replace(/\\\n|^\s*#.*/gm, ' ')
    .replaceAll(root, '.');
  return text.includes(SIDE_VARIABLE) ? undefined : COMMANDS.find(({ pattern }) => pattern.test(text));
}

/** A provider that only calls the app's own server. One that stands in for a model is no part of the app. */
async function byServer({ id, settings }: Provider, { suite: { workspace }, tree }: Side): Promise<Escape | undefined> {
  const portsIn = (texts: (string | undefined)[]): number[] =>
    texts.flatMap((text) => Array.from(text?.matchAll(ON_LOOPBACK) ?? [], ([, port]) => Number(port)));
  const scripts = [...workspace.inputs.files].filter((path) => id.includes(basename(path))).map(bytesOf);
  const variables = Object.entries(workspace.env);
  const read = variables.filter(([name]) => scripts.some((script) => script.includes(name)));
  const ofModels = portsIn(variables.filter(([name]) => isServiceVariable(name)).map(([, value]) => value));
  const ports = portsIn([JSON.stringify(settings), ...scripts, ...read.map(([, value]) => value)]);
  const { root, snapshot } = await tree();
  const port = portServedFrom(
    root,
    await snapshot(),
    ports.filter((it) => !ofModels.includes(it)),
  );
  const fix = `Have the provider import the app, or name the server itself ("id: http://localhost:${port}") and record a baseline.`;
  return port ? { what: `on the server at port ${port}, which was started from the working tree`, fix } : undefined;
}
