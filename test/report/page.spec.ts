import { report } from '../../src/index.js';
import { expect } from '../support/harness.js';
import { COUNTIES, DATES, permits, register, storeRun, templateWith } from './stored.js';
import { test as base } from './viewer.js';

const ROWS = permits(600);

/** Stores a run, and opens its report. */
const test = base.extend({
  after: ({ desk, view }, use) =>
    use(async (template, site, options = {}) => {
      await storeRun(desk.path('state'), template, site, options);
      await report(template, { state: desk.path('state'), out: desk.path('report.html'), vars: options.vars });
      return view('report.html');
    }),
});

/** How much of a chart's width these marks cover between them. */
const covered = (marks) =>
  marks.evaluateAll((rects) => {
    const spans = rects.map(({ x, width }) => [x, width].map(({ baseVal }) => baseVal.valueInSpecifiedUnits));
    const points = Array.from({ length: 1000 }, (_, at) => at / 10 + 0.05);
    return (
      points.filter((point) => spans.some(([x, width]) => point > x - 0.02 && point < x + width + 0.02)).length / 1000
    );
  });

const stairs = (page) => page.getByRole('img', { name: 'From – To' });

test('the parts of a range cover it from end to end, also when a sorted list is its cursor', async ({ after }) => {
  const sorted = ROWS.toSorted((a, b) => a.issued.localeCompare(b.issued));
  for (const rows of [ROWS, sorted, sorted.toReversed()]) {
    const page = await after(templateWith({ split: [DATES] }), register(rows));
    await expect(page.locator('h1')).toHaveText('complete 600 records');
    expect(await covered(stairs(page).locator('.whole, .empty'))).toBe(1);
    const columns = await page.getByRole('img', { name: 'Records by issued' }).locator('title').allTextContents();
    expect(columns.reduce((sum, text) => sum + Number.parseInt(text, 10), 0)).toBe(600);
  }
});

test('a failed part of a range is drawn where it lies', async ({ after }) => {
  const page = await after(templateWith({ split: [DATES] }), register(ROWS), { fails: (_, at) => at === 9 });
  const [from, to] = (await page.locator('#gaps h3').textContent()).match(/[\d/]{10}/g).map((day) => Date.parse(day));
  expect(await covered(stairs(page).locator('.gap'))).toBeCloseTo(((to - from) / 86_400_000 + 1) / 1461, 2);
});

test('options and prefixes make a tree, unfolded down to its gap', async ({ after }) => {
  const template = templateWith({ split: [{ options: 'County' }, { prefix: 'Owner', field: 'owner' }] });
  const fails = ({ settings }) => settings.join() === 'County,Alder,Owner,b';
  const page = await after(template, register(ROWS), { fails });
  await expect(page.getByRole('img', { name: 'Splits' })).toContainText('Alder');
  await page.getByText('The queries, with the rows read').click();
  await expect(page.locator('li li li .query', { hasText: 'left a gap' }).getByText('Owner: b')).toBeVisible();
});

test('keyword probes that hit the cap are no gaps', async ({ after }) => {
  const template = templateWith({ split: [{ keywords: 'Words', seeds: ['mama'], maxQueries: '40' }] }, 20);
  const page = await after(template, register(ROWS, 20));
  await expect(page.locator('.legend')).toContainText('hit the cap');
  await expect(page.getByRole('img', { name: 'Rows for each query' }).locator('.faint')).toHaveCount(40);
  await expect(page.locator('#coverage .gap')).toHaveCount(0);
});

test('one gap in 10,000 queries stands out, on a small page', async ({ after, desk }) => {
  const rows = permits(10_000);
  const template = templateWith({ fields: { Number: rows.map(({ id }) => id) } });
  const page = await after(template, register(rows), { fails: (_, at) => at === 7777 });
  await expect(page.locator('.legend li')).toHaveText(['9,999 read in full', '1 left a gap']);
  await expect(page.locator('rect.gap.faint')).toBeVisible();
  await expect(page.locator('.query', { hasText: 'left a gap' })).toContainText('P07777');
  expect(desk.read('report.html').length).toBeLessThan(150_000);
});

test('a killed run is unfinished, and shows what it has', async ({ after }) => {
  const template = templateWith({ fields: { County: COUNTIES } }, 1000);
  const page = await after(template, register(ROWS, 1000), { killAt: 3, fails: (_, at) => at === 1 });
  const held = ROWS.filter(({ county }) => county === 'Alder' || county === 'Cedar').length;
  await expect(page.locator('h1')).toHaveText(`unfinished ${held} records so far`);
  await expect(page.locator('#gaps h3')).toHaveText('County: Birch');
  await expect(page.locator('.outcome')).toHaveText(['read in full', 'left a gap', 'read in full', 'not finished']);
  await expect(page.locator('#time polyline')).toHaveCount(2);
});

