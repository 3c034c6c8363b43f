/**
 * An app can turn a missing key or an outage into an answer, which is stored like any other. So a run with failures
 * notes its surroundings in the store, and a later run in other surroundings draws the app's samples anew.
 */

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { bytesOf } from '../checkout/files.ts';
import { isPackageFolder } from '../checkout/packages/manifests.ts';
import { digest, fingerprint, ignoringErrors } from '../support/values.ts';
import type { Sampler } from './sampler.ts';
import type { Side } from './side.ts';

/** `blind`: nothing in the run shows that the app worked, so no later run replays it. */
export type NoteFailure = (outcome: 'failures' | 'blind') => Promise<void>;

/** They differ between jobs or terminals, and say nothing of the app. */
const INCIDENTAL =
  /^(_|[a-z]|(GITHUB|GH|RUNNER|ACTIONS|INPUT|CI|GITLAB|FF|KUBERNETES|BUILD|JENKINS|CIRCLE|BUILDKITE|XDG|SSH|LC|VSCODE|ITERM|TMUX|EVALATCH(?!_BASE_)|PROMPTFOO)(_|$)|Image|(OLD)?PWD$|INIT_CWD$|SHLVL$|HOSTNAME$|HOME$|TE?MP(DIR)?$|PATH$|TERM|COLOR|COLUMNS$|LINES$|JOURNAL_STREAM$|WINDOWID$)|_(P?ID|SESSION|SOCK)$/;
const INSTALL_RECORDS = ['.package-lock.json', '.pnpm/lock.yaml', '.yarn-integrity'];

/** Sets the sampler's attempt. */
export async function resumeAttempt(sampler: Sampler, head: Side): Promise<NoteFailure> {
  const apps = head.suite.providers.filter(({ kind }) => kind !== 'model');
  if (apps.length === 0) return async () => {};
  const code = fingerprint(await Promise.all(apps.map((provider) => head.codeOf(provider))));
  const surroundings = await surroundingsOf(head);
  const address = (kind: string): string => digest(`${kind} ${code} ${sampler.attempt}`);
  const isSpent = async (): Promise<boolean> => {
    const [blind, noted] = await Promise.all(['blind', 'failures'].map((kind) => sampler.store.get(address(kind))));
    return blind !== undefined || (noted ?? surroundings) !== surroundings;
  };
  while (await isSpent()) sampler.attempt++;
  return async (outcome) => {
    if ((await sampler.store.get(address(outcome))) === undefined)
      await sampler.store.put(address(outcome), surroundings);
  };
}

/** The variables, and the packages in the working tree. */
async function surroundingsOf({ suite, tree }: Side): Promise<string> {
  const { root, ignored } = await tree();
  const variables = Object.entries(suite.workspace.env).filter(([name, value]) => value && !INCIDENTAL.test(name));
  const list = (...path: string[]): string[] => ignoringErrors(() => readdirSync(join(...path))) ?? [];
  const packages = (await ignored())
    .map((path) => join(root, path))
    .filter(isPackageFolder)
    .flatMap((folder) => [
      ...INSTALL_RECORDS.map((name) => digest(bytesOf(join(folder, name)))),
      ...list(folder, 'lib').flatMap((python) => list(folder, 'lib', python, 'site-packages')),
    ]);
  const settings = variables.map(([name, value]) => [name, value?.replaceAll(root, '')]);
  return fingerprint([Object.fromEntries(settings), packages.filter((name) => name !== '__pycache__')]);
}
