import { describe, expect, it } from 'vitest';
import { project } from '../support/index.js';
import { quiz, quizAnswer } from '../support/quiz.js';
import { answering, appProject, expectVerdict } from './support.js';

const WORKFLOW = '.github/workflows/gate.yml';
const workflow = (env) => ({ [WORKFLOW]: { jobs: { gate: { env, steps: [{ run: 'npx evalatch check' }] } } } });
const FILES = {
  'a workflow': (model) => workflow({ MODEL: model }),
  'a step’s script': (model) => ({
    [WORKFLOW]: { jobs: { gate: { steps: [{ run: `MODEL="${model}" npx evalatch check` }] } } },
  }),
  '.gitlab-ci.yml': (model) => ({
    '.gitlab-ci.yml': `variables:\n  MODEL: { value: ${model} }\ngate:\n  script: !reference [.a, b]\n`,
  }),
  'a matrix': (model) => ({
    [WORKFLOW]: {
      jobs: { gate: { strategy: { matrix: { model: [model] } }, env: { MODEL: `$\{{ matrix.model }}` } } },
    },
  }),
  'another variable': (model) => ({ '.gitlab-ci.yml': { variables: { USUAL: model, MODEL: '$USUAL' } } }),
  '.env.example': (model) => ({ '.env.example': `OPENAI_API_KEY=your-key\nMODEL=${model}\n` }),
};
const reading = (expression) => ({ 'app.mjs': answering(expression) });
const APP = { id: 'file://app.mjs', dependsOn: 'app.mjs' };

describe('a model that the change swaps in a variable', () => {
  const answer = (prompt, { body }) => (body.model === 'worse' ? 'No idea' : quizAnswer(prompt));

  it.each(Object.keys(FILES))('is compared, where %s sets it', async (name) => {
    const { repo } = await quiz({
      config: { providers: ['openai:chat:{{env.MODEL}}'] },
      files: FILES[name]('good'),
      answer,
    });
    await expectVerdict(repo.write(FILES[name]('worse')), 'block', [], { env: { MODEL: 'worse' } });
    await expectVerdict(repo.write(FILES[name]('as-good')), 'pass', [], { env: { MODEL: 'as-good' } });
  });

  it.each([{}, { MODEL: 'good' }])(
    'is compared in an app also where this run lacks the new value (%o)',
    async (env) => {
      const repo = appProject(APP, {
        ...reading("process.env.MODEL === 'worse' ? 'no' : 'right'"),
        ...FILES['.env.example']('good'),
      });
      await expectVerdict(repo.commit().write(FILES['.env.example']('worse')), 'block', [], { env });
    },
  );

  it('is compared in an app that loads its .env itself', async () => {
    const repo = appProject('exec: sh run.sh', {
      'run.sh': '. ./.env; echo "$WORD"',
      '.env.example': 'WORD=right\n',
    }).commit();
    await expectVerdict(repo.write({ '.env.example': 'WORD=wrong\n', '.env': 'WORD=wrong\n' }), 'block');
  });

  it('is compared where the change also renames the template, in another folder than the suite', async () => {
    const files = { 'run.sh': '. api/.env; echo "$WORD"', 'api/.env.sample': 'WORD=right\n' };
    const repo = appProject('exec: sh run.sh', files).commit();
    await expectVerdict(
      repo.write({ 'api/.env.sample': null, 'api/.env.example': 'WORD=wrong\n', 'api/.env': 'WORD=wrong\n' }),
      'block',
    );
  });

  it('is undecided where the change renames a key, so that base fails for want of it', async () => {
    const app = (name, most) => ({
      ...reading(`process.env.${name} && n <= ${most} ? 'right' : 'Sorry.'`),
      '.env.example': `${name}=\n`,
    });
    const repo = appProject('file://app.mjs', app('OLD_KEY', 4), { env: { NEW_KEY: 'key-of-the-shop' } }).commit();
    expect((await expectVerdict(repo.write(app('NEW_KEY', 2)), 'undecided')).output).toContain('EVALATCH_BASE_OLD_KEY');
    await expectVerdict(repo, 'block', [], { env: { EVALATCH_BASE_OLD_KEY: 'key-of-the-shop' } });
  });

  it('is compared where the change adds the variable', async () => {
    const repo = appProject(APP, { ...reading("process.env.WORD ?? 'right'"), ...workflow({}) }).commit();
    await expectVerdict(repo.write(workflow({ WORD: 'wrong' })), 'block', [], { env: { WORD: 'wrong' } });
  });

  it.each([
    ['edits', { WORD: 'wrong' }, { WORD: 'wrong' }],
    ['removes', {}, {}],
  ])('is undecided until base’s value is given, where the change %s an expression', async (_, after, env) => {
    const repo = appProject(APP, {
      ...reading("process.env.WORD ?? 'no'"),
      ...workflow({ WORD: `$\{{ vars.WORD }}` }),
    }).commit();
    const { output } = await expectVerdict(repo.write(workflow(after)), 'undecided', [], { env });
    expect(output).toContain('EVALATCH_BASE_WORD');
    await expectVerdict(repo, 'block', [], { env: { ...env, EVALATCH_BASE_WORD: 'right' } });
  });
});

