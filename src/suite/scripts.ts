import { CallError } from '../net/call-error.ts';
import { type Origin, refuse } from '../support/problems.ts';
import { digest, getOrAdd } from '../support/values.ts';
import type { WorkerCall } from '../workers/protocol.ts';
import { joined } from '../workers/streams.ts';
import type { Written } from './documents.ts';
import type { Workspace } from './workspace.ts';

const SCRIPT = /^(.*\.(?:py|[cm]?[jt]s|tsx))(?::([\w.$]+))?$/;

/** Generators and hooks may fetch data or start servers. */
export const LOADING_TIME_LIMIT_MS = 300_000;

const digests = new WeakMap<Workspace, Map<string, string>>();

/** A function in one of the user's files. */
export interface Script {
  file: string;
  /** From `file://app.py:answer`. */
  name?: string;
  /** Of the file's text. */
  digest: string;
}

export function isScriptPath(reference: string): boolean {
  return SCRIPT.test(reference);
}

export function scriptAt(workspace: Workspace, reference: string, origin: Origin): Script {
  const [, path = reference, name] = SCRIPT.exec(reference) ?? [];
  const file = workspace.resolve(path, origin);
  workspace.runsCode = true;
  const known = digests.get(workspace) ?? new Map<string, string>();
  digests.set(workspace, known);
  return { file, name, digest: getOrAdd(known, file, () => digest(workspace.read(file, origin).text)) };
}

/** Calls a function that makes part of the suite, so its failure is bad input. */
export async function callScript(
  workspace: Workspace,
  { value: reference, origin }: Written<string>,
  { pythonName, ...call }: Pick<WorkerCall, 'args' | 'role'> & { pythonName?: string },
): Promise<unknown> {
  const { file, name = file.endsWith('.py') ? pythonName : undefined } = scriptAt(workspace, reference, origin);
  if (!name && file.endsWith('.py')) refuse(origin, `Name the function too, as in ${reference}:my_function.`);
  const result = await asBadInput(
    origin,
    workspace.code.call({ file, name, ...call, timeoutMs: LOADING_TIME_LIMIT_MS }),
  );
  // Without a role it makes text: a prompt, a variable or a filter's result.
  return call.role ? result : joined(result);
}

export async function asBadInput<T>(origin: Origin, running: Promise<T>): Promise<T> {
  try {
    return await running;
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    return refuse(origin, `The script failed: ${error.message}`);
  }
}
