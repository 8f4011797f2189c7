import { expect, test } from '../support/harness.js';

const items = (ids) => ids.map((id) => `<li>${id}</li>`).join('');
const LIST = { rows: 'li', key: 'id', fields: { id: {} } };
const NEXT = { next: 'text=Next' };
const withButtons = (onClick) =>
  [1, 2, 3].map((id) => `<li><b>${id}</b> <button onclick="${onClick(id)}">More</button></li>`).join('');
const CLICKED = {
  results: { rows: 'li', key: 'id', fields: { id: 'b' } },
  detail: { link: 'button', fields: { fee: { label: 'Fee' } } },
};

/** Each is a site, what its template says, and the values of its records. */
const SITES = {
  'values that differ only in spelling': [
    ({ query: { q = '' } }) =>
      `<form><input name="q" value="${q}"><button>Search</button></form>${items(q ? [q] : [])}`,
    { form: { fields: { q: ['1.1', '1.10', '1-12', '11-2', 'De Long', 'Delong'] } }, results: LIST },
    '1-12, 1.1, 1.10, 11-2, De Long, Delong',
  ],
  'rows that expand and stay open': [
    () => withButtons((id) => `this.insertAdjacentHTML('afterend', '<dl><dt>Fee<dd>${id}0</dl>')`),
    CLICKED,
    '1 10, 2 20, 3 30',
  ],
  'a panel that is filled late': [
    () =>
      `${withButtons((id) => `setTimeout(() => (panel.innerHTML = '<dt>Fee<dd>${id}0'), 1100)`)}<dl id="panel"></dl>`,
    CLICKED,
    '1 10, 2 20, 3 30',
  ],
  'a batch that waits on a long timer': [
    () => `<style>li { height: 700px }</style><ul id="list">${items([1, 2])}</ul><script>
      onscroll = () => { onscroll = null; setTimeout(() => (list.innerHTML += '<li>3'), 1200) }</script>`,
    { results: LIST, pages: { scroll: true } },
    '1, 2, 3',
  ],
  'a pager that is drawn late, with disabled="false"': [
    ({ query: { p } }) =>
      p
        ? items([2])
        : `${items([1])}<p id="pager"></p><script>setTimeout(() => (pager.innerHTML = '<a href="?p=2" disabled="false">Next</a>'), 1200)</script>`,
    { results: LIST, pages: NEXT },
    '1, 2',
  ],
  'a Next link from a short answer to the unfiltered list': [
    ({ path, query }) =>
      path === '/'
        ? '<form action="/s"><input name="q"><button>Search</button></form>'
        : `${items(query.q ? ['a'] : ['x', 'y'])}<a href="/s?page=1">Next</a>`,
    { form: { fields: { q: 'a' } }, results: LIST, pages: NEXT },
    'a',
  ],
  'an app that fetches the next page ahead': [
    ({ path, query: { page } }) =>
      path === '/api'
        ? { json: [page] }
        : `<button id="next">Next</button><script>let page = 1; fetch('/api?page=1').then(() => fetch('/api?page=2'));
          next.onclick = () => (++page < 3 ? fetch('/api?page=3') : (next.disabled = true))</script>`,
    { results: { response: '/api', rows: '$[*]', fields: { id: '$' } }, pages: NEXT },
    '1, 2, 3',
  ],
  'an empty box for messages, and a first detail page that is out of order': [
    ({ path }, count) =>
      path === '/'
        ? `<p class="cut"></p>${items(['<a href="/d">1</a>'])}`
        : count === 1
          ? 'Back soon'
          : '<dl><dt>Fee<dd>5<dt>Town<dd>Rome</dl>',
    {
      results: { ...LIST, capped: '.cut' },
      detail: { link: 'a', fields: { fee: { label: 'Fee' }, town: { label: 'Town' } } },
    },
    '1 5 Rome',
  ],
};

for (const [name, [answer, template, expected]] of Object.entries(SITES)) {
  test(name, async ({ desk }) => {
    const site = await desk.site((request) =>
      request.path === '/robots.txt' ? undefined : answer(request, site.asked(request.path).length),
    );
    const { records, summary } = await desk.run(
      Object.assign({ start: `${site.url}/`, pace: { rate: 'unlimited', concurrency: 1 } }, template),
    );
    expect([summary.status, records.map((record) => Object.values(record).join(' ')).join(', ')]).toEqual([
      'complete',
      expected,
    ]);
  });
}

test('detail pages that no longer fit make the run unexpected, and not incomplete', async ({ desk }) => {
  const site = await desk.site(({ path }) => (path === '/' ? items(['<a href="/d">1</a>']) : '<p>Redesigned'));
  const detail = { link: 'a', fields: { fee: '.fee', town: '.town' } };
  const { summary } = await desk.run({
    start: `${site.url}/`,
    results: LIST,
    detail,
    pace: { rate: 'unlimited', retries: 0 },
  });
  expect(summary).toMatchObject({ status: 'unexpected', gaps: [], reason: expect.stringContaining('"fee" is empty') });
});
