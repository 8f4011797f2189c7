// Each template of forms/, run as it is against its portal. The titles name the pitfalls that the portal sets.
import { readFileSync, readdirSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { permitsAfter } from '../../fixtures/demo/permit-data.js';
import { APPEALS } from '../../fixtures/portals/appeals.js';
import { HOLDINGS } from '../../fixtures/portals/catalogue.js';
import { CHINESE } from '../../fixtures/portals/companies.js';
import { ACCOUNT, CASES } from '../../fixtures/portals/court.js';
import { INSPECTIONS } from '../../fixtures/portals/inspections.js';
import { LICENCES } from '../../fixtures/portals/licences.js';
import { LOST_MINUTES, MEETINGS, pdfOf } from '../../fixtures/portals/minutes.js';
import { PARCELS } from '../../fixtures/portals/parcels.js';
import { VESSELS } from '../../fixtures/portals/port.js';
import { asRecords, expect, test, underBothEngines } from './portals.js';

underBothEngines(() => {
  test('site.yaml: a cap, even within one day', async ({ portals, desk }) => {
    const { summary, records, stderr } = await portals.runExample('site.yaml', { output: 'permits' });
    expect(summary, stderr).toMatchObject({ status: 'complete', unverified: 0 });
    const fields = ['permit', 'issued', 'type', 'address', 'status', 'contractor', 'fee'];
    expect(records).toEqual(asRecords(permitsAfter(0), ...fields));
    expect(desk.read('out/permits.csv')).toContain(fields.join());
    const narrowed = portals.asked('/search').filter(({ query }) => query.district);
    expect(new Set(narrowed.map(({ query }) => `${query.from} ${query.to}`))).toEqual(
      new Set(['2024-06-18 2024-06-18']),
    );
  });

  test('postback.yaml: POSTs to one URL, session ids in links, a wiped field', async ({ portals }) => {
    const { summary, records, stderr } = await portals.runExample('postback.yaml');
    expect(summary, stderr).toMatchObject({ status: 'complete', queries: 4 });
    const electrical = LICENCES.filter(({ firm }) => firm.endsWith('Electrical'));
    expect(records).toEqual(asRecords(electrical, 'licence', 'firm', 'county', 'town', 'expires'));
  });

  test('json-app.yaml: hydration, a late child select, a suggestion to click', async ({ portals }) => {
    const { summary, records, stderr } = await portals.runExample('json-app.yaml');
    expect(summary, stderr).toMatchObject({ status: 'complete', queries: 4 });
    expect(records).toEqual(INSPECTIONS.filter(({ cuisine }) => cuisine === 'Bakery'));
  });

  test('login.yaml: signed out halfway with status 200, the search in the cookie', async ({ portals }) => {
    const env = { COURT_PASSWORD: ACCOUNT.password };
    const { summary, records, stderr } = await portals.runExample('login.yaml', { env });
    expect(summary.status, stderr).toBe('complete');
    expect(records).toEqual(asRecords(CASES, 'case', 'parties', 'filed', 'division'));
    expect(portals.asked('/court/sign-in').filter(({ method }) => method === 'POST').length).toBeGreaterThan(1);
    expect(portals.asked('/court/sign-out')).toEqual([]);
  });

  test('lookup.yaml: a single hit jumps to its page, and none is an alert', async ({ portals }) => {
    const { summary, records, stderr } = await portals.runExample('lookup.yaml');
    expect(summary, stderr).toMatchObject({ status: 'complete', queries: 6 });
    const wanted = PARCELS.map((each) => ({ lot: each.parcel.slice(0, 5), ...each })).filter(({ lot }) =>
      ['00410', '00412', '00415', '00427', '00431'].includes(lot),
    );
    expect(records).toEqual(wanted);
  });

  test('keywords.yaml: nothing but a search box', async ({ portals }) => {
    const { code, summary, records, stderr } = await portals.runExample('keywords.yaml');
    expect([code, summary.status], stderr).toEqual([0, 'estimated']);
    expect(HOLDINGS).toEqual(expect.arrayContaining(records));
    const share = records.length / HOLDINGS.length;
    expect(share).toBeGreaterThan(0.95);
    expect(Math.abs(summary.coverage - share)).toBeLessThan(0.1);
  });

  test('documents.yaml: an error page for a PDF, a pager on busy lists only', async ({ portals, desk }) => {
    const { code, summary, records, stderr } = await portals.runExample('documents.yaml');
    expect([code, summary.status], stderr).toEqual([0, 'accepted']);
    expect(summary.gaps).toMatchObject([{ reason: expect.stringContaining(LOST_MINUTES) }]);
    expect(records.map((record) => ({ ...record, minutes: record.minutes && desk.read(record.minutes) }))).toEqual(
      MEETINGS.map((each) => ({
        ...each,
        minutes: each.meeting === LOST_MINUTES ? null : pdfOf(`Minutes of ${each.meeting}`),
      })),
    );
    expect(readdirSync(desk.path('out/documents.files'))).toHaveLength(MEETINGS.length - 1);
  });

  test("docket.yaml: a table for each case, with PDFs and scans, and the recipe's question", async ({
    portals,
    desk,
  }) => {
    const { summary, stderr } = await portals.runExample('docket.yaml');
    expect(summary, stderr).toMatchObject({ status: 'complete', records: APPEALS.length, documentsWithoutText: 6 });
    const db = new Sqlite(desk.path('out/appeals.sqlite'), { readonly: true });
    const entries = db.prepare('SELECT * FROM docket').all();
    const winners = db
      .prepare(/```sql\n(.*)/.exec(readFileSync('docs/recipes.md', 'utf8'))[1])
      .pluck()
      .all();
    db.close();
    expect(entries.map((entry) => ({ ...entry, paper: entry.paper && desk.read(entry.paper) }))).toEqual(
      APPEALS.flatMap(({ case: number, docket }) =>
        docket.map(({ text, ...entry }) => ({
          case_no: number,
          ...entry,
          paper: text === null ? null : pdfOf(text),
          text: text || null,
        })),
      ),
    );
    expect(winners).toEqual(['24-AP-104']);
  });

  test('gbk.yaml: pages and form in GBK', async ({ portals }) => {
    const { summary, records, stderr } = await portals.runExample('gbk.yaml');
    expect(summary, stderr).toMatchObject({ status: 'complete', queries: 3 });
    expect(records).toEqual(CHINESE.companies.filter(({ name }) => /建筑|物流/.test(name)));
  });

  test('hooks.yaml: a step, an extractor and a filter', async ({ portals }) => {
    const { summary, records, stderr } = await portals.runExample('hooks.yaml');
    expect(summary.status, stderr).toBe('complete');
    const long = VESSELS.filter(({ metres }) => metres >= 30);
    const northern = long.filter(({ position }) => position.lat > 54.05);
    expect(records).toEqual(asRecords(northern, 'id', 'name', 'metres', 'position'));
    expect(northern.length, 'the filter has something to drop').toBeLessThan(long.length);
    expect(long.length, 'the slider has something to drop').toBeLessThan(VESSELS.length);
  });
});
