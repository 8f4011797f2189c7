import { execFileSync } from 'node:child_process';
import { expect } from '../support/harness.js';
import { startRegister } from '../support/register.js';
import { test } from './viewer.js';

const HOSTILE = `"'><img src=x onerror=alert(1)><script>alert(2)</script>`;
const escaped = (text) => text.replaceAll('<', '&lt;');

const FORM = `<form action="/find"><label>Desk <select name="desk"><option>North<option>${escaped(HOSTILE)}</select></label>
  <button>Search</button></form>`;
const ROWS = `<table><tr><td>1<td>${escaped(HOSTILE)}<td>javascript:alert(3)<tr><td>2<td>${escaped(HOSTILE)}<td>javascript:alert(3)</table>`;

const templateFor = (site, more = {}) => ({
  start: site.url,
  form: { fields: { Desk: { each: 'option' } } },
  results: { rows: 'tr', key: 'id', fields: { id: 'td', note: 'td:nth-child(2)', url: 'td:nth-child(3)' } },
  pace: { rate: 'unlimited', retries: 0, concurrency: 1, timeout: '5s' },
  ...more,
});

const siteWith = (desk, second) =>
  desk.site(({ path, query }) =>
    path === '/' ? FORM : path !== '/find' ? undefined : query.desk === 'North' ? ROWS : second(),
  );

test("a gap is shown with its screenshot, the site's text stays text, and no secret is needed", async ({
  desk,
  view,
}) => {
  const site = await siteWith(desk, () => ({ status: 500, body: '<h1>Server error</h1>' }));
  const template = templateFor(site, { headers: { 'X-Key': '${env.KEY}' } });
  expect((await desk.run(template, { env: { KEY: 'open-sesame' } })).code).toBe(3);
  const asked = site.requests.length;
  expect(await desk.cli(['report', 'site.yaml'])).toMatchObject({ code: 0, stderr: 'Wrote out/site.html\n' });

  const page = await view('out/site.html');
  await expect(page.locator('h1')).toHaveText('incomplete 2 records; 1 gap');
  await expect(page.locator('section').first().locator('h3')).toHaveText(`Desk: ${HOSTILE}`);
  expect(await page.locator('img').evaluate((image) => image.naturalWidth)).toBeGreaterThan(100);
  await expect(page.locator('.field li')).toContainText([HOSTILE, 'javascript:alert(3)']);
  await expect(page.locator('script, [onerror], a:not([href^="http://127.0.0.1"])')).toHaveCount(0);
  await expect(page.locator('meta[http-equiv=Content-Security-Policy]')).toHaveAttribute(
    'content',
    /^default-src 'none'/,
  );
  expect(page.requested).toEqual([]);
  expect(site.requests).toHaveLength(asked);
});

test("a change links to its record's page, and a field that was only edited in the template is no change", async ({
  desk,
  view,
}) => {
  const site = await startRegister(desk, { districts: 1, each: 2 });
  await desk.run(site.template());
  site.firms = [
    { ...site.firms[0], name: escaped(HOSTILE) },
    { ...site.firms[1], id: 'F2000' },
  ];
  await desk.run(site.template({ detail: { link: 'a', fields: { trade: { label: 'Trade', regex: '^.' } } } }));
  await desk.cli(['report', 'site.yaml']);
  const changes = (await view('out/site.html')).locator('section').first();
  await expect(changes.locator('table').first().locator('td')).toHaveText(['F1000', 'name', 'Firm 0', HOSTILE]);
  const links = await changes.locator('a').evaluateAll((all) => all.map(({ href }) => href));
  expect(links).toEqual(['F1000', 'F2000', 'F1001'].map((id) => `${site.url}/firm/${id}`));
});

test('a blocked run says why and where it stopped', async ({ desk, view }) => {
  const site = await siteWith(desk, () => '<h1>Go away</h1>');
  const { code, summary } = await desk.run(templateFor(site, { blocked: 'text=Go away' }));
  expect(code).toBe(4);
  await desk.cli(['report', 'site.yaml', '--out', 'report.html']);
  const page = await view('report.html');
  await expect(page.locator('.status')).toHaveText('blocked');
  await expect(page.locator('header pre')).toHaveText(summary.reason);
  await expect(page.locator('#gaps h2')).toHaveText('Where it stopped');
  await expect(page.locator('#gaps img')).toBeVisible();
});

test('a link crawl lists dead links, redirects and search forms', async ({ desk, view }) => {
  const search = "/it's/$(id)/search";
  const pages = {
    '/': `<a href="/gone">Gone</a> <a href="/old">Old</a> <a href="${search}">Search</a>`,
    '/old': { status: 301, headers: { location: '/new' } },
    '/new': '<a href="/gone">Gone</a>',
    [search]: '<form role="search" action="/find"><input type="search" name="q"><button>Search</button></form>',
  };
  const site = await desk.site(({ path }) => pages[path]);
  await desk.run({ start: site.url, crawl: { sitemaps: false }, pace: { rate: 'unlimited' } });
  await desk.cli(['report', 'site.yaml']);
  const page = await view('out/site.html');
  const cells = (title) => page.locator(`h3:text("${title}") + table td`);
  await expect(cells('Dead links')).toHaveText([`${site.url}/gone`, '404', `${site.url}/${site.url}/new`]);
  await expect(cells('Redirects')).toHaveText([`${site.url}/old`, `${site.url}/new`]);
  const command = await page.locator('.command').textContent();
  const words = execFileSync('sh', ['-c', `deepcrawl() { printf '%s\\n' "$@"; }; ${command}`], { encoding: 'utf8' });
  expect(words).toBe(`init\n${site.url}${search}\n`);
});

test('it refuses a state with no run, and a file that is no page', async ({ desk }) => {
  desk.write('site.yaml', JSON.stringify(templateFor({ url: 'https://example.org/' })));
  expect(await desk.cli(['report', 'site.yaml'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Run it first'),
  });
  const refused = await desk.cli(['report', 'site.yaml', '--out', 'data.csv']);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('must end in .html') });
});
