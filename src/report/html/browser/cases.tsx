import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { CaseListWords } from '../../messages/case-list.ts';
import type { CaseList, ListedCase } from '../page.ts';
import { type Filter, matching, NO_FILTER } from './filter.ts';
import { onKey } from './keys.ts';
import { Row } from './row.tsx';

export interface Setting {
  list: CaseList;
  say: CaseListWords;
}

/** Only so many rows are drawn at a time, so the page is as quick with 10,000 cases as with 30. */
const PAGE_SIZE = 50;

export function Cases({ list, say }: Setting) {
  const [filter, setFilter] = useState(NO_FILTER);
  const [length, setLength] = useState(PAGE_SIZE);
  const [opened, setOpened] = useState(() => new Set(list.states[0]?.tone === 'bad' ? list.cases.slice(0, 1) : []));
  const [linked, setLinked] = useState<{ listed: ListedCase }>();
  const found = useMemo(() => matching(list.cases, filter), [list, filter]);
  const passed = found.filter(({ state }) => !filter.state || state === filter.state);
  const shown = passed.slice(0, length);
  const positions = useMemo(() => new Map(list.cases.map((listed, index) => [listed, index])), [list]);

  function change(part: Partial<Filter>): void {
    setFilter((earlier) => ({ ...earlier, ...part }));
    setLength(PAGE_SIZE);
  }

  function toggle(listed: ListedCase): void {
    const next = new Set(opened);
    if (!next.delete(listed)) next.add(listed);
    setOpened(next);
  }

  // A plain effect would wait for the first paint, and lose the keys and clicks that come before it.
  useLayoutEffect(() => {
    function follow(hash: string): void {
      const id = new URLSearchParams(hash.slice(1)).get('case');
      const listed = list.cases.find((it) => it.id === id);
      if (!listed) return;
      change({ ...NO_FILTER, query: list.cases.indexOf(listed) < PAGE_SIZE ? '' : listed.id });
      setOpened((earlier) => new Set(earlier).add(listed));
      setLinked({ listed });
    }
    follow(location.hash);
    addEventListener('hashchange', () => follow(location.hash));
    // A second click on the same link changes no address.
    addEventListener('click', ({ target }) => target instanceof HTMLAnchorElement && follow(target.hash));
    addEventListener('keydown', onKey);
  }, [list]);

  useLayoutEffect(() => {
    const row = linked && document.getElementById(`row-${positions.get(linked.listed)}`);
    row?.scrollIntoView();
    row?.focus();
  }, [linked]);

  return (
    <div class="card">
      <Filters list={list} say={say} filter={filter} found={found} change={change} />
      <div class="columns" aria-hidden="true">
        <span class="name">{say.case}</span>
        <span class="tallies">
          {list.sides.map((side, index) => (
            <span title={side}>{list.isComparison || list.sides.length === 1 ? side : `#${index + 1}`}</span>
          ))}
        </span>
      </div>
      <ul class="rows">
        {shown.map((listed) => (
          <Row
            key={listed}
            id={`row-${positions.get(listed)}`}
            list={list}
            say={say}
            listed={listed}
            isOpen={opened.has(listed)}
            toggle={toggle}
          />
        ))}
      </ul>
      <div class="list-end note">
        <span role="status">{passed.length > 0 ? say.showing(shown.length, passed.length) : say.noMatch}</span>
        {shown.length < passed.length && (
          <button type="button" class="action" onClick={() => setLength(2 * length)}>
            {say.showMore}
          </button>
        )}
        {passed.length === 0 && (
          <button type="button" class="action" onClick={() => change(NO_FILTER)}>
            {say.clearFilters}
          </button>
        )}
        <span class="keys">
          <kbd>/</kbd> {say.keys.search} <kbd>j</kbd>
          <kbd>k</kbd> {say.keys.move} <kbd>Enter</kbd> {say.keys.open}
        </span>
      </div>
    </div>
  );
}

interface FiltersProps extends Setting {
  filter: Filter;
  found: ListedCase[];
  change(part: Partial<Filter>): void;
}

function Filters({ list, say, filter, found, change }: FiltersProps) {
  const choices = useMemo(() => {
    const distinct = (of: (listed: ListedCase) => readonly string[]): string[] =>
      [...new Set(list.cases.flatMap(of))].sort();
    return [
      { key: 'tag', label: say.tag, values: distinct(({ tags }) => tags) },
      { key: 'target', label: list.targetFilter, values: distinct(({ targets = [] }) => targets) },
    ] as const;
  }, [list, say]);
  return (
    <div class="filters">
      <fieldset class="states" aria-label={say.filterByState}>
        {[{ key: '', label: say.all, tone: undefined }, ...list.states].map(({ key, label, tone }) => (
          <button type="button" aria-pressed={filter.state === key} onClick={() => change({ state: key })}>
            {tone && <span class={`dot ${tone}`} />}
            {label} <span class="count">{found.filter(({ state }) => !key || state === key).length}</span>
          </button>
        ))}
      </fieldset>
      {choices
        .filter(({ values }) => values.length > 0)
        .map(({ key, label, values }) => (
          <select
            aria-label={label}
            value={filter[key]}
            onChange={(event) => change({ [key]: event.currentTarget.value })}
          >
            <option value="">{say.anyOf(label)}</option>
            {values.map((value) => (
              <option value={value}>{value}</option>
            ))}
          </select>
        ))}
      <input
        type="search"
        placeholder={say.search}
        aria-label={say.search}
        value={filter.query}
        onInput={(event) => change({ query: event.currentTarget.value })}
      />
    </div>
  );
}
