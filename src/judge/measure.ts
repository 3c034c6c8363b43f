import { floatingAlias } from '../checks/judge-pinning.ts';
import { exceeds } from '../decide/limits.ts';
import { CallError } from '../net/call-error.ts';
import type { Provider } from '../providers/provider.ts';
import { meanPrice } from '../run/budget.ts';
import { type Sampler, UnusableReply } from '../run/sampler.ts';
import { dayOf } from '../support/days.ts';
import { lineOf } from '../support/locate.ts';
import { refuse } from '../support/problems.ts';
import { excerpt } from '../text/excerpt.ts';
import { agreementOf, missedLabel } from './agreement.ts';
import { type Grader, graderFingerprint, promptPlace } from './graders.ts';
import type { GoldQuestion } from './questions.ts';
import type { Disagreement, JudgeCalibration, Ruling } from './result.ts';

/** Without a `verdict`, the judge could not be reached. */
interface Reply {
  verdict?: Ruling;
  reason: string;
  usd?: number;
}

const TEXT_KEPT = 2000;

/** Puts every question to the judge twice. */
export async function measureJudge(
  grader: Grader,
  questions: readonly GoldQuestion[],
  { sampler, minAgreement }: { sampler: Sampler; minAgreement: number },
): Promise<JudgeCalibration> {
  const { judge } = grader;
  // A re-run on the same day is free; a later one asks again, since the model behind a name may have moved.
  const day = dayOf(Date.now());
  const round = async (number: number): Promise<Reply[]> => {
    const replies = await sampler.each(questions, (it) => ask(sampler, judge, it, `calibration ${day} ${number}`));
    const lost = replies.filter(({ verdict }) => !verdict);
    if (!lost[0]) return replies;
    return refuse(
      questions[replies.indexOf(lost[0])]?.row.origin,
      `${judge.id} was not measured: ${lost.length} of ${questions.length} rows got no reply. ${lost[0].reason}`,
      'Run it again once that is mended; finished calls are not paid for twice.',
    );
  };
  const [first, second] = [await round(1), await round(2)];
  const judged = questions.map(({ row }, index) => ({
    ...row,
    verdict: first[index]?.verdict ?? 'unclear',
    secondVerdict: second[index]?.verdict ?? 'unclear',
    reason: first[index]?.reason ?? '',
  }));

  const disagreements: Disagreement[] = [];
  for (const { name, origin, label, verdict, secondVerdict, ...texts } of judged) {
    if (label === verdict) continue;
    const cut = (text: 'input' | 'output' | 'rubric' | 'reason'): string => excerpt(texts[text], TEXT_KEPT);
    const shown = { input: cut('input'), output: cut('output'), rubric: cut('rubric'), reason: cut('reason') };
    disagreements.push({ row: name, line: await lineOf(origin), label, verdict, secondVerdict, ...shown });
  }
  const figures = agreementOf(judged);
  const served = sampler.served(judge);
  return {
    id: judge.id,
    rubricPrompt: await promptPlace(grader),
    fingerprint: graderFingerprint(grader),
    served,
    floating: floatingAlias(judge, served),
    passes: !exceeds(minAgreement, figures.agreement.rate) && !missedLabel(figures),
    ...figures,
    usdPerGrade: meanPrice(first.filter(({ verdict }) => verdict !== 'unclear').map(({ usd }) => usd)),
    // A wrong pass lets harm through, so those come first.
    disagreements: disagreements.sort((a, b) => Number(b.verdict === 'pass') - Number(a.verdict === 'pass')),
  };
}

async function ask(sampler: Sampler, judge: Provider, { request, read }: GoldQuestion, slot: string): Promise<Reply> {
  try {
    const { value, reply } = await sampler.askJudge(judge, request, slot, read);
    return { verdict: value.pass ? 'pass' : 'fail', reason: value.reason, usd: reply.usd };
  } catch (error) {
    if (error instanceof UnusableReply) return { verdict: 'unclear', reason: error.message };
    if (error instanceof CallError) return { reason: error.message };
    throw error;
  }
}
