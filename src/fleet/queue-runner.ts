import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import { KeptPauses } from '../gate/kept-pauses.js';
import { RedisHostLimits } from '../gate/redis-host-limits.js';
import type { HarvestSettings } from '../model/settings.js';
import type { TaskContext, TaskRunner } from '../harvest/contract.js';
import type { Finding, HaltFinding } from '../model/finding.js';
import { UsageError, messageOf } from '../model/halt.js';
import type { Traffic } from '../model/summary.js';
import type { Task } from '../model/task.js';
import { VERSION } from '../model/version.js';
import { digestOf } from '../store/scope.js';
import { parseProxies } from '../template/proxy-list.js';
import type { Template } from '../template/template.js';
import { FileReceiver } from './file-transfer.js';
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
  tasksQueue,
  type Message,
  type RunSpec,
} from './protocol.js';
import type { Carrier } from '../run/carrier.js';
import { addTraffic } from '../run/keeping.js';
import type { Observer, RunOptions } from '../run/options.js';
import type { RunState } from '../run/run-state.js';

const REVIEW_EVERY_MS = 1000;
const ALONE_NOTICE_MS = 5000;
const GIVE_UP_MS = 10 * 60_000;
const NO_TRAFFIC: Traffic = { requests: 0, proxies: [] };

interface Open {
  task: Task;
  context: TaskContext;
  end(finding: Finding | HaltFinding): void;
  /** How many batches have come from each attempt. */
  received: Map<string, number>;
}

const hostsOf = ({ start, hosts }: Template): string[] => [
  ...start.flatMap((url) => URL.parse(url)?.hostname ?? []),
  ...hosts,
];

/** Refuses what cannot travel to a worker. */
export function checkForQueue(template: Template, { queue, headed, trace }: RunOptions): void {
  checkAddress(queue!);
  const { places, proxies, hooks, login, name } = template;
  if (headed || trace) throw new UsageError('--headed and --trace work on one machine, and not with --queue');
  if (hooks)
    throw new UsageError(
      `${places.hooks}  workers run no code that comes through Redis, so \`hooks\` cannot be used with --queue; use --shard`,
    );
  if (login?.fields.length === 0)
    throw new UsageError(
      `${places.login}  a person's sign-in stays on this machine, so --queue needs \`login.fields\``,
    );
  if (
    parseProxies(
      proxies.filter((entry) => !entry.includes('${env.')).flatMap((entry) => entry || []),
      name,
    ).some(({ password }) => password)
  ) {
    throw new UsageError(
      `${places.proxies}  a proxy's password must not enter Redis. Write \`proxies: \${env.PROXIES}\`, and set that on each worker`,
    );
  }
}

/** Has workers harvest a run's tasks, through one BullMQ queue for the tasks and one for what comes back. */
export class QueueRunner implements TaskRunner {
  capacity: number;
  readonly #id: string;
  readonly #redis: Redis;
  readonly #spec: RunSpec;
  readonly #observer: Observer;
  readonly #pauses: KeptPauses;
  readonly #tasks: Queue<Task>;
  readonly #results: Queue<Message>;
  readonly #open = new Map<string, Open>();
  readonly #files = new FileReceiver();
  readonly #closing = new AbortController();
  #listener: Worker<Message> | undefined;
  #traffic = NO_TRAFFIC;
  #shortCuts: Record<string, string> = {};
  #jobs = 0;

  private constructor(id: string, redis: Redis, spec: RunSpec, observer: Observer, pauses: KeptPauses) {
    this.#pauses = pauses;
    this.#id = id;
    this.#redis = redis;
    this.#spec = spec;
    this.#observer = observer;
    this.capacity = spec.template.pace.concurrency;
    this.#tasks = quiet(new Queue(tasksQueue(id), { connection: redis, prefix: PREFIX }));
    this.#results = quiet(new Queue(resultsQueue(id), { connection: redis, prefix: PREFIX }));
  }

  /** `askedHosts` are those of the command's earlier runs, whose blocks still hold. */
  static async start(
    url: string,
    template: Template,
    settings: HarvestSettings,
    { db, run, gathered, carrier }: RunState & { carrier: Carrier },
    observer: Observer,
    askedHosts: Set<string>,
  ): Promise<QueueRunner> {
    const pauses = new KeptPauses(dirname(db.name));
    const redis = await connect(url, (message) => observer.notice(message));
    // The same for the same state, so that a coordinator clears up after one that was killed.
    const id = digestOf([hostname(), resolve(db.name), run.scope]);
    const runner = new QueueRunner(
      id,
      redis,
      { version: VERSION, launchId: randomUUID(), template, settings },
      observer,
      pauses,
    );
    await runner.#clear();
    const hosts = hostsOf(template);
    for (const host of hosts.filter((each) => !askedHosts.has(each))) await new RedisHostLimits(redis).unblock(host);
    for (const host of hosts) askedHosts.add(host);
    await runner.#keepPauses();
    await pauses.impose(new RedisHostLimits(redis), (message) => observer.notice(message));
    const held = template.results ? gathered.allHeld() : [];
    while (held.length > 0) await redis.hset(heldKey(id), new Map(held.splice(-1000)));
    for (const rowIds = carrier.rowIds(); rowIds.length > 0;) {
      const copies = [...(await carrier.earlier(rowIds.splice(-1000)))].filter(([, { use }]) => use !== 'fetch');
      if (copies.length > 0)
        await redis.hset(earlierKey(id), new Map(copies.map(([row, copy]) => [row, JSON.stringify(copy)])));
    }
    runner.#listener = quiet(
      new Worker<Message>(resultsQueue(id), ({ data }) => runner.#receive(data), { connection: redis, prefix: PREFIX }),
    );
    void runner.#keepReviewing();
    return runner;
  }

