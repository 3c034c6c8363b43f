import { describe, expect, it } from 'vitest';
import { completion, project, startModel, startServer } from '../support/index.js';
import { JUDGE, judgedAnswer } from '../support/judged.js';
import { promptBreaking, quiz, quizAnswer, quizCases } from '../support/quiz.js';
import { ask, CALL } from './support.js';

const assert = [{ type: 'not-contains', value: 'sorry' }];
const guarded = (count) => quizCases(count, () => ({ assert }));
const statusesOf = ({ rows }) => rows.map((row) => row.evalatch.status);

describe('an empty answer', () => {
  it('fails a negative check, whoever gives it; a tool call or a refusal is an answer', async () => {
    const replies = {
      'openai:length': completion('', { finishReason: 'length' }),
      'openai:null': completion({ content: null }),
      'openai:space': completion(' \n\u200b'),
      'openai:thinking': completion('<think>Hm.</think>\n'),
      'openai:responses:reasoning': { status: 'completed', output: [{ type: 'reasoning' }] },
      'anthropic:block': { content: [{ type: 'thinking', thinking: 'Hm.' }], stop_reason: 'end_turn' },
      'google:thought': {
        candidates: [{ content: { parts: [{ text: 'Hm.', thought: true }] }, finishReason: 'STOP' }],
      },
      'ollama:local': { message: { content: '' }, done: true },
      'openai:call': completion({ content: null, tool_calls: [CALL] }),
      'openai:filter': completion('', { finishReason: 'content_filter' }),
    };
    const { url } = await startServer((request) => ({ body: replies[request.headers['x-reply']] ?? '' }));
    const models = Object.keys(replies).map((id) => ({ id, config: { apiBaseUrl: url, headers: { 'x-reply': id } } }));
    const apps = [
      { id: url },
      { id: 'exec: node -e 0' },
      { id: 'file://app.py', transform: '"[" + output + "]"' },
      { id: 'file://app.mjs' },
      { id: 'echo', transform: 'output.slice(0, 0)' },
    ];
    const files = {
      'app.py': 'def call_api(*_): return {"output": ""}',
      'app.mjs': 'export default () => "<think>Hm.</think>"',
    };
    const run = await ask([...apps, ...models], { assert, files });
    expect(statusesOf(run)).toEqual([...Array(13).fill('fail'), 'pass', 'pass']);
    expect([run.code, run.row.error]).toEqual([100, expect.stringContaining('the answer is empty')]);
  });

  it('fails whatever the threshold or the transform, unless the case asks for it', async () => {
    const tests = [
      { vars: { text: '' }, assert, threshold: 0 },
      { vars: { text: '' }, assert: [{ type: 'assert-set', assert }] },
      { vars: { text: 'a' }, assert, options: { transform: 'output.slice(1)' } },
      { vars: { text: 'a' }, assert: [{ ...assert[0], transform: 'output.slice(1)' }] },
      { vars: { text: 'a' }, assert: [{ type: 'equals', value: '', transform: 'output.slice(1)' }] },
      { vars: { text: '' }, assert: [{ type: 'equals', value: '' }] },
    ];
    const run = await ask(['echo'], { prompt: '{{text}}', config: { tests } });
    expect(statusesOf(run)).toEqual(['fail', 'fail', 'fail', 'fail', 'pass', 'pass']);
  });

  it('on head alone is blocked, with every call counted, and a re-run is free', async () => {
    const answer = (prompt) => (prompt.includes('Wrong') ? '' : quizAnswer(prompt));
    const { repo, model } = await quiz({ cases: guarded(3), answer });
    const { code, result } = await repo.write({ 'prompt.txt': promptBreaking(1) }).report(['check', '--no-blame']);
    expect([code, result.usage.calls]).toEqual([100, model.requests.length]);
    expect((await repo.run(['check', '--no-blame'])).code).toBe(100);
    expect(model.requests).toHaveLength(result.usage.calls);
  });

  it('shows as often as it happens, where that is often', async () => {
    const seen = new Set();
    const answer = (prompt) => (seen.size < seen.add(prompt).size && /[02468]$/.test(prompt) ? '' : quizAnswer(prompt));
    const { repo } = await quiz({ cases: guarded(40), answer });
    expect((await repo.report(['eval'])).result.results.stats.failures).toBeGreaterThanOrEqual(16);
  });

  it('on both sides is a known failure, and a rare one is asked for again', async () => {
    let calls = 0;
    const answer = (prompt) => (prompt.endsWith('Question 1') || ++calls === 2 ? '' : quizAnswer(prompt));
    const { repo } = await quiz({ cases: guarded(6), answer });
    expect((await repo.report(['eval'])).result.results.stats).toMatchObject({ successes: 5, failures: 1 });
    const { code, result } = await repo.write({ 'prompt.txt': promptBreaking() }).report(['check']);
    expect([code, result.counts.failing]).toEqual([0, 1]);
  });
});

it.each(['Hm.', ''])('a judge that only ever says %j is counted, and stopped early', async (reply) => {
  const model = await startModel((prompt) => (judgedAnswer(prompt) === undefined ? quizAnswer(prompt) : reply));
  const tests = quizCases(300, () => ({ assert: [{ type: 'llm-rubric', value: 'Is kind.' }] }));
  const config = { prompts: ['Question {{n}}'], providers: ['echo'], judge: JUDGE, tests };
  const { code, stdout } = await project({ 'evalatch.yaml': config }, model.env).run(['eval']);
  expect([code, stdout]).toEqual([1, expect.stringContaining('no clear verdict')]);
  expect(model.requests.length).toBeLessThan(75);
  expect(stdout).toContain(`${300 + model.requests.length} calls`);
});

it('an answer in the wrong encoding fails a negative check; one with a stray mark does not', async () => {
  const files = {
    'gbk.cjs': "process.stdout.write(Buffer.from('b1a7c7b8', 'hex'))",
    'app.py': 'def call_api(*_): return {"output": "sorry".encode("utf-16-le")}',
    'app.mjs': "export default () => 'Caf\\uFFFD'",
  };
  const run = await ask(['exec: node gbk.cjs', 'file://app.py', 'file://app.mjs'], { assert, files });
  expect([statusesOf(run), run.row.error]).toEqual([['fail', 'fail', 'pass'], expect.stringContaining('garbled')]);
});
