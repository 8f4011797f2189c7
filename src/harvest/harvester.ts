import { rm } from 'node:fs/promises';
import { backOff } from '../gate/back-off.js';
import { Gate } from '../gate/gate.js';
import type { HostLimits } from '../gate/host-limits.js';
import { debug } from '../model/debug.js';
import {
  DisallowedError,
  NonRetryableError,
  ProxyError,
  RejectedError,
  RetryableError,
  describeError,
} from '../model/errors.js';
import type { Batch, Finding, HaltFinding } from '../model/finding.js';
import { Halt, messageOf } from '../model/halt.js';
import type { ArchiveReader, FieldDigests } from '../model/sources.js';
import type { Traffic } from '../model/summary.js';
import { describeTask, type Task } from '../model/task.js';
import { newHabits } from '../read/checks/habits.js';
import { PageReader } from '../read/reader.js';
import { sessionsFor, type SessionOptions } from '../session/factory.js';
import type { SessionFactory } from '../session/session.js';
import { REDACTED } from '../template/secrets.js';
import type { TaskContext, TaskRunner } from './contract.js';
import { harvestPage, harvestSitemap } from './crawl.js';
import { harvestOptions } from './options.js';
import { Outbox } from './outbox.js';
import { harvestQuery } from './query.js';
import { harvestRecord } from './record-task.js';
import { SECRET_IN_RECORDS, safeBatch, safeFinding, safeMessage } from './redaction.js';
import type { FormCrawler, HarvestObserver, SiteScope, TaskScope } from './scope.js';
import { SessionPool, type RoutedSession } from './session-pool.js';
import { StoredPages } from './stored-pages.js';

/** Proxies that pass their check and then fail each time must not hold a task for ever. */
const MOST_PROXY_ERRORS = 100;
const ROBOTS_CHOICES = [
  'You can ask the site for leave and then set `robots: ignore`, look for a download or an API that it offers,',
  'or reach the same records by a path that robots.txt allows.',
].join(' ');

export interface HarvesterOptions extends SessionOptions, HarvestObserver {
  hostLimits: HostLimits;
  /** Default: those of the engine that the settings name. */
  sessions?: SessionFactory;
  formCrawler?: FormCrawler;
  backOff?: SiteScope['backOff'];
  /** The state's archive, and the digests of the template's fields. With them, unchanged pages are not fetched again. */
  stored?: { archive: ArchiveReader; fields: FieldDigests };
  isSample?: SiteScope['isSample'];
}

export function siteScopeOf(options: HarvesterOptions): SiteScope {
  const { secrets, hooks, hostLimits, stored } = options;
  const { template } = secrets;
  const gate = new Gate(secrets, hostLimits);
  const reader = new PageReader(template, hooks);
  return {
    backOff,
    ...options,
    hooks,
    template,
    gate,
    reader,
    storedPages: stored && new StoredPages(stored.archive, reader, stored.fields),
    habits: newHabits(template),
  };
}

async function perform(scope: TaskScope, task: Task): Promise<Finding> {
  if (task.kind === 'query') return harvestQuery(scope, task);
  if (task.kind === 'record') return harvestRecord(scope, task);
  if (task.kind === 'options') return harvestOptions(scope, task);
  if (task.url.includes(REDACTED))
    return {
      kind: 'failed',
      reason: 'the address holds a value from ${env.*}, and a crawl stores its addresses, so it was not followed',
    };
  if (task.kind === 'form') return scope.formCrawler!.takeStep(scope, task);
  if (task.kind === 'sitemap') return harvestSitemap(scope, task);
  const finding = await harvestPage(scope, task);
  const isRecord = finding.kind === 'page' && !scope.template.results;
  if (isRecord && scope.secrets.areIn([finding.title, finding.text])) scope.outbox.warnings.push(SECRET_IN_RECORDS);
  return finding;
}

/** Harvests the tasks of one template on this machine. It never touches the store. */
export class Harvester implements TaskRunner {
  readonly #site: SiteScope;
  readonly #factory: SessionFactory;
  readonly #pool: SessionPool;
  /** For the search forms of a crawl. */
  readonly #plainPool: SessionPool;
  readonly #notify: SessionOptions['notify'];
  #hasShownFailure = false;

  constructor(options: HarvesterOptions) {
    this.#site = siteScopeOf(options);
    const { gate, reader } = this.#site;
    this.#factory = options.sessions ?? sessionsFor(options, gate, reader);
    this.#pool = new SessionPool(this.#factory, gate.routes, this.capacity);
    this.#plainPool = new SessionPool({ open: (route) => this.#factory.openPlain!(route) }, gate.routes, this.capacity);
    this.#notify = options.notify;
  }

  get capacity(): number {
    return this.#site.template.pace.concurrency;
  }

