import type { Database } from 'better-sqlite3';
import { UsageError, messageOf } from '../model/halt.js';
import type { Account, Gap } from '../model/source.js';
import type { Summary } from '../model/summary.js';
import { hasComeAcross, linksLeftToOthers } from '../store/crawl-facts.js';
import { openForRun, openStored } from '../store/database.js';
import { saveReading } from '../store/readings.js';
import { beginRun, findRuns, type RunRow } from '../store/runs.js';
import { scopeOf, stateFolder } from '../store/scope.js';
import type { Template } from '../template/template.js';
import { checkChangeTargets } from '../run/change-targets.js';
import { readingOf, templateColumns } from '../run/edits.js';
import { blankSummary } from '../run/summary.js';
import { finish } from '../run/finish.js';
import { addTraffic } from '../run/keeping.js';
import type { OutputOptions, TemplateInput } from '../run/options.js';
import { prepare, templateDigest } from '../run/prepare.js';
import { tablesOf, type RunTables } from '../run/run-tables.js';

const STALE_HOURS = 6;

interface ShardRun {
  folder: string;
  db: Database;
  run: RunRow;
}

/** The latest run of each shard that a state holds. */
function partsIn(folder: string, db: Database, template: Template): ShardRun[] {
  const all = findRuns(
    db,
    "shard IS NOT NULL AND state != 'dropped' AND scope = ? || ' ' || shard ORDER BY id DESC",
    scopeOf(template, db),
  );
  const count = all[0]?.shard!.split('/')[1];
  const latest = all.filter(
    (run, at) => run.shard!.endsWith(`/${count}`) && all.findIndex(({ shard }) => shard === run.shard) === at,
  );
  if (latest.length === 0) throw new UsageError(`${folder} holds no shard of ${template.name} with these variables`);
  if (latest.some(({ fingerprint }) => !fingerprint.startsWith(templateDigest(template)))) {
    throw new UsageError(
      `${folder} holds a shard of another template, or of another version of ${template.file ?? template.name}`,
    );
  }
  return latest.map((run) => ({ folder, db, run }));
}

function missingGaps(parts: ShardRun[], template: Template): Gap[] {
  const counts = [...new Set(parts.map(({ run }) => Number(run.shard!.split('/')[1])))];
  if (counts.length > 1)
    throw new UsageError(
      `these shards do not belong together: ${parts.map(({ folder, run }) => `${folder} is ${run.shard}`).join(', ')}`,
    );
  const gaps = Array.from({ length: counts[0]! }, (_, at) => `${at + 1}/${counts[0]}`).flatMap((shard): Gap[] => {
    const found = parts.filter(({ run }) => run.shard === shard);
    if (found.length > 1)
      throw new UsageError(`${found.map(({ folder }) => folder).join(' and ')} both hold shard ${shard}`);
    const { summary, state } = found[0]?.run ?? {};
    const query = `shard ${shard}`;
    if (!found[0]) return [{ query, reason: 'its state is missing' }];
    if (state === 'open' || summary?.status === 'unexpected')
      return [{ query, reason: `it did not finish${summary?.reason ? `: ${summary.reason}` : ''}` }];
    return [];
  });
  const days = [...new Set(parts.map(({ run }) => run.today))];
  const isMoving = /"(min|max)":"today/.test(JSON.stringify(template.form ?? {}));
  if (days.length > 1 && isMoving)
    gaps.push({
      query: 'all shards',
      reason: `they began on different days (${days.join(', ')}), so their date ranges do not fit together`,
    });
  return gaps;
}

/** In a link crawl, a page that only another shard's host links to was fetched by nobody. */
function strandedLinks(parts: ShardRun[]): Gap[] {
  const knows = parts.map(({ db, run }) => hasComeAcross(db, run.id));
  const left = new Set(parts.flatMap(({ db, run }) => linksLeftToOthers(db, run.id)));
  const reason = "only another shard's pages link to it; add it to `start`, or crawl these hosts without --shard";
  return [...left].filter((url) => !knows.some((has) => has(url))).map((query) => ({ query, reason }));
}

