import { UsageError, run } from '../../src/index.js';
import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

test('a template object gives records, progress and a summary', async ({ desk }) => {
  const site = await startRegister(desk);
  const job = run(site.template(), { state: desk.path('state'), out: [] });
  const [records, counts] = [[], []];
  job.on('progress', (progress) => counts.push(progress.records));
  for await (const record of job) records.push(record);
  expect(records.sort((a, b) => a.id.localeCompare(b.id))).toEqual(site.records());
  expect(await job).toMatchObject({ status: 'complete', records: 8, outputs: [] });
  expect([counts[0], counts.at(-1)]).toEqual([0, 8]);
});

test('progress has the total of page 1 while its query is still under way', async ({ desk }) => {
  const site = await startRegister(desk, { districts: 1, intercept: ({ query }) => (query.from ? false : undefined) });
  const stop = new AbortController();
  const job = run(site.template(), { state: desk.path('state'), out: [], signal: stop.signal });
  let latest;
  job.on('progress', (progress) => (latest = progress));
  const halfway = { queries: 0, records: 2, expectedRecords: 4, expectedIs: 'exact', done: 0.5 };
  await expect.poll(() => latest, { timeout: 60_000 }).toMatchObject(halfway);
  stop.abort();
  await job;
});

test('a signal, or leaving the loop, interrupts the run, and the next carries on', async ({ desk }) => {
  let stalls = true;
  const site = await startRegister(desk, {
    districts: 1,
    intercept: ({ query }) => (stalls && query.from ? false : undefined),
  });
  const options = { state: desk.path('state'), out: [] };
  const left = run(site.template(), options);
  for await (const record of left) if (record.id === 'F1001') break;
  expect((await left).status).toBe('interrupted');
  expect((await run(site.template(), { ...options, signal: AbortSignal.abort() })).status).toBe('interrupted');
  stalls = false;
  expect(await run(site.template(), options)).toMatchObject({ status: 'complete', resumed: true, records: 4 });
  expect(site.asked('/firm')).toHaveLength(4);
});

test('a bad template or option rejects', async () => {
  await expect(run({ start: 'nowhere' }).catch((error) => error)).resolves.toBeInstanceOf(UsageError);
  await expect(run({ start: 'http://127.0.0.1/', crawl: {} }, { limit: -1 }).summary).rejects.toThrow(/limit/);
});
