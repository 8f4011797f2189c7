import type { Database } from 'better-sqlite3';
import { restorePage, type PageContent } from '../dom/stored-page.js';
import { counted } from '../model/figures.js';
import { UsageError } from '../model/halt.js';
import type { Fields } from '../model/record.js';
import { ownPage } from '../model/sources.js';
import { STDOUT, replaceFile } from '../output/targets.js';
import type { StateOptions, TemplateInput } from '../run/options.js';
import { Archive } from '../store/archive.js';
import { endOf } from '../store/changes.js';
import { Comparison } from '../store/comparison.js';
import { lastRun } from '../store/runs.js';
import { nothingStored, scopeOf, withStored } from '../store/scope.js';
import { versionsOf, type StoredVersion } from '../store/versions.js';
import { loadTemplate } from '../template/load.js';
import type { Template } from '../template/template.js';
import { pageCopy } from './page-copy.js';
import { findKey } from './typed-key.js';

export interface ShowOptions extends StateOptions {
  /** Writes a version's stored page to this file, as HTML that runs no script and requests nothing. */
  page?: string;
  /** Whose page that is, counting from 1 for the oldest. Default: the latest. */
  pageVersion?: number;
}

/** A state that a record has been in. Times are ISO text. */
export interface Version {
  fields: Fields;
  /** The record's own page if it has one, and else its list. Null if version 0.1.0 stored it. */
  url: string | null;
  /** When that page was last fetched with these values. */
  fetchedAt: string;
  /** How the version came about. A record that was removed and is back has `returned`. */
  change: 'added' | 'changed' | 'returned';
  /** When the run that first held it ended, or last worked. */
  changedAt: string;
  /** The fields that differ from the version before. */
  changedFields: string[];
  /** When the run that found the record gone ended. */
  removedAt?: string;
  /** Set if no good run has held this version: `unfinished`, or the status of the run that does. */
  unconfirmed?: string;
  /** What an unconfirmed version lacks. */
  flaws?: string[];
}

function changeSince(before: StoredVersion | undefined): Version['change'] {
  if (!before) return 'added';
  return before.removedBy ? 'returned' : 'changed';
}

function described(version: StoredVersion, before: StoredVersion | undefined, comparison: Comparison): Version {
  const { copy, run, removedBy, flaws } = version;
  const page = copy.sources && ownPage(copy.sources);
  return {
    fields: copy.fields,
    url: page?.url ?? null,
    fetchedAt: page?.fetchedAt ?? new Date(run.startedAt).toISOString(),
    change: changeSince(before),
    changedAt: endOf(run),
    changedFields: before ? comparison.changedFields(before.copy, copy) : [],
    ...(removedBy && { removedAt: endOf(removedBy) }),
    ...(run.state !== 'good' && { unconfirmed: run.state === 'open' ? 'unfinished' : run.summary!.status }),
    ...(flaws && { flaws }),
  };
}

function storedPage(db: Database, template: Template, versions: StoredVersion[], number = versions.length): string {
  const version = versions[number - 1];
  if (!version)
    throw new UsageError(`there is no version ${number}: the record has ${counted(versions.length, 'version')}`);
  const { sources } = version.copy;
  const page = sources && ownPage(sources);
  const refusal = (reason: string): UsageError =>
    new UsageError(`the page of version ${number} is not stored: ${reason}`);
  if (!page) throw refusal('its run noted no page for it, as those of deepcrawl 0.1.0 did not');
  if (!page.digest) throw refusal(`${page.url} was a file, or was fetched under \`archive: none\``);
  const content = new Archive(db).content(page.digest);
  if (!content) throw refusal('the pages of earlier versions are kept only while the template has `archive: all`');
  return pageCopy(restorePage(JSON.parse(content) as PageContent, page), template.results?.encoding);
}

/** A record's versions, oldest first. `key` has a value for each field of the template's key. It requests nothing. */
export async function show(
  input: TemplateInput,
  key: string | number | (string | number)[],
  options: ShowOptions,
): Promise<{ versions: Version[] }> {
  const { state, page, pageVersion } = options;
  if (page === STDOUT || page === '') throw new UsageError('--page takes the name of a file, such as page.html');
  if (pageVersion !== undefined && !page) throw new UsageError('--page-version needs --page FILE');
  const template = await loadTemplate(input, options);
  return withStored(template, state, async (db) => {
    // A run that ends meanwhile must not change what is being read.
    db.exec('BEGIN');
    const scope = scopeOf(template, db);
    if (!lastRun(db, scope, 'good', 'finished', 'open')) throw nothingStored(template, state);
    const versions = versionsOf(db, scope, findKey(db, scope, template, [key].flat().map(String)));
    if (page) await replaceFile(page, storedPage(db, template, versions, pageVersion));
    const comparison = new Comparison(db);
    return { versions: versions.map((version, at) => described(version, versions[at - 1], comparison)) };
  });
}
