// Puts recent changes into words, for a feed reader.
import { hash } from 'node:crypto';
import { counted, figure } from '../model/figures.js';
import type { Fields, Value } from '../model/record.js';
import { ownPage } from '../model/sources.js';
import { endOf, type Change, type ChangeLog } from '../store/changes.js';
import type { RunRow } from '../store/runs.js';
import { keyOf, type Template } from '../template/template.js';
import { labelOf } from '../template/variants.js';
import { clipped } from './report/html.js';
import type { Feed, FeedEntry } from './table.js';
import { registerVariables, writerOf } from './writer.js';

const MOST_ENTRIES = 500;
const LONGEST_TITLE = 200;
const LONGEST_VALUE = 300;
const LONGEST_SUMMARY = 2000;
/** How much of a long text is shown before the place where it changed. */
const LEAD_IN = 40;
const VERBS = { added: 'Added', changed: 'Changed', removed: 'Removed' };

/** A UUID of version 8, which RFC 9562 leaves to names that are hashed in one's own way. */
function idOf(...parts: unknown[]): string {
  const hex = hash('sha256', JSON.stringify(parts));
  return `urn:uuid:${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(12, 15)}-8${hex.slice(15, 18)}-${hex.slice(18, 30)}`;
}

function inWords(value: Value | undefined): string {
  if (value === null || value === undefined) return '';
  if (typeof value !== 'object') return String(value);
  const parts = Object.values(value).map(inWords).filter(Boolean);
  return Array.isArray(value) ? parts.join(' | ') : parts.join(', ');
}

const shown = (text: string): string => clipped(text, LONGEST_VALUE) || '(blank)';

function itemsNotIn(list: Value[], other: Value[]): Value[] {
  const known = new Set(other.map((item) => JSON.stringify(item)));
  return list.filter((item) => !known.has(JSON.stringify(item)));
}

function difference(earlier: Value, later: Value): string {
  if (Array.isArray(earlier) && Array.isArray(later)) {
    const sides = Object.entries({ gained: itemsNotIn(later, earlier), lost: itemsNotIn(earlier, later) });
    const told = sides.flatMap(([verb, items]) => (items.length > 0 ? `${verb} ${shown(inWords(items))}` : []));
    if (told.length > 0) return told.join(' and ');
  }
  const was = inWords(earlier);
  const now = inWords(later);
  let same = 0;
  while (same < was.length && was[same] === now[same]) same++;
  const fromChange = (text: string): string => shown(same > 3 * LEAD_IN ? `…${text.slice(same - LEAD_IN)}` : text);
  return `${fromChange(was)} → ${fromChange(now)}`;
}

function summaryOf({ record: { fields }, earlier }: Change): string {
  const parts = earlier
    ? Object.entries(earlier).map(([name, value]) => `${name}: ${difference(value, fields[name] ?? null)}`)
    : Object.entries(fields).flatMap(([name, value]) => (inWords(value) ? `${name}: ${shown(inWords(value))}` : []));
  return clipped(parts.join('; '), LONGEST_SUMMARY);
}

/** A key is often a bare number, so the first other field that has words in it goes with it. */
function nameOf(fields: Fields, key: string[]): string {
  const hasWords = (value: Value): boolean => typeof value === 'string' && /\p{L}{2}/u.test(value);
  const telling = Object.keys(fields).find((name) => !key.includes(name) && hasWords(fields[name]!));
  const names = [...key, ...(telling ? [telling] : [])];
  return inWords(Object.fromEntries(names.map((name) => [name, fields[name] ?? null]))) || inWords(fields);
}

function titleOf({ change, record, earlier }: Change, key: string[]): string {
  const what = earlier ? ` (${Object.keys(earlier).join(', ')})` : '';
  return `${VERBS[change]}: ${clipped(nameOf(record.fields, key), LONGEST_TITLE)}${clipped(what, LONGEST_TITLE)}`;
}

/** The latest changes of `recent`, newest first. `runs` are all the good runs, oldest first. */
export function feedOf(log: ChangeLog, template: Template, runs: RunRow[], recent: RunRow[]): Feed {
  const { name, vars, isNamedByVars } = template;
  const writer = writerOf(template);
  const entries: FeedEntry[] = [];
  for (const run of recent.toReversed()) {
    if (entries.length >= MOST_ENTRIES) break;
    // A run that is killed and begun anew has the same good run before it, so its entries keep their ids.
    const { startedAt } = runs[runs.indexOf(run) - 1] ?? run;
    const updated = endOf(run);
    const count = log.count(run);
    if (count > MOST_ENTRIES) {
      entries.push({
        id: idOf(name, run.scope, startedAt, run === runs[0]),
        title: `${counted(count, 'change')} in one run`,
        summary: `This feed holds ${figure(MOST_ENTRIES)} entries. \`deepcrawl export --changes --since\` writes all changes to a table.`,
        updated,
      });
    }
    for (const change of log.of(run, MOST_ENTRIES - entries.length)) {
      const { key, sources } = change.record;
      entries.push({
        id: idOf(name, run.scope, startedAt, key, change.change),
        title: titleOf(change, keyOf(template)),
        summary: summaryOf(change),
        updated,
        category: change.change,
        link: sources && ownPage(sources)?.url,
      });
    }
  }
  return {
    id: idOf(writer.id, writer.site),
    title: `Changes in ${labelOf(name, isNamedByVars ? {} : registerVariables(template, vars))}`,
    author: name,
    updated: entries[0]?.updated ?? endOf(runs[0]!),
    entries,
  };
}
