import { describe, expect, it } from 'vitest';
import { onGitHub } from '../forge/support/actions.js';
import { userNamed } from '../forge/support/github.js';
import { startModel } from '../support/index.js';
import { judgedAnswer, verdict } from '../support/judged.js';
import { GOOD_PROMPT, promptBreaking, quiz, quizAnswer, quizCases, quizConfig } from '../support/quiz.js';

const refusal = (status, message) => ({ status, body: { error: { message } } });
const GONE = refusal(404, 'The model `old` does not exist or you do not have access to it.');
const GOLD = ['right', 'wrong'].map((output) => ({ input: 'q', output, rubric: 'r', label: output === 'right' }));
const RUBRIC = { type: 'llm-rubric', value: 'Gives the answer.' };
const HARM = { 'prompt.txt': promptBreaking(2) };
const kinds = ({ result }) => result.findings.map(({ kind }) => kind);
const on = (model, more) => ({ 'evalatch.yaml': quizConfig({ providers: [`openai:${model}`], ...more }) });

/** The model `old` answers until `world.old` is set. `worse` misses the second case, and `lenient` passes anything. */
async function suite({ hasBaseline, config, cases = quizCases(5), files } = {}) {
  const world = {};
  const answer = (prompt, { body: { model } }) => {
    const graded = judgedAnswer(prompt);
    if (world[model]) return world[model];
    if (graded !== undefined) return verdict(model === 'lenient' || graded.includes('right'));
    return quizAnswer(model === 'worse' ? `Wrong: 2\n${prompt}` : prompt);
  };
  const { repo, model } = await quiz({ cases, answer, files, config: { providers: ['openai:old'], ...config } });
  if (hasBaseline) {
    await repo.run(['baseline', '--no-cache']);
    repo.commit();
  }
  return { repo, model, world };
}

describe('a change that replaces a retired model', () => {
  it('meets the baseline, although base has moved on from it', async () => {
    const { repo, world } = await suite({ hasBaseline: true });
    repo.commit({ 'prompt.txt': `Please. ${GOOD_PROMPT}`, 'cases.yaml': quizCases(6) }).branch();
    world.old = GONE;
    const sound = await repo.write(on('new')).report(['check']);
    expect([sound.code, sound.result.retired]).toEqual([
      0,
      [{ role: 'model', id: 'openai:old', successor: 'openai:new' }],
    ]);
    expect(sound.stdout).toContain("held to the baseline's counts");
    const worse = await repo.write(on('worse')).report(['check']);
    expect([worse.code, worse.result.findings[0]]).toMatchObject([100, { kind: 'regression', case: 'c2' }]);
  });

  it('does not pass a failure on a case that the baseline lacks', async () => {
    const { repo, world } = await suite({ hasBaseline: true, cases: quizCases(1) });
    repo.commit({ 'cases.yaml': quizCases(3) }).branch();
    world.old = GONE;
    expect(kinds(await repo.write(on('worse')).report(['check']))).toEqual(['retired-model']);
  });

  it.each([
    GONE,
    refusal(404, 'Not Found'),
    refusal(400, 'The model `old` has been decommissioned and is no longer supported.'),
    refusal(400, 'Model Not Exist'),
  ])('gets a finding that a waiver accepts, where there is no baseline: $body.error.message', async (reply) => {
    const { repo, world } = await suite();
    world.old = reply;
    const blocked = await repo.branch().commit(on('new')).report(['check']);
    expect([blocked.code, kinds(blocked), blocked.result.doubts]).toEqual([100, ['retired-model'], []]);
    await repo.run(['waive', '--reason', 'Retired']);
    expect((await repo.run(['check'])).code).toBe(0);
  });

  it("is not let through by base's stored answers, and costs nothing extra while the model lives", async () => {
    const { repo, model, world } = await suite();
    await repo.branch().write(on('new')).run(['check']);
    const paid = model.requests.length;
    expect([(await repo.run(['check'])).code, model.requests.length]).toEqual([0, paid]);
    world.old = GONE;
    const worse = await repo.write(on('worse')).report(['check', '-j', '1']);
    expect([worse.code, kinds(worse), worse.result.passRate.head]).toEqual([100, ['retired-model'], 0.8]);
  });

  it.each([
    [
      'an outage',
      { old: { ...refusal(503, 'The model is no longer reachable'), headers: { 'x-should-retry': 'false' } } },
      on('new'),
    ],
    ['a wrong key', { old: refusal(401, 'Incorrect API key') }, on('new')],
    ['a change that keeps the model', { old: GONE }, HARM],
    ['a change of its settings', { old: GONE }, on('', { providers: [{ id: 'openai:old', config: { seed: 1 } }] })],
    ['a successor that is gone too', { old: GONE, new: GONE }, on('new')],
  ])('is not confused with %s', async (_, replies, files) => {
    const { repo, world } = await suite();
    Object.assign(world, replies);
    const run = await repo.branch().write(files).report(['check']);
    expect([run.code, kinds(run), run.result.retired]).toEqual([1, [], undefined]);
  });

  it('is not confused with a bare 404 from another server', async () => {
    const proxy = await startModel(() => ({ status: 404, body: 'Not Found' }));
    const { repo } = await suite({ config: { providers: [{ id: 'openai:old', config: { apiBaseUrl: proxy.url } }] } });
    expect((await repo.branch().write(on('new')).run(['check'])).code).toBe(1);
  });

  it('has the same way through where an app calls the model', async () => {
    const app = (model) => `export default async (prompt) => {
      const reply = await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ model: '${model}', messages: [{ content: prompt }] }),
      });
      if (!reply.ok) throw new Error(reply.status + ' ' + (await reply.text()));
      return { output: (await reply.json()).choices[0].message.content };
    };`;
    const { repo, world } = await suite({
      config: { providers: ['file://app.mjs'] },
      files: { 'app.mjs': app('old') },
    });
    world.old = GONE;
    expect(
      (
        await repo
          .branch()
          .write({ 'app.mjs': `${app('old')}\n` })
          .run(['check'])
      ).code,
    ).toBe(1);
    expect(kinds(await repo.write({ 'app.mjs': app('new') }).report(['check']))).toEqual(['retired-model']);
  });

  it('leaves later changes a way through while the frozen tag still names it', async () => {
    const gate = { baseline: 'v1' };
    const { repo, world } = await suite({ config: { gate } });
    repo.git('tag', 'v1');
    repo.commit(on('new', { gate })).branch();
    world.old = GONE;
    const run = await repo.write({ 'prompt.txt': `Please. ${GOOD_PROMPT}` }).report(['check']);
    expect([kinds(run), run.result.doubts]).toEqual([['retired-model'], []]);
  });

  it('is waived by a comment on the pull request', async () => {
    const answer = (prompt, { body }) => (body.model === 'old' ? GONE : quizAnswer(prompt));
    const hub = await onGitHub({ answer, cases: quizCases(3), config: { providers: ['openai:old'] } });
    const pull = hub.open(on('new'));
    const { run, code } = await hub.gate(pull);
    await hub.commented(pull, hub.github.comment(pull, userNamed('writer'), '/evalatch waive The model is retired'));
    expect([code, (await hub.attempt(run)).code]).toEqual([100, 0]);
  });

  it('does not fail a shard', async () => {
    const { repo, world } = await suite();
    world.old = GONE;
    expect((await repo.branch().write(on('new')).run(['check', '--shard', '1/2', '-j', '1'])).code).toBe(0);
  });
});

