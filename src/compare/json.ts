import { fromJson } from '../support/json.ts';
import { messageOf, type Origin } from '../support/problems.ts';
import { parseJson } from '../support/values.ts';
import { refuseUnfinished } from './recording.ts';

/** In bytes. Node can't hold a much longer string. */
export const LARGEST_TEXT = 400 * 2 ** 20;

const STRING_OR_NON_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|-?Infinity)/g;

/** JSON, with the `NaN` that Python writes for a missing score read as `null`. */
export function parseResults(text: string, origin: Origin): unknown {
  try {
    return parseJson(text) ?? fromJson(text.replace(STRING_OR_NON_NUMBER, (match, bare) => (bare ? 'null' : match)));
  } catch (error) {
    return refuseUnfinished(origin, `the JSON is cut off or damaged (${messageOf(error)})`);
  }
}
