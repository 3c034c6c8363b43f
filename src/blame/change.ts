import { lstatSync, readFileSync, realpathSync } from 'node:fs';
import { extname, join, resolve } from 'node:path';
import { isManifest, mayBeInstalled } from '../checkout/packages/manifests.ts';
import type { Gate } from '../gate/gate.ts';
import { changedPaths } from '../git/snapshot.ts';
import type { Provider } from '../providers/provider.ts';
import type { Side } from '../run/side.ts';
import { isScriptPath } from '../suite/scripts.ts';
import type { Prompt } from '../suite/suite.ts';
import { relativePath } from '../support/paths.ts';
import { ignoringErrors } from '../support/values.ts';
import type { Cut } from './hunks/draft.ts';
import { type ChangedFile, type Role, splitFile, textOf, type Versions, wholeFile } from './hunks/file.ts';
import { ofCases, ofConfig, ofDefaults, ofPrompt, ofSettings } from './hunks/meanings.ts';
import type { Rewrite } from './patch.ts';
import type { HunkSet } from './search/lab.ts';

export interface Piece {
  file: ChangedFile;
  cut: Cut;
  /** A group is kept or ruled out as one, before any call. `code`: only the user's code reads its file. */
  group: Cut | ChangedFile | 'code';
  /** Files that are reverted whole along with it. */
  along?: Versions[];
}

/** What separates head from base, less the yardstick. A hunk's number is its place in `pieces`. */
export interface Change {
  root: string;
  pieces: Piece[];
}

