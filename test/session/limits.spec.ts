import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, readdirSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

const digest = (bytes) => createHash('md5').update(bytes).digest('hex');
const reasons = ({ gaps }) => gaps.map(({ reason }) => reason);

test('a page or a data request that unpacks past the limit is a gap in both engines, under a small heap', async ({
  desk,
}) => {
  const body = gzipSync(Buffer.alloc(120 * 2 ** 20, ' ').fill('<!--', 0, 4));
  const packed = { body, headers: { 'content-encoding': 'gzip', 'content-length': body.length } };
  const site = await startRegister(desk, {
    districts: 1,
    each: 9,
    pageSize: 9,
    intercept(request, usual) {
      if (request.path === '/firm/F1001')
        return `${usual}<script>fetch('/data').then((reply) => reply.text())</script>`;
      return ['/firm/F1000', '/firm/F1008', '/data'].includes(request.path) ? packed : undefined;
    },
  });
  const { summary, records } = await desk.run(site.template({ pace: { retries: 0 } }), {
    env: { NODE_OPTIONS: '--max-old-space-size=150' },
  });
  expect(reasons(summary)).toEqual(Array.from({ length: 3 }, () => expect.stringContaining('over the limit of 50 MB')));
  expect(records.filter(({ trade }) => trade)).toHaveLength(6);
});

for (const [way, control] of Object.entries({
  'a link': (id) => `<a class="get" href="/file/${id}">Get</a>`,
  'a form': (id) =>
    `<form method="post" action="/file/${id}"><button class="get" name="a" value="1">Get</button></form>`,
  'a script': (id) =>
    `<button class="get" onclick="Object.assign(document.createElement('a'), { href: '/file/${id}', download: '' }).click()">Get</button>`,
  'a script that waits first': (id) =>
    `<button class="get" onclick="setTimeout(() => (location.href = '/file/${id}'), ${id === 'large' ? 3600 : 1200})">Get</button>`,
})) {
  test(`a large file behind ${way} arrives whole, and one that drips or breaks off is a gap`, async ({ desk }) => {
    const large = randomBytes(3_000_000);
    const list = ['large', 'drips', 'breaks'].map((id) => `<li><b>${id}</b> ${control(id)}`).join('');
    const site = await desk.site(({ path, res, headers }) => {
      if (path === '/') return { body: list, headers: { 'set-cookie': 'visit=1' } };
      if (!path.startsWith('/file/') || headers.cookie !== 'visit=1') return undefined;
      res.writeHead(200, { 'content-type': 'application/octet-stream' }).write(large);
      const timer = setInterval(() => (path === '/file/breaks' ? res.destroy() : res.write('x')), 300);
      res.on('close', () => clearInterval(timer));
      if (path === '/file/large') res.end(() => clearInterval(timer));
      return false;
    });
    mkdirSync(desk.path('tmp'));
    const results = { rows: 'li', key: 'id', fields: { id: 'b', file: { select: '.get', download: true } } };
    const template = {
      start: site.url,
      results,
      pages: 'none',
      pace: { rate: 'unlimited', timeout: '6s', retries: 0 },
    };
    const { summary, records } = await desk.run(template, { env: { TMPDIR: desk.path('tmp') } });
    expect(reasons(summary).sort((a, b) => a.localeCompare(b))).toEqual([
      expect.stringMatching(/breaks did not load/),
      expect.stringMatching(/drips did not load within 6 s/),
    ]);
    expect(digest(readFileSync(desk.path(records.find(({ id }) => id === 'large').file)))).toBe(digest(large));
    expect(readdirSync(desk.path('tmp')).filter((name) => name.startsWith('deepcrawl'))).toEqual([]);
  });
}

for (const control of ['.export', 'submit']) {
  test(`an export that is too large to stay in memory is read whole, through ${control}`, async ({ desk }) => {
    const body = `id,note\n${Array.from({ length: 300 }, (_, at) => `${at},${'x'.repeat(5000)}\n`).join('')}`;
    const form = '<form action="/all"><label>Name <input name="q"></label><button>Search</button></form>';
    const pages = {
      '/': control === 'submit' ? form : '<table><tr><td>0</table><a class="export" href="/all">CSV</a>',
      '/all': { body, headers: { 'content-type': 'text/csv' } },
    };
    const site = await desk.site(({ path }) => pages[path]);
    const results = {
      export: control,
      key: 'id',
      fields: { id: { column: 'id' } },
    };
    const search = control === 'submit' && { form: { fields: { Name: 'a' } } };
    const { records, stderr } = await desk.run({ start: site.url, ...search, results, pace: { rate: 'unlimited' } });
    expect(records?.length, stderr).toBe(300);
  });
}

test("a shared worker sends deepcrawl's user agent, and rules in a header fetch nothing", async ({ desk }) => {
  const rules = {
    headers: { 'content-type': 'application/speculationrules+json' },
    body: '{ "prefetch": [{ "urls": ["/ahead"] }] }',
  };
  const worker = { headers: { 'content-type': 'text/javascript' }, body: 'fetch("/from-worker")' };
  const list = {
    headers: { 'speculation-rules': '"/rules"' },
    body: `<li><b>1</b><script>new SharedWorker('/worker.js'); fetch('/wait')</script>`,
  };
  const site = await desk.site(async ({ path }) => {
    if (path === '/wait') await expect.poll(() => site.asked('/from-worker').length, { timeout: 30_000 }).toBe(1);
    return { '/': list, '/rules': rules, '/worker.js': worker, '/wait': 'Done' }[path];
  });
  await desk.run({
    start: site.url,
    results: { rows: 'li', fields: { id: 'b' } },
    pages: 'none',
    pace: { rate: 'unlimited' },
  });
  expect([site.asked('/from-worker')[0].headers['user-agent'], site.asked('/ahead')]).toEqual([
    expect.stringContaining('deepcrawl'),
    [],
  ]);
});
