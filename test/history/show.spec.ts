import { show } from '../../src/index.js';
import { ERROR, plain, startCourt } from '../mirror/court.js';
import { test } from '../report/viewer.js';
import { expect } from '../support/harness.js';
import { workbook } from '../support/workbook.js';

const cli = (desk, ...args) => desk.cli(['show', 'site.yaml', ...args]);
const versionsOf = async (desk, key, options = {}) =>
  (await show(desk.path('site.yaml'), key, { state: desk.path('.deepcrawl'), ...options })).versions;
const dayOf = (time) => Math.round((Date.parse(time) - Date.now()) / 86_400_000) + 0;
const list = (url, results, more = {}) => ({
  start: url,
  results,
  pages: 'none',
  pace: { rate: 'unlimited' },
  ...more,
});

test('a record that changes, goes and returns has a version and a page for each state', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 4 });
  const [first] = site.cases;
  const night = (day, archive = 'all') => site.run(site.template({ archive }), plain(desk, [], day));
  await night(0);
  first.judge = 'Okafor \u009B2J';
  await night(1);
  site.cases.shift();
  await night(2);
  site.cases.push({ ...first, judge: 'Silva' });
  await night(3);

  const { stdout } = await cli(desk, first.id, '--json', '--page', 'old.html', '--page-version', '1');
  const { versions } = JSON.parse(stdout);
  expect(versions.map(({ change, fields, fetchedAt }) => [change, fields.judge, dayOf(fetchedAt)])).toEqual([
    ['added', 'Abara', 0],
    ['changed', first.judge, 1],
    ['returned', 'Silva', 3],
  ]);
  expect(versions.map(({ removedAt }) => removedAt && dayOf(removedAt))).toEqual([undefined, 2, undefined]);
  expect(versions[0].url).toBe(`${site.url}/case/${first.id}`);
  expect(desk.read('old.html')).toContain('Abara');
  const told = (await cli(desk, first.id, '--page', 'new.html')).stdout;
  expect(told).toMatch(/\* judge: Okafor .2J\n +was: Abara\n\nRemoved .*\n\nVersion 3: returned/);
  expect(stdout + told).not.toContain('\u009B');
  expect(desk.read('new.html')).toContain('Silva');

  const pageOf = (pageVersion) => versionsOf(desk, first.id, { page: desk.path('page.html'), pageVersion });
  await expect(pageOf(4)).rejects.toThrow('the record has 3 versions');
  await night(4, 'latest');
  await expect(pageOf(2)).rejects.toThrow(/version 2 is not stored.*archive: all/);
  expect(desk.read('page.html')).toBeUndefined();
});

test('what only a run with gaps or an unfinished run holds is marked', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 4 });
  const [whole, flawed] = site.cases;
  site.intercept = ({ found }) => (found === flawed ? ERROR : undefined);
  expect((await site.run(site.template(), plain(desk))).code).toBe(3);
  expect(await versionsOf(desk, whole.id)).toMatchObject([{ unconfirmed: 'incomplete', fields: { judge: 'Abara' } }]);
  expect((await cli(desk, flawed.id)).stdout).toMatch(/Not in the history: .* incomplete .*\n {2}Gap: .*500/);

  site.intercept = undefined;
  await site.run(site.template(), plain(desk));
  whole.judge = 'Silva';
  site.intercept = ({ query }) => (query.c === 'Elm' ? false : undefined);
  const running = desk.startRun(site.template(), plain(desk));
  await expect
    .poll(
      async () => (await versionsOf(desk, whole.id)).map(({ fields, unconfirmed }) => [fields.judge, unconfirmed]),
      {
        timeout: 30_000,
      },
    )
    .toEqual([
      ['Abara', undefined],
      ['Silva', 'unfinished'],
    ]);
  running.child.kill('SIGKILL');
});

test('a key is found as people type it', async ({ desk }) => {
  const rows = ['Ash Vale<td>1,204<td>007', 'Elm<td>7<td>012', 'Elm<td>8<td>12'];
  const site = await desk.site(() => `<table><tr><th>County<th>No<th>Code<tr><td>${rows.join('<tr><td>')}</table>`);
  const fields = { county: { column: 'County' }, no: { column: 'No', type: 'number' }, code: { column: 'Code' } };
  const keyed = (name, key) => desk.run(list(site.url, { rows: 'tr', key, fields }, { name }), plain(desk));
  const codeOf = async (key) => (await versionsOf(desk, key))[0].fields.code;

  await keyed('two', ['county', 'no']);
  expect(await codeOf(['ash vale', '1,204'])).toBe('007');
  expect(await codeOf(['Ash Vale', 1204])).toBe('007');
  expect((await cli(desk, 'Elm', '007')).stdout).toContain('code: 012');
  await expect(codeOf('Elm')).rejects.toThrow('is county, no, so give 2 values');
  await expect(codeOf(['Elms', '8'])).rejects.toThrow('Did you mean "Elm 8"?');

  await keyed('one', 'code');
  expect([await codeOf('7'), await codeOf('12')]).toEqual(['007', '12']);
  expect((await cli(desk, '012')).stdout).toContain('code: 012');
  await expect(codeOf('0012')).rejects.toThrow('may be "012" or "12"');

  await keyed('none', undefined);
  expect(await cli(desk, '7')).toMatchObject({ code: 2, stderr: expect.stringContaining('has no `key`') });
});