  /** It gives way to the signal at once, whatever it is waiting for. `close` then ends that. */
  async harvest(task: Task, context: TaskContext): Promise<Finding | HaltFinding> {
    const { signal } = context;
    let abort!: () => void;
    const aborted = new Promise<never>((_, reject) => (abort = () => reject(signal.reason as Error)));
    signal.addEventListener('abort', abort);
    const name = (): string => `${task.kind} ${task.kind === 'record' ? task.rowId : describeTask(task)}`;
    debug('task', () => `${name()} begins`);
    const racing = Promise.race([this.#harvestSafely(task, context), aborted]);
    const finding = await racing.finally(() => signal.removeEventListener('abort', abort));
    debug('task', () => `${name()} ends: ${'end' in finding ? finding.end : finding.kind}`);
    return finding;
  }

  takeTraffic(): Traffic {
    return this.#site.gate.takeTraffic();
  }

  shortCuts(): Record<string, string> {
    return this.#factory.shortCuts();
  }

  async close(): Promise<void> {
    // Closing a session saves its trace. Otherwise closing the browser is quicker.
    if (this.#site.settings.traceDir) await Promise.all([this.#pool.close(), this.#plainPool.close()]);
    await Promise.all([this.#factory.close(), this.#site.gate.close()]);
  }

  /** Takes secrets out of all that the task hands over, and clears its temporary files away. */
  async #harvestSafely(task: Task, context: TaskContext): Promise<Finding | HaltFinding> {
    const { secrets } = this.#site;
    const spooled = new Set<string>();
    const deliver = async (batch: Batch): Promise<void> => {
      await context.deliver(safeBatch(secrets, batch));
      for (const download of batch.records.flatMap(({ downloads = [] }) => downloads))
        if ('spooled' in download) await rm(download.spooled.path, { force: true });
    };
    try {
      return safeFinding(secrets, await this.#harvestOnAnyProxy(task, { ...context, deliver, spooled }));
    } finally {
      for (const path of spooled) await rm(path, { force: true });
    }
  }

  async #harvestOnAnyProxy(task: Task, context: TaskContext): Promise<Finding | HaltFinding> {
    const { template } = this.#site;
    // A signed-in session keeps its proxy, and a record is not worth a browser context of its own.
    const which = template.login || task.kind === 'record' ? 'any' : 'next proxy';
    const pool = task.kind === 'form' ? this.#plainPool : this.#pool;
    for (let proxyErrors = 0; ; proxyErrors++) {
      try {
        return await this.#withSession(pool, which, context, async (scope) => {
          const finding = await perform({ ...scope, isLastTry: task.isLastTry }, task).catch((error: unknown) =>
            this.#findingFor(error, scope, task),
          );
          await scope.outbox.send();
          return finding;
        });
      } catch (error) {
        context.signal.throwIfAborted();
        if (error instanceof ProxyError && proxyErrors < MOST_PROXY_ERRORS) continue;
        return {
          kind: 'halt',
          status: error instanceof Halt ? error.status : 'failed',
          reason: describeError(error),
        };
      }
    }
  }

  async #withSession<T>(
    pool: SessionPool,
    which: Parameters<SessionPool['take']>[0],
    context: TaskContext,
    work: (scope: TaskScope) => Promise<T>,
  ): Promise<T> {
    const lent: RoutedSession = await pool.take(which);
    lent.session.begin(context.signal);
    const scope: TaskScope = {
      ...this.#site,
      ...lent,
      context,
      outbox: new Outbox(context),
      inNewSession: (inner) => this.#withSession(pool, 'new', context, inner),
    };
    try {
      const result = await work(scope);
      await pool.release(lent);
      return result;
    } catch (error) {
      if (!context.signal.aborted) await pool.discard(lent);
      throw error;
    }
  }

  /** What an error that has outlasted its retries means for the run. Any other error is thrown on. */
  async #findingFor(error: unknown, scope: TaskScope, task: Task): Promise<Finding | HaltFinding> {
    const { session, context } = scope;
    context.signal.throwIfAborted();
    const reason = messageOf(error);
    const isAudit = task.kind === 'query' && task.isAudit;
    if (error instanceof DisallowedError)
      return isAudit ? { kind: 'failed', reason } : this.#findingForDisallowed(error, task);
    const isOfSite =
      error instanceof Halt
        ? error.status === 'blocked' || error.status === 'unexpected'
        : error instanceof RetryableError || error instanceof NonRetryableError;
    if (!isOfSite) throw error;

    const seen = isAudit ? undefined : await session.evidence();
    const evidence = seen?.url === 'about:blank' ? undefined : seen;
    if (evidence?.html) await this.#showFailure(scope, `${describeTask(task)}: ${reason}`);
    await session.reset();
    return error instanceof Halt
      ? { kind: 'halt', status: error.status, reason, evidence }
      : { kind: 'failed', reason, evidence, isRejected: error instanceof RejectedError || undefined };
  }

  #findingForDisallowed(error: DisallowedError, task: Task): Finding | HaltFinding {
    const { template } = this.#site;
    const { url, message: reason } = error;
    const isFollowedLink = 'url' in task && !template.start.some((start) => new URL(start).href === task.url);
    if (isFollowedLink) return { kind: 'skipped', url, reason };
    if (error.by === 'scope') return { kind: 'failed', reason: `it leads to ${url}: ${reason}` };
    return { kind: 'halt', status: 'blocked', reason: `${reason}, which rules out ${url}\n  ${ROBOTS_CHOICES}` };
  }

  /** The first failure of a headed run stays on the screen. */
  async #showFailure({ settings, session }: TaskScope, message: string): Promise<void> {
    if (!settings.headed || process.env.CI || this.#hasShownFailure) return;
    this.#hasShownFailure = true;
    this.#notify?.(
      `${safeMessage(this.#site.secrets, message)}\nThe window stays open for you to look. Close it to go on.`,
    );
    await session.windowClosed();
  }
}
