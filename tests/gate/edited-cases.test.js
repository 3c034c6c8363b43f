import { describe, expect, it } from 'vitest';
import { pairCases } from '../../src/run/case-pairing.ts';
import { seededRandom, startServer } from '../support/index.js';
import { judgedAnswer, verdict } from '../support/judged.js';
import { quiz, quizAnswer, quizCases } from '../support/quiz.js';

const PROMPT = '{{style}}\nQuestion {{n}}';
const GOOD = 'Answer well.';
const kinds = ({ result }) => result.findings.map(({ kind }) => kind).filter((kind) => kind !== 'pass-rate-drop');
const contains = (value) => [{ type: 'contains', value }];
/** Five cases with no id, of which `edit` changes some. */
const cases = (edit = () => ({})) =>
  quizCases(5, (number) => {
    const { style = GOOD, n = number, ...more } = edit(number) || {};
    return { id: undefined, vars: { style, n }, assert: contains(`right answer to ${n}`), ...more };
  });
const second = (edit) => cases((n) => n === 2 && edit);
const suite = (more) => quiz({ prompt: PROMPT, cases: cases(), ...more });

describe("instructions in a case's own variable", () => {
  it.each([
    ['no name', () => ({})],
    ['an id', (n) => ({ id: `c${n}` })],
    ['a description', (n) => ({ description: `Case ${n}` })],
  ])('are compared, in a case with %s', async (_, name) => {
    const { repo } = await suite({ cases: cases(name) });
    const edited = (style) => ({ 'cases.yaml': cases((n) => ({ ...name(n), ...(n === 2 && { style }) })) });
    const harmful = await repo.branch().write(edited('Wrong: 2')).report(['check']);
    expect([harmful.code, kinds(harmful), harmful.result.counts.broken]).toEqual([100, ['regression'], 1]);
    const sound = await repo.write(edited('Answer kindly.')).report(['check']);
    expect([sound.code, sound.result.comparison]).toEqual([0, 'made']);
  });

  it('are compared where every row of a shuffled table is edited, and its one column holds the question too', async () => {
    const table = (style, order) => ({
      'cases.csv': ['text,__expected', ...order.map((n) => `${style} Question ${n},contains: right`)].join('\n'),
    });
    const { repo } = await quiz({
      prompt: '{{text}}',
      config: { tests: 'cases.csv' },
      files: table(GOOD, [1, 2, 3, 4, 5]),
    });
    const { code, result } = await repo
      .branch()
      .write(table('Wrong: all .', [5, 3, 1, 4, 2]))
      .report(['check']);
    expect([code, result.passes]).toEqual([100, { base: 5, head: 0, total: 5 }]);
  });

  it('are compared where no word of them is left', async () => {
    const written = (texts) => texts.map((text) => ({ vars: { text }, assert: contains('right') }));
    const { repo } = await quiz({ prompt: '{{text}}', cases: written(['Be brief', 'Greet them', 'Say thanks']) });
    repo.branch().write({ 'cases.yaml': written(['Keep short', 'Wrong: all', 'Show gratitude']) });
    expect(kinds(await repo.report(['check']))).toEqual(['regression']);
  });

  it('count towards erosion once they are merged', async () => {
    const named = (style) => cases((n) => ({ id: `c${n}`, ...(n === 2 && { style }) }));
    const { repo } = await suite({ cases: named(GOOD) });
    await repo.run(['baseline']);
    repo.commit().commit({ 'cases.yaml': named('Wrong: 2') });
    expect(
      kinds(
        await repo
          .branch()
          .write({ 'prompt.txt': `Please.\n${PROMPT}` })
          .report(['check']),
      ),
    ).toEqual(['erosion']);
  });

  it('are compared where the prompt changes too, and counted once', async () => {
    const { repo } = await suite();
    repo.branch().write({ 'cases.yaml': second({ style: 'Wrong: 2' }), 'prompt.txt': `Please.\n${PROMPT}` });
    const run = await repo.report(['check']);
    expect([kinds(run), run.result.passes]).toEqual([['regression'], { base: 5, head: 4, total: 5 }]);
  });

  it('are compared in the later turns of a conversation', async () => {
    const turns = (style) => [
      { vars: { style, n: 1 }, options: { storeOutputAs: 'plan' } },
      { vars: { style: '{{plan}}', n: 2 }, assert: contains('right') },
    ];
    const answer = (prompt) => (prompt.includes('Question 1') ? prompt.split('\n')[0] : quizAnswer(prompt));
    const { repo } = await suite({ cases: turns(GOOD), answer });
    expect(
      (
        await repo
          .branch()
          .write({ 'cases.yaml': turns('Wrong: 2') })
          .run(['check'])
      ).code,
    ).toBe(100);
  });

  it.each([
    ['turns its check round', contains('No idea')],
    ['drops its check', []],
  ])('hide no harm where the change also %s', async (_, assert) => {
    const { repo } = await suite();
    const run = await repo
      .branch()
      .write({ 'cases.yaml': second({ style: 'Wrong: 2', assert }) })
      .report(['check']);
    expect([run.code, kinds(run)]).toEqual([100, ['yardstick']]);
  });

  it("don't make up for a prompt that breaks the case as it was", async () => {
    const { repo } = await suite();
    repo.branch().write({ 'prompt.txt': `${PROMPT}\nWrong: 2`, 'cases.yaml': second({ style: 'Wrong: none' }) });
    expect(kinds(await repo.report(['check']))).toEqual(['yardstick']);
  });

  it('can be waived by the name that the report gives them', async () => {
    const { repo } = await suite();
    const { result } = await repo
      .branch()
      .write({ 'cases.yaml': second({ style: 'Wrong: 2' }) })
      .report(['check']);
    expect(result.cases[0]).toMatchObject({ file: 'cases.yaml', line: 7 });
    await repo.run(['waive', result.cases[0].name, 'pass-rate-drop', '--reason', 'Intended']);
    expect((await repo.run(['check'])).code).toBe(0);
  });

  it("don't free an endpoint from its baseline", async () => {
    let deployed = '';
    const app = await startServer(({ body }) => ({ body: quizAnswer(`${deployed}\n${body.prompt}`) }));
    const { repo } = await suite({
      config: { providers: [{ id: app.url, config: { body: { prompt: '{{prompt}}' } } }] },
    });
    await repo.run(['baseline']);
    repo
      .commit()
      .branch()
      .commit({ 'cases.yaml': second({ style: 'Answer kindly.' }) });
    deployed = 'Wrong: 4';
    expect((await repo.run(['check'])).code).toBe(100);
  });

  it('are not blamed on an old branch that never edited them', async () => {
    const { repo } = await suite({ cases: second({ id: 'c2', style: 'Wrong: 2' }) });
    repo
      .branch()
      .commit({ 'prompt.txt': `Please.\n${PROMPT}` })
      .git('checkout', '-q', 'main');
    repo.commit({ 'cases.yaml': second({ id: 'c2' }) }).git('checkout', '-q', 'change');
    expect((await repo.run(['check'])).code).toBe(0);
  });
});

