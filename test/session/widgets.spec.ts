// The wells portal, whose controls and grid behave as those of component kits do.
import { WELLS } from '../../fixtures/portals/wells.js';
import { asRecords, expect, test } from '../examples/portals.js';

const results = {
  rows: '.well',
  key: 'well',
  fields: { well: { column: 'Well' }, driller: { column: 'Driller' } },
  empty: 'text=No wells found',
};
const wellsWhere = (isWanted) => asRecords(WELLS.filter(isWanted), 'well', 'driller');

test('widgets.yaml: a virtual list, a multi-select, a calendar and a virtual grid', async ({ portals }) => {
  const { summary, records, stderr } = await portals.runExample('widgets.yaml');
  expect(summary.status, stderr).toBe('complete');
  const wanted = WELLS.filter(({ use }) => use !== 'Industry');
  expect(records).toEqual(asRecords(wanted, 'well', 'county', 'use', 'drilled', 'depth'));
});

test('a suggestion is clicked, and a pair of dates is typed without leaving it', async ({ portals }) => {
  const fields = { Driller: 'Deep Rock', 'First day': '2024-02-01', 'Last day': '2024-11-30' };
  const { summary, records, stderr } = await portals.run({ start: '/wells/drillers', form: { fields }, results });
  expect(summary.status, stderr).toBe('complete');
  expect(records).toEqual(
    wellsWhere(({ driller, drilled }) => driller === 'Deep Rock' && drilled >= '2024-02-01' && drilled <= '2024-11-30'),
  );
  expect(records.length, 'the grid has a second page').toBeGreaterThan(8);
});

test('a value that the box shows and the page ignores is a gap', async ({ portals }) => {
  const form = { fields: { Driller: 'Spring Boring', Depth: '100' } };
  const { code, summary, records } = await portals.run({ start: '/wells/drillers', form, results });
  expect([code, records ?? []]).toEqual([3, []]);
  expect(summary.gaps).toMatchObject([{ reason: expect.stringContaining('the same without Depth') }]);
});

test('the ends of a range may be set by steps', async ({ portals }) => {
  const steps = [{ fill: { 'First day': '${value}', 'Last day': '2024-03-31' } }];
  const range = [
    { name: 'From', steps },
    { name: 'To', steps: [{ fill: { 'Last day': '${value}' } }] },
  ];
  const form = { within: 'form', split: [{ range, min: '2024-01-15', max: '2024-02-20', maxSpan: '60d' }] };
  const { records, stderr } = await portals.run({ start: '/wells/drillers', form, results });
  expect(records, stderr).toEqual(wellsWhere(({ drilled }) => drilled >= '2024-01-15' && drilled <= '2024-02-20'));
});

test('rows that a running timer fetches after a scroll are read, under a header that is kept apart', async ({
  portals,
}) => {
  const template = { start: '/wells/log', results: { ...results, rows: '#log tr' }, pages: { scroll: true } };
  const { records, stderr } = await portals.run(template);
  expect(records, stderr).toEqual(wellsWhere(() => true));
});

test('what only a screen reader gets is no sign', async ({ portals }) => {
  const form = { fields: { Driller: 'Spring Boring' } };
  const { code, stderr } = await portals.run({
    start: '/wells/drillers',
    form,
    results: { ...results, rows: '.gone' },
    pace: { retries: 0 },
  });
  expect(code).toBe(3);
  expect(stderr).toContain('`empty` (text=No wells found) does not show');
});
