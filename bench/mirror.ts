// Keeping a register current: the size of the archive, a quiet night, and reading the stored pages again.
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { SCRATCH, harvest, rounded } from './whole/process.js';
import { mirrored, startSite } from './whole/site.js';

const EACH = 500;
const PAGE_SIZE = 25;

function archiveBytes(name: string): number {
  const db = new Sqlite(join(SCRATCH, '.deepcrawl', name, 'state.sqlite'), { readonly: true });
  const sql = "SELECT sum(pgsize) FROM dbstat WHERE name GLOB '*pages*' OR name GLOB '*proofs*'";
  const bytes = db.prepare<[], number>(sql).pluck().get()!;
  db.close();
  return bytes;
}

const rows = [];
for (const offices of [4, 40]) {
  const site = await startSite({ offices, each: EACH, pageSize: PAGE_SIZE, revisesOneIn: 200 });
  const name = `mirror${offices}`;
  const template = mirrored(site.template({}));
  const live = await harvest(name, template, site.records);
  const archiveShare = archiveBytes(name) / site.sentBytes();

  const edited = mirrored(site.template({}), { road: { label: 'Street', regex: '[A-Z].*' } });
  const offline = await harvest(name, edited, site.records, ['--offline']);

  site.revise();
  const night = await harvest(name, edited, site.records);
  const { changed } = night.summary.changes;
  if (changed !== site.records / 200) throw new Error(`the changes are ${JSON.stringify(night.summary.changes)}`);
  const lists = site.fewest - site.records;
  rows.push({
    records: site.records,
    'archive, % of the pages': rounded(archiveShare * 100),
    'live, pages a second': Math.round(site.fewest / live.seconds),
    'offline, pages a second': Math.round(site.fewest / offline.seconds),
    "offline, Node's peak RSS (MB)": Math.round(offline.ownPeak),
    "a night's requests": night.summary.requests,
    'times the lists and changed pages': rounded(night.summary.requests / (lists + changed), 2),
  });
  site.close();
}
console.table(rows);
