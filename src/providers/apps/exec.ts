import { statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { split } from 'shlex';
import { toJson } from '../../support/json.ts';
import { messageOf, refuse } from '../../support/problems.ts';
import { digest } from '../../support/values.ts';
import type { Provider, ProviderSpec } from '../provider.ts';
import { appBasics, contextOf } from './settings.ts';

/** The user's app as a command. It gets the prompt, its options and the context as arguments, through no shell. */
export function execProvider(spec: ProviderSpec): Provider {
  const { id, config, origin, workspace } = spec;
  const { timeoutMs, ...basics } = appBasics(spec);
  const words = wordsOf(spec).map((word) => (isAbsolute(word) ? workspace.translate(word) : word));
  const [command, ...args] = words;
  if (!command) refuse(origin, '"exec:" needs a command.', 'For example: exec: python app.py');
  const scripts = words
    .filter((word) => /\.\w+$/.test(word) && !/python[\d.]*$|\.exe$/.test(word))
    .map((word) => resolve(workspace.dir, word))
    .filter((path) => workspace.exists(path) && statSync(path, { throwIfNoEntry: false })?.isFile());
  return {
    ...basics,
    kind: 'app',
    // Whatever `dependsOn` says, the app depends on the scripts that the command names.
    settings: [basics.settings, scripts.map((path) => digest(workspace.readBytes(path, origin)))],
    async call(request) {
      const call = [...args, request.prompt, toJson({ id, config }), toJson(contextOf(request))];
      return { output: (await workspace.code.run(command, call, { cwd: workspace.dir, timeoutMs })).trim() };
    },
  };
}

function wordsOf({ id, origin }: ProviderSpec): string[] {
  try {
    return split(id.slice('exec:'.length));
  } catch (error) {
    return refuse(origin, `Can't read this command: ${messageOf(error)}.`);
  }
}
