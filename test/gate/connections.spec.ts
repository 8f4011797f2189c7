import { rmSync } from 'node:fs';
import { createSecureServer } from 'node:http2';
import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';
import { secureSite, startRedis, startSocks } from '../support/servers.js';

const SMALL = { districts: 2, each: 1 };
const comers = (site) => [...new Set(site.requests.map(({ from }) => from))];

test("the environment's proxy and authorities serve both engines, and a site on loopback stays direct", async ({
  desk,
}) => {
  const secure = secureSite(desk, 'register.test');
  const script = { headers: { 'content-type': 'text/javascript' }, body: 'document.title = "Register"' };
  const intercept = ({ path }, usual) => ({ '/': `${usual}<script src="/a.js"></script>`, '/a.js': script })[path];
  const site = await startRegister(desk, { ...SMALL, ...secure, intercept });
  const socks = await startSocks(desk, '127.0.0.13', 'Heron4417');
  const env = { https_proxy: socks.url, http_proxy: socks.url, no_proxy: '', NODE_EXTRA_CA_CERTS: desk.path('ca.pem') };
  const { records, summary } = await desk.run(
    site.template({ start: site.url.replace('127.0.0.1', 'register.test') }),
    { env },
  );
  expect([records, comers(site), summary.proxies.length]).toEqual([site.records(), ['127.0.0.13'], 1]);
  expect(site.asked('/a.js')).not.toEqual([]);

  const local = await startRegister(desk, SMALL);
  expect([(await desk.run(local.template(), { env })).code, comers(local)]).toEqual([0, ['127.0.0.1']]);
});

test('a site that speaks only HTTP/2 is harvested, and a 404 for robots.txt counts whatever its body', async ({
  desk,
}) => {
  const { keys } = secureSite(desk);
  const create = (listener) => createSecureServer(keys, listener);
  function intercept({ path, res }) {
    if (path !== '/robots.txt') return undefined;
    res.writeHead(404, { 'content-encoding': 'gzip' }).write('neither gzip nor ever finished');
    return false;
  }
  const site = await startRegister(desk, { ...SMALL, scheme: 'https', create, intercept });
  const { records, summary } = await desk.run(site.template({ ca: 'ca.pem', pace: { retries: 0 } }));
  expect([summary.status, records]).toEqual(['complete', site.records()]);
});

test('a site that restarts is not blamed on its proxy', async ({ desk }) => {
  const secure = secureSite(desk);
  let server;
  function intercept({ path }) {
    if (path !== '/firm/F1001' || site.asked(path).length > 1) return undefined;
    const { port } = server.address();
    server.close().closeAllConnections();
    setTimeout(() => server.listen(port, '127.0.0.1'), 1000);
    return false;
  }
  const create = (listener) => (server = secure.create(listener));
  const site = await startRegister(desk, { ...SMALL, scheme: 'https', create, intercept });
  const proxies = (await startSocks(desk, '127.0.0.13', 'Heron4417')).url;
  const { records, summary } = await desk.run(site.template({ proxies, ca: 'ca.pem', pace: { concurrency: 1 } }));
  expect([records, summary.proxies[0].failures]).toEqual([site.records(), 0]);
});

test('a pause that a site asked a worker for outlasts Redis, and binds the next run of any kind', async ({ desk }) => {
  const later = { status: 429, headers: { 'retry-after': '7200' } };
  const site = await startRegister(desk, { intercept: ({ path }) => (path === '/robots.txt' ? later : undefined) });
  const redis = await startRedis(desk);
  const worker = desk.start(['worker', '--queue', redis.url]);
  const queued = { args: ['--queue', redis.url] };
  expect((await desk.run(site.template(), queued)).code).toBe(4);
  await redis.restart();
  const refused = { code: 4, stderr: expect.stringContaining('has asked for a pause until') };
  expect(await desk.run(site.template(), queued)).toMatchObject(refused);
  expect(await desk.run(site.template(), { args: ['--fresh'] })).toMatchObject(refused);
  expect(site.requests).toHaveLength(1);
  worker.child.kill('SIGTERM');

  rmSync(desk.path('.deepcrawl/site/pauses.json'));
  for (let runs = 0; runs < 2; runs++) await desk.run(site.template());
  expect(site.requests).toHaveLength(2);
});
