import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import nunjucks from 'nunjucks';
import { packageFile } from '../support/package.ts';
import type { CiFiles, Pipeline } from './pipeline.ts';

/** Workflows have a use of their own for braces. */
const TAGS = { variableStart: '[[', variableEnd: ']]', blockStart: '[%', blockEnd: '%]' };

export function githubFiles(pipeline: Pipeline): CiFiles {
  const { root, name, source, secrets, installs } = pipeline;
  const read = (file: string): string => readFileSync(packageFile('assets/ci/github', file), 'utf8');
  const templates = new nunjucks.Environment(null, { autoescape: false, trimBlocks: true, tags: TAGS });
  const context = {
    ...pipeline,
    setup: installs.map(({ language, command }) =>
      language === 'python'
        ? `python3 -m venv .venv && .venv/bin/${command} && echo "$PWD/.venv/bin" >> "$GITHUB_PATH"`
        : command,
    ),
    // An action that is not on GitHub is fetched, and then used from the working tree.
    uses: source?.action ? `${source.action}@${source.ref}` : './.evalatch/action',
    fetch: source ? !source.action && `${source.url} ${source.ref}` : '-- "$url" "$ref"',
  };
  const files = Object.entries({ gate: name, waiver: `${name}-waiver`, nightly: `${name}-nightly` }).map(
    ([template, file]) => ({
      path: join(root, '.github/workflows', `${file}.yml`),
      text: templates.renderString(read('steps.njk') + read(`${template}.yml.njk`), context).trimStart(),
    }),
  );
  return {
    files,
    steps: [
      ...secrets.map((secret) => `Add the secret: gh secret set ${secret}`),
      'Commit and push these files.',
      'Lock the merge button: GITHUB_TOKEN=$(gh auth token) evalatch protect',
      `The nightly workflow pays for the whole suite each night. To open its pull request, it needs "Allow GitHub Actions to create and approve pull requests" under Settings → Actions.`,
    ],
  };
}
