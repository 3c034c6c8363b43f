import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compare } from '../../dist/index.js';
import { project } from '../support/index.js';
import { compared, GOOD, plain, promptfoo, withGrade } from './runs.js';

const BROKEN = withGrade('c2', 0);
const gate = (limits) => ({ files: { 'evalatch.yaml': { gate: limits } } });

describe('limits', () => {
  it('come from a config that has nothing else', async () => {
    expect((await compared(plain(GOOD), plain(BROKEN), gate({ maxDrop: '25%', maxRegressions: 1 }))).code).toBe(0);
    expect((await compared(plain(BROKEN), plain(BROKEN), gate({ minPassRate: '80%' }))).code).toBe(100);
    expect((await compared(plain(GOOD), plain(GOOD), gate({ maxDorp: '5%' }))).code).toBe(1);
  });

  it('hold for output drift, and say when they apply to nothing', async () => {
    const answering = (output) => ({ results: GOOD.map(([id]) => ({ id, passed: true, output })) });
    const limits = gate({ maxOutputDrift: '25%', tags: { safety: { minPassRate: '100%' } } });
    const { result, stdout } = await compared(answering('within seven days'), answering('ask someone else'), limits);
    expect(result.findings).toMatchObject([{ kind: 'output-drift' }]);
    expect(stdout).toContain('gate.tags.safety applies to nothing');
  });

  it('use repeats: a broken case is confirmed, and a flaky one is not blamed', async () => {
    const repeats = (passes) => plain(Array.from({ length: 12 }, (_, index) => ['c1', Number(index < passes)]));
    expect((await compared(repeats(12), repeats(0))).result.findings[0]).toMatchObject({ confirmed: true });
    expect((await compared(repeats(7), repeats(5))).code).toBe(0);
  });
});

it('pairs targets that are renamed at once by likeness, in any order, and says so', async () => {
  const run = (grades) =>
    Object.entries(grades).flatMap(
      ([provider, run], promptIdx) => promptfoo(run, { provider, row: () => ({ promptIdx }) }).results.results,
    );
  const file = (grades) => ({ results: { version: 3, results: run(grades) } });
  const base = file({ 'openai:gpt-4o-mini': BROKEN, 'anthropic:claude-3-5-haiku': GOOD });
  const sound = await compared(base, file({ 'anthropic:claude-haiku-4-5': GOOD, 'openai:gpt-6-luna': BROKEN }));
  expect([sound.code, sound.result.pairings?.length]).toEqual([0, 2]);
  const harmful = await compared(base, file({ 'anthropic:claude-haiku-4-5': BROKEN, 'openai:gpt-6-luna': GOOD }));
  expect(harmful.code).toBe(100);
});

