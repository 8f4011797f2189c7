import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

async function estimate(desk, template, ...args) {
  desk.write('site.yaml', JSON.stringify(template));
  const { code, stdout, stderr } = await desk.cli(['check', 'site.yaml', '--estimate', ...args]);
  expect(code, stderr).toBe(0);
  return args.includes('--json') ? JSON.parse(stdout) : stdout;
}

function expectNear(figure, truth) {
  expect(Math.abs(figure / truth - 1), `${figure} for ${truth}`).toBeLessThan(0.2);
}

/** 1,503 rows, ever more crowded along a range of 5,000, on a site that states no total and stops at 100. */
async function startNumbered(desk) {
  const rows = Array.from({ length: 1503 }, (_, id) => ({ id, n: Math.floor((id / 1503) ** 0.7 * 5000) }));
  const site = await desk.site(({ path, query }) => {
    if (path === '/')
      return '<form action="/list"><label>From <input name="a"></label><label>To <input name="b"></label><button>Search</button></form>';
    if (path !== '/list') return undefined;
    const hits = rows.filter(({ n }) => n >= Number(query.a) && n <= Number(query.b)).slice(0, 100);
    const from = Number(query.from ?? 0);
    const items = hits.slice(from, from + 20).map(({ id, n }) => `<li><b>${id}</b> <i>${n}</i>`);
    const next = `<a rel="next" href="/list?a=${query.a}&b=${query.b}&from=${from + 20}">Next</a>`;
    return `<ul>${items.join('')}</ul>${from + 20 < hits.length ? next : ''}`;
  });
  return (form) => ({
    start: `${site.url}/`,
    form,
    results: { rows: 'li', key: 'id', fields: { id: 'b', n: 'i' }, cap: 100 },
    pages: { next: 'a[rel=next]' },
    pace: { rate: 'unlimited' },
  });
}

test('an estimate samples across a list of options, and counts pages and details', async ({ desk }) => {
  const site = await startRegister(desk, { districts: 40, each: 50, pageSize: 10 });
  // The later districts have more firms, so the first few would mislead.
  site.firms = site.firms.filter(({ district }, at) => Math.floor(at / 40) < 10 + Number(district.slice(1)));
  const { records, requests, bound } = await estimate(desk, site.template(), '--json');
  expectNear(records, site.firms.length);
  expectNear(requests, site.firms.length * 1.1 + 60);
  expect(bound).toBeUndefined();
  expect(site.requests.length).toBeLessThan(45);
});

test('with no total, an estimate samples the windows of a range, and else is a lower bound', async ({ desk }) => {
  const template = await startNumbered(desk);
  const split = await estimate(desk, template({ split: [{ range: ['From', 'To'], min: 0, max: 4999 }] }), '--json');
  expectNear(split.records, 1503);
  expect(split.bound).toBeUndefined();

  const said = await estimate(desk, template({ fields: { From: '0', To: '4999' } }));
  expect(said).toMatch(/^site.yaml: at least 60 records, 5 requests/);
  expect(said).toContain('the true size is unknown');
});

test("an estimate's time follows Crawl-delay", async ({ desk }) => {
  const intercept = ({ path }) => (path === '/robots.txt' ? { body: 'User-agent: *\nCrawl-delay: 0.5' } : undefined);
  const site = await startRegister(desk, { districts: 1, each: 5000, intercept });
  const template = site.template({ detail: undefined, form: { fields: { District: 'D1' } } });
  const { requests, seconds } = await estimate(desk, template, '--json');
  expect(requests).toBe(2502);
  // A busy machine may be slower than the delay, and never faster.
  expect(seconds).toBeGreaterThanOrEqual(1251);
});