/** Ruling on a group takes a load of the suite. */
const MOST_GROUPS = 24;
const CONFIG_KEY = /^[\s{]*["']?(prompts|providers|targets|defaultTest)["']?\s*:/m;

export function rewritesOf({ pieces }: Change, reverted: HunkSet): Rewrite[] {
  const chosen = reverted.flatMap((hunk) => pieces[hunk] ?? []);
  const cuts = new Set(chosen.map(({ cut }) => cut));
  const files = [...new Set(chosen.map(({ file }) => file))];
  return [
    ...files.map(({ path, head, render }) => ({ path, head, content: render(cuts) })),
    ...chosen.flatMap(({ along = [] }) => along.map(({ path, head, base }) => ({ path, head, content: base }))),
  ];
}

/** Whether its answers may depend on files that the suite does not read. */
export function runsOwnCode({ kind, transform }: Provider): boolean {
  return kind === 'app' || transform?.isOpaque === true;
}

export async function splitChange(gate: Gate, base: Side, basePrompt: string | undefined): Promise<Change> {
  const { head } = gate.sides;
  const tree = await head.tree();
  const root = tree.isInGit ? tree.root : head.suite.workspace.cwd;
  if (basePrompt) return { root, pieces: piecesOfPrompt(head, root, basePrompt) };

  const baseTree = await base.tree();
  const [after, before] = [new Layout(head, root), new Layout(base, baseTree.root)];
  // A renamed file is compared with the one that it continues.
  const renamed = new Map<string | undefined, string | undefined>([[after.config, before.config]]);
  const followed: string[] = [];
  for (const [{ prompt }, { prompt: earlier }] of gate.plan.targets) {
    const [to, from] = [after.fileOf(prompt), before.fileOf(earlier)];
    if (!to || !from || to === from || extname(to) !== extname(from)) continue;
    renamed.set(to, from);
    followed.push(prompt.path ?? '');
  }

  const changed = changedPaths(await baseTree.snapshot(), await tree.snapshot());
  const moved = [...renamed].flatMap(([to, from]) => (to && to !== from ? to : []));
  const isOurs = head.ownFiles(root);
  const editsCases = gate.plan.entries.some(({ borrowed }) => borrowed.edit);
  const pieces: Piece[] = [];
  const manifests: Versions[] = [];
  for (const path of new Set([...moved, ...changed])) {
    const isInput = after.inputs.has(path) || before.inputs.has(path);
    if (isOurs(path) || !(isInput || head.suite.workspace.runsCode)) continue;
    baseTree.need(join(baseTree.root, renamed.get(path) ?? path));
    const versions = { path, base: bytesOf(baseTree.root, renamed.get(path) ?? path), head: bytesOf(root, path) };
    if (!isInput && (isManifest(path) || mayBeInstalled(path, 'node') || mayBeInstalled(path, 'python'))) {
      manifests.push(versions);
      continue;
    }
    // It is the reference to a new file that brings it into the suite.
    if (!versions.base && (isInput || !versions.head)) continue;
    const isPrompt = after.prompts.has(path);
    const isConfig = isInput && !isPrompt && (path === after.config || CONFIG_KEY.test(textOf(versions.head) ?? ''));
    const holdsCases = !isConfig && (after.cases.has(path) || before.cases.has(path));
    if (holdsCases && !editsCases) continue;
    const role: Role = isConfig
      ? {
          isPrompt,
          isMixed: true,
          meaning: ofConfig((reference) => followed.some((name) => reference.endsWith(name)), editsCases),
        }
      : after.defaults.has(path)
        ? { isPrompt, isMixed: true, meaning: ofDefaults }
        : { isPrompt, isMixed: false, meaning: isPrompt ? ofPrompt : holdsCases ? ofCases : ofSettings };
    pieces.push(...piecesOf(splitFile(versions, role), isInput, isConfig && isScriptPath(path)));
  }
  return { root, pieces: [...pieces, ...pieceOfPackages(manifests)] };
}

/** Half of an upgrade can't be installed, so all of it is one hunk. It is shown as the edit that a person made. */
function pieceOfPackages(manifests: readonly Versions[]): Piece[] {
  const isMade = ({ path }: Versions): number => (isManifest(path) ? Number(/lock|shrinkwrap/.test(path)) : 2);
  const [shown, ...along] = manifests.toSorted((a, b) => isMade(a) - isMade(b));
  if (!shown) return [];
  const { cuts } = splitFile(shown, { isPrompt: false, isMixed: false });
  const [first] = cuts;
  const all = (side: 'removed' | 'added'): string[] => cuts.flatMap((one) => one[side]);
  const cut: Cut = { kind: 'file', ...first, removed: all('removed'), added: all('added') };
  const render = (reverted: ReadonlySet<Cut>) => (reverted.has(cut) ? shown.base : shown.head);
  return [{ file: { ...shown, cuts: [cut], render }, cut, group: 'code', along }];
}

function piecesOf(file: ChangedFile, isInput: boolean, isCodeConfig = false): Piece[] {
  const standsAlone = ({ kind }: Cut) => (kind !== 'lines' || isCodeConfig) && file.cuts.length <= MOST_GROUPS;
  return file.cuts.map((cut) => ({ file, cut, group: isInput ? (standsAlone(cut) ? cut : file) : 'code' }));
}

function piecesOfPrompt(head: Side, root: string, basePrompt: string): Piece[] {
  const { prompts, workspace } = head.suite;
  const path = prompts[0] && new Layout(head, root).fileOf(prompts[0]);
  if (!path) return [];
  const versions = { path, base: readFileSync(resolve(workspace.cwd, basePrompt)), head: bytesOf(root, path) };
  const [was, is] = [basePrompt, path].map((name) => /\.(ya?ml|json)$/i.test(name));
  const role = { isPrompt: true, isMixed: false, meaning: ofPrompt };
  return piecesOf(was === is ? splitFile(versions, role) : wholeFile(versions), true);
}

function bytesOf(root: string, path: string): Buffer | undefined {
  const full = join(root, path);
  return ignoringErrors(() => (lstatSync(full).isFile() ? readFileSync(full) : undefined));
}

export function realPath(path: string): string {
  return ignoringErrors(() => realpathSync(path)) ?? path;
}

/** What each of a side's files is to its suite, by its path from the top folder. */
class Layout {
  readonly config?: string;
  readonly inputs: Set<string>;
  readonly prompts: Set<string | undefined>;
  readonly cases: Set<string>;
  readonly defaults: Set<string>;
  readonly #dir: string;

  constructor(
    { suite }: Side,
    private readonly root: string,
  ) {
    const named = (paths: Iterable<string>) => new Set([...new Set(paths)].map((path) => this.#nameOf(path)));
    this.#dir = suite.workspace.dir;
    this.config = suite.configPath && this.#nameOf(suite.configPath);
    this.inputs = named(suite.workspace.inputs.files);
    this.prompts = new Set(suite.prompts.map((prompt) => this.fileOf(prompt)));
    this.cases = named(suite.cases.map(({ origin }) => origin.source.path));
    this.defaults = named(suite.defaultVars.map(({ origin }) => origin.source.path));
  }

  /** `undefined` for a prompt that is written into the config. */
  fileOf({ path }: Prompt): string | undefined {
    // Less the number of a part, or the name of a function.
    return path && this.#nameOf(resolve(this.#dir, path.replace(/(#\d+|:[\w.$]+)$/, '')));
  }

  #nameOf(path: string): string {
    return relativePath(this.root, realPath(path));
  }
}