test('changes show earlier values, and the trend holds the runs with the same variables', async ({ after, desk }) => {
  const template = { ...templateWith({ fields: { County: '${county}' } }, 1000), vars: { county: 'Elm' } };
  const [first, second, ...rest] = ROWS.filter(({ county }) => county === 'Elm');
  await storeRun(desk.path('state'), template, register([first, second], 1000));
  await storeRun(desk.path('state'), template, register(ROWS, 1000), { vars: { county: 'Alder' } });
  const page = await after(template, register([{ ...first, owner: 'somebody else' }, rest[0], rest[1]], 1000));
  await expect(page.locator('#changes h3')).toHaveText(['1 changed', '2 added', '1 removed']);
  const tables = page.locator('#changes table');
  await expect(tables.first().locator('td')).toHaveText([first.id, 'owner', first.owner, 'somebody else']);
  await expect(tables.last()).toContainText(second.id);
  await expect(page.locator('section').first()).toHaveId('changes');
  await expect(page.locator('#trend td:nth-child(3)')).toHaveText(['3', '2']);
});

test('a list of objects is a table, and a change shows the rows that came and went', async ({ after }) => {
  const template = templateWith({ fields: { County: 'Elm' } }, 1000);
  template.results.fields.steps = { select: 'li', many: true, fields: { step: 'b', note: 'i' } };
  const [first, second] = ROWS.filter(({ county }) => county === 'Elm');
  const having = (row, ...steps) => ({
    ...row,
    steps: steps.map((step) => ({ step, note: 'a long word '.repeat(9) })),
  });
  const before = await after(template, register([having(first, 'filed', 'filed', 'stayed')], 1000));
  await expect(before.locator('section').first()).toHaveId('coverage');
  await expect(before.locator('#fields .sub td:first-child')).toHaveText(['filed', 'filed', 'stayed']);
  const page = await after(
    template,
    register([having(first, '<b>heard', 'filed', 'filed'), having(second, 'filed')], 1000),
  );
  const [changed, added] = await page.locator('#changes .sub').all();
  await expect(changed.locator('td:nth-child(-n + 2)')).toHaveText(['new', '<b>heard', 'gone', 'stayed']);
  await expect(added.locator('th')).toHaveText(['step', 'note']);
  await expect(page.locator('#fields h3.list')).toHaveText('steps 4 rows in all');
  await page.setViewportSize({ width: 340, height: 700 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(340);
});

test("a shard's state has a report too", async ({ after }) => {
  const page = await after(templateWith({ split: [DATES] }), register(ROWS), { shard: { index: 1, count: 2 } });
  await expect(page.locator('.about')).toContainText('shard 1/2');
  expect(await covered(stairs(page).locator('.whole, .empty'))).toBeCloseTo(0.5, 0.5);
});

test('it fits a phone, follows the dark theme and prints on white', async ({ after }) => {
  const template = templateWith({ split: [DATES] });
  await after(template, register(ROWS));
  const page = await after(template, register(ROWS.map((row) => ({ ...row, work: 'x'.repeat(500) }))));
  await page.setViewportSize({ width: 340, height: 700 });
  await page.getByText('The queries, with the rows read').click();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(340);
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(21, 24, 27)');
  await page.emulateMedia({ media: 'print' });
  await expect(page.locator('body')).toHaveCSS('background-color', 'rgb(255, 255, 255)');
});

test('a run that was interrupted, resumed and killed does not show its old verdict', async ({ after }) => {
  const [template, site] = [templateWith({ fields: { County: COUNTIES } }, 1000), register(ROWS, 1000)];
  const stopped = await after(template, site, { killAt: 1, stop: { status: 'interrupted' } });
  await expect(stopped.locator('.status')).toHaveText('interrupted');
  const killed = await after(template, site, { killAt: 3 });
  await expect(killed.locator('.status')).toHaveText('unfinished');
});

test('many gaps are folded away, and all are counted', async ({ after }) => {
  const template = templateWith({ fields: { Number: ROWS.map(({ id }) => id) } });
  const page = await after(template, register(ROWS), { fails: (_, at) => at % 2 === 0 });
  await expect(page.locator('.card:visible')).toHaveCount(5);
  await page.getByText('295 more gaps').click();
  await expect(page.locator('.card:visible')).toHaveCount(50);
  await expect(page.locator('#gaps')).toContainText('And 250 more.');
});
