import { expect, test } from '../support/harness.js';

const DESKS = ['North', 'South', 'East', 'West'];
const PACE = { rate: 'unlimited', retries: 0, concurrency: 1 };
const latin1 = (html, headers = {}) => ({
  headers: { 'content-type': 'text/html', ...headers },
  body: Buffer.from(html, 'latin1'),
});

test('a form that answers with a file gives its rows, however the file comes', async ({ desk }) => {
  const site = await desk.site(({ path, query }) => {
    if (path === '/')
      return `<form action="/export"><label>Desk <select name="desk"><option>${DESKS.join('<option>')}</select></label><button>Search</button></form>`;
    const name = new URLSearchParams(query).get('desk');
    if (name === 'West') return '<p>Nothing was found</p>';
    const body = name === 'East' ? 'No.,Owner\n' : `No.,Owner\n${name}1,Müller\n${name}2,"Smith, Ann"\n`;
    return { headers: { 'content-type': name === 'South' ? 'text/plain; charset=utf-8' : 'text/csv' }, body };
  });
  const { code, records, stderr } = await desk.run({
    start: site.url,
    form: { fields: { Desk: { each: 'option' } } },
    results: {
      export: 'submit',
      key: 'id',
      fields: { id: { column: 'No.' }, owner: { column: 'Owner' } },
      empty: 'text=Nothing was found',
    },
    pace: PACE,
  });
  expect(code, stderr).toBe(0);
  expect(records.map(({ id, owner }) => `${id} ${owner}`)).toEqual([
    'North1 Müller',
    'North2 Smith, Ann',
    'South1 Müller',
    'South2 Smith, Ann',
  ]);
});

test('an export that a script makes is read, and one that is capped is split', async ({ desk }) => {
  const site = await desk.site(({ path, query }) => {
    if (path === '/')
      return '<form action="/list"><label>From <input name="from"></label><label>To <input name="to"></label><button>Search</button></form>';
    const asked = new URLSearchParams(query);
    const ids = [1, 2, 3, 4, 5, 6, 7].filter(
      (id) => id >= Number(asked.get('from')) && id <= Number(asked.get('to') || 9),
    );
    const save = `Object.assign(document.createElement('a'), { download: 'a.csv', href: window.URL.createObjectURL(new Blob(['Lot\\n${ids.slice(0, 4).join('\\n')}'])) }).click()`;
    return `<p class="count">${ids.length} lots</p><button onclick="${save}">Export</button>`;
  });
  const { code, records, stderr } = await desk.run({
    start: site.url,
    form: { split: { range: ['From', 'To'], min: 1, max: 9, field: 'id' } },
    results: {
      export: 'text=Export',
      key: 'id',
      fields: { id: { column: 'Lot', type: 'number' } },
      total: '.count',
      cap: 4,
    },
    pace: PACE,
  });
  expect(code, stderr).toBe(0);
  expect(records.map(({ id }) => id)).toEqual([1, 2, 3, 4, 5, 6, 7]);
});

test('both engines read an undeclared encoding alike, and send a cookie that is not UTF-8 whole', async ({ desk }) => {
  const owners = ['Adler', 'Brandt', 'Claus', 'Dietz', 'Engel', 'Fuchs', 'Peña', 'Zander'];
  const site = await desk.site(({ path }) => {
    if (path === '/') return owners.map((_, at) => `<li><a href="/deed/${at}">${at}</a>`).join('');
    if (!path.startsWith('/deed/')) return undefined;
    const at = Number(path.at(-1));
    // The script has the browser take one page after plain HTTP has received the cookie.
    const script = at === 4 ? '<script src="/a.js"></script>' : '';
    const html = `<!--${'-'.repeat(1100)}--><meta charset="iso-8859-1"><dl><dt>Owner<dd>${owners[at]}</dl>`;
    return latin1(html + script, at === 3 ? { 'set-cookie': 'city=K\xF6ln; Path=/' } : {});
  });
  const { records, summary } = await desk.run({
    start: site.url,
    results: { rows: 'li', key: 'id', fields: { id: 'a' } },
    pages: 'none',
    detail: { link: 'a', fields: { owner: { label: 'Owner' } } },
    pace: PACE,
  });
  expect(records.map(({ owner }) => owner)).toEqual(owners);
  expect(summary.shortCuts['detail pages']).toMatch(/^HTTP took/);
  const later = [...site.asked('/a.js'), ...site.asked('/deed/7')];
  expect(new Set(later.map(({ headers }) => headers.cookie))).toEqual(new Set(['city=K\xF6ln']));
});

test('plain HTTP sends a form in its accept-charset', async ({ desk }) => {
  const site = await desk.site(({ path, url }) =>
    path === '/'
      ? '<form action="/list" accept-charset="gbk"><label>City <input name="q"></label><button>Search</button></form>'
      : `<li>${url.split('=')[1]?.replaceAll('%', 'x')}</li>`,
  );
  const { records, summary } = await desk.run({
    start: site.url,
    form: { fields: { City: ['a', 'b', 'c', '杭州'] } },
    results: { rows: 'li', key: 'sent', fields: { sent: {} } },
    pages: 'none',
    pace: PACE,
  });
  expect(records.map(({ sent }) => sent)).toEqual(['a', 'b', 'c', 'xBAxBCxD6xDD']);
  expect(summary.shortCuts.searches).toMatch(/^HTTP took/);
});

test('what a style sheet hides inside a closed panel stays out', async ({ desk }) => {
  const site = await desk.site(
    () => `<style>.tab-pane, .off { display: none }</style><div class="tab-pane"><table><tr><th>No.<th>Fee
      <tr><td>1<td><span class="off">0009</span>9<tr class="off"><td>2<td>5</table></div>`,
  );
  const fields = { id: { column: 'No.' }, fee: { column: 'Fee' } };
  const { records } = await desk.run({ start: site.url, results: { rows: 'tr', fields }, pages: 'none', pace: PACE });
  expect(records).toEqual([{ id: '1', fee: '9' }]);
});
