import { delimiter } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packageFile } from '../support/package.ts';
import type { Environment } from '../workers/user-code.ts';

/** The guards catch what no variable shows: an editable install, a copy, a link, an absolute import. */
export const NODE_GUARD = `--import=${pathToFileURL(packageFile('assets/node/guard.mjs'))}`;
export const PYTHON_GUARD = packageFile('assets/python/guard');

/** Whatever points into one of these folders now points into the one that stands in for it. */
export function withPathsMoved(env: Environment, moves: ReadonlyMap<string, string>): Environment {
  const folders = [...moves.keys()].sort((a, b) => b.length - a.length).map((it) => it.replace(/\W/g, '\\$&'));
  const pattern = new RegExp(`(?<![\\w.-])(${folders.join('|')})(?![\\w.-])`, 'g');
  const move = (value?: string) => value?.replace(pattern, (folder) => moves.get(folder) ?? folder);
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, move(value)]));
}

export function withGuards(env: Environment): Environment {
  return {
    ...env,
    PYTHONPATH: [PYTHON_GUARD, env.PYTHONPATH].filter(Boolean).join(delimiter),
    NODE_OPTIONS: [NODE_GUARD, env.NODE_OPTIONS].filter(Boolean).join(' '),
  };
}

export function withOnPath(folder: string, env: Environment): Environment {
  return { ...env, PATH: [folder, env.PATH].filter(Boolean).join(delimiter) };
}
