import { expect, ON_A_DISPLAY, test } from '../support/harness.js';
import { PERMITS } from './portals.js';

const ENV = { SITE_USER: 'annika', SITE_PASSWORD: 'correct-horse-7' };
const SOME = PERMITS.slice(0, 12);
const table = (rows) =>
  `<table><tr><th>Permit</th><th>Owner</th><th>Fee</th></tr>${rows.map(({ id, owner, fee }) => `<tr><td>${id}</td><td>${owner}</td><td>${fee}</td></tr>`).join('')}</table>`;
const signInForm = (action) =>
  `<form method="post" action="${action}"><label>Server <input name="s"></label><label>User <input name="u"></label>
  <label>Password <input type="password" name="p"></label><button>Sign in</button></form>`;

async function draft(desk, { url }, args = [], env = {}) {
  const ended = await desk.cli(['init', url, '--out', 'site.yaml', '--rate', 'unlimited', '--force', ...args], { env });
  return { ...ended, template: desk.read('site.yaml') };
}

test('signs in through a form that comes with status 403, and sends a wrong password once', async ({ desk }) => {
  const site = await desk.site(({ path, headers, body }) => {
    if (/robots|favicon/.test(path)) return undefined;
    const sent = new URLSearchParams(String(body));
    if (path === '/in' && sent.get('u') === ENV.SITE_USER && sent.get('p') === ENV.SITE_PASSWORD)
      return { status: 303, headers: { location: '/', 'set-cookie': 'in=1' } };
    return headers.cookie ? `<a href="/logout">Leave</a>${table(SOME)}` : { status: 403, body: signInForm('/in') };
  });
  const refused = await draft(desk, site, [], { ...ENV, SITE_PASSWORD: 'wrong-horse-8' });
  expect([refused.code, site.asked('/in').length]).toEqual([4, 1]);

  const { code, stdout, stderr, template } = await draft(desk, site, [], ENV);
  expect(code, stderr).toBe(0);
  expect(stdout).toContain('P-1000');
  expect(template).toContain('User: "${env.SITE_USER}"');
  expect(template).toContain('a[href*="logout"]');
  expect(template + stderr).not.toContain(ENV.SITE_PASSWORD);
  expect(site.asked('/logout')).toEqual([]);
});

test('keeps a sign-in that was made in a window, for the draft and for its run', async ({ desk }) => {
  const person = '<script>setTimeout(() => document.forms[0].submit(), 300)</script>';
  const site = await desk.site(({ path, headers }) => {
    if (path === '/in') return { status: 303, headers: { location: '/', 'set-cookie': 'in=1' } };
    if (path !== '/') return undefined;
    return headers.cookie ? `<a href="/bye">Sign out</a>${table(SOME)}` : signInForm('/in') + person;
  });
  const args = ['init', site.url, '--out', 'site.yaml', '--rate', 'unlimited', '--login'];
  const { code, stderr } = await desk.cli(args, ON_A_DISPLAY);
  expect(code, stderr).toBe(0);
  const run = await desk.run(desk.read('site.yaml'));
  expect([run.code, run.records.length, site.asked('/in').length]).toEqual([0, SOME.length, 1]);
});

test('gives the password to no other site than the one named', async ({ desk }) => {
  const other = await desk.site(() => '<p>Thank you</p>');
  const site = await desk.site(() => signInForm(`${other.url}/in`));
  const { code, stderr } = await draft(desk, site, [], ENV);
  expect([code, other.requests]).toEqual([5, []]);
  expect(stderr).toContain('which is not the site that was named');
});

test("reads the site's export, under --robots ignore", async ({ desk }) => {
  const site = await desk.site(({ path, query }) => {
    if (path === '/robots.txt') return { body: 'User-agent: *\nDisallow: /' };
    if (path === '/all.csv') {
      const lines = PERMITS.map(({ id, owner, fee, town }) => [id, owner, fee, town].join());
      return { headers: { 'content-type': 'text/csv' }, body: `Permit no,Owner,Fee,Town\n${lines.join('\n')}\n` };
    }
    const at = Number(new URLSearchParams(query).get('page') ?? 1);
    const next = at < 2 ? '<a href="/?page=2">Next</a>' : '';
    return `<p class="count">60 results</p><a href="/all.csv">Export to CSV</a>${table(PERMITS.slice(at * 30 - 30, at * 30))}${next}`;
  });
  const { code, stdout, stderr, template } = await draft(desk, site, ['--robots', 'ignore']);
  expect(code, stderr).toBe(0);
  for (const part of ['robots: ignore', `export: 'text="Export to CSV"'`, 'key: permit_no'])
    expect(template).toContain(part);
  expect(stdout).toContain('Bath');
});

