import { expect, test } from '@playwright/test';
import { parseHtml } from '../../src/dom/parse.js';
import { textOf } from '../../src/dom/text.js';
import { monthNumber, readCalendar } from '../../src/forms/calendar-view.js';
import { controlFinder } from '../../src/forms/field-handle.js';
import { formFor } from '../../src/forms/filler.js';
import { itemsIn } from '../../src/forms/list-items.js';
import { controlNamed } from '../../src/forms/naming.js';
import { daysIn } from '../../src/forms/written-days.js';
import { unseenSettings } from '../../src/read/checks/value-was-sent.js';
import { loadTemplate } from '../../src/template/load.js';
import { rangeEnds, rangeSettings } from '../../src/template/range-fields.js';

const URL = 'http://127.0.0.1/';
const boxOf = (html) => parseHtml(`<div id=box>${html}</div>`, URL).$('#box')[0];

test('a widget answers to its caption, whatever value it shows', () => {
  const widgets = [
    '<label id=l>State</label><div id=it role=combobox aria-labelledby="l it">Texas</div><input aria-hidden=true>',
    '<label>State</label><div><div><div>Texas</div><div><input id=it role=combobox></div></div></div>',
    '<span>State</span><div><div id=it tabindex=0><div>Texas</div></div></div>',
    '<label for=it>State</label><button id=it aria-haspopup=listbox>Texas</button><input type=hidden name=state>',
  ];
  for (const html of widgets) expect(controlNamed(parseHtml(html, URL), 'State').element.attribs.id, html).toBe('it');
});

test('a control keeps its name when its label gives way to its value', () => {
  const page = (text) => parseHtml(`<input name=q><div><button aria-haspopup=menu>${text}</button></div>`, URL);
  const find = controlFinder(formFor([['State', 'Texas']]), 'State');
  expect(() => find(page('Texas'))).toThrow('no field is called "State"');
  find(page('State'));
  expect(textOf(find(page('Texas')).element)).toBe('Texas');
});

test('the items of a list are those that ARIA names, or else what repeats', () => {
  const lists = [
    '<p>Choose one</p><div role=option>A</div><div role=option>B</div><div role=option>C</div>',
    '<ul><li>Group<ul><li>A<li>B</ul><li>Other<ul><li>C</ul></ul>',
    '<div data-deepcrawl-spoken><div role=option>A</div></div><div><div class="item group">G</div><div class="item option">A</div><div class="item option">B</div><div class="item option">C</div></div>',
  ];
  for (const html of lists)
    expect(
      itemsIn(boxOf(html)).map((item) => textOf(item)),
      html,
    ).toEqual(['A', 'B', 'C']);
  const counted = boxOf('<div><span>A</span> <span>3</span></div><div><span>B</span> <span>5</span></div>');
  expect(itemsIn(counted).map((item) => textOf(item))).toEqual(['A 3', 'B 5']);
  expect(itemsIn(boxOf('<div><p>No data</p></div>'))).toEqual([]);
});

test('a calendar is read in any language, without the days of the months beside it', () => {
  const days = [30, 31, ...Array.from({ length: 30 }, (_, at) => at + 1), 1, 2].map((day) => `<td>${day}`).join('');
  const panel = (heading) =>
    `<div><i class=prev-year></i><button>‹</button>${heading}<a title=Next></a></div><table><tr>${days}</table>`;
  const headings = [
    'April 2024',
    '2024 年 4 月',
    'abril de 2024',
    '2024-04',
    '<select><option>Mar<option selected>Apr</select><input value=2024>',
  ];
  for (const heading of headings) {
    const [{ month, days: cells, arrows }] = readCalendar(boxOf(panel(heading))).panels;
    expect([month, cells.length, arrows.map(({ months }) => months)], heading).toEqual([
      monthNumber(2024, 4),
      30,
      [-12, -1, 1],
    ]);
  }
  const apart = readCalendar(boxOf(panel('April 2024') + panel('June 2025')));
  expect(apart.panels.map(({ month }) => month)).toEqual([monthNumber(2024, 4), monthNumber(2025, 6)]);
  expect(readCalendar(boxOf(`<table><tr>${days}</table>`))).toBeUndefined();
});

test('the days of a value are found however it is written', () => {
  const day = { year: 2024, month: 3, day: 7 };
  for (const text of ['2024-03-07', '2024年3月7日', '03/07/2024', 'Mar 7, 2024', '7 März 2024'])
    expect(daysIn(text, false), text).toEqual([day]);
  expect(daysIn('07.03.2024 - 13.03.2024', true)).toEqual([day, { ...day, day: 13 }]);
  expect(daysIn('Class 2024', false)).toEqual([]);
});

test('only a scripted value that no request spells out needs a second search', () => {
  const settings = Object.entries({ A: 'New York', B: '03/07/2024', C: 'Large', D: 'All sizes', E: 'plain' });
  const requests = [{ url: `${URL}?a=New+York&c=2`, body: Buffer.from('{"b":"2024-03-07"}') }];
  expect(unseenSettings(settings, { scripted: ['A', 'B', 'C', 'D'], requests })).toEqual([['C', 'Large']]);
});

test('one box takes both ends of a range by its pattern, which must hold both', async () => {
  const load = (split) =>
    loadTemplate({
      start: URL,
      form: { split: { min: 1, max: 9, ...split } },
      results: { rows: 'p', fields: { id: 'b' } },
    });
  const [split] = (await load({ range: 'Dates', pattern: '[{from}-{to}]' })).form.split;
  const settings = rangeSettings(split, '2024-01-01', '2024-02-01');
  expect(settings).toEqual([['Dates', '[2024-01-01-2024-02-01]']]);
  expect(rangeEnds(split, settings)).toEqual(['2024-01-01', '2024-02-01']);
  expect(rangeSettings(split, '', '')).toEqual([['Dates', '']]);
  await expect(load({ range: 'Dates' })).rejects.toThrow('or one box with a `pattern`');
  await expect(load({ range: 'Dates', pattern: '{from} -' })).rejects.toThrow('must hold {from} and {to}');
  await expect(load({ range: ['A', 'B'], pattern: '{from} - {to}' })).rejects.toThrow('is for one box');
});
