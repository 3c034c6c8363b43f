/** Prompts that the user's code makes for each case. */

import { dirname } from 'node:path';
import type { Provider } from '../providers/provider.ts';
import { toJson } from '../support/json.ts';
import { relativePath } from '../support/paths.ts';
import { Origin, refuse } from '../support/problems.ts';
import type { Fields } from '../support/values.ts';
import type { Written } from './documents.ts';
import { textRenderer, textRequest, unpackPrompt } from './requests.ts';
import { asBadInput, callScript, LOADING_TIME_LIMIT_MS, scriptAt } from './scripts.ts';
import type { Prompt } from './suite.ts';
import { hasTags, isTemplate } from './template.ts';
import type { Workspace } from './workspace.ts';

export function scriptPrompt(workspace: Workspace, script: Written<string>): Prompt {
  const { file, name } = scriptAt(workspace, script.value, script.origin);
  const source = workspace.read(file);
  const path = relativePath(workspace.dir, file) + (name ? `:${name}` : '');
  // A Python file without a function's name is a program that prints the prompt.
  const isProgram = file.endsWith('.py') && !name;
  const make = (context: Fields) =>
    callScript(workspace, script, { args: [isProgram ? toJson(context) : context], pythonName: '__main__' });
  return { ...madePrompt(workspace, make, script.origin), path, raw: source.text, origin: new Origin(source, [], 1) };
}

/** A command that gets the context as JSON in its last argument, and prints the prompt. */
export async function commandPrompt(workspace: Workspace, { value, origin }: Written<string>): Promise<Prompt> {
  const { split } = await import('shlex');
  const [word = '', ...args] = value.startsWith('exec:') ? split(value.slice('exec:'.length)) : [value];
  const file = workspace.resolve(word, origin);
  const command = workspace.exists(file) ? file : word;
  const options = { cwd: dirname(origin.source.path), timeoutMs: LOADING_TIME_LIMIT_MS };
  workspace.runsCode = true;
  const make = async (context: Fields) =>
    (await asBadInput(origin, workspace.code.run(command, [...args, toJson(context)], options))).trim();
  return {
    ...madePrompt(workspace, make, origin),
    path: value.replace(/^(exec:|file:\/\/)\s*/, ''),
    raw: value,
    origin,
  };
}

function madePrompt(
  workspace: Workspace,
  make: (context: Fields) => Promise<unknown>,
  origin: Origin,
): Pick<Prompt, 'render'> {
  return {
    async render(vars, provider?: Provider) {
      const result = await make({ vars, provider: { id: provider?.id, label: provider?.label ?? '' }, config: {} });
      if (!result) refuse(origin, 'The script returned no prompt.');
      const { text, config } = unpackPrompt(result);
      // What it returns is a template, unless the braces came in with the case's own input.
      const isFilled = !isTemplate(text) || hasTags(JSON.stringify(vars));
      const request = isFilled ? textRequest(text, vars) : await textRenderer(workspace, text, origin)(vars);
      return { ...request, config };
    },
  };
}
