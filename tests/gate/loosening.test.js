import { expect, it } from 'vitest';
import { asking, echoing } from '../suite/support.js';

/** Each key's stricter value and its looser one, on 300 cases. */
const PAIRS = [
  {
    maxRegressions: [5, '4%'],
    maxErrors: ['1%', 4],
    approvers: [['@first'], ['First', 'second']],
    'budget.calls': [undefined, 0],
    'budget.usd': [500, undefined],
    maxDrop: ['1%', undefined],
    minPassRate: ['50%', undefined],
    maxOutputDrift: ['20%', undefined],
    minJudgeAgreement: [undefined, '70%'],
    placebo: [false, undefined],
    'tags.safety.samples': [3, undefined],
    'tags.safety.maxDrop': ['0%', '1%'],
    'tags.legal': [{}, undefined],
    'metrics.tone.minPassRate': ['90%', '80%'],
  },
  {
    maxRegressions: [undefined, 'net'],
    approvers: [['first'], undefined],
    'budget.calls': [1_000_000, undefined],
    'budget.usd': [undefined, 0.5],
    minJudgeAgreement: ['90%', undefined],
  },
];

function configOf(pairs, side) {
  const gate = {};
  for (const [name, values] of Object.entries(pairs).filter(([, values]) => values[side] !== undefined)) {
    const keys = name.split('.');
    const parent = keys.slice(0, -1).reduce((map, key) => Object.assign(map, { [key]: map[key] ?? {} })[key], gate);
    parent[keys.at(-1)] = values[side];
  }
  const tests = asking(...Array(300).keys()).map((it) => ({ ...it, tags: ['safety', 'legal'] }));
  const defaultTest = { assert: [{ type: 'regex', value: '.', metric: 'tone' }] };
  return { providers: ['echo'], prompts: ['{{q}}'], tests, defaultTest, gate };
}

it.each(PAIRS)('marks each key of the gate as loosened one way, and not the other (%#)', async (pairs) => {
  const marksFrom = async (side) => {
    const repo = echoing(configOf(pairs, side)).commit().branch();
    const { result, output } = await repo.commit({ 'evalatch.yaml': configOf(pairs, 1 - side) }).report(['check']);
    expect(result.problems, output).toEqual([]);
    return Object.fromEntries(result.yardstick.map(({ name, isLoosening }) => [name, Boolean(isLoosening)]));
  };
  const all = (mark) => Object.fromEntries(Object.keys(pairs).map((name) => [`gate.${name}`, mark]));
  expect([await marksFrom(0), await marksFrom(1)]).toEqual([all(true), all(false)]);
});
