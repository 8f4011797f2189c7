import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue, WaitingError, Worker, type Job } from 'bullmq';
import type { Redis } from 'ioredis';
import { formCrawlerFor } from '../draft/crawl/form-crawler.js';
import { RedisHostLimits } from '../gate/redis-host-limits.js';
import type { TaskContext } from '../harvest/contract.js';
import { Harvester } from '../harvest/harvester.js';
import type { HaltFinding } from '../model/finding.js';
import { messageOf } from '../model/halt.js';
import type { Task } from '../model/task.js';
import { VERSION } from '../model/version.js';
import type { Environment } from '../template/variables.js';
import type { EarlierCopy } from '../model/sources.js';
import { sendFiles, type Piece } from './file-transfer.js';
import { GrantedSecrets } from './granted-secrets.js';
import {
  PREFIX,
  RUNS,
  WORKER,
  checkAddress,
  connect,
  earlierKey,
  heldKey,
  quiet,
  resultsQueue,
  shownAddress,
  tasksQueue,
  type Message,
  type RunSpec,
} from './protocol.js';

const LOOK_EVERY_MS = 300;
/** A killed worker's tasks go to another after about this long. */
const LOCK_MS = 15_000;
/** Pieces of files are held back while this many messages wait, so that Redis never holds a whole file. */
const MOST_WAITING = 16;

export interface WorkerOptions {
  queue: string;
  /** How many templates it serves at once, each in a browser of its own. Default 8. */
  templates?: number;
  /** Each is `NAME@HOST`, and lets templates for that host use that variable of `env`. They may use no other. */
  secrets?: string[];
  env?: Environment;
  /** Aborting it hands the tasks in hand back, and ends the worker. */
  signal?: AbortSignal;
  notice?: (message: string) => void;
}

/** A worker's service to one run. */
class RunWorker {
  readonly launchId: string;
  readonly name: string;
  readonly #id: string;
  readonly #redis: Redis;
  readonly #harvester: Harvester | HaltFinding;
  readonly #results: Queue<Message>;
  readonly #worker: Worker<Task>;
  readonly #ending = new AbortController();

  constructor(id: string, spec: RunSpec, redis: Redis, harvester: Harvester | HaltFinding) {
    this.launchId = spec.launchId;
    this.name = spec.template.name;
    this.#id = id;
    this.#redis = redis;
    this.#harvester = harvester;
    setMaxListeners(0, this.#ending.signal);
    const shared = { connection: redis, prefix: PREFIX };
    const concurrency = 'kind' in this.#harvester ? 1 : spec.template.pace.concurrency;
    this.#results = quiet(
      new Queue(resultsQueue(id), { ...shared, defaultJobOptions: { removeOnComplete: true, removeOnFail: true } }),
    );
    const limits = { concurrency, lockDuration: LOCK_MS, stalledInterval: LOCK_MS / 3, maxStalledCount: 5 };
    this.#worker = quiet(
      new Worker<Task>(tasksQueue(id), (job, token) => this.#serve(job, token), { ...shared, ...limits }),
    );
  }

