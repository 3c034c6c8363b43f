/** Finds checks that stand where nothing would run them. */

import { isCheckName } from '../../checks/catalog.ts';
import { asList, isFields } from '../../support/values.ts';

export function isCheck(value: unknown): boolean {
  return isFields(value) && typeof value.type === 'string' && isCheckName(value.type.replace(/^not-/, ''));
}

/** The path to the first list of checks within a value. */
export function pathToChecks(value: unknown): string[] | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  for (const [key, item] of Object.entries(value)) {
    const path = areChecks(key, item) ? [] : pathToChecks(item);
    if (path) return [key, ...path];
  }
  return undefined;
}

export function areChecks(key: string, value: unknown): boolean {
  if (!/^(ass?ert|check)/i.test(key)) return false;
  if (asList(value).some(isCheck)) return true;
  const isWritten = (item: unknown): boolean =>
    typeof item === 'string' ? /^file:\/\/.*\.(ya?ml|json)$/.test(item) : isFields(item) && 'type' in item;
  return key === 'assert' && (value === null || asList(value).flat().some(isWritten) || isOneLine(value));
}

function isOneLine(value: unknown): boolean {
  return asList(value).some((item) => typeof item === 'string' && isCheck({ type: /^([\w-]+):/.exec(item)?.[1] }));
}
