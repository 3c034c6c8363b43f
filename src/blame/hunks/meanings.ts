import type { Keys, Meaning } from './structure.ts';

const TARGET_LISTS = new Set<unknown>(['providers', 'targets']);
/** What is left may still be no part of the app, such as an anchor for checks. It then changes no request. */
const YARDSTICK = /^(gate|judge|tests|scenarios|assertionTemplates|description|lang|outputPath|evaluateOptions)$/;
const DEFAULT_YARDSTICK =
  /^(assert|threshold|description|tags|metadata|options\.(provider|transform|rubricPrompt))(\.|$)/;

export const ofPrompt: Meaning = () => ({ kind: 'lines' });

/** For a provider's file, an app's settings or a variable's data. */
export const ofSettings: Meaning = (keys) => {
  const name = keys.filter((key) => typeof key === 'string' && key !== 'config').join('.');
  return { kind: name === 'id' || keys.at(-1) === 'model' ? 'model' : 'setting', name: name || undefined };
};

export const ofDefaults: Meaning = (keys, values) => {
  if (DEFAULT_YARDSTICK.test(keys.join('.'))) return undefined;
  return keys[0] === 'vars' ? { kind: 'variable', name: keys.slice(1).join('.') } : ofSettings(keys, values);
};

/** The variables of a case that the change edits are compared, so they can be to blame. */
export const ofCases: Meaning = (keys, { base, head }) => {
  const at = keys.findIndex((key) => key === 'vars' || key === 'input');
  if (at >= 0) return { kind: 'variable', name: keys.slice(at + 1).join('.') || undefined };
  const holdsVars = /"(vars|input)":/.test(JSON.stringify(head) ?? '');
  return holdsVars && base !== undefined ? { kind: 'variable' } : undefined;
};

/** `isFollowed` tells a reference to a prompt file whose lines are compared with those of the file that it replaces. */
export function ofConfig(isFollowed: (reference: string) => boolean, editsCases: boolean): Meaning {
  return (keys: Keys, values) => {
    const [top, ...rest] = keys;
    if (top === 'tests' && editsCases) return ofCases(rest, values);
    if (YARDSTICK.test(String(top))) return undefined;
    if (top === 'defaultTest') return ofDefaults(rest, values);
    if (top !== 'prompts' && !TARGET_LISTS.has(top)) return ofSettings(keys, values);
    // A target that is added or removed changes no other.
    const isTarget = rest.length === 0 || (rest.length === 1 && typeof rest[0] === 'number');
    if (isTarget ? values.base === undefined || values.head === undefined : rest.at(-1) === 'label') return undefined;
    if (top !== 'prompts') return isTarget ? { kind: 'model' } : ofSettings(rest, values);
    if (typeof values.head === 'string' && isFollowed(values.head)) return undefined;
    return rest.includes('config') ? ofSettings(rest, values) : { kind: 'lines' };
  };
}
