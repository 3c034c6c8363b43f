import { describe, expect, it } from 'vitest';
import { GOOD_PROMPT, promptBreaking, quiz, quizAnswer, quizCases } from '../support/quiz.js';
import { isWiderThanScreen, names, open, shown } from './browser.js';

const tagged = (count) => quizCases(count, (number) => ({ tags: [number % 2 ? 'odd' : 'even'] }));

async function blocked(options) {
  const { repo } = await quiz({ cases: tagged(6), prompt: promptBreaking(6), ...options });
  const { code } = await repo.write({ 'prompt.txt': promptBreaking(2) }).run(['check', '-o', 'report.html']);
  expect(code).toBe(100);
  return repo;
}

/** One case, which base answers with `before` and head with `after`. */
async function changedAnswer(before, after, config) {
  const answer = (prompt) => (prompt.includes('Wrong') ? after : before);
  return blocked({ cases: quizCases(1), prompt: GOOD_PROMPT, answer, config });
}

describe('the list of cases', () => {
  it('filters by state and tag, and searches inputs and answers', async () => {
    const page = await open(await blocked());
    expect(await page.locator('h1').innerText()).toMatch(/BLOCKED\s+1 case regressed/);
    expect(await names(page)).toEqual(['c2', 'c6', 'c1', 'c3', 'c4', 'c5']);

    await page.getByRole('button', { name: 'passing 4', exact: true }).click();
    await shown(() => names(page)).toEqual(['c1', 'c3', 'c4', 'c5']);
    await page.getByLabel('Tag', { exact: true }).selectOption('even');
    await shown(() => names(page)).toEqual(['c4']);
    await page.getByRole('searchbox').fill('NO IDEA');
    await shown(() => page.getByRole('status').innerText()).toBe('No case matches.');
    await page.getByRole('button', { name: /^all/ }).click();
    await shown(() => names(page)).toEqual(['c2', 'c6']);
    await page.getByRole('searchbox').fill('nothing like it');
    await page.getByRole('button', { name: 'Clear the filters' }).click();
    await shown(() => names(page)).toHaveLength(6);
  });

  it('opens a case with every sample of both sides, and its checks', async () => {
    let count = 0;
    const repo = await blocked({ answer: (prompt) => `${quizAnswer(prompt)} [${++count}]` });
    const { result } = await repo.report(['check']);
    const { base, head } = result.cases[0];
    const page = await open(repo);
    for (const [index, { drawn }] of [base, head].entries()) {
      const side = page.locator('.side').nth(index);
      const samples = await side.getByRole('button').all();
      expect(samples).toHaveLength(drawn.length);
      await samples.at(-1).click();
      await shown(() => side.locator('.answer').innerText()).toBe(drawn.at(-1).answer);
    }
    expect(await page.locator('.checks').last().innerText()).toContain('expected to contain "right"');
  });

  it('gives samples that are alike one button', async () => {
    const repo = await blocked();
    const { head } = (await repo.report(['check'])).result.cases[0];
    const page = await open(repo);
    expect(await page.locator('.side').last().getByRole('button').allInnerTexts()).toEqual([`×${head.drawn.length}`]);
  });

  it('can be used by keyboard alone', async () => {
    const page = await open(await blocked());
    await page.keyboard.press('/');
    await page.keyboard.type('odd');
    await shown(() => names(page)).toEqual(['c1', 'c3', 'c5']);
    for (const key of ['ArrowDown', 'j', 'ArrowDown', 'k', 'Enter']) await page.keyboard.press(key);
    await shown(() => page.locator('.answer').allInnerTexts()).toContain('The right answer to 3');
  });

  it('takes a key that is pressed before the first paint', async () => {
    const page = await open(await blocked());
    await page.addInitScript(() =>
      addEventListener('DOMContentLoaded', () => dispatchEvent(new KeyboardEvent('keydown', { key: '/' }))),
    );
    await page.reload();
    expect(await page.locator('#cases input:focus').count()).toBe(1);
  });

  it('follows a link to a case that is far down', async () => {
    const { repo } = await quiz({ cases: quizCases(120) });
    await repo.run(['eval', '-o', 'report.html']);
    expect(await names(await open(repo))).toHaveLength(50);
    const page = await open(repo, { hash: '#case=c117' });
    await shown(() => page.locator('.answer').allInnerTexts()).toEqual(['The right answer to 117']);
  });

  it("sets eval's targets side by side, with the judge's reasons", async () => {
    const answer = (prompt) =>
      prompt.includes('Is polite')
        ? '{"reason": "Courteous throughout.", "pass": true, "score": 0.75}'
        : quizAnswer(prompt);
    const assert = [
      { type: 'contains', value: 'right' },
      { type: 'llm-rubric', value: 'Is polite' },
    ];
    const { repo } = await quiz({
      answer,
      cases: quizCases(3, () => ({ assert })),
      config: { prompts: ['file://prompt.txt', 'file://other.txt'], judge: 'openai:gpt-4o-2024-08-06' },
      files: { 'other.txt': promptBreaking(3) },
    });
    await repo.run(['eval', '-o', 'report.html']);
    const page = await open(repo);
    expect(await page.locator('.answer').allInnerTexts()).toEqual(['The right answer to 3', 'No idea about 3']);
    expect(await page.locator('.checks').first().innerText()).toMatch(/Courteous throughout.\s+score 0.75/);
    await page.getByLabel('Fails on').selectOption({ index: 1 });
    await shown(() => names(page)).toEqual(['c3']);
  });
});

describe('the difference of two answers', () => {
  const marked = async (page) => [
    await page.locator('.detail del').allInnerTexts(),
    await page.locator('.detail ins').allInnerTexts(),
  ];

  it('marks words', async () => {
    const page = await open(
      await changedAnswer('You have the right to a refund in 30 days.', 'You have no claim to a refund in 14 days.'),
    );
    expect(await marked(page)).toEqual([
      ['the right', '30'],
      ['no claim', '14'],
    ]);
  });

  it('marks Chinese words, and fits a phone', async () => {
    const repo = await changedAnswer('您可以在今天申请退款 right', '您可以在今天申请维修 wrong', { lang: 'zh' });
    const page = await open(repo, { viewport: { width: 360, height: 740 }, colorScheme: 'dark' });
    expect(await marked(page)).toEqual([['退款 right'], ['维修 wrong']]);
    expect(await page.locator('h1').innerText()).toContain('1 条用例退化');
    expect(await isWiderThanScreen(page)).toBe(false);
  });

  it('names the fields of JSON that changed, whatever their order', async () => {
    const before = { verdict: 'right', items: [{ id: 1 }, { id: 2 }], refund: { days: 30, fee: 0 } };
    const after = { refund: { fee: 0, days: '30' }, items: [{ id: 0 }, { id: 1 }, { id: 2 }] };
    const page = await open(await changedAnswer(JSON.stringify(before), JSON.stringify(after, null, 2)));
    expect(await page.locator('.fields tbody tr').allInnerTexts()).toEqual([
      'verdict\t"right"\tabsent',
      'items[0]\tabsent\t{"id":0}',
      'refund.days\t30\t"30"',
    ]);
  });
});
