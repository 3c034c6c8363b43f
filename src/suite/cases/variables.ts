import { extname } from 'node:path';
import { userFunction } from '../../providers/code.ts';
import { toJson } from '../../support/json.ts';
import { messageOf, type Origin, refuse } from '../../support/problems.ts';
import { asText, type Fields, fingerprint, isFields, mapStrings } from '../../support/values.ts';
import { parseDocument } from '../documents.ts';
import { callScript, isScriptPath } from '../scripts.ts';
import type { WrittenVars } from '../suite.ts';
import { hasTags, isTemplate, namesIn, render, TemplateError } from '../template.ts';
import type { Workspace } from '../workspace.ts';

const IMAGE = /^(png|jpe?g|gif|webp|bmp|avif|heic|tiff?)$/;
const SOUND_OR_FILM = /^(wav|mp3|ogg|aac|m4a|flac|mp4|webm|mov)$/;

/** Merges layers of variables, later ones winning; then runs `transformVars`, reads files and fills templates. */
export async function resolveVars(workspace: Workspace, layers: readonly WrittenVars[]): Promise<Fields> {
  const vars: Fields = {};
  const homes = new Map<string, WrittenVars>();
  for (const layer of layers) {
    for (const [name, value] of Object.entries(layer.values)) {
      vars[name] = value ?? '';
      homes.set(name, layer);
    }
  }
  const transforming = layers.findLast(({ transform }) => transform);
  if (transforming) {
    for (const [name, value] of Object.entries(await transformed(workspace, transforming, vars))) {
      if (value !== vars[name]) homes.set(name, { ...transforming, areTemplates: false });
      vars[name] = value ?? '';
    }
  }

  const scripts: [name: string, reference: string, origin: Origin][] = [];
  const unfilled = new Map<string, WrittenVars>();
  const files = new Set<string>();
  for (const [name, home] of homes) {
    const value = vars[name];
    if (typeof value === 'string' && value.startsWith('file://')) {
      const origin = home.origin.at('vars', name);
      const reference = home.areTemplates ? asText(filled(workspace, value, vars, origin)) : value;
      if (isScriptPath(reference)) {
        scripts.push([name, reference, origin]);
        continue;
      }
      vars[name] = readVariable(workspace, reference, origin);
      files.add(name);
    } else if (typeof value === 'string' && value.endsWith('\n')) vars[name] = value.slice(0, -1);
    if (home.areTemplates) unfilled.set(name, home);
  }

  // A value may name one that is written after it, which is then filled first.
  const fill = (name: string): void => {
    const home = unfilled.get(name);
    if (!home || !unfilled.delete(name)) return;
    vars[name] = mapStrings(vars[name], (text) => {
      if (!hasTags(text)) return text;
      const names = namesIn(text);
      if (names.some((other) => layers.at(-1)?.storedNames?.includes(other))) return text;
      if (names.includes(name) || (files.has(name) && names.includes('env'))) return text;
      for (const other of names) fill(other);
      return filled(workspace, text, vars, home.origin.at('vars', name));
    });
  };
  for (const name of [...unfilled.keys()]) fill(name);
  for (const [name, value, origin] of scripts) vars[name] = await runVariable(workspace, name, value, vars, origin);
  return vars;
}

/** Braces that name no variable are part of the input, as in a question about templates. */
function filled({ env }: Workspace, text: string, vars: Fields, origin: Origin): string {
  const names = namesIn(text);
  const isMeant = names.some((name) => name === 'env' || Object.hasOwn(vars, name)) || /\{%-?\s*raw/.test(text);
  if (!isMeant || /\$\{\{\s*env\./.test(text) || !isTemplate(text)) return text;
  try {
    return render(text, vars, env);
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    const isText = error.missing ? !error.missing.name.startsWith('env.') : !/more than/.test(error.message);
    return isText ? text : refuse(origin, error.message, error.fix);
  }
}

async function transformed(workspace: Workspace, { transform, origin }: WrittenVars, vars: Fields): Promise<Fields> {
  const place = origin.at('options', 'transformVars');
  const { run } = userFunction(workspace, { value: transform, origin: place }, ['vars', 'context']);
  // A random id would make every run, and the two sides, send different requests.
  const uuid = fingerprint(vars).replace(/^(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-4$3-8$4-');
  const result = await run(vars, { prompt: {}, uuid }).catch((error) =>
    refuse(place, `transformVars failed: ${messageOf(error)}`),
  );
  return isFields(result) ? result : refuse(place, 'transformVars must return a map of variables.');
}

function readVariable(workspace: Workspace, reference: string, origin: Origin): string {
  // Where both exist, promptfoo takes the file beside the config.
  const besideConfig = workspace.resolve(reference);
  const path = workspace.exists(besideConfig) ? besideConfig : workspace.resolve(reference, origin);
  const kind = extname(path).slice(1).toLowerCase();
  const base64 = () => workspace.readBytes(path, origin).toString('base64');
  if (IMAGE.test(kind))
    return `data:image/${kind.replace(/^jpg$/, 'jpeg').replace(/^tif$/, 'tiff')};base64,${base64()}`;
  if (SOUND_OR_FILM.test(kind)) return base64();
  if (kind === 'pdf') refuse(origin, 'A PDF as a variable is not supported.', 'Save its text, or read it in a script.');
  const source = workspace.read(path, origin);
  return /^ya?ml$/.test(kind) ? (toJson(parseDocument(source).value) ?? '') : source.text.trim();
}

async function runVariable(workspace: Workspace, name: string, value: string, vars: Fields, origin: Origin) {
  const args = [name, workspace.filler.firstPrompt, vars];
  const result = await callScript(workspace, { value, origin }, { args, pythonName: 'get_var' });
  const { output, error } = isFields(result) ? result : { output: result, error: undefined };
  if (error) refuse(origin, `${value} failed: ${asText(error)}`);
  if (output === undefined || output === null) refuse(origin, `${value} returned no { output }.`);
  return typeof output === 'string' && /\.py(:|$)/.test(value) ? output.trim() : output;
}
