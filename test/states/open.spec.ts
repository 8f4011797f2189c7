import { readFileSync, readdirSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import Sqlite from 'better-sqlite3';
import { expect, test } from '../support/harness.js';
import { startStoredSite } from './site.js';

// They share one port.
test.describe.configure({ mode: 'default' });

const NO_CHANGES = { added: 0, changed: 0, removed: 0 };
const STATE = '.deepcrawl/site/state.sqlite';

for (const format of readdirSync('fixtures/states')) {
  const restore = (desk, name, template) => {
    desk.write(STATE, gunzipSync(readFileSync(`fixtures/states/${format}/${name}.sqlite.gz`)));
    desk.write('site.yaml', JSON.stringify(template));
  };
  const exported = async (desk, ...flags) => {
    const { code, stderr } = await desk.cli(['export', 'site.yaml', '--out', 'export.jsonl', ...flags]);
    expect(code, stderr).toBe(0);
    return desk.lines('export.jsonl');
  };

  test(`${format}: two runs keep their records and changes, and a third finds none`, async ({ desk }) => {
    const site = await startStoredSite(desk);
    site.change();
    restore(desk, 'two-runs', site.search);
    expect(await exported(desk)).toEqual(site.records().sort((a, b) => a.id.localeCompare(b.id)));
    expect(await exported(desk, '--changes')).toMatchObject([
      { id: 'F1000', change: 'changed', trade: 'Brewery', earlier: { trade: 'Bakery' } },
      { id: 'F1001', change: 'removed' },
      { id: 'F2000', change: 'added' },
    ]);
    expect(await exported(desk, '--all')).toHaveLength(9);
    expect(await exported(desk, '--changes', '--since', '2000-01-01')).toHaveLength(8 + 3);
    const { versions } = JSON.parse((await desk.cli(['show', 'site.yaml', 'F1000', '--json'])).stdout);
    expect(versions.map(({ fields }) => fields.trade)).toEqual(['Bakery', 'Brewery']);
    expect(Date.parse(versions[0].fetchedAt)).toBeLessThan(Date.parse(versions[1].fetchedAt));
    if (format.endsWith('1')) expect(versions.map(({ url }) => url)).toEqual([null, null]);
    expect((await desk.cli(['report', 'site.yaml'])).code).toBe(0);
    expect(desk.read('out/site.html')).toContain('Brewery');
    expect((await desk.run(site.search)).summary).toMatchObject({ status: 'complete', changes: NO_CHANGES });
  });

  test(`${format}: a killed run carries on, and fetches no stored detail again`, async ({ desk }) => {
    const site = await startStoredSite(desk);
    restore(desk, 'killed', site.search);
    // An unfinished run expires, so this one is made to have been killed just now.
    const db = new Sqlite(desk.path(STATE));
    db.prepare('UPDATE runs SET progress_at = ?').run(Date.now());
    db.close();
    const { summary, records, stderr } = await desk.run(site.search);
    expect(summary, stderr).toMatchObject({ status: 'complete', resumed: true });
    expect(records).toEqual(site.records());
    expect(site.asked('/firm/').map(({ path }) => path)).toEqual(['/firm/F1005', '/firm/F1007']);
  });

  test(`${format}: a crawl can be searched, and the next finds no change`, async ({ desk }) => {
    const site = await startStoredSite(desk);
    restore(desk, 'crawl', site.crawl);
    expect(await exported(desk)).toHaveLength(9);
    expect((await desk.cli(['search', 'site.yaml', 'Foundry'])).stdout).toContain('/firm/F1002');
    const { summary, stderr } = await desk.run(site.crawl);
    expect(summary, stderr).toMatchObject({ status: 'complete', records: 9, changes: NO_CHANGES });
  });
}
