import { expect, test } from '@playwright/test';
import { findForms } from '../../src/detect/forms/forms.js';
import { framedPage, pageOf } from './pages.js';

const formsOf = (html) => findForms(pageOf(html));
const verdicts = (html) => formsOf(html).map(({ kind, sure }) => (kind === 'search' && !sure ? 'maybe' : kind));
const list = (name, ...options) => `<select name=${name}>${options.map((text) => `<option>${text}`).join('')}</select>`;

const KINDS = {
  'a keyword box': ['<form><input name=q></form>', 'search'],
  'a posted search': [
    '<form method=post><label>Words in the title <input name=w></label><button>Search</button></form>',
    'search',
  ],
  'lists alone': [`<form>County ${list('c', 'Kent', 'Lake')}<button>Search</button></form>`, 'search'],
  'a register with a plain button': [
    `<form method=post action=/cgi/p>Permit number <input name=a> Issued from <input type=date> to <input type=date>
      Status ${list('s', 'All', 'Open')}<input type=submit value=Submit></form>`,
    'search',
  ],
  'a filter with Show': [
    `<form>Year ${list('y', 'All', '2020')} Court ${list('c', 'All', 'High')}<button>Show</button></form>`,
    'search',
  ],
  'a staff directory': [
    '<form>Name <input name=n> Email <input name=e> Phone <input name=t><button>Search</button></form>',
    'search',
  ],
  Chinese: ['<form action=/cx>标题：<input name=bt><input type=button value="查 询"></form>', 'search'],
  Japanese: ['<form method=post>名称 <input name=a><button>検索する</button></form>', 'search'],
  German: ['<form method=post>Firma <input name=a><button>Suchen</button></form>', 'search'],
  'no form element': ['<div><input placeholder="Search books"><button>Search</button></div>', 'search'],
  'a box alone': ['<div><input type=search></div>', 'search'],
  'a login': [
    '<form method=post>Card <input name=c> PIN <input type=password><button>Sign in</button></form>',
    'login',
  ],
  'a registration': [
    '<form><input name=u><input type=password><input type=password><button>Go</button></form>',
    'other',
  ],
  'a newsletter': [
    '<form><h3>Get our newsletter</h3><input name=a placeholder="Your email"><button>Go</button></form>',
    'other',
  ],
  'an alert for a search': [
    '<form action=/search/alerts method=post><input type=email name=e><button>Create alert</button></form>',
    'other',
  ],
  'a contact form': [
    `<form method=post><h3>Can't find a book?</h3>Title <input name=t> Your query <textarea name=query></textarea><button>Send</button></form>`,
    'other',
  ],
  'an order': ['<form method=post action=/cart>Quantity <input name=q><button>Add to cart</button></form>', 'other'],
  'a booking': [
    `<form method=post>Your name <input name=n> Date <input type=date> Room ${list('r', 'Any', 'Blue')}<button>Submit</button></form>`,
    'other',
  ],
  'a lost password': [
    '<form method=post action=/forgot>Email <input name=e><button>Find my account</button></form>',
    'other',
  ],
  'a sort order': [`<form>Sort by ${list('sort', 'Newest', 'Oldest')}</form>`, 'other'],
};

for (const [name, [html, kind]] of Object.entries(KINDS)) {
  test(`tells ${name}`, () => {
    expect(verdicts(html)).toEqual([kind]);
  });
}

test('a search that also takes a message is never sure', () => {
  const html =
    '<form method=post action=/search><input name=q><textarea name=note></textarea><button>Search</button></form>';
  expect(verdicts(html)).toEqual(['maybe']);
});

test('a form around the whole page is split by its buttons', () => {
  const forms = formsOf(`<form method=post><input type=hidden name=__VIEWSTATE>
    <div>User <input name=u> <input type=password name=p><input type=submit value="Log in"></div>
    <table><tr><td>Name<td><input name=n><tr><td>Town<td><input name=t><input type=submit value=Search></table></form>`);
  expect(forms.map(({ kind, fields }) => [kind, fields.length])).toEqual([
    ['login', 2],
    ['search', 2],
  ]);
});

test('controls without a form stay together when the button shares a row with the last', () => {
  const forms =
    formsOf(`<div><div>Name <input></div><div>Town <input></div><div>Year <input><button>Search</button></div></div>
    <footer><input type=email><button>Subscribe</button></footer>`);
  expect(forms.map(({ kind, fields }) => [kind, fields.length])).toEqual([
    ['search', 3],
    ['other', 1],
  ]);
});

test('the month and year of a calendar are no form', () => {
  expect(formsOf(`<div class=flatpickr-calendar><div><select></select><input type=number></div></div>`)).toEqual([]);
});

test('finds a form in a frame', () => {
  const [form] = findForms(framedPage('<iframe></iframe>', '<form><input name=q><button>Go</button></form>'));
  expect([form.kind, form.submit.name]).toEqual(['search', 'button']);
});

test('reads roles, domains, formats and ranges', () => {
  const [{ fields, ranges }] = formsOf(`<form><p>Keywords <input name=k><p>County ${list('c', 'All', 'Kent')}
    <p>Date from <input name=f2> (mm/dd/yyyy)<p>Date to <input name=f3><p>Fee <input type=number> – <input type=number>
    <p>Beginn <input placeholder=TT.MM.JJJJ><p><input type=checkbox> Closed
    <p>${list('o', 'Relevance', 'Newest first')}<p>Show ${list('n', 10, 25, 100)}<button>Search</button></form>`);
  expect(
    fields.map(({ role, domain, dateFormat, purpose }) => [role, domain, dateFormat ?? purpose].join(' ').trim()),
  ).toEqual([
    'query text',
    'filter options',
    'filter date MM/dd/yyyy',
    'filter date MM/dd/yyyy',
    'filter number',
    'filter number',
    'filter date dd.MM.yyyy',
    'filter flag',
    'other options sort',
    'other options pageSize',
  ]);
  expect(ranges.map((ends) => ends.map((end) => fields.indexOf(end)))).toEqual([
    [2, 3],
    [4, 5],
  ]);
});

test('a picker has the format of the input that it submits', () => {
  const [{ fields }] = formsOf(
    '<form><label for=d>From</label><input type=hidden id=d value=2018-02-07><input value="February 7, 2018"></form>',
  );
  expect(fields).toMatchObject([{ domain: 'date', dateFormat: 'yyyy-MM-dd' }]);
});

test('a date that reads two ways has no format, and the parts of a number are no range', () => {
  const [{ fields, ranges }] = formsOf(
    '<form>Filed <input value=01/02/2020> Case <input> - <input><button>Search</button></form>',
  );
  expect([fields[0].domain, fields[0].dateFormat, ranges]).toEqual(['date', undefined, []]);
});
