/** JUnit XML. A skipped test is one that the run doesn't have. */

import { SaxesParser } from 'saxes';
import { Origin, refuse, type Source } from '../../support/problems.ts';
import { groupBy } from '../../support/values.ts';
import { Namesakes } from '../../text/namesakes.ts';
import { type Recording, type Row, refuseUnfinished, UNNAMED } from '../recording.ts';

type Attributes = Record<string, string | undefined>;

/** One `<testcase>`: a test, or an attempt at one. */
interface Entry {
  name: string;
  group?: string;
  suite?: string;
  row: Row;
  isSkipped: boolean;
}

/** Surefire and nextest add a `rerun…` for each further attempt that failed. */
const PROBLEMS: Record<string, Row['status']> = {
  failure: 'fail',
  rerunFailure: 'fail',
  error: 'error',
  rerunError: 'error',
};

export function readJunit(source: Source, recording: Recording): void {
  const parser = new SaxesParser();
  const here = (): Origin => new Origin(source, [], parser.line);
  const suites: { attributes: Attributes; problems: number }[] = [];
  const entries: Entry[] = [];
  let test: Entry | undefined;
  let isPytest = false;
  let isInProblem = false;

  function open(tag: string, attributes: Attributes): void {
    if (tag === 'testsuites' || tag === 'testsuite') suites.push({ attributes, problems: 0 });
    else if (suites.length === 0) refuse(here(), `This is not JUnit XML: it starts with <${tag}>.`);
    else if (tag === 'testcase') {
      const { name = '', classname, status = '' } = attributes;
      const suite = suites.at(-1)?.attributes.name;
      test = {
        // promptfoo puts a test's position before its description.
        name: suites[0]?.attributes.name === 'promptfoo' ? name.replace(/^test \d+: /, '') : name,
        group: classname ?? suite,
        suite,
        row: { status: 'pass' },
        isSkipped: /^(notrun|disabled)$/.test(status),
      };
      entries.push(test);
    } else if (test && tag === 'skipped') test.isSkipped = true;
    else if (tag === 'flakyFailure' || tag === 'flakyError') for (const suite of suites) suite.problems++;
    else if (Object.hasOwn(PROBLEMS, tag)) {
      if (!test) refuseUnfinished(here(), `a suite failed as a whole (${attributes.message ?? tag})`);
      for (const suite of suites) suite.problems++;
      isInProblem = true;
      if (test.row.status === 'fail' || test.row.status === PROBLEMS[tag]) return;
      test.row = { status: PROBLEMS[tag] ?? 'error', reason: attributes.message };
    }
  }

  function close(tag: string): void {
    isInProblem = false;
    if (tag === 'testcase') test = undefined;
    else if (tag === 'testsuites' || tag === 'testsuite') {
      const { attributes = {}, problems } = suites.pop() ?? {};
      isPytest ||= /^pytest( tests)?$/.test(attributes.name ?? '');
      if (problems === 0 && (Number(attributes.failures) > 0 || Number(attributes.errors) > 0)) {
        refuseUnfinished(here(), 'a suite counts failures or errors that none of its tests shows');
      }
    }
  }

  function note(text: string): void {
    if (isInProblem && test) test.row.reason ||= text.trim();
  }

  parser.on('opentag', ({ name, attributes }) => open(name, attributes));
  parser.on('closetag', ({ name }) => close(name));
  parser.on('text', note);
  parser.on('cdata', note);
  parser.on('error', ({ message }) => refuseUnfinished(here(), `the XML is cut off or damaged (${message})`));
  parser.write(source.text.trimStart()).close();

  const namesakes = new Namesakes();
  for (const [fullName, alike] of groupBy(entries, ({ group, name }) => [group, name].filter(Boolean).join(' › '))) {
    for (const { name, row, isSkipped } of testsAmong(alike, isPytest)) {
      if (isSkipped && row.status === 'pass') continue;
      const suffix = namesakes.suffixFor(fullName);
      const id = fullName + suffix;
      const marks = { id, title: name + suffix };
      recording.add(UNNAMED, { key: id, id, name: id, marks, namesake: suffix ? fullName : undefined }, row);
    }
  }
}

/** Entries that share a name are attempts at one test where they show it, and else tests told apart by their order. */
function testsAmong(entries: Entry[], isPytest: boolean): Entry[] {
  const last = entries.at(-1) as Entry;
  const withStatus = (status: Row['status']) => entries.find(({ row }) => row.status === status);
  // pytest's names are unique, and it writes an attempt that is run again as if it had passed.
  if (isPytest) return [withStatus('fail') ?? withStatus('error') ?? last];
  // Gradle and gotestsum write each failed attempt, up to the first that passes.
  const passedOnRetry = last.group === last.suite && withStatus('pass') === last && !last.isSkipped;
  return passedOnRetry ? [last] : entries;
}
