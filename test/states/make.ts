// Writes the states of one stored format. See "Change the stored format" in docs/contributing.md.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import Sqlite from 'better-sqlite3';
import { expect, test } from '../support/harness.js';
import { startStoredSite } from './site.js';

test.describe.configure({ mode: 'serial' });

function save(desk, name) {
  const db = new Sqlite(desk.path('.deepcrawl/site/state.sqlite'));
  const folder = `fixtures/states/format-${Number(db.pragma('user_version', { simple: true }))}`;
  db.close();
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/${name}.sqlite.gz`, gzipSync(readFileSync(desk.path('.deepcrawl/site/state.sqlite'))));
}

test('two runs with changes', async ({ desk }) => {
  const site = await startStoredSite(desk);
  await desk.run(site.search);
  site.change();
  expect((await desk.run(site.search)).summary.changes).toEqual({ added: 1, changed: 1, removed: 1 });
  save(desk, 'two-runs');
});

test('a killed run', async ({ desk }) => {
  const site = await startStoredSite(desk, ({ path }) =>
    path === '/firm/F1005' ? !run.child.kill('SIGKILL') : undefined,
  );
  const run = desk.startRun(site.search);
  expect((await run.done).signal).toBe('SIGKILL');
  save(desk, 'killed');
});

test('a crawl', async ({ desk }) => {
  const site = await startStoredSite(desk);
  expect((await desk.run(site.crawl)).summary.status).toBe('complete');
  save(desk, 'crawl');
});
