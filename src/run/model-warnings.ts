/** What a team must hear about its models before they get in its way. */

import { singleChecks, usesSuitesJudge } from '../checks/check.ts';
import { endOf, succeedsAsDefault } from '../providers/models/catalog.ts';
import { readBaseline } from '../records/baseline.ts';
import { readCalibration } from '../records/calibration.ts';
import { models } from '../report/messages/models.ts';
import type { Suite } from '../suite/suite.ts';
import { DAY_MS } from '../support/days.ts';
import type { Problem } from '../support/problems.ts';
import { ignoringErrors } from '../support/values.ts';

const NOTICE_DAYS = 90;

/** The models, judges and embedding models that have ended or soon will. */
export function endWarnings({ providers, cases, judge, lang }: Suite): Problem[] {
  const say = models[lang];
  const checks = cases.flatMap((testCase) => singleChecks(testCase.checks)).filter(({ isJudged }) => isJudged);
  const inUse = new Map([...checks.map((check) => check.judge ?? judge), ...providers].map((it) => [it.id, it]));
  return [...inUse.values()].flatMap((provider) => {
    const end = endOf(provider);
    const daysLeft = Math.ceil((Date.parse(end?.day ?? '') - Date.now()) / DAY_MS);
    if (!end || daysLeft > NOTICE_DAYS) return [];
    const { id, embeds } = provider;
    const isJudge = !embeds && !providers.includes(provider);
    return { message: say.ends({ id, isJudge, day: end.day, daysLeft }), fix: say.moveOn(embeds ? '' : end.instead) };
  });
}

/** A new release changes the default judge under records that the former one made. */
export function defaultJudgeWarnings(suite: Suite): Problem[] {
  const { judge, cases, lang, hasDefaultJudge } = suite;
  if (!hasDefaultJudge || !cases.some(({ checks }) => usesSuitesJudge(checks))) return [];
  const calibrated = ignoringErrors(() => readCalibration(suite).map(({ id }) => id)) ?? [];
  const recorded = ignoringErrors(() => readBaseline(suite)?.judge?.id) ?? '';
  const outdated = [recorded, ...(calibrated.includes(judge.id) ? [] : calibrated)];
  const former = outdated.find((id) => succeedsAsDefault(judge.id, id));
  return former
    ? [{ message: models[lang].newDefault(former, judge.id), fix: models[lang].recordAgain(judge.id) }]
    : [];
}
