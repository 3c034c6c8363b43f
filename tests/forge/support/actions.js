import { parse } from 'yaml';
import { GitHub, REPOSITORY } from './github.js';
import { hostedQuiz } from './remote.js';
import { Runner } from './runner.js';

/** A repository with the workflows that `init` writes, on a stand-in for GitHub that runs them. */
export async function onGitHub({ init = [], source = ['--source', 'acme/gate#v1'], ...options } = {}) {
  const { repo, model, remote } = await hostedQuiz({ ...options, init: ['--ci', 'github', ...source, ...init] });
  return new Actions({ repo, model, remote, github: await GitHub.start(remote), runner: new Runner(remote) });
}

class Actions {
  constructor(parts) {
    Object.assign(this, parts);
    this.secrets = { OPENAI_API_KEY: this.model.env.OPENAI_API_KEY };
    /** The runner's own environment. */
    this.env = { OPENAI_BASE_URL: this.model.env.OPENAI_BASE_URL };
    this.isReadOnly = false;
  }

  /** Pushes the files to a new branch and opens a pull request. */
  open(files, { branch = 'change', ...options } = {}) {
    this.remote.push(branch, files);
    return this.github.openPull(branch, options);
  }

  /** Pushes the files, if any, and runs the gate's workflow. */
  gate(pull, files, action = 'synchronize') {
    if (files) this.remote.push(pull.branch, files);
    const described = this.github.describe(pull);
    const ref = `refs/pull/${pull.number}/merge`;
    const sha = this.remote.trialMerge(described.base.sha, described.head.sha, ref);
    const run = { head_sha: described.head.sha, head_branch: pull.branch, head_repository: pull.from };
    return this.start('evalatch.yml', 'pull_request', { action, pull_request: described }, { sha, ref, ...run });
  }

  /** Runs the waiver's workflow on a comment. */
  commented(pull, comment) {
    const event = { action: 'created', issue: { number: pull.number, pull_request: {} }, comment };
    return this.start('evalatch-waiver.yml', 'issue_comment', event);
  }

  start(file, event, payload = {}, where = { sha: this.remote.commitOf('main'), ref: 'refs/heads/main' }) {
    const run = { id: this.github.nextId(), file, event, payload, attempt: 0, created_at: this.github.now(), ...where };
    this.github.runs.push(run);
    return this.attempt(run);
  }

  /** The last job's result, with `jobs` for all of them. A re-run has the first attempt's commit and event. */
  async attempt(run) {
    const workflow = parse(this.remote.show(run.sha, `.github/workflows/${run.file}`));
    const types = workflow.on[run.event]?.types;
    if (!(run.event in workflow.on) || types?.includes(run.payload.action) === false)
      throw new Error(`${run.file} does not run on this event`);
    Object.assign(run, { status: 'in_progress', attempt: run.attempt + 1 });
    const { sha, ref, id, event } = run;
    const isFork = (run.head_repository ?? REPOSITORY) !== REPOSITORY;
    const jobs = await this.runner.run(workflow, {
      github: { sha, ref, run_id: id, run_attempt: run.attempt, event: { ...run.payload, repository: REPOSITORY } },
      vars: this.vars,
      secrets: isFork ? {} : this.secrets,
      env: { ...this.env, ...variablesOf(this.github, { event, sha, ref, id }) },
      tokenFor: (permissions) => {
        const token = `made-up-job-token-${this.github.nextId()}`;
        const lowered = Object.fromEntries(Object.keys(permissions).map((scope) => [scope, 'read']));
        this.github.tokens.set(token, isFork || this.isReadOnly ? lowered : permissions);
        return token;
      },
    });
    run.status = 'completed';
    const report = this.runner.artifact(id, `evalatch-report-${run.attempt}`);
    return { ...Object.values(jobs).flat().at(-1), jobs, run, report };
  }
}

export function variablesOf(github, { event, sha, ref, id = 1 }) {
  return {
    GITHUB_ACTIONS: 'true',
    GITHUB_API_URL: github.server.url,
    GITHUB_SERVER_URL: 'https://github.invalid',
    GITHUB_REPOSITORY: REPOSITORY.full_name,
    GITHUB_EVENT_NAME: event,
    GITHUB_SHA: sha,
    GITHUB_REF: ref,
    GITHUB_RUN_ID: String(id),
  };
}
