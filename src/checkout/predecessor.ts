/** Renaming, moving or copying a config must not make a suite look new, and a second suite must not look old. */

import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Side } from '../run/side.ts';
import { CONFIG_NAMES } from '../suite/config.ts';
import { isScriptPath } from '../suite/scripts.ts';
import type { Suite } from '../suite/suite.ts';
import { relativePath } from '../support/paths.ts';
import { InputError, refuse } from '../support/problems.ts';
import { canonicalJson, ignoringErrors } from '../support/values.ts';
import type { Checkout } from './checkout.ts';
import { bytesOf } from './files.ts';

const LARGEST_CONFIG = 8 * 2 ** 20;

/** The checkout's config in the place of head's. One that would be chosen over it counts, if head has deleted it. */
export function configInPlace(configPath: string, { translate, need }: Checkout): string | undefined {
  const names = CONFIG_NAMES.includes(basename(configPath)) ? CONFIG_NAMES : [basename(configPath)];
  const found = names
    .map((name) => join(dirname(configPath), name))
    .filter((path) => {
      need(translate(path));
      return existsSync(translate(path));
    });
  const config = found.find((path) => path === configPath || !existsSync(path)) ?? found[0];
  return config && translate(config);
}

interface Search {
  checkout: Checkout;
  head: Side;
  load(config: string): Promise<Side>;
  /** The checkout is newer than the change, so a file that head lacks was not deleted by it. */
  isAhead?: boolean;
}

/** The checkout's suite that head's continues under another path: one that head deletes, else one that it resembles. */
export async function predecessorOf({ checkout, head, load, isAhead }: Search): Promise<Side | undefined> {
  const { root, original } = checkout;
  checkout.need();
  const [before, after] = await Promise.all([checkout.snapshot(), (await head.tree()).snapshot()]);
  const isGone = (path: string): boolean => !isAhead && !after.has(path);
  const own = outline(head.suite, original);

  const found: { side: Side; config: string; rank: number }[] = [];
  for (const config of before.keys()) {
    const likeness = likenessToConfig(join(root, config), isGone(config));
    if (!likeness) continue;
    const side = await load(join(root, config)).catch((error) => {
      if (!(error instanceof InputError) || (likeness === 'sure' && isGone(config))) throw error;
    });
    if (!side) continue;
    const old = outline(side.suite, root);
    const sharedCases = [...old.cases].filter((input) => own.cases.has(input)).length / old.cases.size;
    const isNear = old.folder === own.folder || old.app.some((path) => own.app.includes(path) || isGone(path));
    const editsItsPrompt =
      old.providers === own.providers &&
      own.prompts.some((path) => old.prompts.includes(path) && before.get(path) !== after.get(path));
    if (!isGone(config) && !(sharedCases >= 0.5 && isNear) && !editsItsPrompt) continue;
    const likenesses = [sharedCases, old.providers === own.providers, old.app.some((path) => own.app.includes(path))];
    found.push({ side, config, rank: likenesses.map(Number).reduce((a, b) => a + b, isGone(config) ? 4 : 0) });
  }

  // Of two configs where one extends the other, the outer one has the gate.
  const reads = (side: Side, config: string): boolean => side.suite.workspace.inputs.files.has(join(root, config));
  const ranked = found.sort((a, b) => b.rank - a.rank).filter(({ rank }) => rank === found[0]?.rank);
  const [best, ...others] = ranked.filter(
    (it) => !ranked.some((other) => other !== it && reads(other.side, it.config)),
  );
  if (best && others.length > 0 && isGone(best.config)) {
    const names = [best, ...others].map(({ config }) => config).join(', ');
    refuse(undefined, `Can't tell which config this one replaces: ${names}.`, 'Move one config at a time.');
  }
  return best?.side;
}

/** What tells one suite from another. Paths are from `root`. */
function outline({ workspace, prompts, providers, cases }: Suite, root: string) {
  const fromRoot = (path: string): string => relativePath(root, path);
  const promptFiles = prompts.flatMap(({ path }) => (path ? fromRoot(join(workspace.dir, path)) : []));
  const scripts = [...workspace.inputs.files].filter((file) => isScriptPath(file) || file.endsWith('.sh'));
  const isApp = (file: string): boolean => providers.some(({ id }) => id.includes(basename(file)));
  return {
    folder: fromRoot(workspace.dir),
    prompts: promptFiles,
    app: [...promptFiles, ...scripts.filter(isApp).map(fromRoot)],
    providers: providers
      .map(({ id }) => id)
      .sort()
      .join('\n'),
    cases: new Set(cases.map(({ written }) => canonicalJson(written.values))),
  };
}

/** Loading a config that is code runs it, so code needs a name of ours, or to be deleted and hold a config's keys. */
function likenessToConfig(path: string, isGone: boolean): 'sure' | 'maybe' | undefined {
  if (CONFIG_NAMES.includes(basename(path))) return 'sure';
  const isData = /\.(ya?ml|json)$/.test(path);
  const isCode = /\.[cm]?[jt]s$/.test(path) && (isGone || /evalatch|promptfoo/.test(basename(path)));
  if (!(isData || isCode) || (ignoringErrors(() => statSync(path).size) ?? 0) > LARGEST_CONFIG) return undefined;
  const text = bytesOf(path);
  if (/\b(providers|targets)["']?:/.test(text) && /\b(tests|scenarios)["']?:/.test(text)) return 'sure';
  const isPartial = isData
    ? /\bproviders["']?\s*:|\bextends["']?\s*:.*(\.ya?ml|evalatch|promptfoo)/.test(text)
    : /\bproviders\b/.test(text) && /\b(tests|scenarios)\b/.test(text);
  return isPartial ? 'maybe' : undefined;
}
