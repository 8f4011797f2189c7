import { FAULTY, LAST_NEXT, NOTICES } from '../../fixtures/portals/gazette.js';
import { LOG } from '../../fixtures/portals/port.js';
import { asRecords, expect, test, underBothEngines } from '../examples/portals.js';

const RESULTS = {
  rows: '#notices tbody tr',
  key: 'notice',
  fields: { notice: { column: 'Notice' }, published: { column: 'Published', type: 'date' } },
  empty: 'text=No notices',
};
const gazette = (sections, { split, ...results } = {}) => ({
  start: '/gazette',
  form: { fields: { Section: sections }, split },
  results: { ...RESULTS, ...results },
  pages: { next: 'text=Next' },
  pace: { retries: 1 },
});
const noticesOf = (sections) =>
  asRecords(
    NOTICES.filter(({ section }) => sections.includes(section)),
    'notice',
    'published',
  );

underBothEngines(() => {
  test('Next stays on the last page: disabled, a span, itself, or page 1 unfiltered', async ({ portals }) => {
    const sections = Object.keys(LAST_NEXT);
    const { summary, records, stderr } = await portals.run(gazette(sections, { total: '.count' }));
    expect(summary, stderr).toMatchObject({ status: 'complete', unverified: 0 });
    expect(records).toEqual(noticesOf(sections));
  });

  test('Next stays on the last page, and no total says where to stop', async ({ portals }) => {
    const sections = Object.keys(LAST_NEXT);
    const { summary, records, stderr } = await portals.run(gazette(sections));
    expect(records, stderr).toEqual(noticesOf(sections));
    expect(summary).toMatchObject({ status: 'complete', unverified: sections.length });
  });

  test('a page that is empty once, and a record that is always listed twice', async ({ portals }) => {
    const sections = [FAULTY.blankOnce, FAULTY.listedTwice];
    const { summary, records, stderr } = await portals.run(gazette(sections, { total: '.count' }));
    expect(summary.status, stderr).toBe('complete');
    expect(records).toEqual(noticesOf(sections));
  });

  test('a page that stays empty, and ties that hide a row, are gaps', async ({ portals }) => {
    const sections = [FAULTY.blankAlways, FAULTY.shuffled];
    const { code, summary, records, stderr } = await portals.run(gazette(sections, { total: '.count' }));
    expect([code, summary.status], stderr).toEqual([3, 'incomplete']);
    expect(summary.gaps.map(({ query }) => JSON.stringify(query)).sort()).toEqual(
      sections.map((section) => expect.stringContaining(section)),
    );
    expect(noticesOf(sections)).toEqual(expect.arrayContaining(records));
    for (const section of sections) {
      const held = noticesOf([section]).filter(({ notice }) => records.some((record) => record.notice === notice));
      expect(held.length, `the records of ${section} that the site did show are kept`).toBeGreaterThan(0);
    }
  });

  test('a refused range and shuffled ties are both beaten by splitting', async ({ portals }) => {
    const split = { range: ['From', 'To'], min: '2024-01-01', max: '2024-12-31', field: 'published' };
    const template = gazette([FAULTY.shuffled], { split, total: '.count', capped: 'text=period is too long' });
    const { summary, records, stderr } = await portals.run(template);
    expect(summary.status, stderr).toBe('complete');
    expect(records).toEqual(noticesOf([FAULTY.shuffled]));
  });

  test('rows are recycled while scrolling, and one batch is slow', async ({ portals }) => {
    const { summary, records, stderr } = await portals.run({
      start: '/port/log',
      results: { rows: '.entry', key: 'entry', fields: { entry: {} } },
      pages: { scroll: true },
    });
    expect(summary.status, stderr).toBe('complete');
    expect(records.map(({ entry }) => entry)).toEqual(LOG);
  });
});
