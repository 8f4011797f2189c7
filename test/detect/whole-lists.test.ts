import { expect, test } from '@playwright/test';
import { detectTurn } from '../../src/read/pager.js';
import { pageOf } from './pages.js';

// A template with no `pages` reads as far as detection leads it. So no sign that detection knows may draw it away from
// the true pager, whatever else the page holds.

const LAST = 4;
const to = (number) => `/list?page=${number}`;
const button = (number, face) =>
  `<form action="/list"><input type="hidden" name="page" value="${number}"><input type="submit" value="${face}"></form>`;
const cursor = (number) => `/list?before=2024-01-1${number}`;
const ifMore = (number, html) => (number < LAST ? html : '');

const PAGERS = {
  next: (at) =>
    `<p>${at > 1 ? `<a href="${to(at - 1)}">Previous</a>` : ''} ${ifMore(at, `<a href="${to(at + 1)}">Next</a>`)}</p>`,
  numbers: (at) =>
    `<p>${[1, 2, 3, 4].map((each) => (each === at ? `<b>${each}</b>` : `<a href="${to(each)}">${each}</a>`)).join(' ')}</p>`,
  rel: (at) => ifMore(at, `<a rel="next" href="${to(at + 1)}">next (older)</a>`),
  buttons: (at) =>
    `<div>${at > 1 ? button(at - 1, '←') : ''}${ifMore(at, button(at + 1, '→') + button(LAST, '→→'))}</div>`,
  cursor: (at) => ifMore(at, `<a href="${cursor(at + 1)}">More</a>`),
};

const DECOYS = {
  none: '',
  'a More that leads back': `<a href="${cursor(0)}">More ↑</a>`,
  "another list's More": '<a href="/news?before=2024-01-10">More</a>',
  "a sidebar's More": `<aside><a href="/list?since=2020-01-10">More</a></aside>`,
  'a calendar': '<div class="calendar"><a href="/list?day=2024-02-10">»</a></div>',
  "a questionnaire's Next":
    '<form action="/poll"><input name="answer"><input type="hidden" name="step" value="2"><button>Next</button></form>',
  "another list's buttons":
    '<form action="/news"><input type="hidden" name="start" value="10"><input type="submit" value="→"></form>',
};

function pageAfter(at, html) {
  const dom = pageOf(html, `https://records.example${to(at)}`);
  const rows = dom.$('#hits li').toArray();
  const element = detectTurn({ page: { dom }, rows: rows.map((row) => ({ element: row })) })?.element;
  if (!element) return undefined;
  const form = dom.$(element).closest('form');
  const address = element.attribs.href ?? `${form.attr('action')}?page=${form.find('[type=hidden]').attr('value')}`;
  return Number(/^\/list\?(?:page=|before=2024-01-1)(\d)$/.exec(address)?.[1]);
}

for (const [kind, pager] of Object.entries(PAGERS)) {
  test(`a list paged by ${kind} is read to its end, whatever stands beside it`, () => {
    const list = `<ul id="hits">${'<li><a href="/record">A record</a> of 2024</li>'.repeat(5)}</ul>`;
    for (const [name, decoy] of Object.entries(DECOYS)) {
      for (let at = 1; at < LAST; at++) {
        const layouts = [decoy + list + pager(at), list + decoy + pager(at), list + pager(at) + decoy];
        expect(
          layouts.map((html) => pageAfter(at, html)),
          `${name}, page ${at}`,
        ).toEqual([at + 1, at + 1, at + 1]);
      }
    }
  });
}
