import { counted } from '../numbers.ts';

interface Ending {
  id: string;
  isJudge: boolean;
  day: string;
  /** 0 or less once it has ended. */
  daysLeft: number;
}

const en = {
  ends: ({ id, isJudge, day, daysLeft }: Ending) =>
    `The ${isJudge ? 'judge' : 'model'} ${id} ${daysLeft > 0 ? `ends on ${day}, in ${counted(daysLeft, 'day')}` : `ended on ${day}`}.`,
  moveOn: (instead?: string) => `Move to a model with no end date${instead ? `, such as ${instead}` : ''}.`,
  newDefault: (former: string, current: string) =>
    `The default judge is now ${current}, but the baseline or the calibration record was made with ${former}.`,
  recordAgain: (current: string) =>
    `Write "judge: ${current}" in the config, and run "evalatch baseline" and "evalatch calibrate GOLD" again. Until then the baseline's counts still hold.`,
};

const zh: typeof en = {
  ends: ({ id, isJudge, day, daysLeft }) =>
    `${isJudge ? '评审模型' : '模型'} ${id} ${daysLeft > 0 ? `将于 ${day} 下线，还剩 ${daysLeft} 天` : `已于 ${day} 下线`}。`,
  moveOn: (instead) => `请改用没有下线日期的模型${instead ? `，例如 ${instead}` : ''}。`,
  newDefault: (former, current) => `默认评审模型现在是 ${current}，但基线或校准记录是用 ${former} 生成的。`,
  recordAgain: (current) =>
    `请在配置中写上 "judge: ${current}"，并重新运行 "evalatch baseline" 和 "evalatch calibrate GOLD"。在此之前，基线的计数仍然有效。`,
};

export const models = { en, zh };
