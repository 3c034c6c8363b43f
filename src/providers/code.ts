import type { Written } from '../suite/documents.ts';
import { isScriptPath, scriptAt } from '../suite/scripts.ts';
import type { Workspace } from '../suite/workspace.ts';
import { withoutLongIntegers } from '../support/json.ts';
import { Origin, refuse } from '../support/problems.ts';
import { once } from '../support/values.ts';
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
  // What it loads must come from the side's own files and packages.
  const atSite = once(async () => {
    const source = { ...origin.source, path: await workspace.code.pathOf(origin.source.path) };
    return inlineFunction(code, parameters, new Origin(source, origin.keys, origin.line));
  });
  return {
    key: code,
    isOpaque,
    async run(...args) {
      // Copies, so that one piece of code can't change what the next one sees.
      const copies = structuredClone(withoutLongIntegers(args) as unknown[]);
      return settled((await (isOpaque ? await atSite() : inline)(...copies)).result, timeoutMs);
    },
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
