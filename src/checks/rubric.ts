/** Checks where a judge reads the answer as a whole. */

import * as z from 'zod';
import { withoutThinking } from '../providers/messages.ts';
import type { Answer, Request } from '../providers/provider.ts';
import { mean } from '../support/numbers.ts';
import { refuse } from '../support/problems.ts';
import { validate } from '../support/validate.ts';
import { asList, asText } from '../support/values.ts';
import { quote } from '../text/excerpt.ts';
import type { Assertion, CheckType, Specimen } from './check.ts';
import { FACT_CATEGORIES, INSTRUCTIONS, type Instructions } from './instructions.ts';
import { type Judged, judgeRequest, type Material, materialOf, ownRequests, queryOf } from './judge.ts';
import { textsOf } from './text.ts';
import { reaches, scored } from './threshold.ts';
import { type JudgeVerdict, readRating, readVerdict, reasonIn, replyFields } from './verdict.ts';

const categoryScores = z.partialRecord(z.enum(FACT_CATEGORIES), z.number().min(0).max(1)).default({});

function valueText({ type, value, rubricPrompt, origin }: Assertion, noun: string): string {
  const text = asText(value ?? '').trim();
  return text || rubricPrompt ? text : refuse(origin, `"${type}" needs ${noun} as its value.`);
}

export interface Question {
  request: Request;
  read(reply: Answer): JudgeVerdict | undefined;
}

/** `calibrate` puts its rows through this too, so that it measures what the checks do. */
export function rubricQuestions(assertion: Judged, rubric: string): (material: Material) => Question {
  const { type, threshold } = assertion;
  const own = ownRequests(assertion, { rubric, criteria: rubric });
  const instructions = (threshold ?? 0) > 1 ? INSTRUCTIONS.rubricWithScale : INSTRUCTIONS.rubric;
  // A `rubricPrompt` written for this check may ask for a letter.
  const readPlain = own && type.endsWith('closedqa') ? readYesOrNo : undefined;
  return (material) => ({
    request: own?.(material) ?? judgeRequest(instructions, { ...material, rubric }),
    read: (reply) => readVerdict(replyFields(reply, material.answer), threshold) ?? readPlain?.(reply),
  });
}

const rubricCheck: CheckType = {
  isJudged: true,
  takes: ['rubricPrompt'],
  compile(assertion) {
    const rubric = valueText(assertion, 'a rubric');
    const questionOn = rubricQuestions(assertion, rubric);
    return async (specimen) => {
      const expectation = specimen.say.expect.meet(rubric ? quote(rubric) : undefined, assertion.threshold);
      const { request, read } = questionOn(materialOf(specimen));
      const { pass, score, reason } = await specimen.askJudge(request, read);
      return { holds: pass, score, expectation, detail: reason };
    };
  },
};

function readYesOrNo({ output }: Answer): JudgeVerdict | undefined {
  const [, reason = '', letter] = /^(.*\n)?\s*([YN])$/s.exec(withoutThinking(output).trim()) ?? [];
  return letter ? { pass: letter === 'Y', score: Number(letter === 'Y'), reason: reason.trim() } : undefined;
}

function rate({ askJudge, answer }: Specimen, instructions: Instructions, material: Record<string, string>) {
  return askJudge(judgeRequest(instructions, material), (reply) => readRating(replyFields(reply, answer.output)));
}

const gEval: CheckType = {
  isJudged: true,
  judgeCalls: (value) => asList(value).length,
  compile(assertion) {
    const criteria = textsOf(assertion);
    return async (specimen) => {
      const { say } = specimen;
      const subject = say.subject.criteria(say.list(criteria.map((criterion) => quote(criterion))));
      const material = materialOf(specimen);
      const ratings = await Promise.all(
        criteria.map((rubric) => rate(specimen, INSTRUCTIONS.criterion, { ...material, rubric })),
      );
      const reasons = ratings.toSorted((a, b) => a.score - b.score).map(({ reason }) => reason);
      return scored(
        say,
        mean(ratings.map(({ score }) => score)) ?? 0,
        assertion.threshold ?? 0.7,
        subject,
        reasons.join(' '),
      );
    };
  },
};

function relevanceCheck(instructions: Instructions): CheckType {
  return {
    isJudged: true,
    compile:
      ({ threshold = 0.5 }) =>
      async (specimen) => {
        const { conversation, answer } = materialOf(specimen);
        const input = queryOf(specimen.testCase) || specimen.request.prompt;
        const { score, reason } = await rate(specimen, instructions, { conversation, input, answer });
        return scored(specimen.say, score, threshold, specimen.say.subject.relevance, reason);
      },
  };
}

const factuality: CheckType = {
  isJudged: true,
  takes: ['rubricPrompt', 'factuality'],
  compile(assertion) {
    const { threshold = 0, origin } = assertion;
    const reference = valueText(assertion, 'the reference answer');
    const own = ownRequests(assertion, { ideal: reference, rubric: reference });
    const scores = validate(categoryScores, assertion.factuality, origin.at('factuality'));

    function read(reply: Answer, graded: string): JudgeVerdict | undefined {
      const fields = replyFields(reply, graded);
      const plain = own && /^\(([A-E])\)/.exec(reply.output.trim())?.[1];
      const named = fields?.category ?? plain;
      if (named === undefined) return readVerdict(fields, assertion.threshold);
      // A `rubricPrompt` written for promptfoo asks for the categories by letter.
      const category = FACT_CATEGORIES.find((name, at) =>
        [name.toLowerCase(), 'abcde'[at]].includes(String(named).toLowerCase()),
      );
      if (!category) return undefined;
      const score = scores[category] ?? Number(category !== 'disagree');
      return {
        pass: score > 0 && reaches(score, threshold),
        score,
        reason: `${category}: ${fields ? reasonIn(fields) : reply.output}`,
      };
    }

    return async (specimen) => {
      const material = materialOf(specimen);
      const { input, answer } = material;
      const request = own?.(material) ?? judgeRequest(INSTRUCTIONS.factuality, { input, answer, reference });
      const { pass, score, reason } = await specimen.askJudge(request, (reply) => read(reply, answer));
      return { holds: pass, score, expectation: specimen.say.expect.agree(quote(reference)), detail: reason };
    };
  },
};

export const RUBRIC_CHECKS = {
  'llm-rubric': rubricCheck,
  'model-graded-closedqa': rubricCheck,
  'g-eval': gEval,
  factuality,
  'model-graded-factuality': factuality,
  'answer-relevance': relevanceCheck(INSTRUCTIONS.answerRelevance),
  'conversation-relevance': relevanceCheck(INSTRUCTIONS.conversationRelevance),
};
