import type { Written } from '../suite/documents.ts';
import { isScriptPath, scriptAt } from '../suite/scripts.ts';
import type { Workspace } from '../suite/workspace.ts';
import { withoutLongIntegers } from '../support/json.ts';
import { refuse } from '../support/problems.ts';
import { inlineFunction } from '../workers/inline.ts';
import { asStream, resolved } from '../workers/streams.ts';

export interface UserFunction {
  /** Changes when the code does. */
  key: string;
  /** It can load other files. */
  isOpaque: boolean;
  run(...args: unknown[]): Promise<unknown>;
}

/** Python's limit leaves room for importing a large library. */
export const TIME_LIMITS_MS = { javascript: 10_000, python: 60_000 };

/** JavaScript written in a config, or a function in a JavaScript, TypeScript or Python file. */
export function userFunction(
  workspace: Workspace,
  { value: code, origin }: Written,
  parameters: string[],
  { pythonName = 'get_transform', timeoutMs }: { pythonName?: string; timeoutMs?: number } = {},
): UserFunction {
  if (typeof code !== 'string' || !code.trim())
    refuse(origin, 'This needs JavaScript, or the file:// path of a script.');
  if (code.startsWith('file://') && isScriptPath(code.trim())) {
    const script = scriptAt(workspace, code.trim(), origin);
    const isPython = script.file.endsWith('.py');
    const name = script.name ?? (isPython ? pythonName : undefined);
    const limit = timeoutMs ?? TIME_LIMITS_MS[isPython ? 'python' : 'javascript'];
    return {
      key: `${script.digest} ${name}`,
      isOpaque: true,
      run: (...args) => workspace.code.call({ file: script.file, name, args, timeoutMs: limit }),
    };
  }
  const inline = inlineFunction(code, parameters, origin);
  const isOpaque = /\b(require|import)\(/.test(code);
  workspace.runsCode ||= isOpaque;
  // Copies, so that one piece of code can't change what the next one sees.
  return {
    key: code,
    isOpaque,
    run: async (...args) =>
      settled((await inline(...structuredClone(withoutLongIntegers(args) as unknown[]))).result, timeoutMs),
  };
}

function settled(result: unknown, timeoutMs = TIME_LIMITS_MS.javascript): unknown {
  if (typeof result !== 'object' && typeof result !== 'function') return result;
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`it gave no result in ${timeoutMs / 1000} s`)), timeoutMs);
    resolved(result, asStream)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
