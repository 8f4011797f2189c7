import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

/** The living processes whose temporary folder is this one. */
function processesIn(folder) {
  const read = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  return readdirSync('/proc')
    .filter((pid) => Number(pid) && read(pid).includes(folder))
    .map(Number);
}

function ownTemp(desk) {
  mkdirSync(desk.path('tmp'));
  return { env: { TMPDIR: desk.path('tmp') } };
}

test('killed at seeded moments, it ends with the records of a clean run and asks little twice', async ({ desk }) => {
  let watch;
  const site = await startRegister(desk, { districts: 6, each: 5, intercept: () => void watch?.() });
  const options = ownTemp(desk);
  for (const after of fc.sample(fc.integer({ min: 6, max: 16 }), { seed: 7, numRuns: 3 })) {
    const { child, done } = desk.startRun(site.template(), options);
    const until = site.requests.length + after;
    watch = () => site.requests.length >= until && child.kill('SIGKILL');
    expect((await done).signal).toBe('SIGKILL');
    expect(desk.read('out.jsonl')).toBeUndefined();
  }
  watch = undefined;
  const { records, summary } = await desk.run(site.template(), options);
  expect([records, summary.status]).toEqual([site.records(), 'complete']);
  expect(site.asked('/firm').length).toBeLessThanOrEqual(30 + 3 * 2);
});

for (const [signal, code] of [
  ['SIGINT', 130],
  ['SIGTERM', 143],
]) {
  test(`${signal} stops a stalled run, which leaves no process or temporary folder; meanwhile the state is refused`, async ({
    desk,
  }) => {
    const site = await startRegister(desk, { intercept: ({ path }) => (path === '/firm/F1002' ? false : undefined) });
    const { child, done } = desk.startRun(site.template(), ownTemp(desk));
    await expect.poll(() => site.asked('/firm/F1002').length, { timeout: 60_000 }).toBe(1);
    const second = await desk.cli(['run', 'site.yaml', '--fresh']);
    expect([second.code, second.stderr]).toEqual([1, expect.stringContaining('another run is using')]);
    expect(processesIn(desk.path('tmp'))).not.toEqual([]);

    child.kill(signal);
    expect(await done).toMatchObject({ code, summary: { status: 'interrupted' } });
    expect(readdirSync(desk.path('tmp'))).toEqual([]);
    await expect.poll(() => processesIn(desk.path('tmp'))).toEqual([]);
  });
}

for (const engine of ['auto', 'browser']) {
  test(`errors, resets, cut replies, a hung page and a dead browser are all retried (${engine})`, async ({ desk }) => {
    const cut = ({ res }, usual) =>
      res
        .writeHead(200, { 'content-type': 'text/html', 'content-length': usual.length })
        .write(usual.slice(0, -8), () => res.socket.end()) && false;
    const faults = new Map([
      ['/list?d=D1', (_, usual) => `${usual}<script>setTimeout(() => { for (;;); })</script>`],
      ['/list?d=D1&from=2', () => ({ status: 500 })],
      ['/firm/F1000', cut],
      ['/firm/F1001', () => processesIn(desk.path('tmp')).forEach((pid) => process.kill(pid, 'SIGKILL'))],
      ['/firm/F1005', ({ res }) => res.socket.resetAndDestroy() && false],
      ['/firm/F1007', cut],
    ]);
    const site = await startRegister(desk, {
      intercept(request, usual) {
        const fault = faults.get(request.url);
        return faults.delete(request.url) ? fault(request, usual) : undefined;
      },
    });
    const { records, stderr } = await desk.run(site.template({ pace: { timeout: '6s', concurrency: 1 } }), {
      ...ownTemp(desk),
      args: ['--engine', engine],
    });
    expect(records, stderr).toEqual(site.records());
    expect([faults.size, stderr]).toEqual([0, expect.stringContaining('complete,')]);
  });
}

test('a page past the size limit is a gap at once', async ({ desk }) => {
  const endless = ({ res }) => {
    const pour = () => !res.destroyed && res.write(`<!--${'x'.repeat(2 ** 20)}-->`, pour);
    res.writeHead(200, { 'content-type': 'text/html' });
    pour();
    return false;
  };
  const site = await startRegister(desk, {
    districts: 1,
    each: 2,
    intercept: (request) => (request.path === '/firm/F1000' ? endless(request) : undefined),
  });
  const { summary } = await desk.run(site.template());
  expect(summary).toMatchObject({
    status: 'incomplete',
    records: 2,
    gaps: [{ reason: expect.stringContaining('over the limit of 50 MB') }],
  });
});

test('a disk that fills up loses nothing that was stored', async ({ desk }) => {
  const site = await startRegister(desk, { each: 30, pageSize: 10 });
  for (const firm of site.firms) firm.trade = `${firm.id} `.repeat(20_000).trim();
  // A limit on the size of files fails a write just as a full disk does.
  const under = ['bash', '-c', 'trap "" XFSZ; ulimit -f 3000; exec "$@"', 'bash'];
  const full = await desk.run(site.template(), { under });
  expect([full.code, full.summary.status, full.stderr]).toEqual([1, 'failed', expect.not.stringContaining('    at ')]);
  expect((await desk.run(site.template())).records).toEqual(site.records());
  expect(site.asked('/firm').length).toBeLessThan(66);
});

test('a damaged state, or one from a newer version, is refused and left as it is', async ({ desk }) => {
  const site = await startRegister(desk, { districts: 1, each: 1 });
  await desk.run(site.template());
  const file = desk.path('.deepcrawl/site/state.sqlite');
  const sound = readFileSync(file);
  const db = new Sqlite(file);
  db.pragma('user_version = 99');
  db.close();
  site.requests.length = 0;
  for (const [bytes, message] of [
    [readFileSync(file), 'newer deepcrawl'],
    [Buffer.from(sound).fill(7, 4096, 20_000), 'damaged'],
    [Buffer.from('not a database'.repeat(99)), 'damaged'],
  ]) {
    writeFileSync(file, bytes);
    const { code, stderr } = await desk.run(site.template());
    expect([code, stderr, readFileSync(file).equals(bytes)]).toEqual([1, expect.stringContaining(message), true]);
  }
  expect(site.requests).toEqual([]);
});

test('a changed template starts anew and says so, and a changed pace does not', async ({ desk }) => {
  const site = await startRegister(desk, {
    districts: 1,
    intercept: ({ query }) => (query.from ? 'Go away' : undefined),
  });
  const template = (more) => site.template({ blocked: 'text=Go away', ...more });
  await desk.run(template());
  expect((await desk.run(template({ pace: { retries: 1 } }))).stderr).toContain('Carrying on');
  expect(site.asked('/firm')).toHaveLength(2);
  expect((await desk.run(template({ skip: '**/ads/**' }))).stderr).toContain('`skip` has changed');
  expect(site.asked('/firm')).toHaveLength(4);
});