describe('an edit to the variables is no change', () => {
  it('where a template gains one that base’s config can’t do without', async () => {
    const files = { '.env.example': 'A=1\n', '.gitignore': '.env', '.env': 'MODEL=good\n' };
    const { repo } = await quiz({ config: { providers: ['openai:chat:{{env.MODEL}}'] }, files });
    await expectVerdict(repo.write({ '.env.example': 'A=1\nMODEL=good\n' }), 'pass');
  });

  it('where the suite does not read them', async () => {
    const { repo, model } = await quiz({ files: workflow({ NODE_VERSION: 20 }) });
    await expectVerdict(repo.write(workflow({ NODE_VERSION: 22 })), 'pass', [], { env: { NODE_VERSION: '22' } });
    expect(model.requests).toEqual([]);
  });

  it.each([
    ['a template describes one that the job has', { '.env.example': 'A=1\n' }, { '.env.example': 'A=1\nWORD=right\n' }],
    ['a new workflow sets them', {}, workflow({ WORD: 'right' })],
    [
      'a key comes from another secret',
      workflow({ SHOP_API_KEY: `$\{{ secrets.A }}` }),
      workflow({ SHOP_API_KEY: `$\{{ secrets.B }}` }),
    ],
  ])('where %s', async (_, before, after) => {
    const repo = appProject('file://app.mjs', {
      ...reading('process.env.SHOP_API_KEY && process.env.WORD'),
      ...before,
    }).commit();
    const { result } = await expectVerdict(repo.write(after), 'pass', [], {
      env: { WORD: 'right', SHOP_API_KEY: 'key-of-the-shop' },
    });
    expect(result.passRate).toEqual({ base: 1, head: 1 });
  });
});

describe('an app that fails for want of something outside the repository', () => {
  it('runs again once the variable is set, and not while nothing but the job differs', async () => {
    const repo = appProject('file://app.mjs', reading("'right'"))
      .commit()
      .write(reading("process.env.WORD ?? 'Sorry.'"));
    await expectVerdict(repo, 'block', [], { env: { GITHUB_RUN_ID: '1' } });
    expect((await expectVerdict(repo, 'block', [], { env: { GITHUB_RUN_ID: '2' } })).result.usage.calls).toBe(0);
    await expectVerdict(repo, 'block', [], { env: { WORD: 'mistyped' } });
    await expectVerdict(repo, 'pass', [], { env: { WORD: 'right' } });
    expect((await expectVerdict(repo, 'pass', [], { env: { WORD: 'right', OTHER: '1' } })).result.usage.calls).toBe(0);
  });

  it('runs again in eval too', async () => {
    const repo = appProject('file://app.mjs', reading("process.env.WORD ?? 'Sorry.'")).commit();
    expect([(await repo.run(['eval'])).code, (await repo.run(['eval'], { env: { WORD: 'right' } })).code]).toEqual([
      100, 0,
    ]);
  });

  it('runs again after an outage that left the gate blind', async () => {
    const service = project();
    const repo = appProject('file://app.mjs', reading(`read('${service.path('up')}')`))
      .commit()
      .write({ 'README.md': 'New' });
    await expectVerdict(repo, 'undecided');
    service.write({ up: 'right' });
    await expectVerdict(repo, 'pass');
  });
});
