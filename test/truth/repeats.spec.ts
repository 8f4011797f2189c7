import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

/** On the first reading, the last page begins with the row that ended the page before, in place of its own first row. */
function startShiftingRegister(desk) {
  let hasShifted = false;
  return startRegister(desk, {
    districts: 1,
    each: 12,
    pageSize: 4,
    intercept({ query }, usual) {
      if (query.from !== '8' || hasShifted) return undefined;
      hasShifted = true;
      return usual.replaceAll('F1008', 'F1007').replace('Firm 8', 'Firm 7');
    },
  });
}

test('a row that comes twice hides no other when the key is on the detail page', async ({ desk }) => {
  const site = await startShiftingRegister(desk);
  const template = site.template();
  template.results.key = 'title';
  template.detail.fields.title = 'h1';
  const { summary, records } = await desk.run(template);
  expect([summary.status, new Set(records.map(({ id }) => id)).size]).toEqual(['complete', 12]);
});

test('with no key, a row that came twice in one reading is not kept twice', async ({ desk }) => {
  const site = await startShiftingRegister(desk);
  const template = site.template();
  delete template.results.key;
  const { summary, records } = await desk.run(template);
  expect([summary.status, records]).toEqual(['complete', site.records()]);
});