test('a crawled page is found by its address, and lastSeen stays if it was not asked for', async ({ desk }) => {
  const site = await desk.site(({ path }) => ({ '/': '<a href="/a">A</a>', '/a': '<h1>Minutes</h1>' })[path]);
  const template = { start: `${site.url}/`, crawl: { revisit: 'adaptive' }, pace: { rate: 'unlimited' } };
  await desk.run(template, plain(desk));
  for (const typed of [`${site.url}/a?utm_source=mail#top`, `${site.url.replace('http://', '')}/a/`])
    expect(await versionsOf(desk, typed, { page: desk.path('a.html') })).toMatchObject([{ url: `${site.url}/a` }]);
  expect(desk.read('a.html')).toContain('<h1>Minutes</h1>');

  const lastSeen = async () => {
    await desk.cli(['export', 'site.yaml', '--all', '--out', 'all.jsonl']);
    return desk.lines('all.jsonl').map((row) => row.lastSeen);
  };
  const before = await lastSeen();
  const onePage = { ...template, crawl: { revisit: 'adaptive', maxPages: 1 } };
  expect((await desk.run(onePage, plain(desk, [], 1))).records).toHaveLength(2);
  const hasMoved = (await lastSeen()).map((time, at) => time !== before[at]);
  expect(hasMoved.toSorted((a, b) => a - b)).toEqual([false, true]);
  expect(hasMoved[1]).toBe(site.asked('/a').length > 1);
});

test('the stored page runs no script and requests nothing, even without its policy', async ({ desk, view }) => {
  const other = await desk.site(() => 'Other');
  const at = other.url;
  const page = `<meta http-equiv="refresh" content="0;url=${at}/refresh"><base href="${at}/">
    <link rel="preconnect" href="${at}"><link rel="stylesheet" href="${at}/a.css"><style>@import "${at}/b.css";</style>
    <body class="docket" background="${at}/body" onload="window.ran = true">
    <script>window.ran = true</script><script src="${at}/a.js"></script>
    <table background="${at}/table"><tr class="case" data-no="7"><td id="judge" style="background: url(${at}/cell)">&lt;b>Abara</table>
    <img src="${at}/img" srcset="${at}/set 1x" onerror="window.ran = true"><input type="image" src="${at}/input">
    <video poster="${at}/poster" src="${at}/video"></video><object data="${at}/object"></object><embed src="${at}/embed">
    <iframe src="${at}/frame"></iframe><svg onload="window.ran = true"><image href="${at}/svg"/></svg>
    <noscript><img src="${at}/noscript"></noscript><a href="${at}/link" ping="${at}/ping">Next</a>`;
  const site = await desk.site(({ path }) => (path === '/' ? '<p><a href="/case">7</a></p>' : page));
  const results = { rows: 'p', key: 'no', fields: { no: 'a' } };
  const run = await desk.run(
    list(site.url, results, { detail: { link: 'a', fields: { judge: '#judge' } } }),
    plain(desk),
  );
  expect(run.code, run.stderr).toBe(0);
  await cli(desk, '7', '--page', 'page.html');
  const bare = desk.read('page.html').replace(/<meta http-equiv="Content-Security-Policy".*/, '');
  expect(bare).not.toBe(desk.read('page.html'));
  expect(bare).not.toMatch(/<link|http-equiv/);
  desk.write('bare.html', bare);

  const before = site.requests.length;
  for (const file of ['page.html', 'bare.html']) {
    const tab = await view(file);
    await tab.getByText('Next').click();
    await expect(tab.locator('body.docket tr.case[data-no="7"] #judge')).toHaveText('<b>Abara');
    await expect(tab.locator('body > :first-child')).toContainText(`Fetched from ${site.url}/case at 20`);
    expect([await tab.evaluate('window.ran'), tab.requested]).toEqual([undefined, []]);
  }
  expect([other.requests, site.requests.length]).toEqual([[], before]);

  // The page as the site sent it does show in that log.
  desk.write('sent.html', page.replace(/<meta.*?>/, ''));
  await view('sent.html');
  expect(other.requests.length).toBeGreaterThan(0);
});

test('rows that came as JSON or in a workbook are shown as text', async ({ desk }) => {
  const name = '<b>Abara</b>';
  const sheet = workbook({
    Cases: [
      ['No', 'Judge'],
      ['7', name],
    ],
  });
  const site = await desk.site(({ path }) => {
    if (path === '/api') return { json: { cases: [{ no: 7, judge: name }] } };
    if (path === '/book') return { headers: { 'content-type': 'application/octet-stream' }, body: Buffer.from(sheet) };
    return '<a href="/book" download>Export</a><script>fetch("/api")</script>';
  });
  for (const [kind, results] of Object.entries({
    json: { response: '/api', rows: '$.cases[*]', fields: { no: '$.no' } },
    book: { export: 'a', fields: { no: { column: 'No' } } },
  })) {
    const run = await desk.run(list(site.url, { ...results, key: 'no' }, { name: kind }));
    expect(run.code, run.stderr).toBe(0);
    await versionsOf(desk, '7', { page: desk.path('page.html') });
    expect(desk.read('page.html')).toMatch(/<pre>[^<]*&#60;b&#62;Abara/);
  }
});
