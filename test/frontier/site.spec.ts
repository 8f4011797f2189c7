import { gzipSync } from 'node:zlib';
import { expect, test } from '../support/harness.js';
import { prose } from './support.js';

const pace = { rate: 'unlimited', retries: 0 };
const page = (text, ...hrefs) =>
  `<p>${text}</p><nav>${hrefs.map((href) => `<a href="${href}">More</a>`).join(' ')}</nav>`;
const byPath = ({ records }) => Object.fromEntries(records.map((record) => [new URL(record.url).pathname, record]));

test('a bad page or sitemap costs that one item, and says why', async ({ desk }) => {
  const site = await desk.site(
    ({ path }) =>
      ({
        '/robots.txt': { body: 'Sitemap: /cut.xml\nSitemap: /sitemap.xml\nUser-agent: *\nDisallow: /private' },
        '/cut.xml': { body: '<urlset><url><loc>/lost' },
        '/': page('Home', '/loop', '/binary', '/paper.pdf', '/private', '/sealed', '/dead-end', '/drawn'),
        '/loop': { status: 302, headers: { location: '/loop' } },
        '/binary': { body: gzipSync(prose('binary', 2000)) },
        '/paper.pdf': { headers: { 'content-type': 'application/pdf' }, body: '%PDF-1.4' },
        '/sealed': { status: 403, body: 'Staff only' },
        '/dead-end': { headers: { 'x-robots-tag': 'noindex, nofollow' }, body: page('No further', '/beyond') },
        '/drawn': `<p>Drawn</p><script>document.write('<a href="/by-' + 'script">More</a>')</script>`,
        '/by-script': page('Found'),
      })[path],
  );
  const run = await desk.run({ start: site.url, crawl: { sitemaps: true }, pace });
  expect(run.code).toBe(3);
  expect(run.summary.gaps).toMatchObject([
    { query: `${site.url}/cut.xml`, reason: expect.stringContaining('cut short') },
    { query: `${site.url}/loop`, reason: expect.stringContaining('redirect') },
    { query: `${site.url}/sitemap.xml`, reason: expect.stringContaining('404') },
  ]);
  expect(run.summary.warnings.sort()).toEqual([
    expect.stringContaining('/binary is served as HTML but holds binary data'),
    expect.stringContaining('/paper.pdf has no text in its record: it is a damaged PDF'),
  ]);
  expect(run.summary.skipped).toMatchObject([{ url: `${site.url}/private` }]);
  expect(byPath(run)).toMatchObject({
    '/binary': { status: 200, text: null },
    '/paper.pdf': { status: 200, text: null },
    '/sealed': { status: 403 },
    '/by-script': { text: 'Found', depth: 2 },
  });
  expect(site.asked('/beyond')).toEqual([]);
});

test('a second run asks only for what has changed, and search follows it', async ({ desk }) => {
  const pages = {
    '/': page('Home', '/a', '/b'),
    '/a': page('Apples', '/c'),
    '/b': page('Beans'),
    '/c': page('Cherries'),
  };
  const sent: string[] = [];
  const site = await desk.site(({ path, headers }) => {
    if (path === '/sitemap.xml') return '<p>Any address gives a page.</p>';
    if (!pages[path]) return undefined;
    const etag = `"${pages[path].length}"`;
    if (headers['if-none-match'] === etag) return { status: 304, headers: { etag } };
    sent.push(path);
    return { headers: { etag }, body: pages[path] };
  });
  const template = { start: site.url, crawl: { revisit: 'changed', sitemaps: true }, pace };
  const found = async () =>
    (await desk.cli(['search', 'site.yaml', 'beans cherries dates', '--json'])).stdout.match(/(?<="text":")\w+/g);
  const first = await desk.run(template);
  expect(first.summary).toMatchObject({ status: 'complete', warnings: [expect.stringContaining('has no sitemap')] });
  expect(await found()).toEqual(expect.arrayContaining(['Beans', 'Cherries']));

  Object.assign(pages, { '/': page('Home', '/a'), '/c': page('Dates') });
  sent.length = 0;
  const second = await desk.run(template);
  expect(sent).toEqual(['/', '/c']);
  expect(byPath(second)['/a']).toEqual(byPath(first)['/a']);
  expect(second.summary.changes).toEqual({ added: 0, changed: 1, removed: 1 });
  expect(await found()).toEqual(['Dates']);
});

test('with results, rows come from every page that has them', async ({ desk }) => {
  const rows = (...names) => `<ul>${names.map((name) => `<li class="tool">${name}</li>`).join('')}</ul>`;
  const site = await desk.site(
    ({ path }) =>
      ({ '/': page('Home', '/shed', '/barn'), '/shed': rows('rake', 'spade'), '/barn': rows('spade', 'scythe') })[path],
  );
  const results = { rows: '.tool', key: 'name', fields: { name: {} } };
  const run = await desk.run({ start: site.url, crawl: {}, results, pace });
  expect(run.summary.status).toBe('complete');
  expect(run.records).toEqual([{ name: 'rake' }, { name: 'scythe' }, { name: 'spade' }]);
  expect((await desk.cli(['search', 'site.yaml', 'rake', '--json'])).stdout).toBe('{"name":"rake"}\n');
});

test('a start page whose links may not be followed is named in a warning', async ({ desk }) => {
  const site = await desk.site(() => `<meta name="robots" content="index, nofollow">${page('Home', '/a')}`);
  const { summary } = await desk.run({ start: site.url, crawl: {}, pace }, { args: ['--engine', 'http'] });
  expect(summary).toMatchObject({ records: 1, warnings: [expect.stringContaining('is marked nofollow')] });
});

test('a forbidden start is the site’s refusal', async ({ desk }) => {
  const site = await desk.site(({ path }) => (path === '/' ? { status: 403, body: 'No' } : undefined));
  expect((await desk.run({ start: site.url, crawl: {}, pace })).summary.status).toBe('blocked');
});

test('a notice in place of a page is asked for again, and is a gap if the page used to lead on', async ({ desk }) => {
  let notices = 1;
  const pages = { '/': page('Home', '/hub'), '/hub': page('Hub', '/leaf'), '/leaf': page('Leaf') };
  const site = await desk.site(({ path }) =>
    path === '/hub' && notices-- > 0 ? '<h1>Down for maintenance</h1>' : pages[path],
  );
  const run = () => desk.run({ start: site.url, crawl: {}, pace }, { args: ['--engine', 'http'] });
  expect((await run()).summary).toMatchObject({ status: 'complete', records: 3, warnings: [] });
  notices = Infinity;
  expect((await run()).summary).toMatchObject({
    status: 'incomplete',
    changes: { removed: 0 },
    gaps: [{ query: `${site.url}/hub`, reason: 'it shows a notice: "Down for maintenance"' }],
  });
});