  async end(): Promise<void> {
    this.#ending.abort();
    await Promise.race([this.#worker.close(), sleep(3000, undefined, { ref: false })]);
    if (!('kind' in this.#harvester)) await this.#harvester.close();
  }

  async #serve(job: Job<Task>, token: string | undefined): Promise<void> {
    const harvester = 'kind' in this.#harvester ? undefined : this.#harvester;
    const from = { job: job.id!, attempt: randomUUID() };
    const traffic = (): Message['traffic'] => harvester?.takeTraffic() ?? { requests: 0, proxies: [] };
    let sent = 0;
    const sendPiece = async (piece: Piece): Promise<void> => {
      while ((await this.#results.getWaitingCount()) >= MOST_WAITING) await sleep(20, undefined, this.#ending);
      await this.#results.add('piece', { ...from, piece, traffic: traffic() });
    };
    const context: TaskContext = {
      signal: this.#ending.signal,
      held: async (rowIds) => {
        const keys = await this.#redis.hmget(heldKey(this.#id), ...rowIds);
        return new Map(rowIds.flatMap((rowId, at) => (keys[at] ? [[rowId, keys[at]] as const] : [])));
      },
      earlier: async (rowIds) => {
        const copies = await this.#redis.hmget(earlierKey(this.#id), ...rowIds);
        return new Map(
          rowIds.flatMap((rowId, at) => (copies[at] ? [[rowId, JSON.parse(copies[at]) as EarlierCopy]] : [])),
        );
      },
      deliver: async (local) => {
        const batch = await sendFiles(local, sendPiece);
        await this.#results.add('batch', { ...from, batch, traffic: traffic() });
        sent++;
      },
    };
    // A task of a later launch is for the worker loop that will follow this one.
    const isOurs = from.job.startsWith(this.launchId);
    const finding =
      isOurs &&
      (harvester
        ? await harvester.harvest(job.data, context).catch(() => undefined)
        : (this.#harvester as HaltFinding));
    if (!finding) {
      await this.#worker.pause(true);
      await job.moveToWait(token);
      throw new WaitingError();
    }
    await this.#results.add('finding', {
      ...from,
      finding,
      sent,
      traffic: traffic(),
      shortCuts: harvester?.shortCuts() ?? {},
    });
  }
}

/** The harvester for a run, or what this worker must tell its coordinator instead. */
function harvesterFor(
  { version, template, settings }: RunSpec,
  redis: Redis,
  granted: GrantedSecrets,
  notice: (message: string) => void,
): Harvester | HaltFinding {
  try {
    if (version !== VERSION)
      throw new Error(`it is deepcrawl ${VERSION} and the coordinator is ${version}; install one version on both`);
    // What comes through Redis must not name a file on this machine.
    const safe = { ...settings, traceDir: undefined, signInFile: undefined };
    return new Harvester({
      secrets: granted.open(template),
      settings: safe,
      formCrawler: formCrawlerFor(template),
      hostLimits: new RedisHostLimits(redis),
    });
  } catch (error) {
    const reason = `the worker on ${hostname()} cannot serve ${template.name}: ${messageOf(error)}`;
    notice(reason);
    return { kind: 'halt', status: 'failed', reason };
  }
}

/** The posted runs whose coordinator is connected. BullMQ knows that by its listener on the results. */
async function liveRuns(redis: Redis, queues: Map<string, Queue>): Promise<string[]> {
  const ids = await redis.hkeys(RUNS);
  for (const [id, queue] of queues) if (!ids.includes(id) && queues.delete(id)) await queue.close();
  for (const id of ids)
    if (!queues.has(id))
      queues.set(id, quiet(new Queue(resultsQueue(id), { connection: redis, prefix: PREFIX, skipMetasUpdate: true })));
  const listeners = await Promise.all(ids.map((id) => queues.get(id)!.getWorkersCount()));
  return ids.filter((_, at) => listeners[at]! > 0);
}

/** Serves every run that is posted to a Redis, until the signal aborts. It outlives its coordinators. */
export async function work(options: WorkerOptions): Promise<void> {
  const { queue, templates = 8, signal, notice = () => undefined } = options;
  checkAddress(queue);
  const granted = new GrantedSecrets(options.secrets ?? [], options.env ?? process.env);
  const redis = await connect(queue, notice, WORKER);
  const [runWorkers, queues] = [new Map<string, RunWorker>(), new Map<string, Queue>()];
  notice(`Serving ${shownAddress(queue)}.`);

  async function look(): Promise<void> {
    const live = await liveRuns(redis, queues);
    const specs = new Map<string, RunSpec>();
    for (const id of live) specs.set(id, JSON.parse((await redis.hget(RUNS, id)) ?? 'null') as RunSpec);
    for (const [id, runWorker] of runWorkers) {
      if (specs.get(id)?.launchId === runWorker.launchId || !runWorkers.delete(id)) continue;
      await runWorker.end();
      notice(`Done with ${runWorker.name}.`);
    }
    // Each worker takes the runs in an order of its own, so that a fleet spreads over more runs than one worker can serve.
    const fresh = [...specs].filter(([id, spec]) => spec && !runWorkers.has(id));
    while (fresh.length > 0 && runWorkers.size < templates && !signal?.aborted) {
      const [id, spec] = fresh.splice(Math.floor(Math.random() * fresh.length), 1)[0]!;
      runWorkers.set(id, new RunWorker(id, spec, redis, harvesterFor(spec, redis, granted, notice)));
      notice(`Working on ${spec.template.name}.`);
    }
  }

  const stopped = new Promise<void>((resolve) => signal?.addEventListener('abort', () => resolve()));
  void (async (): Promise<void> => {
    let lastTrouble: string | undefined;
    while (!signal?.aborted) {
      const trouble = await look().then(() => undefined, messageOf);
      if (trouble && trouble !== lastTrouble && !signal?.aborted)
        notice(`This worker cannot look for runs: ${trouble}`);
      lastTrouble = trouble;
      await sleep(LOOK_EVERY_MS, undefined, { signal }).catch(() => undefined);
    }
  })();
  if (!signal?.aborted) await stopped;
  await Promise.all([...runWorkers.values()].map((runWorker) => runWorker.end()));
  redis.disconnect();
}
