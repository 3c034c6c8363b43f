import type { Estimate } from '../../gate/estimate.ts';
import { counted, dollars } from '../numbers.ts';

const en = {
  estimate({ changedCases, screen, budget, total }: Estimate): string[] {
    const price =
      screen.usd === undefined
        ? 'price unknown'
        : screen.mostUsd === undefined
          ? `about ${dollars(screen.usd)} at the prices that were reported before`
          : `from ${dollars(screen.usd)} with short answers to ${dollars(screen.mostUsd)} with the longest, thinking included`;
    const money = budget.isStrict
      ? ` It stops at ${dollars(budget.usd ?? 0)} (gate.budget.usd), as far as prices are known.`
      : ' To limit the dollars, set gate.budget.usd.';
    return [
      `${counted(changedCases, 'case')} to compare. No model was called.`,
      `Screen: ${counted(screen.calls, 'call')} (${screen.cached} more are cached), ${price}.`,
      `The whole run, with confirming, blame and retries: at most ${counted(total.calls, 'call')}${total.usd === undefined ? '' : `, and ${dollars(total.usd)} with the longest answers`}.${total.calls > 0 ? money : ''}`,
    ];
  },
};

const zh: typeof en = {
  estimate({ changedCases, screen, budget, total }) {
    const price =
      screen.usd === undefined
        ? '价格未知'
        : screen.mostUsd === undefined
          ? `按此前报告的价格约 ${dollars(screen.usd)}`
          : `回答较短时约 ${dollars(screen.usd)}，最长（含思考）时 ${dollars(screen.mostUsd)}`;
    const money = budget.isStrict
      ? `已知的花费达到 ${dollars(budget.usd ?? 0)}（gate.budget.usd）时即停止。`
      : '如需限制花费，请设置 gate.budget.usd。';
    return [
      `有 ${changedCases} 条用例需要对比。本次没有调用模型。`,
      `初筛：调用 ${screen.calls} 次（另有 ${screen.cached} 次已缓存），${price}。`,
      `整次运行（含复核、定位和重试）：最多 ${total.calls} 次调用${total.usd === undefined ? '' : `，回答最长时 ${dollars(total.usd)}`}。${total.calls > 0 ? money : ''}`,
    ];
  },
};

export const estimate = { en, zh };