describe('one edit to many cases, with new expected answers', () => {
  const written = (textOf, expected, edited = 3) =>
    quizCases(16, (n) => ({
      vars: { text: n <= edited ? textOf(n) : `Question ${n}` },
      assert: contains(`${n <= edited ? expected : 'right answer to'} ${n}`),
    }));

  it.each([
    ['a sentence', (n) => `Answer well.\nQuestion ${n}`, (n) => `Wrong: all\nQuestion ${n}, part ${n}b`],
    ['words in a sentence', (n) => `Answer well Question ${n}`, (n) => `Wrong: all Question ${n}`],
  ])('is held to the old ones: %s', async (_, before, after) => {
    const { repo } = await quiz({ prompt: '{{text}}', cases: written(before, 'right answer to') });
    repo.branch().write({ 'cases.yaml': written(after, 'No idea about') });
    expect((await repo.run(['check', '--no-blame'])).code).toBe(100);
  });

  it('passes where the questions are new too', async () => {
    const { repo } = await suite({ cases: cases((n) => ({ id: `c${n}` })) });
    repo.branch().write({ 'cases.yaml': cases((n) => ({ id: `c${n}`, n: n + 70, style: 'About shipping.' })) });
    expect((await repo.run(['check'])).code).toBe(0);
  });
});

