/**
 * Runs a workflow's jobs as GitHub's runner would: its expressions, its conditions, and the scripts of our own
 * action.yml in bash. GitHub's own actions (checkout, cache, artifacts) are stood in for by folders.
 */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { runInNewContext } from 'node:vm';
import { parse } from 'yaml';
import { CLEAN_ENV, project, ROOT } from '../../support/index.js';

export class Runner {
  /** Where the action that a workflow names is found. */
  actionPath = ROOT;
  #storage = project();
  #jobs = 0;
  #cacheKeys = [];

  constructor(remote) {
    this.remote = remote;
  }

  /** `github` is that context, with `env` for the runner's own variables and `tokenFor(permissions)`. */
  async run(workflow, { github, secrets, vars = {}, env, tokenFor }) {
    const results = {};
    for (const [id, job] of Object.entries(workflow.jobs)) {
      const needed = [job.needs ?? []].flat().flatMap((name) => results[name]);
      const failed = needed.some((it) => it.failed && !it.mayFail);
      results[id] = [];
      if (!holds(job.if, { github }, failed)) continue;
      for (const shard of job.strategy?.matrix.shard ?? [undefined]) {
        const context = { github: { ...github, token: tokenFor(job.permissions) }, secrets, vars, matrix: { shard } };
        results[id].push(await this.#runJob(job, context, env));
      }
    }
    return results;
  }

  artifact(runId, name) {
    return this.#storage.path(`artifacts/${runId}/${name}`);
  }

  async #runJob(job, context, env) {
    const [workspace, temp] = [project(), project({ summary: '', event: JSON.stringify(context.github.event) })];
    const state = { workspace, log: '', failed: false };
    const variables = {
      ...CLEAN_ENV,
      ...env,
      GITHUB_WORKSPACE: workspace.dir,
      GITHUB_EVENT_PATH: temp.path('event'),
      GITHUB_STEP_SUMMARY: temp.path('summary'),
    };
    // Caches go by path, and a hosted runner's paths are the same each time.
    state.portable = (path) => path.replace(temp.dir, 'temp').replace(workspace.dir, 'workspace');
    const steps = await this.#runSteps(job.steps, { ...context, runner: { temp: temp.dir } }, variables, state);
    const outputs = Object.assign({}, ...steps.all.map((step) => step.outputs));
    return {
      failed: steps.failed,
      mayFail: job['continue-on-error'],
      code: state.code,
      log: state.log,
      summary: temp.read('summary'),
      outputs,
    };
  }

