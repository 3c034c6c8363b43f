/** Finds the project's own modules that a script imports, without running it. */

import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Workspace } from '../../suite/workspace.ts';
import { digest, ignoringErrors } from '../../support/values.ts';

const JS_IMPORT = /\b(?:from|import|require)[\s(]*['"`](\.\.?(?:\/[^'"`\n]*)?)['"`]/g;
const JS_ENDINGS = ['.js', '.mjs', '.cjs', '.ts', '.mts', '.cts', '.tsx', '.json'];
const PYTHON_IMPORT = /^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import[ \t]+(\([^()]*\)|.*)/gm;

/** The digest of each module that `script` imports, at any depth. */
export function digestsOfImports(workspace: Workspace, script: string): string[] {
  const roots = [dirname(script), workspace.dir, workspace.cwd].flatMap((dir) => [dir, join(dir, 'src')]);
  const isFile = (path: string): boolean => workspace.exists(path) && !!ignoringErrors(() => statSync(path).isFile());
  const files = new Set([script]);
  const digests: string[] = [];
  for (const file of files) {
    const text = workspace.readBytes(file).toString();
    if (file !== script) digests.push(digest(text));
    const named = file.endsWith('.py') ? pythonImports(text, dirname(file), roots) : jsImports(text, dirname(file));
    for (const path of named) if (isFile(path)) files.add(path);
  }
  return digests;
}

/** Every path that an import may stand for. TypeScript writes `./a.js` for `a.ts`. */
function jsImports(text: string, dir: string): string[] {
  return [...text.matchAll(JS_IMPORT)].flatMap(([, specifier = '']) => {
    const path = resolve(dir, specifier);
    const stems = [path.replace(/\.[cm]?js$/, ''), join(path, 'index')];
    return [path, ...stems.flatMap((stem) => JS_ENDINGS.map((ending) => stem + ending))];
  });
}

/** `from a.b import c` runs `a` and `a.b`, and `c` may be a module too. */
function pythonImports(text: string, dir: string, roots: string[]): string[] {
  return [...text.matchAll(PYTHON_IMPORT)].flatMap(([, dots, from = '', names = '']) => {
    const starts = dots ? [resolve(dir, '../'.repeat(dots.length - 1))] : roots;
    return (names.match(/[\w.]+/g) ?? ['']).flatMap((name) => {
      const parts = `${from}.${name}`.split('.').filter(Boolean);
      const modules = starts.flatMap((start) => parts.map((_, index) => join(start, ...parts.slice(0, index + 1))));
      return modules.flatMap((module) => [`${module}.py`, join(module, '__init__.py')]);
    });
  });
}
