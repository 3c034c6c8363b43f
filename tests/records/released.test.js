/** `version-1` is a project as 0.1.0 left it. Its files are never edited: every later version must open them whole. */

import { cpSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { project, startModel } from '../support/index.js';
import { judgedAnswer, verdict } from '../support/judged.js';

async function released() {
  const model = await startModel((prompt) => verdict(judgedAnswer(prompt).includes('days')));
  const repo = project({}, model.env);
  cpSync(new URL('version-1', import.meta.url), repo.dir, { recursive: true });
  return repo.commit();
}

describe('files of format version 1', () => {
  it('still describe the same requests, checks and judge', async () => {
    const repo = await released();
    const { code, result } = await repo.report(['drift']);
    expect(code).toBe(0);
    expect(result).toMatchObject({ uncompared: 0, passRate: { base: 1 }, split: { provider: { estimate: 0 } } });
    expect(result.warnings).toEqual([]);
    expect(result.judge.fingerprint).toBe(repo.json('evals/calibration.json').judges[0].fingerprint);
    expect((await repo.report(['audit'])).result.findings.map(({ kind }) => kind)).not.toContain('uncalibrated-judge');
  });

  it('keep their nights and waivers', async () => {
    const repo = await released();
    const [night] = repo.json('evals/history.json').nights;
    const { result } = await repo.report(['drift']);
    expect(repo.json('evals/history.json').nights).toEqual([night, expect.any(Object)]);
    expect(result.waivers).toMatchObject([{ reason: 'The greeting moved to the page', until: '2027-01-18' }]);
  });

  it("compare with today's results", async () => {
    const repo = await released();
    await repo.write({ 'prompt.txt': 'Thanks. {{topic}} takes a while.' }).run(['eval', '-o', 'today.json']);
    const { code, result } = await repo.report(['compare', 'eval.json', 'today.json']);
    expect(code).toBe(100);
    expect(result.findings).toContainEqual(expect.objectContaining({ kind: 'regression', case: 'delivery' }));
  });
});
