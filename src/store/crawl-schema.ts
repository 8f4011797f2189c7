/** The tables of a link crawl. */
export const CRAWL_SCHEMA: string = `
-- Every address that a crawl has come across. A new run drops the rows of the one before it.
CREATE TABLE crawl_queue (
  id INTEGER PRIMARY KEY,
  run INTEGER NOT NULL,
  kind TEXT NOT NULL,
  url TEXT NOT NULL,
  host TEXT NOT NULL,
  lane TEXT NOT NULL,
  state TEXT NOT NULL,
  depth INTEGER NOT NULL,
  priority REAL NOT NULL,
  votes INTEGER NOT NULL,
  carry REAL NOT NULL,
  status INTEGER,
  -- The depth that the page's record states; null if it gave no record.
  record_depth INTEGER,
  relevance REAL,
  problem TEXT,
  UNIQUE (run, kind, url)
);
CREATE INDEX crawl_waiting ON crawl_queue (run, lane, host, priority DESC) WHERE state = 'waiting';

-- Where each address leads, as a JSON array of queue ids.
CREATE TABLE crawl_links (
  source INTEGER PRIMARY KEY,
  targets TEXT NOT NULL
);

CREATE TABLE crawl_runs (
  scope TEXT PRIMARY KEY,
  run INTEGER NOT NULL,
  started_at INTEGER NOT NULL,
  -- The time since the run before, which is taken to be the time until the next.
  period_ms INTEGER NOT NULL,
  -- How much of maxPages is used up.
  spent INTEGER NOT NULL
);

-- Addresses on another shard's hosts. A merge checks that that shard came to them too.
CREATE TABLE crawl_elsewhere (
  run INTEGER NOT NULL,
  url TEXT NOT NULL,
  PRIMARY KEY (run, url)
) WITHOUT ROWID;

CREATE TABLE crawl_warnings (
  run INTEGER NOT NULL,
  message TEXT NOT NULL,
  PRIMARY KEY (run, message)
) WITHOUT ROWID;

-- The latest copy of each page, and how often it has changed. The long columns come last, so they are read only on demand.
CREATE TABLE crawl_pages (
  scope TEXT NOT NULL,
  url TEXT NOT NULL,
  status INTEGER NOT NULL,
  search_forms INTEGER NOT NULL,
  validators TEXT NOT NULL,
  digest TEXT NOT NULL,
  simhash BLOB,
  first_at INTEGER NOT NULL,
  last_at INTEGER NOT NULL,
  revisits INTEGER NOT NULL,
  changes INTEGER NOT NULL,
  title TEXT,
  text TEXT,
  links TEXT NOT NULL,
  UNIQUE (scope, url)
);

-- PageRank at the end of the latest crawl, scaled so that the mean is 1.
CREATE TABLE crawl_ranks (
  scope TEXT NOT NULL,
  url TEXT NOT NULL,
  rank REAL NOT NULL,
  PRIMARY KEY (scope, url)
) WITHOUT ROWID;
`;

/** What stored format 2 adds to them. */
export const CRAWL_SCHEMA_2: string = `
ALTER TABLE crawl_pages ADD COLUMN content_type TEXT;
-- The settings that the copy was read with, such as whether its text is Markdown.
ALTER TABLE crawl_pages ADD COLUMN reading TEXT;
-- The search forms on it that may be sent, as a JSON array.
ALTER TABLE crawl_pages ADD COLUMN forms TEXT;

-- The search forms that a crawl goes through. The id is that of the form's entry in crawl_queue.
CREATE TABLE crawl_forms (
  id INTEGER PRIMARY KEY,
  run INTEGER NOT NULL,
  page TEXT NOT NULL,
  queries INTEGER NOT NULL DEFAULT 0,
  ending TEXT,
  note TEXT,
  -- What its next step needs: the drafted template, and how each query so far has ended.
  state TEXT
);

-- When each search form last gave links, over all runs.
CREATE TABLE crawl_form_history (
  scope TEXT NOT NULL,
  form TEXT NOT NULL,
  last_at INTEGER NOT NULL,
  PRIMARY KEY (scope, form)
) WITHOUT ROWID;
`;