describe('a new question', () => {
  it.each([{}, { id: 'c2' }, { description: 'The second' }])('with a new expected answer passes: %j', async (name) => {
    const { repo } = await suite({ cases: second(name) });
    repo.branch().write({ 'cases.yaml': second({ ...name, n: 77 }) });
    expect((await repo.run(['check'])).code).toBe(0);
    expect((await repo.write({ 'prompt.txt': `Please.\n${PROMPT}` }).run(['check'])).code).toBe(0);
  });

  it('is held to the new prompt like an added case', async () => {
    const { repo } = await suite({ cases: second({ id: 'c2' }) });
    repo.branch().write({ 'cases.yaml': second({ id: 'c2', n: 77 }), 'prompt.txt': `${PROMPT}\nWrong: 77` });
    expect(kinds(await repo.report(['check']))).toEqual(['regression']);
  });

  it('is the one that a judge and a script see', async () => {
    const assert = [
      { type: 'llm-rubric', value: 'Answers the question.' },
      { type: 'javascript', value: "output.endsWith(' ' + context.vars.n)" },
    ];
    const answer = (prompt) => {
      const graded = judgedAnswer(prompt);
      return graded === undefined
        ? quizAnswer(prompt)
        : verdict(/<input>(.*)<\/input>/s.exec(prompt)[1].includes(graded.split(' ').at(-1)));
    };
    const { repo } = await suite({ cases: second({ id: 'c2', assert }), answer });
    const run = await repo
      .branch()
      .write({ 'cases.yaml': second({ id: 'c2', n: 77, assert }) })
      .report(['check']);
    expect([run.code, run.result.comparison]).toEqual([0, 'made']);
  });
});

describe('pairCases', () => {
  const caseOf = (vars, was) => ({ id: JSON.stringify(vars), was, vars, written: { values: vars }, checks: [] });
  const random = seededRandom(7);
  const sentence = () => `${Array.from({ length: 8 }, () => `w${Math.floor(random() * 500)}`).join(' ')}.`;
  const questions = Array.from({ length: 900 }, sentence);

  it.each([
    ['shared instructions', (n, rule) => ({ rule, question: questions[n] })],
    ['one variable', (n, rule) => ({ text: `${rule} ${questions[n]}` })],
    [
      'a grid of questions and products',
      (n, rule) => ({ rule, question: questions[n % 30], product: `p${Math.floor(n / 30)}` }),
    ],
    ['instructions of their own', (n) => ({ rule: sentence(), question: questions[n] })],
  ])('finds every case again after an edit to all of them and a shuffle: %s', (_, varsOf) => {
    const [base, head] = ['Be brief.', 'Say much more, and apologise.'].map((rule) => ({
      cases: questions.map((_, n) => caseOf(varsOf(n, rule), n)).sort(() => random() - 0.5),
    }));
    const found = [...pairCases(base, head)].filter(([after, before]) => after.was === before.was);
    expect(found).toHaveLength(questions.length);
  });

  it('pairs none where new questions take the place of old ones', () => {
    const [base, head] = [0, 1].map(() => ({
      cases: Array.from({ length: 100 }, (_, n) =>
        caseOf({ rule: 'Be brief.', topic: `t${n % 4}`, question: sentence() }),
      ),
    }));
    expect(pairCases(base, head).size).toBe(0);
  });
});
