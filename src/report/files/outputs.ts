import { realpathSync, statSync } from 'node:fs';
import { extname, resolve, sep } from 'node:path';
import { isRecordPath } from '../../records/paths.ts';
import { leaveNote } from '../../records/state.ts';
import type { RunOptions } from '../../run/options.ts';
import type { Side } from '../../run/side.ts';
import { InputError, Origin, type Problem, Problems, refuse } from '../../support/problems.ts';
import { ignoringErrors } from '../../support/values.ts';
import { isEarlierReport } from './earlier-report.ts';
import { FORMATS, type Format, type Results } from './formats.ts';
import { writeReport } from './write.ts';

type Destination = Pick<RunOptions, 'cwd' | 'outputs'>;

const REMEMBERED_OUTPUTS = 100;

/** Refuses an unknown format before anything is paid for. */
export function checkOutputs(kind: keyof Results, { outputs = [] }: Destination): void {
  for (const path of outputs) formatOf(kind, path);
}

/** Refuses, before anything is paid for, a report that would take the place of a file that the run reads. */
export function spareInputs({ cwd = '.', outputs = [] }: Destination, inputs: ReadonlySet<string>): void {
  const problems = outputs.flatMap((path) => objectionTo(path, cwd, inputs, false) ?? []);
  if (problems.length > 0) throw new InputError(problems);
}

/** With `side`, later runs remember that these files are not part of the app. */
export async function writeOutputs(
  result: Results[keyof Results],
  { cwd = '.', outputs = [] }: Destination,
  side?: Side,
): Promise<void> {
  const workspace = side?.suite.workspace;
  if (side && outputs.length > 0 && workspace?.runsCode) {
    leaveNote(workspace.dir, 'outputs', JSON.stringify(side.outputs.slice(-REMEMBERED_OUTPUTS)));
  }
  // One that fails must not leave an earlier run's verdict in the others.
  const problems = new Problems();
  await problems.each(outputs, async (path) => {
    const objection = objectionTo(path, cwd, workspace?.inputs.files ?? new Set(), workspace?.runsCode ?? true);
    if (objection) throw new InputError(objection);
    const render = await formatOf(result.kind, path)();
    writeReport(resolve(cwd, path), await render(result));
  });
  if (problems.errors.length > 0) throw new InputError([...problemsOf(result), ...problems.errors]);
}

/** `mayReadMore` than `inputs`: the suite has not loaded, or it runs code. */
function objectionTo(
  path: string,
  cwd: string,
  inputs: ReadonlySet<string>,
  mayReadMore: boolean,
): Problem | undefined {
  const full = resolve(cwd, path);
  const real = ignoringErrors(() => realpathSync(full));
  if (!real || !statSync(real).isFile()) return undefined;
  if (inputs.has(real) || inputs.has(full) || isRecordPath(real.replaceAll(sep, '/')))
    return {
      message: `The report would overwrite ${path}, which evalatch reads.`,
      fix: 'Give the report another name.',
    };
  if (!mayReadMore || ignoringErrors(() => isEarlierReport(full))) return undefined;
  return {
    message: `The report would overwrite ${path}, which is no earlier report and may be an input.`,
    fix: 'Give the report another name, or delete that file.',
  };
}

/** What the result would have said, had it been shown. */
function problemsOf(result: Results[keyof Results]): Problem[] {
  return ('problems' in result ? result.problems : []).map(({ file, line, ...problem }) => ({
    ...problem,
    origin: file === undefined ? undefined : new Origin({ name: file, path: file, text: '' }, [], line),
  }));
}

function formatOf<Kind extends keyof Results>(kind: Kind, path: string): Format<Results[Kind]> {
  const formats = FORMATS[kind];
  const isPartial = kind === 'estimate' || kind === 'shard';
  const fix = `End the name with one of: ${Object.keys(formats).join(', ')}.`;
  return (
    formats[extname(path).toLowerCase()] ??
    refuse(
      undefined,
      isPartial
        ? `A dry run or a shard gives no verdict, so it can't write ${path}.`
        : `Can't tell the format of ${path}.`,
      fix,
    )
  );
}
