// Loaded into every Node process of the base side, so that it neither imports nor reads the working tree's files.

import fs from 'node:fs';
import Module, { register, syncBuiltinESMExports } from 'node:module';
import { isAbsolute, join, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isMainThread } from 'node:worker_threads';

const { EVALATCH_WORKING_TREE: workingTree, EVALATCH_CHECKOUT: checkout, EVALATCH_CHANGES: changes } = process.env;
const ourFolders = ['../', '../../dist/'].map((folder) => fileURLToPath(new URL(folder, import.meta.url)));
const { existsSync, readFileSync } = fs;
const { packages } = JSON.parse(readFileSync(changes, 'utf8'));

function inCheckout(path) {
  if (!isAbsolute(path) || ourFolders.some((folder) => path.startsWith(folder))) return path;
  const source = sourceOfCopy(path) ?? path;
  if (!(source + sep).startsWith(workingTree + sep) || source.startsWith(checkout + sep)) return path;
  const rest = source.slice(workingTree.length);
  return rest.split(sep).includes('node_modules') ? path : checkout + rest;
}

/** The working tree's file that this one equals, in an installed copy of a package that the change touches. */
function sourceOfCopy(path) {
  for (const { name, folder, needsBuild } of packages) {
    const rest = path.split(join(sep, 'node_modules', name, sep))[1];
    const source = rest && join(folder, rest);
    const isShared = !source || (!needsBuild && !existsSync(checkout + source.slice(workingTree.length)));
    if (!isShared && isSameFile(source, path)) return source;
  }
}

function isSameFile(...paths) {
  try {
    const [first, second] = paths.map((path) => readFileSync(path));
    return first.equals(second);
  } catch {
    return false;
  }
}

export async function resolve(specifier, context, next) {
  const resolved = await next(specifier, context);
  if (!resolved.url.startsWith('file:')) return resolved;
  const path = fileURLToPath(resolved.url);
  return inCheckout(path) === path ? resolved : { ...resolved, url: pathToFileURL(inCheckout(path)).href };
}

/** A TypeScript loader reads its sources by itself, and an app reads its prompts. */
function redirectReads(owner, names, move = inCheckout) {
  for (const name of names) {
    const read = owner[name];
    owner[name] = (file, ...rest) => {
      const path = file instanceof URL && file.protocol === 'file:' ? fileURLToPath(file) : file;
      return read(typeof path === 'string' ? move(path) : path, ...rest);
    };
  }
}

/** A folder that the app makes as it runs is not in the checkout. */
function folderInCheckout(path) {
  return existsSync(inCheckout(path)) ? inCheckout(path) : path;
}

if (isMainThread) {
  redirectReads(fs, ['readFileSync', 'readFile', 'createReadStream']);
  redirectReads(fs, ['readdirSync', 'readdir'], folderInCheckout);
  redirectReads(fs.promises, ['readFile']);
  redirectReads(fs.promises, ['readdir'], folderInCheckout);
  redirectReads(process, ['chdir'], folderInCheckout);
  syncBuiltinESMExports();
  register(import.meta.url);
  const resolveFilename = Module._resolveFilename;
  Module._resolveFilename = (...request) => inCheckout(resolveFilename.apply(Module, request));
}
