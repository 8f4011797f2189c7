import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { unzipSync } from 'fflate';
import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';
import { freePort, secureSite, startProxy, startSocks } from '../support/servers.js';

const PASSWORD = 'p@ss/Heron4417&+';
const comers = (site) => [...new Set(site.requests.map(({ from }) => from))].sort((a, b) => a.localeCompare(b));

test('HTTP, HTTPS and SOCKS5 proxies are taken in turn to a TLS site, and a dead one costs no retry', async ({
  desk,
}) => {
  const secure = secureSite(desk);
  const site = await startRegister(desk, { districts: 5, each: 1, ...secure });
  const plain = await startProxy(desk, '127.0.0.11', PASSWORD);
  const proxies = [
    `http://127.0.0.1:${await freePort()}`,
    `127.0.0.1:${plain.port}:ann:${PASSWORD}`,
    (await startProxy(desk, '127.0.0.12', PASSWORD, secure.keys)).url,
    (await startSocks(desk, '127.0.0.13', PASSWORD)).url,
  ];
  const template = site.template({ proxies: '${env.PROXIES}', ca: 'ca.pem', pace: { retries: 0 } });
  const { records, summary } = await desk.run(template, { env: { PROXIES: proxies.join('\r\n') } });
  expect(records).toEqual(site.records());
  expect(comers(site)).toEqual(['127.0.0.11', '127.0.0.12', '127.0.0.13']);
  expect(summary.proxies.map(({ requests, failures }) => [requests > 0, failures])).toEqual([
    [false, 1],
    [true, 0],
    [true, 0],
    [true, 0],
  ]);
});

test('a proxy that dies in mid-run is charged, and with none alive the run is left unfinished', async ({ desk }) => {
  const [first, second] = [
    await startProxy(desk, '127.0.0.11', PASSWORD),
    await startProxy(desk, '127.0.0.12', PASSWORD),
  ];
  const site = await startRegister(desk, {
    districts: 3,
    each: 2,
    async intercept({ path }) {
      if (path === '/firm/F1000') await first.close();
      if (path === '/firm/F1002') await second.close();
    },
  });
  const through = (...all) =>
    site.template({ proxies: all.map(({ url }) => url), pace: { retries: 0, concurrency: 1 } });
  const { summary } = await desk.run(through(first, second));
  expect(summary).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('no proxy is alive'),
    gaps: [],
    records: 4,
  });

  const resumed = await desk.run(through(await startProxy(desk, '127.0.0.13', PASSWORD)));
  expect([resumed.records, resumed.summary.resumed]).toEqual([site.records(), true]);
  expect(comers(site)).not.toContain('127.0.0.1');
});

test('names are resolved by the proxy, and WebRTC does not go round it', async ({ desk }) => {
  const stun = createSocket('udp4');
  const packets = [];
  await once(stun.on('message', (packet) => packets.push(packet)).bind(0, '127.0.0.1'), 'listening');
  desk.cleanups.push(() => stun.close());
  const call = `<script>const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:127.0.0.1:${stun.address().port}' }] });
    peer.createDataChannel('x'); peer.setLocalDescription(); setTimeout(() => {}, 900)</script>`;
  const site = await startRegister(desk, {
    districts: 1,
    each: 1,
    intercept: ({ path }, usual) => (path === '/' ? usual + call : undefined),
  });
  const socks = await startSocks(desk, '127.0.0.13', PASSWORD);
  const start = site.url.replace('127.0.0.1', 'register.localhost');
  expect((await desk.run(site.template({ start, proxies: socks.url }))).records).toEqual(site.records());
  expect([new Set(socks.names), comers(site), packets]).toEqual([new Set(['register.localhost']), ['127.0.0.13'], []]);
});

test('a certificate is still checked when `ca` is given, and the message points to `ca` when it is not', async ({
  desk,
}) => {
  const site = await startRegister(desk, secureSite(desk, '127.0.0.9'));
  expect((await desk.run(site.template())).stderr).toMatch(/certificate .* cannot be verified.*`ca`/);
  expect((await desk.run(site.template({ ca: 'ca.pem', robots: 'ignore' }))).stderr).toContain('ALTNAME');
  expect(site.requests).toEqual([]);
});

test('no secret reaches a message, the state, a saved page, a trace or a WARC file', async ({ desk }) => {
  const echo = `<a id="out" href="/out?key=${encodeURIComponent(PASSWORD)}">Signed in with ${PASSWORD.replace('&', '&amp;')}</a>`;
  const site = await startRegister(desk, {
    each: 1,
    intercept({ path, method, query }, usual) {
      if (path === '/in')
        return method === 'POST' && query.p === PASSWORD
          ? echo
          : '<form method="post"><input name="p" type="password"><button>Sign in</button></form>';
      return usual && echo + (query.d === 'D2' ? '<h1>Out of order</h1>' : usual);
    },
  });
  const login = { url: '/in', fields: { p: '${env.PASSWORD}' }, signedIn: '#out' };
  const env = { PASSWORD, PROXIES: (await startProxy(desk, '127.0.0.11', PASSWORD)).url };
  const template = site.template({ login, proxies: '${env.PROXIES}', pace: { retries: 0 } });
  const ended = await desk.run(template, { env, args: ['--trace', '--out', 'pages.warc.gz'] });
  expect([ended.code, ended.records.length]).toEqual([3, 1]);

  const files = readdirSync(desk.dir, { recursive: true }).filter((name) => statSync(desk.path(name)).isFile());
  expect(files.filter((name) => /(\.zip|page\.html|screenshot\.png|warc\.gz)$/.test(name))).toHaveLength(4);
  const { gunzipSync } = await import('node:zlib');
  const contents = files.flatMap((name) => {
    const bytes = readFileSync(desk.path(name));
    return name.endsWith('.zip') ? Object.values(unzipSync(bytes)) : name.endsWith('.gz') ? gunzipSync(bytes) : bytes;
  });
  for (const content of [...contents, ended.stderr]) expect(Buffer.from(content).includes('Heron4417')).toBe(false);
});
