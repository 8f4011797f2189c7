import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

const ONE_AT_A_TIME = { pace: { concurrency: 1 } };
const isDetail = ({ path }) => path.startsWith('/firm/');
const TAKEN = expect.stringMatching(/^HTTP took/);

test('proven steps go by HTTP with the cookies, and nothing is asked twice', async ({ desk }) => {
  const site = await startRegister(desk, {
    districts: 6,
    intercept({ path, headers, res }, usual) {
      const turn = Number(/turn=(\d+)/.exec(headers.cookie)?.[1] ?? 0);
      if (!usual) return undefined;
      if (path !== '/' && turn !== site.turn) return 'The session has expired';
      res.setHeader('set-cookie', `turn=${(site.turn = turn + 1)}; Path=/`);
    },
  });
  const { records, summary } = await desk.run(site.template(ONE_AT_A_TIME));
  expect(records).toEqual(site.records());
  expect(summary.shortCuts).toEqual({ searches: TAKEN, 'next pages': TAKEN, 'detail pages': TAKEN });
  expect([site.asked('/firm').length, site.asked('/list').length - summary.audits]).toEqual([24, 12]);
});

test('a long list is taken over although its search had to be asked again', async ({ desk }) => {
  const site = await startRegister(desk, {
    districts: 1,
    each: 16,
    intercept: ({ path }, usual) => (path === '/list' ? site.form + usual : undefined),
  });
  const { records, summary } = await desk.run(site.template({ ...ONE_AT_A_TIME, detail: [] }));
  expect(records).toHaveLength(16);
  // The form comes back blank, which is doubted once.
  expect(site.asked('/list').filter(({ query }) => query.d === 'D1' && !query.from)).toHaveLength(2);
  expect(summary.shortCuts['next pages']).toEqual(TAKEN);
});

test('a new session skips the browser only on a site that sets no cookie', async ({ desk }) => {
  const asksForScript = async (start) => {
    const site = await startRegister(desk, {
      districts: 1,
      each: 6,
      pageSize: 6,
      intercept({ path }, usual) {
        if (path === '/site.js') return { headers: { 'content-type': 'text/javascript' }, body: '' };
        return usual && usual + (path === '/' ? start : '<script src="/site.js"></script>');
      },
    });
    expect((await desk.run(site.template())).records).toEqual(site.records());
    // The third record is read in a new session, and only a browser asks for its script.
    return site.asked('/site.js').some(({ headers }) => headers.referer.endsWith('F1002'));
  };
  expect([await asksForScript(''), await asksForScript(`<script>document.cookie = 'a=1'</script>`)]).toEqual([
    false,
    true,
  ]);
});

test('a page with a script or markup of its own is drawn by the browser, from the reply in hand', async ({ desk }) => {
  const shared = `<style>.old { display: none }</style><script>for (const dd of document.querySelectorAll('[data-now]')) dd.textContent = dd.dataset.now</script>`;
  const site = await startRegister(desk, {
    districts: 1,
    each: 12,
    pageSize: 12,
    intercept(request, usual) {
      if (!isDetail(request)) return undefined;
      if (request.path.endsWith('6'))
        return `<dl><dt>Trade<dd>Wrong</dl>${shared}<script>document.querySelector('dd').textContent = 'Bakery'</script>`;
      if (request.path.endsWith('7')) return usual.replace('<dd>Joinery', '<dd data-now="Joinery">Wrong') + shared;
      return usual.replace('</dl>', request.path.endsWith('8') ? '<s class="old">Wrong</s></dl>' : '</dl>') + shared;
    },
  });
  const { records, summary } = await desk.run(site.template());
  expect([records, summary.shortCuts['detail pages'], site.asked('/firm').length]).toEqual([site.records(), TAKEN, 12]);
});

