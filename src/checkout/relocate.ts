/** No guard can be loaded into a shell, so the text of a checkout's scripts is made to lead into the checkout. */

import { existsSync, lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Defer } from '../support/cleanup.ts';
import { NODE_GUARD, PYTHON_GUARD } from './environment.ts';

export type Relocate = (text: string, isShell?: boolean) => string;

const SCRIPT = /\.(sh|bash|zsh|mk|rb|pl|php|lua|R)$|(^|\/)(Makefile|\.env[^/]*)$/;
const NO_EXTENSION = /(^|\/)[^./]+$/;
const UNGUARDED_SHEBANG = /^#!(?!.*(python|node))/;
const LARGEST_SCRIPT = 2 ** 20;
const HOME = /^(~|\$HOME|\$\{HOME\})(?=\/)/;

/** `translate` gives the side's version of a path. */
export function relocator(original: string, translate: (path: string) => string, home = '~'): Relocate {
  const literal = original.replace(/\W/g, '\\$&');
  const absolutePath = new RegExp(
    String.raw`((?<![\w.})/*~])|(?<=:///?))(${literal}|(~|\$HOME|\$\{HOME\})?/(?!/))[^\s"'\`;|&<>(){}$*?:,\\]*`,
    'g',
  );
  const move = (written: string): string => {
    const path = written.replace(HOME, () => home);
    const moved = translate(path);
    if (moved === path) return written;
    return written.endsWith('/') ? `${moved}/` : moved;
  };
  return (text, isShell = true) => {
    const word = (plain: string): string => (isShell ? plain.replaceAll(' ', '\\ ') : plain);
    // A script that sets one of these would drop the guard that it holds.
    return text
      .replace(absolutePath, move)
      .replace(/\bPYTHONPATH=/g, (start) => start + word(`${PYTHON_GUARD}:`))
      .replace(/\bNODE_OPTIONS=/g, (start) => start + word(`${NODE_GUARD} `));
  };
}

/** `defer` puts them back, since blame uses a checkout again. */
export function relocateScripts(root: string, paths: readonly string[], relocate: Relocate, defer: Defer): void {
  for (const path of paths.filter((name) => SCRIPT.test(name) || NO_EXTENSION.test(name))) {
    const file = join(root, path);
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > LARGEST_SCRIPT) continue;
    const bytes = readFileSync(file);
    const text = bytes.toString();
    const moved = SCRIPT.test(path) || UNGUARDED_SHEBANG.test(text) ? relocate(text) : text;
    if (moved === text) continue;
    writeFileSync(file, moved);
    defer(() => existsSync(file) && writeFileSync(file, bytes));
  }
}
