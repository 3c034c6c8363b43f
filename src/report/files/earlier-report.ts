import { closeSync, openSync, readSync } from 'node:fs';
import { extname } from 'node:path';
import { messagesIn } from '../messages/index.ts';

const START_BYTES = 2 ** 16;

const YAML = /^(formatVersion: \d+\n)?evalId: /;

/** How each format of ours starts. A record has a `formatVersion` too, but none of the keys that follow it here. */
const STARTS: Record<string, RegExp> = {
  '.json':
    /^\{\s*("formatVersion": \d+,\s*"(verdict|kind)"|("formatVersion": \d+,\s*)?"evalId"|"kind": "(baseline|validation)")/,
  '.jsonl': /^\{"id":"[^"]*","testIdx":/,
  '.yaml': YAML,
  '.yml': YAML,
  '.md': /^(## \S+ evalatch[ :]|### .*\d.* · .* · .*\n\n\|)/,
  '.xml': /^<\?xml.*\n<testsuites name="evalatch/,
  '.html': /^<!doctype html>.*<title>[^<]*evalatch<\/title>/s,
  '.csv': /^\ufeff[^,]*,("[^"]*(""[^"]*)*"|[^,]*),evalatch \w+\r\n/,
  '.patch': /^(diff --git|--- )/,
};

/** Whether replacing this file loses nothing but a report of ours. */
export function isEarlierReport(path: string): boolean {
  const bytes = Buffer.alloc(START_BYTES);
  const file = openSync(path, 'r');
  try {
    const start = bytes.toString('utf8', 0, readSync(file, bytes));
    return !start.trim() || isTableOfCases(start) || (STARTS[extname(path).toLowerCase()]?.test(start) ?? false);
  } finally {
    closeSync(file);
  }
}

function isTableOfCases(start: string): boolean {
  return (['en', 'zh'] as const).some((lang) => {
    const { columns, evalColumns } = messagesIn(lang);
    return start.startsWith(`\ufeff${[evalColumns.case, columns.id, evalColumns.target, columns.tags]},`);
  });
}
