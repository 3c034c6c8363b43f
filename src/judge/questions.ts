/** Puts gold rows as the suite's checks would put them. */

import { inputOf } from '../checks/judge.ts';
import { type Question, rubricQuestions } from '../checks/rubric.ts';
import type { Suite } from '../suite/suite.ts';
import { TemplateError } from '../suite/template.ts';
import { InputError, refuse } from '../support/problems.ts';
import type { GoldRow } from './gold.ts';
import { type Grader, gradersOf, rubricOf } from './graders.ts';

export interface GoldQuestion extends Question {
  row: GoldRow;
}

/** Our own prompt takes every row. A `rubricPrompt` leaves out those whose rubric the suite grades otherwise. */
export function goldQuestions(suite: Suite, rows: readonly GoldRow[]): (grader: Grader) => GoldQuestion[] {
  const { workspace, cases } = suite;
  const varsByInput = new Map(cases.map((it) => [inputOf(it).trim(), it.vars]));
  const suitesRubrics = new Set([...gradersOf(cases, suite.judge).values()].flatMap((it) => it.checks.map(rubricOf)));

  return ({ rubricPrompt, checks }) => {
    const byRubric = new Map(checks.map((check) => [rubricOf(check), check]));
    const own = rows.filter(({ rubric }) => !rubricPrompt || byRubric.has(rubric) || !suitesRubrics.has(rubric));
    return own.map((row) => {
      const { context, input, output: answer, rubric, columns, origin } = row;
      // A prompt of the user's may ask for a bare score, which only its check's threshold makes a verdict.
      const check = rubricPrompt && (byRubric.get(rubric) ?? checks[0]);
      const assertion = {
        type: check?.type ?? 'llm-rubric',
        threshold: check?.written.threshold as number | undefined,
        rubricPrompt: rubricPrompt?.value,
        vars: { query: input, question: input, ...columns, input, context, ...varsByInput.get(input.trim()) },
        origin,
        workspace,
      };
      try {
        return { row, ...rubricQuestions(assertion, rubric)({ context, conversation: '', input, answer }) };
      } catch (error) {
        if (!(error instanceof InputError || error instanceof TemplateError)) throw error;
        return refuse(origin, error.message, 'Give the row a column for each variable that the rubricPrompt reads.');
      }
    });
  };
}