  harvest(task: Task, context: TaskContext): Promise<Finding | HaltFinding> {
    return new Promise((resolveFinding, reject) => {
      const abort = (): void => reject(context.signal.reason as Error);
      context.signal.addEventListener('abort', abort);
      const end = (finding: Finding | HaltFinding): void => {
        context.signal.removeEventListener('abort', abort);
        resolveFinding(finding);
      };
      this.#post({ task, context, end, received: new Map() });
    });
  }

  takeTraffic(): Traffic {
    const traffic = this.#traffic;
    this.#traffic = NO_TRAFFIC;
    return traffic;
  }

  shortCuts(): Record<string, string> {
    return this.#shortCuts;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    const tidy = async (): Promise<void> => {
      await this.#keepPauses();
      await this.#listener?.close(true);
      await this.#clear();
    };
    await Promise.race([tidy().catch(() => undefined), sleep(3000, undefined, { ref: false })]);
    this.#redis.disconnect();
    await this.#files.close();
  }

  /** Copies into the state the pauses that sites have asked the workers for, since Redis may save nothing. */
  async #keepPauses(): Promise<void> {
    const limits = new RedisHostLimits(this.#redis);
    for (const host of hostsOf(this.#spec.template)) {
      const leftMs = await limits.retryAfterLeftMs(host);
      if (leftMs > 0) this.#pauses.keep(host, Date.now() + leftMs);
    }
  }

  async #clear(): Promise<void> {
    await this.#redis.multi().hdel(RUNS, this.#id).del(heldKey(this.#id), earlierKey(this.#id)).exec();
    for (const queue of [this.#tasks, this.#results]) await queue.obliterate({ force: true });
  }

  #post(open: Open): void {
    const job = `${this.#spec.launchId}-${++this.#jobs}`;
    this.#open.set(job, open);
    // If this fails, the next review posts it again.
    this.#tasks.add('task', open.task, { jobId: job, removeOnComplete: 1000 }).catch(() => undefined);
  }

  /** A task's first finding counts. What comes for it later, from a worker that was given up for lost, is dropped. */
  async #receive(message: Message): Promise<void> {
    const open = this.#open.get(message.job);
    this.#traffic = addTraffic(this.#traffic, message.traffic);
    if (!open || this.#closing.signal.aborted) return;
    if ('piece' in message) {
      return this.#files.add(message.piece).catch((error: unknown) => {
        open.end({ kind: 'halt', status: 'failed', reason: `a download could not be kept: ${messageOf(error)}` });
      });
    }
    const received = open.received.get(message.attempt) ?? 0;
    if ('batch' in message) {
      if (!(await this.#files.deliver(message.batch, (batch) => open.context.deliver(batch)))) return;
      open.received.set(message.attempt, received + 1);
      const held = message.batch.records.flatMap(({ rowId, key, flaws }) =>
        rowId && !flaws ? [[rowId, key] as const] : [],
      );
      if (held.length > 0 && this.#spec.template.details.length > 0)
        await this.#redis.hset(heldKey(this.#id), new Map(held));
      return;
    }
    this.#open.delete(message.job);
    this.#shortCuts = message.shortCuts;
    if (received >= message.sent) open.end(message.finding);
    else this.#post({ ...open, received: new Map() });
  }

  /** Keeps the run posted and the fleet counted, and posts again whatever a restart of Redis has lost. Gives whether any worker is alive. */
  async #review(): Promise<boolean> {
    await this.#redis.hsetnx(RUNS, this.#id, JSON.stringify(this.#spec));
    await this.#keepPauses();
    const workers = (await this.#tasks.getWorkers()).length;
    this.capacity = Math.max(workers, 1) * this.#spec.template.pace.concurrency;
    for (const [job, open] of Array.from(this.#open)) {
      const state = await this.#tasks.getJobState(job);
      if ((state !== 'unknown' && state !== 'failed') || !this.#open.delete(job)) continue;
      if (state === 'unknown') this.#post({ ...open, received: new Map() });
      else
        open.end({
          kind: 'failed',
          reason: `every worker that took it was lost: ${(await this.#tasks.getJob(job))?.failedReason}`,
        });
    }
    return workers > 0 || String(await this.#redis.client('LIST')).includes(`name=${WORKER} `);
  }

  async #keepReviewing(): Promise<void> {
    const { signal } = this.#closing;
    for (let [servedAt, hasTold, reviews] = [Date.now(), false, 0]; !signal.aborted; reviews++) {
      const isServed = await Promise.race([
        this.#review().catch(() => false),
        sleep(ALONE_NOTICE_MS, false, { ref: false }),
      ]);
      const aloneMs = Date.now() - (servedAt = isServed ? Date.now() : servedAt);
      if (aloneMs > ALONE_NOTICE_MS && !hasTold)
        this.#observer.notice(
          'No worker is serving this run. Start one with `deepcrawl worker --queue ...`; it waits 10 minutes.',
        );
      hasTold = aloneMs > ALONE_NOTICE_MS;
      for (const open of aloneMs > GIVE_UP_MS ? this.#open.values() : [])
        open.end({ kind: 'halt', status: 'failed', reason: 'no worker has served this run for 10 minutes' });
      // Workers join in the first moments, and should find work waiting.
      await sleep(reviews < 10 ? REVIEW_EVERY_MS / 5 : REVIEW_EVERY_MS, undefined, { signal }).catch(() => undefined);
    }
  }
}