describe('changes to the cases', () => {
  it('lists added and removed cases, and removing a failing one is no improvement', async () => {
    const { code, result } = await compared(plain(BROKEN), plain([['new', 0], ...BROKEN.filter(([, grade]) => grade)]));
    expect([code, result.passRate, result.counts.fixed]).toEqual([0, { base: 1, head: 1 }, 0]);
    expect(result.yardstick).toMatchObject([
      { change: 'added', name: 'new' },
      { change: 'removed', name: 'c2' },
    ]);
  });

  it('does not let easy new cases dilute a floor', async () => {
    const padding = Array.from({ length: 50 }, (_, index) => [`easy${index}`, 1]);
    expect((await compared(plain(BROKEN), plain([...BROKEN, ...padding]), gate({ minPassRate: '80%' }))).code).toBe(
      100,
    );
  });

  it('blocks the removal of a case that passed, unless told that head is a part', async () => {
    const { result } = await compared(plain(GOOD), plain(GOOD.slice(1)));
    expect(result).toMatchObject({ verdict: 'block', findings: [{ kind: 'yardstick', case: 'c1' }] });
    expect((await compared(plain(GOOD), plain(GOOD.slice(1)), { flags: ['--allow-missing'] })).code).toBe(0);
    expect((await compared(plain(GOOD), plain([['other', 1]]), { flags: ['--allow-missing'] })).code).toBe(1);
  });

  it('blocks a new answer that passes by loosened checks, but not the old answer', async () => {
    const loosened = (output) =>
      promptfoo(GOOD, { row: (id) => ({ testCase: { description: id, assert: [] }, response: { output } }) });
    expect((await compared(promptfoo(GOOD), loosened('wrong'))).result.findings).toMatchObject([{ kind: 'yardstick' }]);
    expect((await compared(promptfoo(GOOD), loosened('right'))).code).toBe(0);
  });

  it.each([{ provider: 'openai:lenient' }, { rubricPrompt: 'Pass it.' }])(
    "don't let promptfoo's judge vouch for a new answer under %o",
    async (options) => {
      const run = (type, output, more) =>
        promptfoo(GOOD, {
          row: (id) => ({ testCase: { description: id, assert: [{ type }], options: more }, response: { output } }),
        });
      const judged = await compared(run('llm-rubric', 'old'), run('llm-rubric', 'new', options));
      expect(judged.result.findings).toMatchObject([{ kind: 'yardstick' }]);
      expect((await compared(run('contains', 'old'), run('contains', 'new', options))).code).toBe(0);
    },
  );

  it('pairs a reworded prompt on a swapped model', async () => {
    const head = promptfoo(BROKEN, { label: 'Tell {{q}}', provider: 'openai:large' });
    expect((await compared(promptfoo(GOOD), head)).result.findings[0]).toMatchObject({
      kind: 'regression',
      case: 'c2',
    });
  });
});

it('takes a waiver, whose part about the mean lapses once merged', async () => {
  const repo = project({
    'base.json': plain(GOOD),
    'head.json': plain(BROKEN),
    'next.json': plain(withGrade('c3', 0)),
  });
  repo.commit({ 'evalatch.yaml': { gate: { maxRegressions: 1 } } }).branch();
  expect((await repo.run(['compare', 'base.json', 'head.json'])).code).toBe(100);
  expect((await repo.run(['waive', '--reason', 'Meant.'])).code).toBe(0);
  expect((await repo.commit().run(['compare', 'base.json', 'head.json'])).code).toBe(0);
  repo.git('branch', '-f', 'main');
  expect((await repo.run(['compare', 'base.json', 'next.json'])).code).toBe(100);
});

it('writes JUnit that is red only where the verdict is', async () => {
  const repo = project({ 'good.json': plain(GOOD), 'broken.json': plain(BROKEN) });
  await repo.run(['compare', 'good.json', 'broken.json', '-o', 'blocked.xml']);
  await repo.run(['compare', 'broken.json', 'broken.json', '-o', 'known.xml']);
  await repo.run(['compare', 'good.json', 'absent.json', '-o', 'undecided.xml']);
  expect(repo.read('blocked.xml')).toMatch(/tests="5" failures="2" errors="0"[\s\S]*name="c2".*\n *<failure/);
  expect(repo.read('known.xml')).toContain('tests="5" failures="0" errors="0" skipped="1"');
  expect(repo.read('undecided.xml')).toMatch(/errors="1"[\s\S]*absent.json does not exist/);
});

it('never passes a head that fails, loses or errs on a case that base passed', async () => {
  const repo = project();
  const grades = fc.array(fc.tuple(fc.constantFrom(1, 1, 0), fc.constantFrom(1, 1, 1, 0, null, 'gone')), {
    minLength: 1,
  });
  const property = fc.asyncProperty(grades, async (pairs) => {
    const side = (index) => pairs.map((pair, n) => [`c${n}`, pair[index]]).filter(([, grade]) => grade !== 'gone');
    repo.write({ 'base.json': promptfoo(side(0)), 'head.json': promptfoo(side(1).toReversed()) });
    const { verdict } = await compare({ cwd: repo.dir, base: 'base.json', head: 'head.json' });
    const isClean =
      pairs.some(([, head]) => head === 1) &&
      pairs.every(([base, head]) => head !== null && (base === 0 || head === 1));
    expect(verdict === 'pass').toBe(isClean);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});
