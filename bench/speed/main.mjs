// Times whole processes in turn: node bench/speed/main.mjs [--runs 5] [--long-runs 1] [--no-peer] [PATTERN]
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { isolateWithPromptfoo, PROMPTFOO_VERSION, promptfooCommand } from '../../tests/peer/promptfoo.mjs';
import { CLI, Project } from '../../tests/support/repository.js';
import { besideThis, heading, medianRun, row, shown, timeProcess } from './measure.mjs';
import { ALONE, BESIDE_PROMPTFOO, UNDER_LIMITS } from './scenarios.mjs';
import { otherFiles, suiteOf } from './suites.mjs';

isolateWithPromptfoo();

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: 'string', default: '5' },
    'long-runs': { type: 'string', default: '1' },
    'no-peer': { type: 'boolean' },
  },
});
const isChosen = ({ name }) => new RegExp(positionals[0] ?? '').test(name);
const runsOf = ({ isLong }) => Number(isLong ? values['long-runs'] : values.runs);

// Every tool runs on the Node that promptfoo needs.
const node = (...args) => ({ command: promptfooCommand([], '').command, args });
const PEER_FLAGS = ['--no-write', '--no-table', '--no-progress-bar'];
const TOOLS = {
  ours: (flags) => node(CLI, 'eval', ...flags),
  ...(!values['no-peer'] && { peer: (flags, state) => promptfooCommand(['eval', ...flags, ...PEER_FLAGS], state.dir) }),
};

async function inProject(files, task) {
  const [project, state] = [new Project(files), new Project()];
  try {
    return await task(project, state);
  } finally {
    project.remove();
    state.remove();
  }
}

/** One tool's runs in a new project: cold, and then warm where the scenario asks for it. */
function evalWith(tool, scenario) {
  return inProject(suiteOf(scenario), async (project, state) => {
    const time = () => timeProcess(tool(scenario.flags ?? [], state), project, state, scenario.model);
    const [cold, warm] = [await time(), scenario.warm && (await time())];
    const isWhole = (scenario.app || cold.answered >= scenario.cases) && !warm?.answered;
    if (!isWhole) throw new Error(`${scenario.name}: a tool made other calls than the scenario is about.`);
    return { cold, warm };
  });
}

async function besidePromptfoo(scenario) {
  const { name, cases, floor, warm } = scenario;
  const rounds = [];
  for (let count = 0; count < runsOf(scenario); count++) {
    const round = {};
    for (const [tool, command] of Object.entries(TOOLS)) round[tool] = await evalWith(command, scenario);
    const bare = () => node(besideThis('floor.mjs'), cases, floor);
    if (floor) round.floor = { cold: (await evalWith(bare, { ...scenario, warm: false })).cold };
    rounds.push(round);
  }
  for (const store of warm ? ['cold', 'warm'] : ['cold']) {
    const runsWith = (tool) => rounds.flatMap((round) => round[tool]?.[store] ?? []);
    const [ours, peer, bare] = ['ours', 'peer', 'floor'].map((tool) => medianRun(runsWith(tool)));
    const ratio = peer ? `${(peer.seconds / ours.seconds).toFixed(1)}×` : '';
    row(warm ? `${name}, ${store}` : name, shown(ours), shown(peer), ratio, shown(bare));
  }
}

async function underLimit(scenario) {
  const cell = async (tool) => {
    const { seconds, refused, mostAtOnce } = (await evalWith(tool, scenario)).cold;
    return `${(seconds / scenario.ideal).toFixed(2)}×, ${refused} refused, ${mostAtOnce} at once`;
  };
  row(scenario.name, await cell(TOOLS.ours), scenario.hasPeer && TOOLS.peer ? await cell(TOOLS.peer) : '');
}

function alone(scenario) {
  const { name, cases = 1, files = 0, change = {}, args, library, heapMb } = scenario;
  const script = scenario.node ?? (library ? [besideThis('library.mjs'), library] : [CLI, ...args]);
  const command = node(...(heapMb ? [`--max-old-space-size=${heapMb}`] : []), ...script);
  return inProject({ ...suiteOf({ ...scenario, cases }), ...otherFiles(files) }, async (project, state) => {
    // Git would otherwise pack a large commit in the background, while the runs are timed.
    project.git('init', '-q', '-b', 'main');
    project.git('config', 'gc.autoDetach', 'false');
    project.commit();
    if (scenario.hasBaseline) await timeProcess(node(CLI, 'baseline'), project, state, scenario.model);
    project.write(change);
    const runs = [];
    for (let count = 0; count < runsOf(scenario); count++) {
      runs.push(await timeProcess(command, project, state, scenario.model));
      if (project.has('.evalatch')) project.write({ '.evalatch': null });
    }
    row(name, shown(medianRun(runs)), medianRun(runs).answered);
  });
}

console.log(`${cpus().length} × ${cpus()[0].model}, promptfoo ${PROMPTFOO_VERSION}`);
heading('Work', 'evalatch', 'promptfoo', 'Faster by', 'Bare HTTP');
for (const scenario of BESIDE_PROMPTFOO.filter(isChosen)) await besidePromptfoo(scenario);
heading('Work', 'Time, memory', 'Model calls');
for (const scenario of ALONE.filter(isChosen)) await alone(scenario);
heading('The provider allows', 'evalatch, of the ideal time', 'promptfoo');
for (const scenario of UNDER_LIMITS.filter(isChosen)) await underLimit(scenario);
