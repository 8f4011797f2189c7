import { Redis } from 'ioredis';
import { RedisHostLimits } from '../../src/gate/redis-host-limits.js';
import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';
import { freePort, startRedis } from '../support/servers.js';

function startWorker(desk, queue, env, ...secrets) {
  const worker = desk.start(['worker', '--queue', queue, ...secrets.flatMap((secret) => ['--secret', secret])], {
    env,
  });
  desk.cleanups.push(() => worker.child.kill('SIGTERM') && worker.done);
  return worker;
}

function connect(desk, url) {
  const redis = new Redis(url);
  desk.cleanups.push(() => redis.disconnect());
  return redis;
}

test('slots, pauses and blocks are shared through Redis', async ({ desk }) => {
  const { url } = await startRedis(desk);
  const [one, other] = [new RedisHostLimits(connect(desk, url)), new RedisHostLimits(connect(desk, url))];
  expect(await one.claim('a', 60_000)).toEqual({ waitMs: 0 });
  expect((await other.claim('a', 60_000)).waitMs).toBeGreaterThan(30_000);
  await one.pause('b', 60_000);
  expect((await other.claim('b', 0)).waitMs).toBeGreaterThan(30_000);
  await one.block('c', 'it said no');
  expect([await other.claim('c', 0), await other.claim('d', 0)]).toEqual([{ blocked: 'it said no' }, { waitMs: 0 }]);
});

test('a killed worker and a restarted Redis lose nothing', async ({ desk }) => {
  const redis = await startRedis(desk);
  const first = startWorker(desk, redis.url);
  const events = new Map([
    ['/firm/F1000', () => redis.restart()],
    ['/firm/F1005', () => first.child.kill('SIGKILL') && startWorker(desk, redis.url)],
  ]);
  const site = await startRegister(desk, {
    districts: 3,
    each: 2,
    async intercept({ path }) {
      const event = events.get(path);
      if (events.delete(path)) await event();
    },
  });
  const { records, summary, stderr } = await desk.run(site.template({ pace: { concurrency: 1 } }), {
    args: ['--queue', redis.url],
  });
  expect([records, summary.status, events.size]).toEqual([site.records(), 'complete', 0]);
  expect(stderr).toMatch(/has gone[^]*is back/);
});

test("secrets come from each worker's environment and never enter Redis, and downloads travel back", async ({
  desk,
}) => {
  const { url } = await startRedis(desk);
  const commands = [];
  const monitor = await connect(desk, url).monitor();
  desk.cleanups.push(() => monitor.disconnect());
  monitor.on('monitor', (_time, args) => commands.push(args.join(' ')));
  const large = `%PDF-1.4${'0123456789'.repeat(300_000)}`;
  const pdf = { headers: { 'content-type': 'application/pdf' }, body: '%PDF-1.4' };
  const site = await startRegister(desk, {
    each: 1,
    intercept: ({ path }) => ({ '/firm/F1000': pdf, '/firm/F1001': { ...pdf, body: large } })[path],
  });
  const template = site.template({ headers: { 'X-Key': '${env.SITE_KEY}' }, detail: undefined });
  template.results.fields.file = { select: 'a', download: true };

  const lacking = startWorker(desk, url, { SITE_KEY: 'Heron4417' });
  const refused = await desk.run(template, { args: ['--queue', url] });
  expect(refused.summary).toMatchObject({
    status: 'failed',
    reason: expect.stringMatching(/the worker on .* --secret SITE_KEY@127.0.0.1/),
  });
  lacking.child.kill('SIGTERM');
  expect((await lacking.done).code).toBe(0);

  expect(site.requests).toEqual([]);

  startWorker(desk, url, { SITE_KEY: 'Heron4417' }, 'SITE_KEY@127.0.0.1');
  const { records } = await desk.run(template, { args: ['--queue', url] });
  expect(records.map(({ file }) => desk.read(file))).toEqual(['%PDF-1.4', large]);
  expect(site.asked('/list')[0].headers['x-key']).toBe('Heron4417');
  expect(commands.join()).toContain('${env.SITE_KEY}');
  expect(commands.join()).not.toContain('Heron4417');
});

