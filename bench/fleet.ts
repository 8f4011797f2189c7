// What four workers do beside one on slow sites, and how many tasks a second one coordinator can commit.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { PREFIX, RUNS, quiet, resultsQueue, tasksQueue, type Message } from '../src/fleet/protocol.js';
import { CLI, SCRATCH, harvest, rounded, runArgs, startMeasured } from './whole/process.js';
import { startSite } from './whole/site.js';

/** So many answers of one round length would be taken for a cap. */
const RECORDS_A_TASK = 19;

const RATE = 4;
const probe = createServer().listen(0, '127.0.0.1');
await once(probe, 'listening');
const { port } = probe.address() as AddressInfo;
await once(probe.close(), 'close');
const server = spawn('redis-server', ['--bind', '127.0.0.1', '--port', String(port), '--save', ''], {
  cwd: SCRATCH,
  stdio: 'ignore',
});
process.on('exit', () => server.kill());
const queue = `redis://127.0.0.1:${port}`;
await sleep(500);

async function fleetOf(
  count: number,
): Promise<{ workers: number; seconds: number; 'most requests to a host in 5 s': number; allowed: number }> {
  const workers = Array.from({ length: count }, () => startMeasured([CLI, 'worker', '--queue', queue]));
  const sites = await Promise.all(
    [1, 2].map((last) => startSite({ offices: 16, each: 8, pageSize: 8, latencyMs: 1500, host: `127.0.0.${last}` })),
  );
  const files = sites.map(
    (site, at) => runArgs(`host${at}-${count}`, site.template({ rate: `${RATE}/s`, concurrency: 1 }))[2]!,
  );
  const { code, seconds } = await startMeasured([CLI, 'run', ...files, '--queue', queue]).done;
  if (code !== 0) throw new Error(`the run on ${count} workers ended with exit ${code}`);
  for (const { child } of workers) child.kill();
  await Promise.all(workers.map(({ done }) => done));
  for (const site of sites) site.close();
  const busiest = sites.flatMap(({ arrivals }) =>
    arrivals.map((from) => arrivals.filter((at) => at >= from && at < from + 5000).length),
  );
  return {
    workers: count,
    seconds: rounded(seconds),
    'most requests to a host in 5 s': Math.max(...busiest),
    allowed: 5 * RATE,
  };
}

/** Stands in for a fleet without limit: it answers each task at once, with twenty records. */
async function commitRate(tasks: number): Promise<number> {
  const results = { rows: 'li', key: 'id', fields: { id: 'b' } };
  const template = {
    start: 'http://127.0.0.1/',
    form: { fields: { n: { min: 1, max: tasks } } },
    results,
    pace: { concurrency: 64 },
  };
  const run = harvest('commits', template, tasks * RECORDS_A_TASK, ['--queue', queue]);
  const connection = new Redis(queue, { maxRetriesPerRequest: null });
  let id: string | undefined;
  while (!id) [id] = await sleep(20).then(() => connection.hkeys(RUNS));
  const back = quiet(
    new Queue<Message>(resultsQueue(id), { connection, prefix: PREFIX, defaultJobOptions: { removeOnComplete: true } }),
  );
  async function answer({ id: job = '' }: { id?: string }): Promise<void> {
    const from = { job, attempt: job, traffic: { requests: 0, proxies: [] } };
    const records = Array.from({ length: RECORDS_A_TASK }, (_, at) => ({
      key: `["${job} ${at}"]`,
      fields: { id: `${job} ${at}` },
    }));
    await back.add('batch', { ...from, batch: { records } });
    await back.add('finding', {
      ...from,
      sent: 1,
      shortCuts: {},
      finding: {
        kind: 'query',
        end: 'whole',
        total: null,
        rows: RECORDS_A_TASK,
        pages: 1,
        pagedToEnd: true,
        seen: [],
        distinct: RECORDS_A_TASK,
      },
    });
  }
  const worker = quiet(new Worker(tasksQueue(id), answer, { connection, prefix: PREFIX, concurrency: 64 }));
  const { seconds } = await run;
  await worker.close(true);
  connection.disconnect();
  return Math.round(tasks / seconds);
}

const [one, four] = [await fleetOf(1), await fleetOf(4)];
console.table([one, four]);
console.log(`Four workers do ${rounded(one.seconds / four.seconds, 2)} times the work of one.`);
console.log(`One coordinator commits ${await commitRate(10_000)} tasks of ${RECORDS_A_TASK} records a second.`);
server.kill();
