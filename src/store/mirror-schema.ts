/** What format 2 adds for keeping a copy current: the archive, and where each record came from. */
export const MIRROR_SCHEMA: string = `
-- A digest for each key of the template that decides which pages are asked for.
ALTER TABLE runs ADD asking TEXT;
ALTER TABLE runs ADD reading TEXT;
-- What the planner was told of an earlier run.
ALTER TABLE runs ADD hints TEXT;
-- What the ledger proved when the run ended.
ALTER TABLE runs ADD account TEXT;
-- true while a run waits for its site to come back.
ALTER TABLE runs ADD outage TEXT;
ALTER TABLE runs ADD worked_ms INTEGER NOT NULL DEFAULT 0;

-- Each way in which a template has read pages: its key, and a digest for each field.
CREATE TABLE readings (id TEXT PRIMARY KEY, definition TEXT NOT NULL) WITHOUT ROWID;

-- The findings that a run keeps while it asks again for its gaps.
CREATE TABLE answers (run INTEGER NOT NULL, id TEXT NOT NULL, finding TEXT NOT NULL, UNIQUE (run, id));

ALTER TABLE gathered ADD reading TEXT;
-- carried, sampled, or kept: taken from the history under an allowed gap.
ALTER TABLE gathered ADD reuse TEXT;
ALTER TABLE gathered ADD seen_at INTEGER;
ALTER TABLE gathered ADD sources TEXT;
UPDATE gathered SET seen_at = (SELECT started_at FROM runs WHERE id = gathered.run);

ALTER TABLE records ADD row_id TEXT;
ALTER TABLE records ADD reading TEXT;
ALTER TABLE records ADD first_at INTEGER;
ALTER TABLE records ADD seen_at INTEGER;
ALTER TABLE records ADD sources TEXT;
UPDATE records SET
  first_at = (SELECT started_at FROM runs WHERE id = first_run),
  seen_at = (SELECT started_at FROM runs WHERE id = last_run);
CREATE INDEX records_rows ON records (scope, row_id) WHERE row_id IS NOT NULL;

-- Those of the earlier values.
ALTER TABLE changes ADD sources TEXT;
ALTER TABLE changes ADD reading TEXT;
-- The fields that count as changed, with their new values.
ALTER TABLE changes ADD later TEXT;
CREATE INDEX changes_keys ON changes (key, run) WHERE earlier IS NOT NULL;

-- The archive. body is Zstandard, with the content of the page that base names as its dictionary.
CREATE TABLE pages (digest TEXT PRIMARY KEY, base TEXT, body BLOB NOT NULL);

-- The pages that the short cut compared, as they were sent and as the browser drew them.
CREATE TABLE proofs (
  proof TEXT NOT NULL,
  reading TEXT NOT NULL,
  url TEXT NOT NULL,
  sent TEXT NOT NULL,
  drawn TEXT NOT NULL,
  UNIQUE (proof, sent, drawn)
);
`;
