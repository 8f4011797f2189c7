import Sqlite from 'better-sqlite3';
import { expect, test } from '../support/harness.js';
import { SCAN, pdf, showing } from '../support/pdf.js';

const pace = { rate: 'unlimited', retries: 0 };
const byPath = ({ records }) => Object.fromEntries(records.map((record) => [new URL(record.url).pathname, record]));
const file = (type, body, more = {}) => ({ headers: { 'content-type': type, etag: '"1"', ...more }, body });
const linksTo = (paths) => `<p>Minutes</p><nav>${paths.map((path) => `<a href="${path}">Read</a>`).join('')}</nav>`;

const FILES = {
  '/june.pdf': file('application/pdf', pdf([showing('The bandstand was not found.')])),
  '/get': file('application/octet-stream', pdf([showing('Benches')]), {
    'content-disposition': 'attachment; filename="july.pdf"',
  }),
  '/may.txt': file('text/plain; charset=utf-8', 'If a <b> then\n  café'),
  '/scan.pdf': file('application/pdf', pdf([SCAN])),
  '/plan.zip': file('application/zip', 'PK'),
};

function startCouncil(desk) {
  return desk.site(({ path, headers }) => {
    if (path === '/') return linksTo([...Object.keys(FILES), '/gone']);
    return headers['if-none-match'] ? { status: 304 } : FILES[path];
  });
}

for (const engine of ['browser', 'http']) {
  test(`${engine}: documents are fetched once and can be searched, and dead links cannot`, async ({ desk }) => {
    const site = await startCouncil(desk);
    const run = await desk.run({ start: site.url, crawl: {}, pace }, { args: ['--engine', engine] });
    expect(run.summary).toMatchObject({ status: 'complete', warnings: [expect.stringMatching(/scan.pdf .* scan/)] });
    expect(byPath(run)).toMatchObject({
      '/': { contentType: 'text/html' },
      '/june.pdf': { contentType: 'application/pdf', text: 'The bandstand was not found.' },
      '/get': { text: 'Benches' },
      '/may.txt': { contentType: 'text/plain', text: 'If a <b> then\n  café' },
      '/plan.zip': { contentType: 'application/zip', text: null },
      '/gone': { status: 404, text: 'Not found' },
    });
    expect(site.asked('/june.pdf')).toHaveLength(1);
    const { stdout } = await desk.cli(['search', 'site.yaml', '"not found"', '--json']);
    expect(JSON.parse(stdout).url).toBe(`${site.url}/june.pdf`);
  });
}

test('pages of stored format 1 gain their type and text, and that is no change', async ({ desk }) => {
  const site = await startCouncil(desk);
  const run = () => desk.run({ start: site.url, crawl: { revisit: 'changed' }, pace }, { args: ['--engine', 'http'] });
  const first = await run();
  const db = new Sqlite(desk.path('.deepcrawl/site/state.sqlite'));
  db.exec(`UPDATE crawl_pages SET text = NULL, simhash = NULL WHERE content_type LIKE 'application/%';
    UPDATE crawl_pages SET content_type = NULL, reading = NULL;
    UPDATE records SET fields = json_set(fields, '$.text', NULL) WHERE fields ->> 'contentType' LIKE 'application/%';
    UPDATE records SET fields = json_remove(fields, '$.contentType')`);
  db.close();
  const second = await run();
  expect(second.summary.changes).toEqual({ added: 0, changed: 0, removed: 0 });
  expect(second.records).toEqual(first.records);
});

test('a link that takes no connection is dead, unless its origin has answered before', async ({ desk }) => {
  const [closed, other] = [await desk.site(() => undefined), await desk.site(() => '<p>The annex</p>')];
  closed.close();
  const site = await desk.site(({ path }) =>
    path === '/' ? linksTo([`${closed.url}/a`, `${other.url}/b`]) : undefined,
  );
  const run = (more = {}) => desk.run({ start: site.url, crawl: {}, pace, ...more }, { args: ['--engine', 'http'] });
  for (const robots of ['obey', 'ignore']) {
    const first = await run({ robots });
    expect(first.summary).toMatchObject({ status: 'complete', warnings: [expect.stringContaining(closed.url)] });
    expect(byPath(first)).toMatchObject({ '/a': { status: 0, text: null }, '/b': { status: 200 } });
  }
  other.close();
  expect((await run()).summary).toMatchObject({ status: 'incomplete', gaps: [{ query: `${other.url}/b` }] });
});

test('a site that goes down leaves gaps, and no dead links', async ({ desk }) => {
  const closed = await desk.site(() => undefined);
  closed.close();
  const site = await desk.site(({ path, res }) => {
    if (path !== '/') return undefined;
    res.on('finish', () => site.close());
    return linksTo([`${closed.url}/a`, '/b']);
  });
  const run = await desk.run({ start: site.url, crawl: {}, pace }, { args: ['--engine', 'http'] });
  expect(run.summary).toMatchObject({ status: 'incomplete', records: 1, warnings: [] });
});
