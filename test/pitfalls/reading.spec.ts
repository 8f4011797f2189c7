import { JAPANESE } from '../../fixtures/portals/companies.js';
import { GRANTS } from '../../fixtures/portals/grants.js';
import { INSPECTIONS } from '../../fixtures/portals/inspections.js';
import { VESSELS } from '../../fixtures/portals/port.js';
import { asRecords, expect, test, underBothEngines } from '../examples/portals.js';

const ANSWERS = { 'a frame': '/port/arrivals', 'a shadow root': '/port/berths', 'a new window': '/port/departures' };

const grants = (locale) => ({
  start: '/foerderung',
  locale,
  form: { fields: { Jahr: { each: 'option' } } },
  results: {
    rows: '#grants tr',
    key: 'file',
    fields: {
      file: { column: 'Aktenzeichen' },
      district: { column: 'Bezirk' },
      decided: { column: 'Bescheid vom', type: 'date', format: 'd/M/yyyy' },
      asked: { column: 'Beantragt', type: 'number' },
      granted: { column: 'Bewilligt', type: 'number' },
    },
  },
});

underBothEngines(() => {
  for (const [place, start] of Object.entries(ANSWERS)) {
    test(`the answer comes in ${place}`, async ({ portals }) => {
      const { summary, records, stderr } = await portals.run({
        start,
        form: { fields: { Quay: { each: 'option' } } },
        results: { rows: '#vessels tbody tr', key: 'id', fields: { id: { column: 'Id' }, quay: { input: 'Quay' } } },
        pace: { concurrency: 1 },
      });
      expect(summary.status, stderr).toBe('complete');
      expect(records).toEqual(asRecords(VESSELS, 'id', 'quay'));
    });
  }

  test('old rows stay up, the page polls for ever, and two queries give the same rows', async ({ portals }) => {
    const { summary, records, stderr } = await portals.run({
      start: '/inspections',
      // Any cuisine is the same search as none, and the second borough must not get the first one's rows.
      form: { fields: { Borough: 'Eastbank', Ward: ['Docks', 'Market'], Cuisine: ['', 'any'] } },
      results: {
        rows: '#inspections tbody tr',
        key: ['id', 'typed'],
        fields: { id: { column: 'No.', type: 'number' }, ward: { input: 'Ward' }, typed: { input: 'Cuisine' } },
        total: '.count',
      },
      pages: { more: 'text=Load more' },
      pace: { concurrency: 1 },
    });
    expect(summary, stderr).toMatchObject({ status: 'complete', queries: 4 });
    const eastbank = INSPECTIONS.filter(({ borough }) => borough === 'Eastbank');
    expect(asRecords(records, 'id', 'ward')).toEqual(asRecords([...eastbank, ...eastbank], 'id', 'ward'));
  });

  test('spans, an added column, a repeated header, 1.226 and 2/5/2019', async ({ portals }) => {
    const { summary, records, stderr } = await portals.run(grants('de-DE'));
    expect(summary.status, stderr).toBe('complete');
    expect(records).toEqual(GRANTS);
    expect(records[0]).toMatchObject({ asked: 1226, decided: '2019-05-02' });
  });

  test('a number that does not fit the declared locale is a gap, not a guess', async ({ portals }) => {
    const { code, summary, stderr } = await portals.run(grants('en-US'));
    expect([code, summary.status], stderr).toEqual([3, 'incomplete']);
    expect(summary.gaps[0].reason).toMatch(/"[\d.]+,5"/);
  });

  test('pages and form in Shift_JIS', async ({ portals }) => {
    const { summary, records, stderr } = await portals.run({
      start: '/kigyou',
      locale: 'ja-JP',
      form: { fields: { 企業名: ['ソフト', '表具', '運輸', 'あおぞら'] } },
      results: {
        rows: '#companies tbody tr',
        key: 'number',
        fields: { number: { column: '番号' }, name: { column: '企業名' } },
        total: '.count',
      },
      pace: { concurrency: 1 },
    });
    expect(summary.status, stderr).toBe('complete');
    expect(records).toEqual(asRecords(JAPANESE.companies, 'number', 'name'));
  });
});
