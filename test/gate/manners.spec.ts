import { rmSync } from 'node:fs';
import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

const robots = (body) => (request) => (request.path === '/robots.txt' ? { body } : undefined);

test('one budget covers tabs, redirects, data requests and several templates', async ({ desk }) => {
  const site = await startRegister(desk, {
    each: 2,
    intercept({ path, query }, usual) {
      if (path.startsWith('/firm/'))
        return query.moved
          ? `${usual}<script>fetch('/seen')</script>`
          : { status: 302, headers: { location: `${path}?moved=1` } };
    },
  });
  for (const name of ['a', 'b'])
    desk.write(`${name}.yaml`, JSON.stringify(site.template({ pace: { rate: '5/s', concurrency: 4 } })));
  expect((await desk.cli(['run', 'a.yaml', 'b.yaml', '--summary', 'summary.json'])).code).toBe(0);
  expect([desk.lines('out/a.jsonl'), desk.lines('out/b.jsonl')]).toEqual([site.records(), site.records()]);
  const paced = site.requests.filter(({ path }) => path !== '/favicon.ico');
  expect(JSON.parse(desk.read('summary.json'))).toMatchObject({
    status: 'complete',
    records: 8,
    requests: paced.length,
  });
  // A busy machine may bunch a few arrivals, and cannot make the whole any quicker.
  expect(paced.at(-1).at - paced[0].at).toBeGreaterThan((paced.length - 4) * 200);
  expect(paced[0].path).toBe('/robots.txt');
  expect(paced.every(({ headers }) => /deepcrawl\/\d/.test(headers['user-agent']))).toBe(true);
});

test('a search that robots.txt closes is not sent, and the message quotes the rule', async ({ desk }) => {
  const site = await startRegister(desk, { intercept: robots('User-agent: *\nDisallow: /list?') });
  const { code, stderr } = await desk.run(site.template());
  expect([code, site.asked('/list')]).toEqual([4, []]);
  expect(stderr).toMatch(/says "Disallow: \/list\?"[^]*`robots: ignore`/);
});

test('a detail page that robots.txt or the scope rules out is a gap, and is listed', async ({ desk }) => {
  const other = await desk.site(() => 'Elsewhere', { host: '127.0.0.2' });
  const site = await startRegister(desk, {
    intercept(request, usual) {
      if (request.path === '/firm/F1003') return { status: 302, headers: { location: `${other.url}/moved` } };
      if (request.path !== '/list') return robots('User-agent: *\nDisallow: /firm/F1000')(request);
      return usual
        .replace('/firm/F1001', `${other.url}/linked`)
        .replace('/firm/F1002', `file://${desk.path('site.yaml')}`);
    },
  });
  const { code, summary, records } = await desk.run(site.template({ headers: { 'X-Desk': 'ours' } }));
  expect([code, summary.gaps.length, summary.skipped.length]).toEqual([3, 4, 4]);
  expect(records.slice(4)).toEqual(site.records().slice(4));
  expect([other.requests, site.asked('/firm/F1000')]).toEqual([[], []]);
  expect(site.asked('/list').every(({ headers }) => headers['x-desk'] === 'ours')).toBe(true);
});

test('nothing is crawled while robots.txt answers 500', async ({ desk }) => {
  const site = await startRegister(desk, {
    intercept: ({ path }) => (path === '/robots.txt' ? { status: 500 } : undefined),
  });
  expect((await desk.run(site.template({ pace: { retries: 1 } }))).code).toBe(4);
  expect(site.requests.map(({ path }) => path)).toEqual(['/robots.txt', '/robots.txt']);
});

