import { CRAWL_SCHEMA, CRAWL_SCHEMA_2 } from './crawl-schema.js';
import { MIRROR_SCHEMA } from './mirror-schema.js';

const FIRST = `
-- Runs with the same variables share a scope, and so a history. Times are milliseconds since 1970.
CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  scope TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  today TEXT NOT NULL,
  -- Where its date ranges begin, to tell whether a window has moved.
  window TEXT NOT NULL,
  shard TEXT,
  -- Set once a spot check has caught the short cut out.
  browser_only TEXT,
  started_at INTEGER NOT NULL,
  progress_at INTEGER NOT NULL,
  -- open, dropped, finished, or good: finished with exit 0 and taken into the history.
  state TEXT NOT NULL DEFAULT 'open',
  traffic TEXT NOT NULL DEFAULT '{"requests":0,"proxies":[]}',
  summary TEXT
);

-- The ledger. issued and ended count the planner's steps, so that it can be rebuilt by taking them again.
CREATE TABLE tasks (
  run INTEGER NOT NULL,
  id TEXT NOT NULL,
  kind TEXT NOT NULL,
  issued INTEGER NOT NULL,
  ended INTEGER,
  evidence TEXT,
  task TEXT NOT NULL,
  finding TEXT,
  UNIQUE (run, id)
);

-- The records of a run, whatever its verdict.
CREATE TABLE gathered (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  run INTEGER NOT NULL,
  key TEXT NOT NULL,
  row_id TEXT,
  task TEXT NOT NULL,
  -- Of two queries that show one record, that with the lower rank has its way, whichever ends first.
  rank TEXT NOT NULL,
  flaws TEXT,
  fields TEXT NOT NULL,
  UNIQUE (run, key)
);
CREATE INDEX gathered_rows ON gathered (run, row_id) WHERE row_id IS NOT NULL;
CREATE INDEX gathered_flawed ON gathered (run) WHERE flaws IS NOT NULL;

-- A run's warnings, and the addresses that it skipped.
CREATE TABLE notes (
  run INTEGER NOT NULL,
  kind TEXT NOT NULL,
  text TEXT NOT NULL,
  reason TEXT,
  UNIQUE (run, kind, text)
);

CREATE TABLE ticks (run INTEGER NOT NULL, at INTEGER NOT NULL, records INTEGER NOT NULL, requests INTEGER NOT NULL);

CREATE TABLE captures (run INTEGER NOT NULL, digest TEXT NOT NULL, head TEXT NOT NULL, body BLOB NOT NULL, UNIQUE (run, digest));

-- Every record that a good run has held, as it last was.
CREATE TABLE records (
  scope TEXT NOT NULL,
  key TEXT NOT NULL,
  first_run INTEGER NOT NULL,
  last_run INTEGER NOT NULL,
  removed_run INTEGER,
  fields TEXT NOT NULL,
  UNIQUE (scope, key)
);

-- earlier holds the values that a change replaced.
CREATE TABLE changes (
  run INTEGER NOT NULL,
  key TEXT NOT NULL,
  change TEXT NOT NULL,
  earlier TEXT,
  PRIMARY KEY (run, key)
) WITHOUT ROWID;
`;

/** Each entry takes a database from one format to the next. One that has been released is never edited. */
export const MIGRATIONS: string[] = [FIRST + CRAWL_SCHEMA, CRAWL_SCHEMA_2 + MIRROR_SCHEMA];
