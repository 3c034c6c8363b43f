// Loaded into every Node process of a side, so that what leads to the working tree's files leads to the side's own.

import fs from 'node:fs';
import Module, { register, syncBuiltinESMExports } from 'node:module';
import { isAbsolute, join, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isMainThread } from 'node:worker_threads';

const ourFolders = ['../', '../../dist/'].map((folder) => fileURLToPath(new URL(folder, import.meta.url)));
const { existsSync, readFileSync } = fs;
const { checkout, origins, packages } = JSON.parse(readFileSync(process.env.EVALATCH_GUARD, 'utf8'));
const PATH_TAKERS = 'access appendFile lstat mkdir open opendir readFile readdir rm stat unlink writeFile'.split(' ');
const PAIR_TAKERS = ['copyFile', 'cp', 'rename'];

function inCheckout(path) {
  if (!isAbsolute(path) || [checkout + sep, ...ourFolders].some((folder) => path.startsWith(folder))) return path;
  const origin = origins.find((folder) => (path + sep).startsWith(folder + sep));
  const rest = origin && path.slice(origin.length);
  return origin && !rest.split(sep).includes('node_modules') ? checkout + rest : (sourceOfCopy(path) ?? path);
}

/** The side's version of a file in an installed copy of a package that the change touches. */
function sourceOfCopy(path) {
  for (const { name, versions, folder, needsBuild } of packages) {
    const marker = join(sep, 'node_modules', name, sep);
    const at = path.lastIndexOf(marker);
    const rest = path.slice(at + marker.length);
    if (at < 0 || rest.split(sep).includes('node_modules')) continue;
    const isOwn = versions.includes(versionIn(path.slice(0, at + marker.length)));
    if (isOwn && (needsBuild || existsSync(join(folder, rest)))) return join(folder, rest);
  }
}

function versionIn(folder) {
  try {
    return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).version ?? null;
  } catch {
    return undefined;
  }
}

export async function resolve(specifier, context, next) {
  const resolved = await next(specifier, context);
  if (!resolved.url.startsWith('file:')) return resolved;
  const path = fileURLToPath(resolved.url);
  return inCheckout(path) === path ? resolved : { ...resolved, url: pathToFileURL(inCheckout(path)).href };
}

function moved(file) {
  const path = file instanceof URL && file.protocol === 'file:' ? fileURLToPath(file) : file;
  return typeof path === 'string' ? inCheckout(path) : path;
}

/** A TypeScript loader reads its sources by itself, and an app reads its prompts and writes its data. */
function redirect(owner, names, paths = 1) {
  for (const name of names) {
    const real = owner[name];
    owner[name] = (...args) => real(...args.map((value, index) => (index < paths ? moved(value) : value)));
  }
}

if (isMainThread) {
  for (const [names, paths] of [
    [PATH_TAKERS, 1],
    [PAIR_TAKERS, 2],
  ]) {
    redirect(fs, [...names, ...names.map((name) => `${name}Sync`)], paths);
    redirect(fs.promises, names, paths);
  }
  redirect(fs, ['existsSync', 'createReadStream', 'createWriteStream']);
  redirect(process, ['chdir']);
  syncBuiltinESMExports();
  register(import.meta.url);
  const resolveFilename = Module._resolveFilename;
  Module._resolveFilename = (...request) => inCheckout(resolveFilename.apply(Module, request));
}
