import type { Answer } from '../providers/provider.ts';
import type { Reasons } from '../report/messages/reasons.ts';
import { asList, parseJson } from '../support/values.ts';
import { quote } from '../text/excerpt.ts';
import type { CheckType, Observation } from './check.ts';
import { textsOf } from './text.ts';
import { reaches, scored } from './threshold.ts';

type Vector = number[];

/** `compare` gets the answer's embedding and those of the references, of which the nearest counts. */
function similarCheck(
  compare: (answer: Vector, references: Vector[], threshold: number, quoted: string, say: Reasons) => Observation,
): CheckType {
  return {
    isJudged: true,
    embeds: true,
    judgeCalls: (value) => 1 + asList(value).length,
    compile(assertion) {
      const texts = textsOf(assertion);
      const threshold = assertion.threshold ?? 0.75;
      return async ({ answer, askJudge, say }) => {
        const quoted = say.either(texts.map((text) => quote(text)));
        // No service embeds an empty text.
        if (!answer.output.trim())
          return { holds: false, score: 0, expectation: say.expect.beSimilar(quoted), detail: say.saw.empty };
        const embed = (prompt: string) => askJudge({ prompt, messages: [], vars: {} }, readVector);
        const [vector, references] = await Promise.all([embed(answer.output), Promise.all(texts.map(embed))]);
        if (references.some(({ length }) => length !== vector.length))
          throw new Error('the embeddings differ in length');
        return compare(vector, references, threshold, quoted, say);
      };
    },
  };
}

function readVector({ output }: Answer): Vector | undefined {
  const vector = asList(parseJson(output));
  return vector.length > 1 && vector.every(Number.isFinite) && vector.some(Boolean) ? (vector as Vector) : undefined;
}

function dot(a: Vector, b: Vector): number {
  return a.reduce((sum, value, at) => sum + value * Number(b[at]), 0);
}

function bySimilarity(measure: (a: Vector, b: Vector) => number): CheckType {
  return similarCheck((answer, references, threshold, quoted, say) =>
    scored(
      say,
      Math.max(...references.map((reference) => measure(answer, reference))),
      threshold,
      say.subject.similarity(quoted),
    ),
  );
}

const cosine = bySimilarity((a, b) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)));

const euclidean = similarCheck((answer, references, threshold, quoted, say) => {
  const distances = references.map((reference) =>
    Math.hypot(...answer.map((value, at) => value - Number(reference[at]))),
  );
  const distance = Math.min(...distances);
  return {
    holds: reaches(threshold, distance),
    score: 1 / (1 + distance),
    expectation: say.expect.distance(threshold, quoted),
    detail: say.saw.distance(distance.toFixed(3)),
  };
});

export const SIMILARITY_CHECKS = {
  similar: cosine,
  'similar:cosine': cosine,
  'similar:dot': bySimilarity(dot),
  'similar:euclidean': euclidean,
};
