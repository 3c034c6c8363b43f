/** The one table of what reports say. Each topic has a file, with its languages side by side. */

import { blame } from './blame.ts';
import { demo } from './demo.ts';
import { doubts } from './doubts.ts';
import { estimate } from './estimate.ts';
import { forge } from './forge.ts';
import { gate } from './gate.ts';
import { page } from './page.ts';
import { run } from './run.ts';
import { shard } from './shard.ts';

export type Language = 'en' | 'zh';

export function messagesIn(lang: Language) {
  return {
    ...run[lang],
    ...demo[lang],
    ...gate[lang],
    ...doubts[lang],
    ...estimate[lang],
    ...shard[lang],
    ...blame[lang],
    ...page[lang],
    ...forge[lang],
  };
}

export type Messages = ReturnType<typeof messagesIn>;