  async #runSteps(steps, outer, variables, state) {
    const context = { ...outer, steps: {} };
    const done = { all: [], failed: false, context };
    for (const step of steps) {
      if (!holds(step.if, context, done.failed)) continue;
      const filled = (values) =>
        Object.fromEntries(Object.entries(values ?? {}).map(([key, it]) => [key, fill(it, context)]));
      const env = { ...variables, ...filled(step.env) };
      const { failed, outputs = {} } = step.run
        ? await this.#runScript(fill(step.run, context), fill(step['working-directory'] ?? '.', context), env, state)
        : await this.#runAction(step.uses, filled(step.with), context, env, state);
      context.steps[step.id] = { outputs, outcome: failed ? 'failure' : 'success' };
      done.all.push({ outputs });
      done.failed ||= Boolean(failed) && !step['continue-on-error'];
    }
    return done;
  }

  async #runScript(script, dir, env, state) {
    const output = this.#storage.path(`output-${this.#jobs++}`);
    writeFileSync(output, '');
    const options = {
      cwd: state.workspace.path(dir),
      env: { ...env, GITHUB_OUTPUT: output },
      stdio: ['ignore', 'pipe', 'pipe'],
    };
    const child = spawn('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', script], options);
    const [[code], ...streams] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
    state.log += streams.join('');
    state.code ||= code;
    const lines = readFileSync(output, 'utf8').matchAll(/^(.+?)=(.*)$/gm);
    return { failed: code !== 0, outputs: Object.fromEntries([...lines].map(([, name, value]) => [name, value])) };
  }

  async #runAction(uses, given, context, env, state) {
    const standIn = this.#standIns(given, context.github, state)[uses.split('@')[0]];
    if (standIn) return { outputs: standIn() ?? {} };
    const path = uses.startsWith('./') ? resolve(state.workspace.dir, uses) : this.actionPath;
    const action = parse(readFileSync(join(path, 'action.yml'), 'utf8'));
    const unknown = Object.keys(given).filter((name) => !action.inputs[name]);
    if (unknown.length > 0) throw new Error(`The action has no input ${unknown}`);
    const inputs = Object.fromEntries(
      Object.entries(action.inputs).map(([name, it]) => [name, given[name] ?? fill(it.default, context)]),
    );
    const inner = { github: context.github, runner: context.runner, inputs };
    const done = await this.#runSteps(action.runs.steps, inner, { ...env, GITHUB_ACTION_PATH: path }, state);
    const outputs = Object.entries(action.outputs).map(([name, { value }]) => [name, fill(value, done.context)]);
    return { failed: done.failed, outputs: Object.fromEntries(outputs) };
  }

  #standIns(inputs, github, { workspace, portable }) {
    const { path = '', key, name, pattern } = inputs;
    const copy = (from, to) => cpSync(from, to, { recursive: true });
    const cached = (entry) => this.#storage.path(`cache/${this.#cacheKeys.indexOf(entry)}`);
    const entries = this.#cacheKeys.filter((entry) => entry.path === portable(path));
    return {
      'actions/checkout': () => {
        this.remote.checkOut(github.sha, { depth: Number(inputs['fetch-depth'] ?? 1), into: workspace });
        if (github.ref.startsWith('refs/heads/')) workspace.git('checkout', '-q', '-B', github.ref.slice(11));
      },
      'actions/cache/restore': () => {
        const found =
          entries.find((it) => it.key === key) ??
          entries.findLast((it) => it.key.startsWith(inputs['restore-keys'] ?? key));
        if (found) copy(cached(found), path);
        return { 'cache-hit': found ? String(found.key === key) : '' };
      },
      'actions/cache/save': () => {
        if (entries.some((it) => it.key === key)) return;
        this.#cacheKeys.push({ key, path: portable(path) });
        copy(path, cached(this.#cacheKeys.at(-1)));
      },
      'actions/upload-artifact': () => {
        if (existsSync(this.artifact(github.run_id, name))) throw new Error(`The artifact ${name} exists already`);
        if (existsSync(path)) copy(path, this.artifact(github.run_id, name));
      },
      'actions/download-artifact': () => {
        mkdirSync(this.artifact(github.run_id, ''), { recursive: true });
        const found = readdirSync(this.artifact(github.run_id, '')).filter((it) =>
          it.startsWith(pattern.replace('*', '')),
        );
        for (const artifact of found) copy(this.artifact(github.run_id, artifact), path);
      },
    };
  }
}

function fill(value, context) {
  return String(value).replace(/\$\{\{(.*?)\}\}/g, (_, expression) => evaluate(expression, context) ?? '');
}

/** A condition without a status function also asks that nothing has failed. */
function holds(condition = 'true', context, failed) {
  const expression = condition.replace(/^\$\{\{|\}\}$/g, '');
  return (!failed || /always\(|cancelled\(/.test(expression)) && Boolean(evaluate(expression, context));
}

/** GitHub's expressions are JavaScript's, but for names with a hyphen and missing values. */
function evaluate(expression, context) {
  const script = expression.replace(/'[^']*'|\.([a-z][\w-]*)/g, (whole, name) => (name ? `?.['${name}']` : whole));
  const functions = {
    always: () => true,
    cancelled: () => false,
    startsWith: (it, start) => String(it).startsWith(start),
  };
  return runInNewContext(script, { ...context, ...functions });
}
