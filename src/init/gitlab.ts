import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { selectsMergeRequests } from '../forge/gitlab/pipeline.ts';
import { packageFile } from '../support/package.ts';
import { asList, ignoringErrors } from '../support/values.ts';
import type { CiFiles, Pipeline } from './pipeline.ts';

const ROOT_FILE = '.gitlab-ci.yml';
const ON_BRANCHES = '$CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH';

/** Node's image has Python, but neither pip nor venv. */
const VENV = [
  'apt-get update -qq && apt-get install -y -qq python3-venv',
  'python3 -m venv .venv && . .venv/bin/activate',
];

/** The component's jobs as a file of the project's own, which works on any instance. */
export function gitlabFiles(pipeline: Pipeline): CiFiles {
  const { root, directory, name, source, shards, secrets, installs, nightly } = pipeline;
  const existing = ignoringErrors(() => readFileSync(join(root, ROOT_FILE), 'utf8'));
  const stages = asList<string>(ignoringErrors(() => parse(existing ?? '', { logLevel: 'error' }).stages));
  const commands = installs.flatMap(({ language, command }) => (language === 'python' ? [...VENV, command] : command));
  const inputs = {
    name,
    directory,
    source: source && `git+${source.url}#${source.ref}`,
    setup: directory === '.' || commands.length === 0 ? commands : [`cd "${directory}"`, ...commands, 'cd -'],
    stage: stages.length > 0 && !stages.includes('test') ? stages.find((it) => !/^\.(pre|post)$/.test(it)) : undefined,
    // One job for merge requests would get a pipeline of its own, and the project's tests would stop counting.
    condition:
      existing !== undefined && !selectsMergeRequests(existing.replace(/(^|\s)#.*/g, '')) ? ON_BRANCHES : undefined,
    nightly,
    count: shards,
  };
  const jobs = (shards > 1 ? ['evalatch', 'shards'] : ['evalatch']).map((it) => fillComponent(it, inputs));
  const path = `.gitlab/${name}.yml`;
  const rootText = `${readFileSync(packageFile('assets/ci/gitlab/root.yml'), 'utf8')}  - local: ${path}\n`;
  return {
    files: [
      { path: join(root, path), text: jobs.join('\n') },
      { path: join(root, ROOT_FILE), text: rootText },
    ],
    steps: [
      ...(existing === undefined || existing.includes(path)
        ? []
        : [`Add to ${ROOT_FILE}: include: [{ local: ${path} }]`]),
      `Under Settings → CI/CD → Variables add ${[...secrets, 'GITLAB_TOKEN (api scope, for the comment)'].join(' and ')}: masked, but not protected.`,
      'Commit and push these files.',
      'Lock the merge button: GITLAB_TOKEN=… evalatch protect',
      'For the nightly run, add a pipeline schedule that sets EVALATCH_NIGHTLY=1. Each run pays for the whole suite.',
    ],
  };
}

/** A component of `templates/` with its inputs filled in, as GitLab would do it. */
export function fillComponent(component: string, inputs: Record<string, unknown>): string {
  const [header = '', jobs = ''] = readFileSync(packageFile('templates', `${component}.yml`), 'utf8').split(
    /^---\r?\n/m,
  );
  const declared = parse(header).spec.inputs;
  return jobs.replace(/\$\[\[ inputs\.(\w+) \]\]/g, (_, name) => {
    const value = inputs[name] ?? declared[name].default;
    return Array.isArray(value) ? JSON.stringify(value) : String(value);
  });
}
