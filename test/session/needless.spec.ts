import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

/** The fastest pace at which plain HTTP takes over nothing. */
const SLOW = { pace: { rate: '5/s', concurrency: 1 } };
const ONE_LIST = { districts: 1, each: 12, pageSize: 12 };
const ask = (address, then = '() => {}') => `<script>fetch(${address}).then((r) => r.json()).then(${then})</script>`;
const MENU = `<nav></nav>${ask(`'/menu?_=' + Date.now()`, `({ text }) => (document.querySelector('nav').textContent = text)`)}`;
const AMEND = `({ trade }) => trade && (document.querySelector('dd').textContent = trade)`;

/** A register whose detail pages end in `extra`. `answer` serves the rest, and `edit` may change a page. */
function chattyRegister(desk, shape, extra, answer, edit = (path, page) => page) {
  return startRegister(desk, {
    ...shape,
    intercept(request, usual) {
      if (request.path.startsWith('/firm/')) return edit(request.path, usual) + extra;
      return request.path === '/menu' ? { json: { text: 'Home' } } : answer(request);
    },
  });
}

test('a menu, a frame and an unread counter are left out, unless the browser is chosen', async ({ desk }) => {
  const extra = `${MENU}<iframe src="/banner"></iframe><script>fetch('/hit?page=' + location.pathname)</script>`;
  const site = await chattyRegister(desk, { ...ONE_LIST, each: 6 }, extra, ({ path }) =>
    ['/banner', '/hit'].includes(path) ? 'Welcome' : undefined,
  );
  const counts = () => ['/firm', '/menu', '/banner', '/hit'].map((path) => site.asked(path).length);
  const { records, summary } = await desk.run(site.template(SLOW));
  expect(records).toEqual(site.records());
  expect(summary.shortCuts['requests of detail pages']).toMatch(/^left out 9, .*\/menu/);
  expect(counts()).toEqual([6, 3, 3, 3]);

  site.requests.length = 0;
  await desk.run(site.template(), { args: ['--engine', 'browser'] });
  expect(counts()).toEqual([6, 6, 6, 6]);
});

test('a field that is added later is not read from a reply that only stood in', async ({ desk }) => {
  const site = await chattyRegister(desk, { ...ONE_LIST, each: 5 }, MENU, () => undefined);
  await desk.run(site.template(SLOW));
  const withField = (more) =>
    site.template({ ...SLOW, detail: { link: 'a', fields: { trade: { label: 'Trade' }, more } } });
  const offline = { args: ['--offline'] };
  expect((await desk.run(withField('h1'), offline)).code).toBe(0);
  const { summary } = await desk.run(withField('nav'), offline);
  expect([summary.status, summary.gaps.length]).toEqual(['incomplete', 2]);
});

test('the pages of results do without their menu, and keep the request for a token', async ({ desk }) => {
  let token = 1000;
  const keep = `({ token }) => { document.querySelector('nav').after('Signed in'); document.cookie = 'token=' + token }`;
  const site = await startRegister(desk, {
    ...ONE_LIST,
    pageSize: 2,
    intercept({ path, query, headers }, usual) {
      if (path === '/menu') return { json: { text: 'Home' } };
      if (path === '/token') return { json: { token: ++token } };
      if (path !== '/list') return undefined;
      return query.from && headers.cookie !== `token=${token}` ? 'Expired' : usual + MENU + ask(`'/token'`, keep);
    },
  });
  const { records } = await desk.run(site.template({ ...SLOW, detail: [] }));
  expect(records).toHaveLength(12);
  // Three pages prove it, and the audit's page is the first with no rows.
  expect([site.asked('/menu').length, site.asked('/token').length]).toEqual([4, site.asked('/list').length]);
});

for (const rate of ['5/s', 'unlimited']) {
  test(`at ${rate}, a request that amends one record in many is always made`, async ({ desk }) => {
    const extra = MENU + ask(`'/amend?of=' + location.pathname`, AMEND);
    const site = await chattyRegister(desk, ONE_LIST, extra, ({ path, query }) =>
      path === '/amend' ? { json: query.of.endsWith('F1010') ? { trade: 'Tannery' } : {} } : undefined,
    );
    const { records } = await desk.run(site.template({ pace: { rate, concurrency: 1 } }));
    site.firms[10].trade = 'Tannery';
    expect(records).toEqual(site.records());
    expect(site.asked('/menu').length).toBeLessThan(7);
  });
}

test('a request is made if a later page reads its reply, or if its reply does nothing', async ({ desk }) => {
  const late = `<script>const sent = fetch('/late?of=' + location.pathname);
    if (location.pathname.endsWith('8')) sent.then((r) => r.json()).then(${AMEND})</script>`;
  const site = await chattyRegister(desk, ONE_LIST, late, ({ path }) =>
    path === '/late' ? { json: { trade: site.asked('/late').at(-1).query.of } } : undefined,
  );
  const first = await desk.run(site.template(SLOW));
  site.firms[8].trade = '/firm/F1008';
  expect(first.records).toEqual(site.records());
  expect(site.asked('/late').length).toBeLessThan(12);

  const other = await chattyRegister(desk, { ...ONE_LIST, each: 7 }, ask(`'/notes'`, AMEND), ({ path, headers }) =>
    path === '/notes' ? { json: headers.referer.endsWith('F1006') ? { trade: 'Tannery' } : {} } : undefined,
  );
  const second = await desk.run(other.template(SLOW));
  other.firms[6].trade = 'Tannery';
  expect(second.records).toEqual(other.records());
});

test('a new blank has the page drawn with all its requests, and what they fill in has the run redone', async ({
  desk,
}) => {
  const box = `<p></p>${ask(`'/box'`, `(box) => { document.querySelector('p').textContent = 'Welcome'; (${AMEND})(box) }`)}`;
  const isOdd = (address) => address.endsWith('F1005');
  const site = await chattyRegister(
    desk,
    { ...ONE_LIST, each: 6 },
    box,
    ({ path, headers }) => (path === '/box' ? { json: isOdd(headers.referer) ? { trade: 'Foundry' } : {} } : undefined),
    (path, page) => (isOdd(path) ? page.replace('Foundry', '') : page),
  );
  const { records, summary } = await desk.run(site.template(SLOW));
  expect([records, summary.shortCuts.all]).toEqual([site.records(), expect.stringContaining('a spot check caught')]);
});
