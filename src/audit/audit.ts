import { readBaseline } from '../records/baseline.ts';
import { checkOutputs, writeOutputs } from '../report/files/outputs.ts';
import { defaultJudgeWarnings, endWarnings } from '../run/model-warnings.ts';
import type { RunOptions } from '../run/options.ts';
import { loadHead } from '../run/side.ts';
import { selectSubset } from '../run/subset.ts';
import type { Case } from '../suite/suite.ts';
import { withCleanup } from '../support/cleanup.ts';
import { locate } from '../support/locate.ts';
import type { Problem } from '../support/problems.ts';
import { cannotFail, countChecks, duplicates, idsIn } from './cases.ts';
import { corpusFiles, corpusTexts } from './corpus.ts';
import { type Exposed, promptTexts } from './exposed.ts';
import { unaccepted } from './findings.ts';
import { keysInConfig } from './keys.ts';
import { findLeaks } from './leaks.ts';
import type { AuditFinding, AuditResult } from './result.ts';
import { baselineHealth, judgeHealth } from './ruler.ts';
import { regressionsCaught, suggestSmoke, tagsWithoutSmoke } from './smoke.ts';

export interface AuditOptions extends RunOptions {
  /** Globs of further files to search for leaks, such as training data. */
  against?: string[];
  /** Propose a smoke subset of this many cases. */
  suggestSmoke?: number;
  /** Every finding blocks, and not only a leak or a key. */
  strict?: boolean;
}

/** The health of the suite. It calls no model. */
export function audit(options: AuditOptions = {}): Promise<AuditResult> {
  checkOutputs('audit', options);
  return withCleanup(async (defer) => {
    const side = await loadHead(options, defer);
    const { suite } = side;
    const cases = selectSubset(suite.cases, ({ tags }) => tags, options.subset);
    const baseline = readBaseline(suite);
    const keys = keysInConfig(suite);

    const warnings: Problem[] = [...suite.warnings, ...endWarnings(suite), ...defaultJudgeWarnings(suite)];
    const searched = { texts: 0, bytes: 0 };
    const sources = [promptTexts(suite), corpusTexts(side, await corpusFiles(side, options.against ?? []), warnings)];
    function* counted(): Generator<Exposed> {
      for (const source of sources) {
        for (const exposed of source) {
          searched.texts++;
          searched.bytes += Buffer.byteLength(exposed.text);
          yield exposed;
        }
      }
    }
    const leaks = unaccepted(suite, await findLeaks(cases, counted()));

    const flaky = idsIn(baseline, ({ passes, samples }) => passes > 0 && passes < samples);
    const uncovered = tagsWithoutSmoke(cases);
    const all: AuditFinding[] = [
      ...keys,
      ...leaks.map((leak): AuditFinding => ({ kind: 'leak', about: [leak.name], ...leak.foundIn, leak })),
      ...about('cannot-fail', cases.filter(cannotFail)),
      ...duplicates(cases).flatMap((group) => about('duplicate', group)),
      ...about(
        'flaky',
        cases.filter(({ id }) => flaky.has(id)),
      ),
      ...(await judgeHealth(suite, baseline)),
      ...(await baselineHealth(side, baseline)),
      ...(uncovered.length > 0 ? [{ kind: 'no-smoke-case' as const, about: uncovered }] : []),
    ];
    const findings = all.map((it) => ({
      ...it,
      blocks: options.strict || it.kind === 'leak' || it.kind === 'key-in-config',
    }));
    const record = () => ({
      caught: regressionsCaught(suite),
      unsteady: idsIn(baseline, ({ passes, samples }) => passes < samples),
    });
    const result: AuditResult = {
      formatVersion: 1,
      kind: 'audit',
      verdict: findings.some(({ blocks }) => blocks) ? 'block' : 'pass',
      createdAt: new Date().toISOString(),
      lang: suite.lang,
      cases: cases.length,
      checks: countChecks(cases),
      searched,
      findings,
      smoke: options.suggestSmoke ? suggestSmoke(cases, options.suggestSmoke, record()) : undefined,
      warnings: await locate(warnings),
    };
    await writeOutputs(result, options, side);
    return result;
  });
}

function about(kind: 'cannot-fail' | 'duplicate' | 'flaky', cases: readonly Case[]): AuditFinding[] {
  return cases[0] ? [{ kind, about: cases.map(({ name }) => name), file: cases[0].origin.source.name }] : [];
}
