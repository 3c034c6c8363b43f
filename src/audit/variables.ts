/** What a variable is for, going by its name. */

import { getOrAdd } from '../support/values.ts';

/**
 * `examples` and `system` are part of the prompt. `material` is what an answer is meant to draw on, so it holds the
 * answer by design.
 */
export type Role = 'examples' | 'system' | 'reference' | 'question' | 'material' | 'other';

/** The first that fits a name in lower case, with spaces between its words. */
const ROLES: [Role, RegExp][] = [
  ['examples', /example|\b(few)?shots?\b|\bdemo(nstration)?s?\b|示例|样例/],
  ['system', /system|\bpersona\b|instructions|系统提示/],
  ['reference', /expect|reference|ideal|gold|truth|answer|solution|答案|参考/],
  ['question', /(\bq|question|query|input|source (text|sentence|code)|问题|输入)$/],
  [
    'material',
    /context|document|\b(docs?|faqs?|kb)\b|passage|knowledge|source|polic|rubric|schema|上下文|资料|文档|知识/,
  ],
];

const known = new Map<string, Role>();

export function roleOf(name: string): Role {
  return getOrAdd(known, name, () => {
    const words = name
      .replace(/[_\d]+|(?<=[a-z])(?=[A-Z])/g, ' ')
      .trim()
      .toLowerCase();
    return ROLES.find(([, names]) => names.test(words))?.[0] ?? 'other';
  });
}
