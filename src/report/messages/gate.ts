import type { CaseState, Finding } from '../../decide/decision.ts';
import type { GateFinding, GateResult, ListedWaiver, RuleFinding, YardstickChange } from '../../gate/result.ts';
import type { Pairing } from '../../run/pairing.ts';
import type { Pivot } from '../../text/similarity.ts';
import { counted, dollars, percent, points } from '../numbers.ts';

/** `names` is what the finding is about, already joined. */
type Wordings = { [Kind in Finding['kind']]: (finding: Finding) => string } & {
  [Kind in RuleFinding['kind']]: (names: string, finding: GateFinding) => string;
};

type Unresolved = NonNullable<GateResult['unresolved']>;
type Retired = NonNullable<GateResult['retired']>[number];

const en = {
  verdict: { pass: 'PASS', block: 'BLOCKED', undecided: 'UNDECIDED' },
  passed: 'No regression found.',
  failingAlone: 'failing',
  waivedOutOfRates: (count: number) => `The rates leave out ${counted(count, 'waived case')}.`,
  passedByWaiver: (count: number) => `${counted(count, 'finding')} waived.`,
  unchanged: 'The change touches nothing that the cases depend on.',
  noComparison: 'The suite is new: no comparison, only absolute limits.',
  brittle: (names: string) => `Flipped, but brittle (a change of spacing does as much): ${names}.`,
  retired: ({ role, id, successor }: Retired) =>
    role === 'judge'
      ? `The judge ${id} is retired, so ${successor} graded in its place.`
      : `Base can't run, since the model of ${id} is retired, so head was held to the baseline's counts.`,
  pairing: ({ base, head, by }: Pairing) =>
    `${head} continues ${base} (${by === 'service' ? 'same service' : 'most alike'})`,
  notEvaluated: 'Not evaluated.',
  unresolved: ({ drop, calls, usd }: Unresolved) =>
    `The budget could not rule out a drop of ${points(drop)} points; that would take about ${calls} calls${usd === undefined ? '' : ` (${dollars(usd)})`}.`,
  regressed: (count: number, suspects: number) =>
    `${counted(count, 'case')} regressed${suspects > 0 ? `, and ${suspects} more failed but needed no confirming` : ''}`,
  findings: {
    regression: (finding) => `Case ${finding.case} regressed`,
    'pass-rate-drop': ({ value, limit }) => `The pass rate fell ${points(value)} points (limit ${points(limit)})`,
    'score-drop': ({ value, limit }) => `The mean score fell ${points(value)} points (limit ${points(limit)})`,
    'min-pass-rate': ({ value, limit }) => `The pass rate is ${percent(value)}, under the minimum of ${percent(limit)}`,
    'output-drift': ({ value, limit }) => `The answers drifted by ${percent(value)} (limit ${percent(limit)})`,
    erosion: ({ value, limit }) =>
      `Erosion: ${points(value)} points below the frozen baseline (limit ${points(limit)})`,
    yardstick: (names) => `Passes only by this change's edits to the suite, or no longer fits: ${names}`,
    'broken-base': (names) =>
      `The suite does not load on ${names}, or its app crashes there, so the change is not compared with it (review the repair, then waive this)`,
    'retired-model': (names) =>
      `Retired, and no baseline can stand in for all its answers: ${names} (review head's answers, waive this, and record a baseline once it is merged)`,
    'baseline-lowered': (names) => `${names} is lowered or removed without a signed reason`,
    'uncalibrated-judge': (names) =>
      `The judge changes to ${names}, which has no passing calibration record for its settings and grading prompt (run "evalatch calibrate GOLD" and commit it)`,
    leak: (names) => `A prompt now holds the input or the reference answer of: ${names} ("evalatch audit" shows where)`,
  } as Wordings,
  scope: { target: 'target', tag: 'tag', metric: 'metric' },
  sentence: (text: string, notes: string[]) => `${text}${notes.length > 0 ? ` [${notes.join(', ')}]` : ''}.`,
  unconfirmed: 'unconfirmed',
  states: {
    broken: 'broken',
    suspect: 'unconfirmed',
    fixed: 'fixed',
    flaky: 'flaky',
    brittle: 'brittle',
    failing: 'failing on both sides',
    ungraded: 'ungraded',
    passing: 'passing',
    skipped: 'unchanged',
  } satisfies Record<CaseState, string>,
  stateCount: (count: number, state: string) => `${count} ${state}`,
  passes: ({ base, head, total }: NonNullable<GateResult['passes']>) => `${base} → ${head} of ${total} pass`,
  ofCases: (total: number) => `of ${total}`,
  labels: {
    base: 'base',
    head: 'head',
    case: 'Case',
    check: 'check',
    passRate: 'Pass rate',
    change: 'Change',
    cases: 'Cases',
    drift: 'Output drift',
    cost: 'Cost',
    baseline: 'Baseline',
    tag: 'Tag',
    all: 'all',
    worst: 'What broke',
    fixed: 'Fixed',
    failing: 'Known failures',
    flaky: 'Flaky',
    cutOff: 'Cut off',
    errors: 'Errors',
    pivots: 'Changed numbers and negations',
    yardstick: 'Changes to the yardstick (they count once merged)',
    pairings: 'How the targets were paired (a label on both sides overrides this)',
    waivers: 'Waivers',
    next: 'Next',
  },
  uncommitted: 'with uncommitted edits',
  interval: (change: string, low: string, high: string) => `${change} points (${low} to ${high})`,
  pivot: ({ kind, base, head }: Pivot) => `${kind} ${base.join(' ') || '∅'} → ${head.join(' ') || '∅'}`,
  subset: (tags: string, leftOut: number) =>
    `Only the cases tagged ${tags} ran; ${leftOut} ${leftOut === 1 ? 'was' : 'were'} left out.`,
  yardstickChange: ({ kind, change, name }: YardstickChange) =>
    `${kind === 'case' || kind === 'target' ? `${kind} ` : ''}${name} ${change}`,
  loosened: 'loosened',
  by: (authors: string) => `by ${authors}`,
  waiver: ({ by, reason, until }: ListedWaiver) => `${by}: ${reason}${until ? ` (until ${until})` : ''}`,
  waiverStatus: {
    applied: 'applied',
    unused: 'unused',
    expired: 'expired',
    unverified: 'not counted: no verified approver',
  },
  waived: 'waived',
  nextOnBlock: 'Mend it, or accept it with: evalatch waive --reason "…"',
};