test("a worker's secret does not follow a redirect to a host that was not named", async ({ desk }) => {
  const { url } = await startRedis(desk);
  const other = await startRegister(desk, { host: '127.0.0.2' });
  const site = await desk.site(({ path }) =>
    path === '/' ? { status: 302, headers: { location: other.url } } : undefined,
  );
  startWorker(desk, url, { DISTRICT: 'D1' }, 'DISTRICT@127.0.0.1');
  const template = other.template({ start: site.url, form: { fields: { District: '${env.DISTRICT}' } } });
  const { code, stderr } = await desk.run(template, { args: ['--queue', url] });
  expect([code, other.requests]).toEqual([1, []]);
  expect(stderr).toContain('--secret DISTRICT@127.0.0.2');
});

test('a worker that Redis does not let announce itself says so', async ({ desk }) => {
  const { url } = await startRedis(desk);
  await connect(desk, url).acl('SETUSER', 'ann', 'on', '>word', '~*', '&*', '+@all', '-client|list');
  const { code, stderr } = await desk.cli(['worker', '--queue', url.replace('//', '//ann:word@')]);
  expect([code, stderr]).toEqual([1, expect.stringContaining('needs CLIENT LIST')]);
  expect(stderr).not.toContain('Serving');
});

test('an unreachable Redis, no worker and a worker of another version each get a clear message', async ({ desk }) => {
  const template = (await startRegister(desk)).template();
  const unreachable = await desk.run(template, { args: ['--queue', `redis://:hunter2@127.0.0.1:${await freePort()}`] });
  expect([unreachable.code, unreachable.stderr]).toEqual([
    1,
    expect.stringMatching(/^(?![^]*hunter2)[^]*cannot be reached/),
  ]);

  const { url } = await startRedis(desk);
  const { output, done } = desk.startRun(template, { args: ['--queue', url] });
  await expect.poll(() => output.stderr, { timeout: 60_000 }).toContain('No worker is serving');
  const redis = connect(desk, url);
  const [[id, posting]] = Object.entries(await redis.hgetall('deepcrawl:runs'));
  await redis.hset('deepcrawl:runs', id, JSON.stringify({ ...JSON.parse(posting), version: '0.0.1' }));
  startWorker(desk, url);
  expect((await done).summary).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('the coordinator is 0.0.1'),
  });
});

test('shards merge into one run, and a missing or foreign one does not', async ({ desk }) => {
  const site = await startRegister(desk, { districts: 6, each: 1 });
  for (const index of [1, 2])
    expect((await desk.run(site.template(), { args: ['--shard', `${index}/2`, '--state', `s${index}`] })).code).toBe(0);
  expect(site.asked('/list')).toHaveLength(6);
  const merge = (...states) => desk.cli(['merge', 'site.yaml', ...states, '--out', 'all.jsonl']);
  expect(await merge('s1', 'absent')).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('shard 2/2: its state is missing'),
  });
  expect([(await merge('s2', 's1')).code, desk.lines('all.jsonl')]).toEqual([0, site.records()]);
  desk.write('site.yaml', JSON.stringify(site.template({ pages: 'none' })));
  expect(await merge('s1', 's2')).toMatchObject({ code: 2, stderr: expect.stringContaining('another template') });
});

test("a page that only another shard's host links to is a gap of the merge", async ({ desk }) => {
  const second = await desk.site(({ path }) => (path === '/robots.txt' ? undefined : '<p>A page.'), {
    host: '127.0.0.2',
  });
  const first = await desk.site(({ path }) =>
    path === '/' ? `<a href="${second.url}/">Home</a> <a href="${second.url}/annex">Annex</a>` : undefined,
  );
  const template = { start: [`${first.url}/`, `${second.url}/`], crawl: {}, pace: { rate: 'unlimited' } };
  for (const index of [1, 2]) await desk.run(template, { args: ['--shard', `${index}/2`, '--state', `s${index}`] });
  await desk.cli(['merge', 'site.yaml', 's1', 's2', '--summary', 'summary.json']);
  expect(JSON.parse(desk.read('summary.json'))).toMatchObject({
    status: 'incomplete',
    gaps: [{ query: `${second.url}/annex` }],
  });
});
