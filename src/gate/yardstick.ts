/** What the change does to the cases, limits and records that measure the app. */

import { lowering } from '../baseline/lowering.ts';
import { judgeFingerprint } from '../checks/judge-fingerprint.ts';
import { authorsSince } from '../git/authors.ts';
import { readBaseline } from '../records/baseline.ts';
import { recordPath } from '../records/paths.ts';
import { hasSameInput } from '../run/case-edits.ts';
import type { Side } from '../run/side.ts';
import { caseIn } from '../suite/framing.ts';
import type { Case, Suite } from '../suite/suite.ts';
import { relativePath } from '../support/paths.ts';
import { asText, canonicalJson, getOrAdd, isFields } from '../support/values.ts';
import { loosens } from './loosening.ts';
import type { Plan } from './plan.ts';
import type { RuleFinding, YardstickChange } from './result.ts';
import type { Sides } from './sides.ts';

/** `file` is on the side that has it. */
type Change = Omit<YardstickChange, 'authors' | 'file'> & { file?: [side: Side, path: string | undefined] };

/** A tag with no limit under it still keeps its cases from being excused as brittle. */
const BARE_TAG = '{}';

export async function yardstickChanges({ base, head, change }: Sides, plan: Plan): Promise<YardstickChange[]> {
  if (!base || !change || base === head) return [];
  const config: Change['file'] = [head, head.suite.configPath];
  const added = head.suite.targets.filter((target) => !plan.targets.has(target));
  const changes: Change[] = [
    ...[...gateChanges(base.suite, head.suite), ...judgeChanges(base.suite, head.suite)].map((it) => ({
      ...it,
      file: config,
    })),
    ...recordChanges(head, change),
    ...plan.removedTargets.map(
      ({ label }): Change => ({ kind: 'target', change: 'removed', name: label, isLoosening: true, file: config }),
    ),
    ...added.map(({ label }): Change => ({ kind: 'target', change: 'added', name: label, file: config })),
    ...caseChanges(base, head, plan),
  ];
  const authors = new Map<string, Promise<string[]>>();
  const listed: YardstickChange[] = [];
  for (const { file: [side, path] = [], ...rest } of changes) {
    const file = side && path && relativePath((await side.tree()).root, path);
    const by = file ? await getOrAdd(authors, file, () => authorsSince(change.root, change.forkPoint, file)) : [];
    listed.push({ ...rest, file, authors: by });
  }
  return listed;
}

export function isEdited(before: Case, after: Case): boolean {
  const yardstickOf = ({ checks, threshold, tags, transform, only }: Case): string =>
    canonicalJson([checks.map(({ key }) => key), threshold, tags.toSorted(), transform?.key, only]);
  return !hasSameInput(before, after) || yardstickOf(before) !== yardstickOf(after);
}

/** A baseline is lowered only with a signed reason. */
export function baselineFindings({ base, head, change }: Sides): RuleFinding[] {
  if (!base || !change || base === head) return [];
  const [before, after] = [readBaseline(base.suite), readBaseline(head.suite)];
  const isSigned = after?.lowered && canonicalJson(after.lowered) !== canonicalJson(before?.lowered);
  if (!before || isSigned || (after && !lowering(before, after, head.suite))) return [];
  return [
    { kind: 'baseline-lowered', about: [relativePath(base.suite.workspace.dir, recordPath(base.suite, 'baseline'))] },
  ];
}

function gateChanges(base: Suite, head: Suite): Change[] {
  const [before, after] = [new Map(settingsOf(base.gate, 'gate')), new Map(settingsOf(head.gate, 'gate'))];
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((name): Change[] => {
    const [from, to] = [before.get(name), after.get(name)];
    if (canonicalJson(from) === canonicalJson(to)) return [];
    const change = from === undefined ? 'added' : to === undefined ? 'removed' : 'edited';
    return [
      {
        kind: 'gate',
        change,
        name,
        from: settingText(name, from),
        to: settingText(name, to),
        isLoosening:
          (from === BARE_TAG
            ? !head.gate.tags[name.slice('gate.tags.'.length)]
            : to !== BARE_TAG && loosens(name, from, to, head.cases)) || undefined,
      },
    ];
  });
}

/** Each setting by its dotted name. */
function settingsOf(value: unknown, name: string): [string, unknown][] {
  if (!isFields(value)) return value === undefined ? [] : [[name, value]];
  if (typeof (value.count ?? value.share) === 'number') return [[name, value]];
  if (name.startsWith('gate.tags.') && Object.keys(value).length === 0) return [[name, BARE_TAG]];
  return Object.entries(value).flatMap(([key, item]) => settingsOf(item, `${name}.${key}`));
}

function settingText(name: string, value: unknown): string | undefined {
  if (value === undefined) return undefined;
  const { count, share = /(Drop|Rate|Drift|Agreement)$/.test(name) ? value : undefined } = Object(value);
  return typeof share === 'number' ? `${Number((share * 100).toFixed(4))}%` : asText(count ?? value);
}

function judgeChanges(base: Suite, head: Suite): Change[] {
  const versionOf = ({ judge }: Suite): string => canonicalJson([judgeFingerprint(judge), judge.imports?.()]);
  if (versionOf(base) === versionOf(head)) return [];
  return [{ kind: 'judge', change: 'edited', name: 'judge', from: base.judge.id, to: head.judge.id }];
}

function recordChanges(head: Side, { root, paths }: NonNullable<Sides['change']>): Change[] {
  return (['baseline', 'waivers'] as const).flatMap((kind): Change[] => {
    const path = recordPath(head.suite, kind);
    const name = relativePath(root, path);
    return paths.includes(name) ? [{ kind, change: 'edited', name, file: [head, path] }] : [];
  });
}

function caseChanges(base: Side, head: Side, { edits }: Plan): Change[] {
  const about = (side: Side, { name, origin }: Case, change: Change['change']): Change => ({
    kind: 'case',
    change,
    name,
    file: [side, origin.source.path],
  });
  const editedFrom = new Map([...edits].map(([id, { after }]) => [after, id]));
  const gone = base.suite.cases.filter(({ id }) => !caseIn(head.suite, id) && !edits.has(id));
  const edited: Change[] = [];
  const added: Change[] = [];
  for (const testCase of head.suite.cases) {
    const before = caseIn(base.suite, editedFrom.get(testCase) ?? testCase.id);
    if (!before) added.push(about(head, testCase, 'added'));
    else if (isEdited(before, testCase)) edited.push(about(head, testCase, 'edited'));
  }
  return [...gone.map((testCase) => ({ ...about(base, testCase, 'removed'), isLoosening: true })), ...edited, ...added];
}