test('Retry-After pauses the host at no cost to the retries, and a wait of hours ends the run', async ({ desk }) => {
  const waits = new Map([
    ['/firm/F1002', '2'],
    ['/firm/F1005', '7200'],
  ]);
  const site = await startRegister(desk, {
    intercept({ path }) {
      const wait = waits.get(path);
      return waits.delete(path) ? { status: 429, headers: { 'retry-after': wait } } : undefined;
    },
  });
  const template = site.template({ pace: { concurrency: 1, retries: 0 } });
  const first = await desk.run(template);
  expect(first.summary).toMatchObject({ status: 'blocked', reason: expect.stringContaining('120 minutes') });
  expect(site.requests.at(-1).path).toBe('/firm/F1005');
  const [refused, again] = site.asked('/firm/F1002');
  expect(again.at - refused.at).toBeGreaterThan(1900);

  rmSync(desk.path('.deepcrawl/site/pauses.json'));
  const second = await desk.run(template);
  expect([second.records, second.summary.resumed]).toEqual([site.records(), true]);
});

test('a challenge stops the run, and a record about CAPTCHAs does not', async ({ desk }) => {
  const challenge = {
    status: 403,
    body: '<title>Just a moment...</title><form id="challenge-form">Checking your browser</form>',
  };
  let isGuarded = false;
  const site = await startRegister(desk, {
    each: 2,
    intercept: ({ path }) => (isGuarded && path === '/list' ? challenge : undefined),
  });
  site.firms[0].trade = 'Verify you are human: CAPTCHA makers';
  expect((await desk.run(site.template())).records).toEqual(site.records());

  [isGuarded, site.requests.length] = [true, 0];
  const { code, stderr } = await desk.run(site.template({ pace: { concurrency: 1 } }));
  expect([code, site.asked('/list').length]).toEqual([4, 1]);
  expect(stderr).toContain('solves no challenge');
});

test('one forbidden record is a gap, and a lasting 403 stops the host', async ({ desk }) => {
  let forbidden = /F1000/;
  const site = await startRegister(desk, {
    each: 6,
    intercept: ({ path }) => (forbidden.test(path) ? { status: 403, body: 'No' } : undefined),
  });
  const template = site.template({ pace: { concurrency: 1, retries: 0 } });
  expect((await desk.run(template)).summary).toMatchObject({
    status: 'incomplete',
    records: 12,
    gaps: [{ record: '["F1000"]' }],
  });

  [forbidden, site.requests.length] = [/firm/, 0];
  expect((await desk.run(template)).code).toBe(4);
  expect(site.asked('/firm').length).toBeLessThan(7);
});

test('a page cannot steer the tab to another host, nor send anything round the gate', async ({ desk }) => {
  const other = await desk.site(() => '<li><a>Stray</a>', { host: '127.0.0.2' });
  const tricks = `<link rel="prefetch" href="/closed/link"><object data="/closed/object"></object><iframe src="/closed/frame"></iframe><script src="/closed/data?callback=f"></script>
    <script type="speculationrules">{ "prefetch": [{ "urls": ["/closed/rules"] }], "prerender": [{ "urls": ["/closed/prerender"] }] }</script>
    <div><template shadowrootmode="closed"><script type="speculationrules">{ "prefetch": [{ "urls": ["/closed/shadow"] }] }</script></template></div>
    <script src="/closed/data?cb=show"></script>
    <script>navigator.sendBeacon('/closed/beacon'); new EventSource('/closed/events'); open('/closed/window'); setTimeout(() => {}, 900);
    new Worker(URL.createObjectURL(new Blob(['fetch(location.origin + "/closed/worker")'])))</script>`;
  const site = await startRegister(desk, {
    intercept(request, usual) {
      if (request.path !== '/list') return robots('User-agent: *\nDisallow: /closed')(request);
      return request.query.d === 'D1'
        ? usual.replace('href="/list', `href="${other.url}/list`) + tricks
        : `<script>location = '${other.url}'</script>`;
    },
  });
  const { summary } = await desk.run(site.template({ detail: undefined }));
  const outOfScope = { reason: expect.stringContaining('127.0.0.2 is out of scope') };
  expect(summary).toMatchObject({ status: 'incomplete', records: 2, gaps: [outOfScope, outOfScope] });
  expect([...other.requests, ...site.asked('/closed')].map(({ url }) => url)).toEqual([]);
});