const ZH_KINDS = {
  gate: '设置',
  judge: '评审模型',
  case: '用例',
  target: '被测对象',
  baseline: '基线',
  waivers: '豁免文件',
};
const ZH_CHANGES = { added: '新增', removed: '删除', edited: '修改' };

const zh: typeof en = {
  verdict: { pass: '通过', block: '已拦截', undecided: '无法判定' },
  passed: '未发现退化。',
  failingAlone: '失败',
  waivedOutOfRates: (count) => `通过率不含 ${count} 条已豁免的用例。`,
  passedByWaiver: (count) => `${count} 项问题已豁免。`,
  unchanged: '本次改动不涉及用例所依赖的内容。',
  noComparison: '用例集是新增的：没有对比，只检查绝对阈值。',
  brittle: (names) => `以下用例由通过变为失败，但本身就很脆弱（只改空白也会如此）：${names}。`,
  retired: ({ role, id, successor }) =>
    role === 'judge'
      ? `评审模型 ${id} 已下线，改由 ${successor} 评分。`
      : `${id} 的模型已下线，改动前的版本无法运行，因此改为与基线的计数对比。`,
  pairing: ({ base, head, by }) => `${head} 对应改动前的 ${base}（${by === 'service' ? '同一服务' : '最相似'}）`,
  notEvaluated: '未能评测。',
  unresolved: ({ drop, calls, usd }) =>
    `预算内无法排除 ${points(drop)} 个百分点的下降；排除它约需 ${calls} 次调用${usd === undefined ? '' : `（${dollars(usd)}）`}。`,
  regressed: (count, suspects) => `${count} 条用例退化${suspects > 0 ? `，另有 ${suspects} 条失败但无需复核` : ''}`,
  findings: {
    regression: (finding) => `用例 ${finding.case} 退化`,
    'pass-rate-drop': ({ value, limit }) => `通过率下降 ${points(value)} 个百分点（上限 ${points(limit)}）`,
    'score-drop': ({ value, limit }) => `平均分下降 ${points(value)} 个百分点（上限 ${points(limit)}）`,
    'min-pass-rate': ({ value, limit }) => `通过率为 ${percent(value)}，低于下限 ${percent(limit)}`,
    'output-drift': ({ value, limit }) => `回答漂移 ${percent(value)}（上限 ${percent(limit)}）`,
    erosion: ({ value, limit }) => `累积退化：比冻结的基线低 ${points(value)} 个百分点（上限 ${points(limit)}）`,
    yardstick: (names) => `只因本次改动修改了用例集才通过，或已不再适用：${names}`,
    'broken-base': (names) => `用例集在 ${names} 上无法加载或运行，无法与它对比（请审查修复内容后豁免此项）`,
    'retired-model': (names) =>
      `模型已下线，且没有基线能完全代替它的回答：${names}（请审查改动后的回答并豁免此项，合并后重新记录基线）`,
    'baseline-lowered': (names) => `${names} 被调低或删除，且没有署名的理由`,
    'uncalibrated-judge': (names) =>
      `评审模型改为 ${names}，但它在当前设置和评分提示词下没有达标的校准记录（请运行 "evalatch calibrate GOLD" 并提交记录）`,
    leak: (names) => `提示词中出现了以下用例的输入或参考答案：${names}（用 "evalatch audit" 查看位置）`,
  },
  scope: { target: '被测对象', tag: '标签', metric: '指标' },
  sentence: (text, notes) => `${text}${notes.length > 0 ? `［${notes.join('，')}］` : ''}。`,
  unconfirmed: '未经复核',
  states: {
    broken: '退化',
    suspect: '未经复核',
    fixed: '修复',
    flaky: '不稳定',
    brittle: '脆弱',
    failing: '两边都失败',
    ungraded: '未评分',
    passing: '通过',
    skipped: '未受影响',
  },
  stateCount: (count, state) => `${state} ${count}`,
  passes: ({ base, head, total }) => `${total} 条中通过 ${base} → ${head}`,
  ofCases: (total) => `共 ${total} 条`,
  labels: {
    base: '改动前',
    head: '改动后',
    case: '用例',
    check: '检查项',
    passRate: '通过率',
    change: '变化',
    cases: '用例',
    drift: '回答漂移',
    cost: '花费',
    baseline: '基线',
    tag: '标签',
    all: '全部',
    worst: '退化的用例',
    fixed: '已修复',
    failing: '已知失败',
    flaky: '不稳定',
    cutOff: '被截断',
    errors: '错误',
    pivots: '数字或否定词有变化',
    yardstick: '评测标准的改动（合并后才生效）',
    pairings: '被测对象的配对方式（两边写上相同的 label 即可指定）',
    waivers: '豁免',
    next: '下一步',
  },
  uncommitted: '含未提交的修改',
  interval: (change, low, high) => `${change} 个百分点（${low} 至 ${high}）`,
  pivot: ({ kind, base, head }) =>
    `${kind === 'number' ? '数字' : '否定词'} ${base.join(' ') || '∅'} → ${head.join(' ') || '∅'}`,
  subset: (tags, leftOut) => `只运行了带 ${tags} 标签的用例，另有 ${leftOut} 条未运行。`,
  yardstickChange: ({ kind, change, name }) =>
    `${ZH_CHANGES[change]}${ZH_KINDS[kind]} ${kind === 'judge' ? '' : name}`.trim(),
  loosened: '放宽',
  by: (authors) => `作者 ${authors}`,
  waiver: ({ by, reason, until }) => `${by}：${reason}${until ? `（有效期至 ${until}）` : ''}`,
  waiverStatus: { applied: '已生效', unused: '未用到', expired: '已过期', unverified: '不计入：未经审批人确认' },
  waived: '已豁免',
  nextOnBlock: '请修复；如确属有意，可执行：evalatch waive --reason "…"',
};

export const gate = { en, zh };