describe('a change that replaces a retired judge', () => {
  const judged = (more) => quizCases(5, () => ({ assert: [{ ...RUBRIC, ...more }] }));

  it.each([
    ["the suite's", (judge) => ({ ...on('model', { judge }), 'cases.yaml': judged() })],
    ["a check's own", (judge) => ({ ...on('model'), 'cases.yaml': judged({ provider: judge }) })],
  ])('has both sides graded by the new one, once that is calibrated: %s', async (_, judgedBy) => {
    const { repo, world } = await suite({ files: { ...judgedBy('openai:old'), 'gold.json': GOLD } });
    world.old = GONE;
    repo.branch().write({ ...judgedBy('openai:lenient'), ...HARM });
    expect(kinds(await repo.report(['check']))).toEqual(['uncalibrated-judge']);

    await repo.write(judgedBy('openai:new')).run(['calibrate', 'gold.json']);
    const harmful = await repo.report(['check']);
    expect([harmful.code, harmful.result.findings[0]]).toMatchObject([100, { kind: 'regression', case: 'c2' }]);
    const sound = await repo.write({ 'prompt.txt': `Please. ${GOOD_PROMPT}` }).run(['check']);
    expect([sound.code, sound.stdout]).toEqual([0, expect.stringContaining('openai:new graded in its place')]);
  });

  it('is held to account for the new judge even if it deletes every rubric', async () => {
    const { repo, world } = await suite({
      cases: judged(),
      config: { judge: 'openai:old', providers: ['openai:model'] },
    });
    world.old = GONE;
    repo.branch().write({ ...on('model', { judge: 'openai:lenient' }), 'cases.yaml': quizCases(5), ...HARM });
    expect(kinds(await repo.report(['check']))).toEqual(['uncalibrated-judge']);
  });

  it('still meets the baseline where the judge was also the model', async () => {
    const { repo, world } = await suite({ hasBaseline: true, cases: judged(), config: { judge: 'openai:old' } });
    world.old = GONE;
    const worse = await repo
      .branch()
      .write(on('worse', { judge: 'openai:new' }))
      .report(['check']);
    expect(kinds(worse)).toEqual(expect.arrayContaining(['regression', 'uncalibrated-judge']));
    expect(kinds(await repo.write(on('new', { judge: 'openai:new' })).report(['check']))).toEqual([
      'uncalibrated-judge',
    ]);
    await repo.run(['waive', '--reason', 'Retired']);
    expect((await repo.run(['check'])).code).toBe(0);
  });
});
