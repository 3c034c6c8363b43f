import type { AuditFinding, AuditResult } from '../../audit/result.ts';
import { groupBy } from '../../support/values.ts';
import { audit } from '../messages/audit.ts';
import { type Item, type Outline, placeOf } from '../outline.ts';
import { graderName } from './calibration.ts';

type Words = (typeof audit)['en'];

export function auditOutline({ lang, verdict, findings, smoke, ...result }: AuditResult): Outline {
  const say = audit[lang];
  const blocking = findings.filter(({ blocks }) => blocks).length;
  const suggested = smoke?.cases.map(({ name, tags, caught }) => [name, tags.join(', '), String(caught)]) ?? [];
  return {
    lang,
    command: 'audit',
    verdict,
    headline: say.headline[verdict],
    reasons: [
      ...(findings.length === 0 ? [say.healthy] : []),
      ...(blocking > 0 ? [say.blocking(blocking)] : []),
      ...(findings.length > blocking ? [say.advice(findings.length - blocking)] : []),
      ...(smoke?.uncovered.length ? [say.uncovered(smoke.uncovered.join(', '))] : []),
    ],
    warnings: result.warnings,
    sections: [
      ...[...groupBy(findings, ({ kind }) => kind)].map(([kind, ofKind]) => ({
        title: say.titles[kind],
        items: ofKind.flatMap((finding) => itemsOf(finding, say)),
      })),
      { title: say.labels.smoke, table: [say.smokeColumns, ...suggested] },
    ],
    totals: [
      [say.labels.cases, String(result.cases)],
      [say.labels.checks, say.checks(result.checks)],
      [say.labels.searched, say.searched(result.searched)],
    ],
    next: smoke && say.nextOnSmoke,
  };
}

function itemsOf(finding: AuditFinding, say: Words): Item[] {
  const [names, place] = [finding.about.join(', '), placeOf(finding)];
  switch (finding.kind) {
    case 'leak':
      return [{ text: say.leak(finding.leak, place), details: [[say.labels.text, finding.leak.text]] }];
    case 'key-in-config':
      return [{ text: `${place} ${names}` }];
    case 'unpinned-judge':
      return [{ text: say.unpinned(names, finding.pinned) }];
    case 'unnamed-judge':
      return [{ text: say.unnamed(names) }];
    case 'uncalibrated-judge':
      return [{ text: say.uncalibrated(graderName({ id: names, ...finding })) }];
    case 'stale-baseline':
      return [{ text: say.stale(finding, place) }];
    case 'cannot-fail':
    case 'flaky':
      return finding.about.map((text) => ({ text }));
    default:
      return [{ text: names }];
  }
}
