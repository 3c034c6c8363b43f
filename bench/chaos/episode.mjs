/** One change goes through the gate on bad days, and then on a good one. Every run is held to the same promises. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { seededRandom } from '../../tests/support/random.js';
import { CLI, Project } from '../../tests/support/repository.js';
import { startFaultyModel } from './model.mjs';

const CASES = 8;
const AT_ONCE = 4;
const TROUBLED_CHECKS = 4;
const MISHAPS = ['none', 'SIGKILL', 'SIGINT', 'full disk'];
const BASELINE = 'evals/baseline.json';
const PROMPT = 'Question {{n}}';
/** A run that takes this long has hung. */
const LONGEST_RUN_MS = 150_000;

/** With the one on a good day. */
export const CHECKS_PER_EPISODE = TROUBLED_CHECKS + 1;

/** Returns what was run, and each promise that was broken. */
export async function playEpisode(seed) {
  const random = seededRandom(seed);
  const episode = new Episode(random, await startFaultyModel(seededRandom(-seed)));
  try {
    await episode.play();
    const broken = episode.broken.map((what) => `seed ${seed}: ${what}`);
    return { runs: episode.runs, faults: episode.model.faults, broken };
  } finally {
    episode.close();
  }
}

class Episode {
  runs = [];
  broken = [];
  /** A run that is cut short between two writes leaves one answer in the store's file but not in its index. */
  #halfStored = 0;

  constructor(random, model) {
    this.model = model;
    this.pick = (items) => items[Math.floor(random() * items.length)];
    this.temporary = new Project();
    this.repo = new Project(suiteFiles(), { ...model.env, TMPDIR: this.temporary.dir }).commit();
  }

  async play() {
    const { repo, pick } = this;
    if (pick([true, false])) await this.#recordBaseline();
    const isHarmful = pick([true, true, false]);
    const edit = isHarmful ? `Get ${pick([1, 4, CASES])} wrong.` : 'Be kind.';
    repo.branch().write({ 'prompt.txt': `${edit} ${PROMPT}` });
    const [right, wrong] = isHarmful ? [100, 0] : [0, 100];
    const status = repo.git('status', '--porcelain');

    for (let count = 0; count < TROUBLED_CHECKS; count++) {
      // On a warm store there would be few calls left to go wrong.
      if (count === TROUBLED_CHECKS / 2 && repo.has('.evalatch')) repo.write({ '.evalatch': null });
      const run = await this.#run(['check'], this.#badDay());
      this.#hold(run.code !== wrong, isHarmful ? 'a wrong green' : 'a fault was taken for a regression', run);
      this.#hold(
        run.code === 'SIGKILL' || repo.git('status', '--porcelain') === status,
        'the working tree changed',
        run,
      );
    }
    const run = await this.#run(['check']);
    this.#hold(run.code === right, 'the verdict on a good day was wrong', run);
  }

  /** A refresh on a bad day leaves the old baseline, or writes the same counts. */
  async #recordBaseline() {
    const { repo } = this;
    const args = ['baseline', '--samples', '2'];
    await this.#run(args);
    const counts = () => JSON.stringify(repo.json(BASELINE).targets);
    const before = counts();
    repo.commit({ '.evalatch': null });
    const run = await this.#run(args, this.#badDay());
    this.#hold(attempt(counts) === before, 'the baseline was damaged', run);
    repo.git('add', BASELINE);
    repo.git('commit', '-q', '--allow-empty', '-m', 'Refresh');
  }

  #badDay() {
    const { pick } = this;
    return {
      faultRate: pick([0.05, 0.15, 0.3, 0.6]),
      hangs: pick([true, false]),
      mishap: pick(MISHAPS),
      atCall: pick([1, 2, 3, 5, 8, 12, 16, 22]),
      afterMs: pick([0, 1, 3, 10]),
      blocks: pick([0, 1, 2, 4, 8]),
    };
  }

  async #run(args, { faultRate = 0, hangs, mishap = 'none', atCall, afterMs, blocks } = {}) {
    const { repo, model } = this;
    const before = { stored: this.#storedCalls(), delivered: model.delivered };
    const key = `sk-run-${this.runs.length}`;
    // A limit on the size of files makes writes fail, also halfway, as a full disk does.
    const shell = `ulimit -f ${mishap === 'full disk' ? blocks : 'unlimited'} && exec "$@"`;
    const command = ['-c', shell, 'sh', process.execPath, CLI, ...args, '-j', String(AT_ONCE)];
    const child = spawn('sh', command, {
      cwd: repo.dir,
      env: { ...repo.env, OPENAI_API_KEY: key, REQUEST_TIMEOUT_MS: hangs ? '3000' : undefined },
      timeout: LONGEST_RUN_MS,
      killSignal: 'SIGABRT',
    });
    let calls = 0;
    Object.assign(model, { key, faultRate, hangs });
    model.onCall = () => {
      if (++calls === atCall && mishap.startsWith('SIG')) setTimeout(() => child.kill(mishap), afterMs);
    };
    const [[code, signal], ...output] = await Promise.all([
      once(child, 'close'),
      text(child.stdout),
      text(child.stderr),
    ]);
    const wasStopped = code === 130 || signal !== null;
    const run = { command: args[0], mishap, code: signal ?? code, output: output.join('') };
    this.runs.push(run);

    // What is not in the store under a key of its own was, or will be, paid for again.
    const lost = model.delivered - before.delivered - (this.#storedCalls() - before.stored);
    const inFlight = wasStopped ? AT_ONCE : 0;
    if (mishap !== 'full disk') {
      this.#hold(lost <= inFlight + this.#halfStored, `${lost} answers were lost`, run);
      this.#halfStored -= Math.min(this.#halfStored, Math.max(0, lost - inFlight));
    }
    if (mishap === 'full disk' || signal) this.#halfStored++;
    // The limit on file size comes with a signal of its own.
    this.#hold([0, 1, 100, 130, mishap, 'SIGXFSZ'].includes(run.code), 'the run hung or crashed', run);
    this.#hold(!/not expected|\n\s+at /.test(run.output), 'the run ended with no clear message', run);
    this.#hold(signal || this.#scratchFolders() === 0, 'a temporary folder was left', run);
    return run;
  }

  #storedCalls() {
    const names = attempt(() => readdirSync(this.repo.path('.evalatch/cache'))) ?? [];
    const segments = names.filter((name) => name.endsWith('.samples'));
    const lines = segments.flatMap(
      (name) => this.repo.read(`.evalatch/cache/${name}`).match(/^\w{32} .*"tokens".*\n/gm) ?? [],
    );
    return new Set(lines.map((line) => line.slice(0, 32))).size;
  }

  #scratchFolders() {
    return readdirSync(this.temporary.dir).filter((name) => name.startsWith('evalatch-')).length;
  }

  #hold(isKept, failure, { command, mishap, code, output }) {
    if (!isKept) this.broken.push(`${failure} (${command}, mishap: ${mishap}, exit: ${code})\n${output}`);
  }

  close() {
    this.model.close();
    this.repo.remove();
    this.temporary.remove();
  }
}

function suiteFiles() {
  const tests = Array.from({ length: CASES }, (_, index) => ({
    vars: { n: index + 1 },
    assert: [{ type: 'contains', value: `is ${index + 1}.` }],
  }));
  const provider = { id: 'openai:model', config: { maxRetries: 2, cost: 0 } };
  return { 'evalatch.yaml': { prompts: ['file://prompt.txt'], providers: [provider], tests }, 'prompt.txt': PROMPT };
}

function attempt(step) {
  try {
    return step();
  } catch {
    return undefined;
  }
}
