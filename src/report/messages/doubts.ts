/** Why a run is undecided, and the way out. */

import type { Doubt } from '../../decide/decision.ts';
import { exceeds } from '../../decide/limits.ts';
import { counted, dollars, points } from '../numbers.ts';

type Undecided = { doubts: readonly Doubt[]; neededBudget?: { calls?: number; usd?: number } };

/** The one to act on first. */
const BY_URGENCY: Doubt['kind'][] = ['over-budget', 'base-crashed', 'errors', 'no-pass', 'both-fail', 'inconclusive'];

function mostUrgent({ doubts }: Undecided): Doubt['kind'] | undefined {
  return BY_URGENCY.find((kind) => doubts.some((doubt) => doubt.kind === kind));
}

function budgetLine({ neededBudget = {} }: Undecided): string | undefined {
  const limits = Object.entries(neededBudget).flatMap(([name, value]) => (value ? `${name}: ${value}` : []));
  return limits.length > 0 ? `gate: { budget: { ${limits.join(', ')} } }` : undefined;
}

const en = {
  /** `suspected`: the finding of an inconclusive doubt, in words. */
  doubt(doubt: Doubt, suspected: string): string {
    switch (doubt.kind) {
      case 'errors':
        return `${counted(doubt.count, 'case')} could not be graded (limit ${doubt.limit}).`;
      case 'base-crashed':
        return 'Base crashes on every case, so there is nothing to compare with.';
      case 'nothing-to-gate':
        return 'No case has a check, so there is nothing to gate on.';
      case 'no-pass':
        return `No case passes on either side with ${doubt.target}, so harm would not show.`;
      case 'both-fail':
        return `With ${doubt.target}, both sides fail ${doubt.count} of the ${doubt.of} cases that always pass in the baseline, so harm to them would not show.`;
      case 'over-budget':
        return `The run stopped at ${dollars(doubt.spent)}, since going on would pass gate.budget.usd (${dollars(doubt.limit)}).`;
      case 'inconclusive': {
        const { value, limit, interval } = doubt.suspected;
        return interval && !exceeds(value, limit)
          ? `The budget ran out before a drop of ${points(interval[1])} points was ruled out (limit ${points(limit)}).`
          : `The budget ran out before this was settled: ${suspected}`;
      }
    }
  },
  nextOnDoubts(result: Undecided): string | undefined {
    const line = budgetLine(result);
    const raise = line ? `Set "${line}" in the config on the target branch` : 'Raise gate.budget on the target branch';
    const mend =
      'Read the answers: a key, a service or a data file may be missing. Mend that and run it again, with --no-cache if it shows the same answers.';
    const steps: Partial<Record<Doubt['kind'], string>> = {
      'over-budget': `${raise}; finished calls are not paid for twice.`,
      'base-crashed': 'If the app needs a build or files that git ignores, give the provider "setup" or "share".',
      errors: 'Run it again once the cause is gone; finished calls are not paid for twice.',
      'no-pass': `${mend} If the answers are as expected, add a case that passes.`,
      'both-fail': `${mend} If they fail for good, record that on the default branch with: evalatch baseline --no-cache --reason "…"`,
      inconclusive: `${raise}, or accept it with: evalatch waive --reason "…"`,
    };
    const kind = mostUrgent(result);
    return kind && steps[kind];
  },
};

const zh: typeof en = {
  doubt(doubt, suspected) {
    switch (doubt.kind) {
      case 'errors':
        return `${doubt.count} 条用例未能评分（上限 ${doubt.limit}）。`;
      case 'base-crashed':
        return '目标分支在所有用例上都崩溃，无从对比。';
      case 'nothing-to-gate':
        return '没有任何用例带检查项，无从把关。';
      case 'no-pass':
        return `${doubt.target} 在改动前后都没有任何用例通过，即使变差也看不出来。`;
      case 'both-fail':
        return `${doubt.target} 在基线中始终通过的 ${doubt.of} 条用例里，有 ${doubt.count} 条在改动前后都失败，即使变差也看不出来。`;
      case 'over-budget':
        return `已花费 ${dollars(doubt.spent)}，继续运行会超出 gate.budget.usd（${dollars(doubt.limit)}），因此停止。`;
      case 'inconclusive': {
        const { value, limit, interval } = doubt.suspected;
        return interval && !exceeds(value, limit)
          ? `预算用尽，仍无法排除 ${points(interval[1])} 个百分点的下降（上限 ${points(limit)}）。`
          : `预算用尽，以下问题仍无定论：${suspected}`;
      }
    }
  },
  nextOnDoubts(result) {
    const line = budgetLine(result);
    const raise = line ? `请在目标分支的配置中设置 "${line}"` : '请在目标分支上调高 gate.budget';
    const mend = '请查看回答：可能缺少密钥、服务或数据文件。排除原因后重新运行；如果回答没有变化，请加上 --no-cache。';
    const steps: Partial<Record<Doubt['kind'], string>> = {
      'over-budget': `${raise}；已完成的调用不会重复计费。`,
      'base-crashed': '如果应用需要构建，或需要被 git 忽略的文件，请为 provider 设置 "setup" 或 "share"。',
      errors: '排除原因后重新运行；已完成的调用不会重复计费。',
      'no-pass': `${mend}如果回答本就如此，请添加一条能通过的用例。`,
      'both-fail': `${mend}如果这些用例确已无法通过，请在默认分支上执行：evalatch baseline --no-cache --reason "…"`,
      inconclusive: `${raise}；或执行：evalatch waive --reason "…"`,
    };
    const kind = mostUrgent(result);
    return kind && steps[kind];
  },
};

export const doubts = { en, zh };
