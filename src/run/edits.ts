// What an edit of the template means for work that was done under the earlier one.
import { readFileSync } from 'node:fs';
import { VERSION } from '../model/version.js';
import { editedFields, readingById, type Reading } from '../store/readings.js';
import type { RunRow } from '../store/runs.js';
import { digestOf, digestOfText } from '../store/scope.js';
import { jsonOfTables } from '../template/input-table.js';
import { fieldsOf, keyOf, type Field, type Template } from '../template/template.js';
import { fingerprintOf, type Prepared } from './prepare.js';
import type { RunTables } from './run-tables.js';

/** `fields` means that the stored pages can be read anew. After any `other` edit, they are not the pages that are needed. */
export type Edit = { kind: 'none' | 'fields' } | { kind: 'other'; reason: string };

const WARC = 'the WARC output';

const hooksDigest = ({ hooks }: Template): string | undefined => hooks && digestOf(readFileSync(hooks, 'utf8'));

const usesHook = ({ source, fields = {} }: Field): boolean =>
  source.kind === 'hook' || Object.values(fields).some(usesHook);

export function readingOf(template: Template): Reading {
  const { results, details, crawl, locale, timezone } = template;
  const hooks = hooksDigest(template);
  const declared = fieldsOf(template);
  function definitionsOf(name: string): unknown[] {
    const levels = [results, ...details].map((level) => level?.fields[name]);
    const { source } = declared[name]!;
    const beyondPage = [usesHook(declared[name]!) && hooks, source.kind === 'textOf' && definitionsOf(source.field)];
    // Trailing levels say nothing of a field that they lack, so a new entry of `detail` leaves the others as they were.
    return [levels.flatMap((field, level) => (field ? [level, field] : [])), ...beyondPage];
  }
  const ofCrawl = (name: string): unknown => name === 'text' && crawl?.markdown;
  const names = Object.keys(declared);
  const fields = Object.fromEntries(
    names.map((name) => [name, digestOf([definitionsOf(name), locale, timezone, results?.encoding, ofCrawl(name)])]),
  );
  const key = keyOf(template);
  const origins = new Set(template.start.map((url) => URL.parse(url)?.origin));
  const visitor = digestOf([[...origins], template.login, template.before, template.headers]);
  const links = details.map((detail) => ('link' in detail ? detail.link : detail.url));
  const times = names.filter((name) => declared[name]!.source.kind === 'fetchedAt');
  return { id: digestOf([VERSION, visitor, key, fields, links, results?.rows, hooks]), visitor, key, fields, times };
}

/** The keys of a template that decide which pages a run asks for, and what it takes them to prove. */
function askingOf({ template, hooks, capture }: Prepared): Record<string, string> {
  const { start, login, before, form, tables, pages, crawl, skip, headers, results } = template;
  const { total, cap, capped, ready, response } = results ?? {};
  const parts = {
    '`start`': start,
    '`login`': login,
    '`before`': before,
    '`form`': form,
    'an input file': tables,
    '`pages`': pages,
    '`skip`': skip,
    '`headers`': headers,
    '`crawl`': crawl && [{ ...crawl, markdown: undefined }, template.hosts, template.robots, results?.rows],
    '`results.total`': total,
    '`results.cap`': cap,
    '`results.capped`': capped,
    '`results.ready`': ready,
    '`results.response`': response,
    '`results.export`': results?.export,
    '`hooks`': hooks?.steps && hooksDigest(template),
    // What a filter has dropped is not stored, so it could not be brought back.
    'what the filter of `hooks` goes by': hooks?.filter && readingOf(template).id,
    [WARC]: capture || undefined,
  };
  const digestOfPart = (part: unknown): string =>
    part === tables ? digestOfText(jsonOfTables(tables)) : digestOf(part);
  return Object.fromEntries(
    Object.entries(parts).flatMap(([name, part]) => (part ? [[name, digestOfPart(part)]] : [])),
  );
}

/** How a run notes the template that it has. */
export function templateColumns(prepared: Prepared): Pick<RunRow, 'fingerprint' | 'asking' | 'reading'> {
  return {
    fingerprint: fingerprintOf(prepared),
    asking: askingOf(prepared),
    reading: readingOf(prepared.template).id,
  };
}

/** Whether each row that the run has read became a record of its own. Otherwise another key might tell more of them apart. */
function hasRecordForEachRow({ ledger, gathered, deferred, conflicts }: RunTables): boolean {
  const counts = gathered.countsByTask();
  for (const { parent } of deferred.all()) counts.set(parent, (counts.get(parent) ?? 0) + 1);
  for (const { task, finding } of ledger.entries()) {
    if (task.kind === 'page') return false;
    if (task.kind !== 'query' || task.isAudit || finding?.kind !== 'query') continue;
    if (finding.end !== 'whole' || finding.rows !== (counts.get(task.id) ?? 0)) return false;
  }
  return conflicts.all().length === 0;
}

function changesKey(before: Reading, now: Reading): boolean {
  if (String(before.key) !== String(now.key)) return true;
  if (now.key.length === 0) return JSON.stringify(before.fields) !== JSON.stringify(now.fields);
  return editedFields(before.fields, now.fields).some((name) => now.key.includes(name));
}

export function editSince(tables: RunTables, prepared: Prepared): Edit {
  const { db, run } = tables;
  const now = templateColumns(prepared);
  if (run.fingerprint === now.fingerprint) return { kind: 'none' };
  const other = (reason: string): Edit => ({ kind: 'other', reason });
  const before = readingById(db, run.reading);
  if (!run.asking || !before) return other('the template, an input file or the place of its downloads has changed');

  const names = Object.keys({ ...run.asking, ...now.asking });
  const isDroppedWarc = (name: string): boolean => name === WARC && !prepared.capture;
  const changed = names.filter((name) => run.asking![name] !== now.asking![name] && !isDroppedWarc(name));
  if (changed.length > 0) return other(`${changed.join(' and ')} ${changed.length > 1 ? 'have' : 'has'} changed`);
  const hasSameFolder = run.fingerprint.split(' ')[1] === now.fingerprint.split(' ')[1];
  if (run.reading === now.reading && hasSameFolder) return { kind: 'none' };
  if (!tables.gathered.hasPages()) return other('the fields have changed, and the run has stored no pages');

  // The planner of an unfinished split counts records by their keys.
  const mayTakeKey = (): boolean =>
    !(run.state === 'open' && prepared.template.form?.split.length) && hasRecordForEachRow(tables);
  if (changesKey(before, readingOf(prepared.template)) && !mayTakeKey())
    return other('the key has changed, and rows that shared the old one were not all stored');
  return { kind: 'fields' };
}
