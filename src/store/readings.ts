import type { Database } from 'better-sqlite3';
import type { FieldDigests } from '../model/sources.js';

/** How a template, under one version of deepcrawl, turns pages into records. With one `id`, any page gives the same. */
export interface Reading {
  id: string;
  /** A digest of how the site was visited: where, as whom and with which headers. */
  visitor: string;
  key: string[];
  fields: FieldDigests;
  /** The fields that hold the time of a request, and so differ in every run. */
  times: string[];
}

export function saveReading(db: Database, reading: Reading): void {
  db.prepare('INSERT OR IGNORE INTO readings VALUES (?, ?)').run(reading.id, JSON.stringify(reading));
}

export function readingById(db: Database, id: string | null | undefined): Reading | undefined {
  const definition = db.prepare<[unknown], string>('SELECT definition FROM readings WHERE id = ?').pluck().get(id);
  return definition === undefined ? undefined : (JSON.parse(definition) as Reading);
}

/** The fields of `later` that `earlier` lacks, or defines otherwise. */
export function editedFields(earlier: FieldDigests, later: FieldDigests): string[] {
  return Object.keys(later).filter((name) => earlier[name] !== later[name]);
}
