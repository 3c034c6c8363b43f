import type { Ruling, Share } from '../../judge/result.ts';
import { counted, percent } from '../numbers.ts';

const en = {
  headline: { pass: 'PASS', block: 'FAIL', undecided: 'UNDECIDED' },
  share: ({ rate, count, of, interval: [low, high] }: Share) =>
    `${percent(rate)} (${count} of ${of}; ${percent(low)} to ${percent(high)})`,
  agrees: (id: string, rate: number, bar: number, passes: boolean) =>
    `${id} agrees with ${percent(rate)} of the labels, ${passes ? 'at or above' : 'under'} the ${percent(bar)} required.`,
  misses: (id: string, label: string, right: number, of: number) =>
    `But ${id} is right on only ${right} of ${counted(of, 'answer')} labelled ${label}; it needs more than half of each label.`,
  cheapest: (id: string) => `The cheapest judge that passes is ${id}.`,
  best: (id: string) => `No passing judge has a known price; the one that agrees most is ${id}.`,
  labels: {
    judges: 'Judges',
    judge: 'Judge',
    served: 'Served',
    agreement: 'Agreement',
    kappa: "Cohen's kappa",
    falsePasses: 'Wrong passes',
    falseFails: 'Wrong fails',
    unclear: 'Unclear verdicts',
    selfAgreement: 'With itself',
    price: 'Per 1,000 grades',
    gold: 'Gold',
    record: 'Record',
    input: 'input',
    output: 'output',
    rubric: 'rubric',
    reason: 'judge',
  },
  rulings: { pass: 'pass', fail: 'fail', unclear: 'unclear' } satisfies Record<Ruling, string>,
  disagreements: (id: string) => `Where ${id} disagrees`,
  disagreement: (row: string, label: string, verdict: string, wavers: boolean) =>
    `${row}: labelled ${label}, judged ${verdict}${wavers ? ' (and otherwise when asked again)' : ''}`,
  gold: (file: string, rows: number) => `${file}, ${counted(rows, 'row')}`,
  nextOnPass: 'Commit the record: a change to a judge that passed is then no finding.',
  nextOnUndecided: 'Add gold rows for each rubricPrompt that was not measured, then calibrate again.',
  nextOnFail: 'Read the disagreements, then sharpen the rubrics, mend the labels or try another judge with --judge.',
  exported: (file: string, rows: number) =>
    `Wrote ${counted(rows, 'answer')} to ${file}. Put pass or fail under "label", then run: evalatch calibrate ${file}`,
};

const zh: typeof en = {
  headline: { pass: '通过', block: '未通过', undecided: '无法判定' },
  share: ({ rate, count, of, interval: [low, high] }) =>
    `${percent(rate)}（${count}/${of}；区间 ${percent(low)} 至 ${percent(high)}）`,
  agrees: (id, rate, bar, passes) =>
    `${id} 与标注的一致率为 ${percent(rate)}，${passes ? '达到' : '低于'}要求的 ${percent(bar)}。`,
  misses: (id, label, right, of) =>
    `但在标注为${label}的 ${of} 条回答中，${id} 只判对了 ${right} 条；每类标注都须判对一半以上。`,
  cheapest: (id) => `达标的评审模型中，${id} 最便宜。`,
  best: (id) => `达标的评审模型价格均未知；一致率最高的是 ${id}。`,
  labels: {
    judges: '评审模型对比',
    judge: '评审模型',
    served: '实际模型',
    agreement: '一致率',
    kappa: 'Kappa 系数',
    falsePasses: '误判通过',
    falseFails: '误判失败',
    unclear: '结论不明',
    selfAgreement: '自身一致率',
    price: '每千次评分',
    gold: '标注数据',
    record: '校准记录',
    input: '输入',
    output: '回答',
    rubric: '标准',
    reason: '理由',
  },
  rulings: { pass: '通过', fail: '不通过', unclear: '结论不明' },
  disagreements: (id) => `${id} 与标注不一致之处`,
  disagreement: (row, label, verdict, wavers) =>
    `${row}：标注为${label}，评审为${verdict}${wavers ? '（再问一次结论不同）' : ''}`,
  gold: (file, rows) => `${file}，共 ${rows} 行`,
  nextOnPass: '请提交校准记录：此后改用已达标的评审模型不会被拦截。',
  nextOnUndecided: '请为未测量的 rubricPrompt 补充标注数据，然后重新校准。',
  nextOnFail: '请查看不一致之处，然后细化评分标准、修正标注，或用 --judge 换一个评审模型。',
  exported: (file, rows) =>
    `已将 ${rows} 条回答写入 ${file}。请在 label 列填写 pass 或 fail，然后运行：evalatch calibrate ${file}`,
};

export const calibration = { en, zh };