test('narrows a list that is cut short by its filter links', async ({ desk }) => {
  const site = await desk.site(({ path, query }) => {
    if (path !== '/') return undefined;
    const county = new URLSearchParams(query).get('county');
    const hits = PERMITS.filter((permit) => !county || permit.county === county);
    const links = ['Avon', 'Devon', 'Kent'].map((name) => `<li><a href="/?county=${name}">${name}</a></li>`);
    return `<aside><h3>County</h3><ul>${links.join('')}</ul></aside><p class="count">${hits.length} results</p>${table(hits.slice(0, 25))}`;
  });
  const { code, stderr, template } = await draft(desk, site);
  expect(code, stderr).toBe(0);
  const run = await desk.run(template);
  expect([run.code, run.records.length], template).toEqual([0, PERMITS.length]);
});

test('says why a trial query ended, and does not wait for it twice', async ({ desk }) => {
  const site = await desk.site(({ path }) =>
    path === '/list'
      ? new Promise(() => undefined)
      : '<form action="/list"><select name="t"><option>All</option></select><button>Search</button></form>',
  );
  const { code, stderr } = await draft(desk, site, ['--timeout', '3s']);
  expect([code, site.asked('/list').length]).toEqual([5, 1]);
  expect(stderr).toContain('within 3 s; a slow site needs --timeout');
});

test('opens a scripted drop-down for its options, and splits by one box for both dates', async ({ desk }) => {
  const form = `<form action="/list"><span id="caption">Type</span> <input type="hidden" name="kind" id="kind">
    <div role="combobox" tabindex="0" aria-labelledby="caption" onclick="types.hidden = false">Choose</div>
    <ul id="types" role="listbox" hidden
      onclick="kind.value = this.previousElementSibling.textContent = event.target.textContent; this.hidden = true">
      <li role="option">Building</li><li role="option">Demolition</li><li role="option">Signage</li></ul>
    <label>Date issued <input name="dates" placeholder="yyyy-mm-dd ~ yyyy-mm-dd"></label><button>Search</button></form>`;
  const site = await desk.site(({ path, query }) => {
    if (path !== '/list') return path === '/' ? form : undefined;
    const asked = new URLSearchParams(query);
    if (!asked.get('kind')) return '<p>Please choose a type.</p>';
    const [from, to] = (asked.get('dates') || '0 ~ 9').split(' ~ ');
    const hits = PERMITS.filter(({ type, issued }) => type === asked.get('kind') && issued >= from && issued <= to);
    const rows = hits.slice(0, 15).map(({ id, owner, issued }) => `<tr><td>${id}<td>${owner}<td>${issued}`);
    const list = `<p>${hits.length} results</p><p>At most 15 results are shown.</p><table><tr><th>Permit<th>Owner<th>Issued${rows.join('')}</table>`;
    return hits.length > 0 ? list : '<p>No permits found.</p>';
  });
  const { code, stderr, template } = await draft(desk, site);
  expect(code, stderr).toBe(0);
  expect(template).toContain('Type: { each: option }');
  expect(template).toContain('range: Date issued, pattern: "{from} ~ {to}"');
});

test('reads the list that the page opens with, where robots.txt rules out its filter', async ({ desk }) => {
  const form = `<form action="/filtered" id="query_form"><fieldset><legend onclick="this.nextSibling.hidden = true">Filters</legend><div>
    <label>Status <select name="status"><option>any</option><option>open</option><option>closed</option></select></label>
    <label>Words <input name="words"></label></div></fieldset><a href="#" onclick="document.forms[0].submit()">Apply</a></form>`;
  const site = await desk.site(({ path }) =>
    path === '/robots.txt' ? { body: 'User-agent: *\nDisallow: /filtered' } : form + table(SOME),
  );
  const { code, stdout, stderr } = await draft(desk, site);
  expect([code, site.asked('/filtered')], stderr).toEqual([0, []]);
  expect(stderr).toContain('reads only the list that the page opens with');
  expect(stdout).toContain('P-1000');
});