test('a spot check that fails has the work redone in the browser', async ({ desk }) => {
  const script = `<script>document.querySelector('dd').textContent = document.querySelector('dd').textContent.replace('!', '')</script>`;
  const site = await startRegister(desk, {
    districts: 1,
    each: 56,
    pageSize: 56,
    intercept: (request, usual) =>
      isDetail(request)
        ? usual.replace('</dl>', request.path > '/firm/F1009' ? '!</dl>' : '</dl>') + script
        : undefined,
  });
  const { records, summary } = await desk.run(site.template());
  expect([records, summary.shortCuts.all]).toEqual([site.records(), expect.stringContaining('a spot check caught')]);
});

test('a POST form with a one-time token, and its postbacks, are taken over', async ({ desk }) => {
  let token = 0;
  const site = await desk.site(({ path, method, query }) => {
    if (path !== '/') return undefined;
    if (method === 'POST' && query.state !== String(token)) return 'Expired';
    const page = Number(query.__EVENTARGUMENT || 1);
    const list = query.q
      ? `<li>${query.q}-${page}</li>${page < 2 ? `<a href="javascript:__doPostBack('grid','2')">Next</a>` : ''}`
      : '';
    return `<form method="post"><input type="hidden" name="state" value="${++token}"><input type="hidden" name="__EVENTTARGET"><input type="hidden" name="__EVENTARGUMENT">
      <input name="q" value="${query.q ?? ''}"><button name="go" value="1">Search</button>${list}</form>
      <script>function __doPostBack(a, b) { const [form] = document.forms; form.__EVENTTARGET.value = a; form.__EVENTARGUMENT.value = b; form.submit() }</script>`;
  });
  const words = ['a b', 'c+d', 'é', '王', 'x=y'];
  const { records, summary } = await desk.run({
    start: `${site.url}/`,
    form: { fields: { q: words } },
    results: { rows: 'li', fields: { id: {} } },
    pages: { next: 'text=Next' },
    pace: { rate: 'unlimited', concurrency: 1 },
  });
  expect(new Set(records.map(({ id }) => id))).toEqual(new Set(words.flatMap((word) => [`${word}-1`, `${word}-2`])));
  expect(summary.shortCuts).toEqual({ searches: TAKEN, 'next pages': TAKEN });
});

for (const { kind, signature, verdict } of [
  { kind: 'plain', signature: () => 'v1', verdict: TAKEN },
  {
    kind: 'signed',
    signature: (q) => `${q.length * 7}-${q.charCodeAt(0)}`,
    verdict: expect.stringContaining('works out part of its request itself'),
  },
]) {
  test(`${kind} JSON requests give the browser's records`, async ({ desk }) => {
    const app = `<input id="q"><button onclick="load(1)">Search</button><button id="next">Next</button><script>
      async function load(page) {
        await (await fetch('/api', { method: 'POST', body: JSON.stringify({ q: q.value, page, sign: (${String(signature)})(q.value) }) })).json();
        next.onclick = () => load(page + 1);
      }</script>`;
    const site = await desk.site(({ path, body }) => {
      if (path !== '/api') return path === '/' ? app : undefined;
      const { q, page, sign } = JSON.parse(body);
      return {
        json:
          sign === signature(q) && q !== 'none'
            ? { total: 3, items: page <= 3 ? [`${q}${page}`] : [] }
            : { total: 0, items: [] },
      };
    });
    const words = ['a', 'b', 'c', 'd', 'e', 'none', 'f'];
    const { records, summary } = await desk.run({
      start: `${site.url}/`,
      form: { fields: { q: words } },
      results: { response: '/api', rows: '$.items[*]', total: '$.total', fields: { id: '$' } },
      pages: { next: '#next' },
      pace: { rate: 'unlimited', concurrency: 1 },
    });
    expect(records.map(({ id }) => id)).toEqual(
      words.filter((word) => word !== 'none').flatMap((word) => [1, 2, 3].map((page) => word + page)),
    );
    expect(summary.shortCuts['JSON searches']).toEqual(verdict);
  });
}