function takeIn(into: RunTables, { db, run }: ShardRun): void {
  const from = tablesOf(db, run);
  for (const { task, finding } of from.ledger.entries()) {
    into.ledger.issue(task);
    into.ledger.end(task, finding);
  }
  for (const { record, ...origin } of from.gathered.all()) into.gathered.put(record, { ...origin, inputs: [] });
  into.archive.takeIn(db);
  for (const { body, ...head } of from.ledger.captures())
    into.ledger.note({ captures: [{ ...head, bodyBase64: body.toString('base64') }] });
  into.ledger.note({ warnings: run.summary?.warnings, skipped: from.ledger.skipped() });
  into.run.traffic = addTraffic(into.run.traffic, run.traffic);
}

/** A shard that did not run tonight leaves last night's run in its state. */
function staleWarnings(parts: ShardRun[]): string[] {
  const latest = Math.max(...parts.map(({ run }) => run.startedAt));
  const hoursBehind = ({ run }: ShardRun): number => Math.floor((latest - run.progressAt) / 3_600_000);
  return parts
    .filter((part) => hoursBehind(part) >= STALE_HOURS)
    .map(
      (part) => `shard ${part.run.shard} in ${part.folder} ended ${hoursBehind(part)} hours before the latest began`,
    );
}

function accountOf(summaries: Summary[], missing: Gap[], warnings: string[]): Account {
  const sum = (of: (summary: Summary) => number): number =>
    summaries.reduce((total, summary) => total + of(summary), 0);
  const isEstimated = summaries.some(({ coverage }) => coverage !== undefined);
  return {
    // The gaps of single records come along with those records.
    gaps: [...missing, ...summaries.flatMap(({ gaps }) => gaps.filter(({ record }) => record === undefined))],
    warnings,
    audits: sum(({ audits = 0 }) => audits),
    basis: `all ${summaries.length} shards are complete`,
    unverified: sum(({ unverified }) => unverified),
    coverage: isEstimated
      ? sum(({ records }) => records) / (sum(({ records, coverage }) => records / (coverage || 1)) || 1)
      : undefined,
    limited: summaries.some(({ status }) => status === 'limited'),
  };
}

/** Joins the states of shards into one run of the template's own state, with the verdict that a single run would have had. */
export async function merge(input: TemplateInput, states: string[], options: OutputOptions): Promise<Summary> {
  const prepared = await prepare(input, options);
  checkChangeTargets([prepared], options);
  const { template } = prepared;
  const opened: { close(): unknown }[] = [];
  try {
    const parts = [...new Set(states)].flatMap((state) => {
      const db = openStored(stateFolder(template, state));
      if (db) opened.push(db);
      return db ? partsIn(state, db, template) : [];
    });
    if (parts.length === 0) throw new UsageError(`there is no state of ${template.name} in ${states.join(', ')}`);
    const missing = missingGaps(parts, template);
    const state = openForRun(stateFolder(template, options.state));
    opened.push(state);
    const { today, window } = parts[0]!.run;
    const tables = state.db.transaction(() => {
      saveReading(state.db, readingOf(template));
      const merged = tablesOf(
        state.db,
        beginRun(state.db, {
          scope: scopeOf(template, state.db),
          ...templateColumns(prepared),
          fingerprint: 'merged',
          today,
          window,
          shard: null,
          browserOnly: null,
        }),
      );
      for (const part of parts) takeIn(merged, part);
      return merged;
    })();
    const summaries = parts.flatMap(({ run }) => run.summary ?? []);
    const shortCuts = Object.assign({}, ...summaries.map((summary) => summary.shortCuts)) as Record<string, string>;
    // `expect.gaps` is for a stray query or record, and cannot excuse a whole shard.
    const judged =
      missing.length > 0
        ? { ...prepared, template: { ...template, expect: { ...template.expect, maxGaps: 0 } } }
        : prepared;
    return await finish(tables, judged, options, {
      stop: undefined,
      account: accountOf(summaries, missing.length > 0 ? missing : strandedLinks(parts), staleWarnings(parts)),
      shortCuts,
      isResumed: false,
    });
  } catch (error) {
    if (error instanceof UsageError) throw error;
    return { ...blankSummary(prepared, Date.now()), reason: messageOf(error) };
  } finally {
    for (const each of opened) each.close();
  }
}
