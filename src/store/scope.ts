import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Database } from 'better-sqlite3';
import { UsageError } from '../model/halt.js';
import type { Template } from '../template/template.js';
import { DEFAULT_STATE, openStored } from './database.js';

export function digestOf(data: unknown): string {
  return digestOfText([JSON.stringify(data)]);
}

export function digestOfText(parts: Iterable<string>): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(part);
  return hash.digest('hex').slice(0, 16);
}

export function variablesDigest(vars: Record<string, string>): string {
  return digestOf(Object.entries(vars).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/**
 * Runs with the same variables share a history. Where the name holds variables, all the runs of that name do, so a run
 * joins the history that the state has. A state of format 1 may hold several, and its variables keep their own.
 */
export function scopeOf({ vars, isNamedByVars }: Template, db: Database): string {
  const own = variablesDigest(vars);
  if (!isNamedByVars) return own;
  const sql = `SELECT substr(scope, 1, length(:own)) AS base FROM runs
    ORDER BY base = :own DESC, state = 'good' DESC, id DESC LIMIT 1`;
  return db.prepare<{ own: string }, string>(sql).pluck().get({ own }) ?? own;
}

export function stateFolder({ name }: Template, state = DEFAULT_STATE): string {
  return join(state, name);
}

export function nothingStored(template: Template, state?: string): UsageError {
  const which = Object.keys(template.vars).length > 0 && !template.isNamedByVars ? ' with these variables' : '';
  return new UsageError(
    `${stateFolder(template, state)} holds no finished run of ${template.name}${which}. Run it first, or name its folder with --state`,
  );
}

/** Lends out what a template's runs have stored, for a command that only reads. */
export async function withStored<T>(
  template: Template,
  state: string | undefined,
  read: (db: Database) => T | Promise<T>,
): Promise<T> {
  const db = openStored(stateFolder(template, state));
  if (!db) throw nothingStored(template, state);
  try {
    return await read(db);
  } finally {
    db.close();
  }
}
