import { once } from 'node:events';
import { NonRetryableError, DisallowedError, ProxyError, RetryableError } from '../model/errors.js';
import { Gate } from '../gate/gate.js';
import type { HostLimits } from '../gate/host-limits.js';
import type { Finding, HaltFinding } from '../model/finding.js';
import { Halt, messageOf } from '../model/halt.js';
import type { Traffic } from '../model/summary.js';
import { describeTask, type Task } from '../model/task.js';
import { Chromium } from '../session/browser/chromium.js';
import type { SessionEnvironment } from '../session/environment.js';
import { Proofs, reasonAgainst } from '../session/short-cut/proofs.js';
import type { Hooks } from '../template/hooks.js';
import { REDACTED, type Secrets } from '../template/secrets.js';
import type { HarvestSettings, TaskContext, TaskRunner } from './contract.js';
import { Doubts } from './doubts.js';
import { deliver, type Job } from './job.js';
import { harvestPage, harvestSitemap } from './page.js';
import { persist } from './persist.js';
import { Query } from './query.js';
import { Sessions, type Seat } from './sessions.js';

const ROBOTS_CHOICES = [
  'You can ask the site for leave and then set `robots: ignore`, look for a download or an API that it offers,',
  'or reach the same records by a path that robots.txt allows.',
].join(' ');

export interface HarvesterOptions {
  secrets: Secrets;
  hooks?: Hooks;
  settings: HarvestSettings;
  hostLimits: HostLimits;
  notify?: (message: string) => void;
  onPage?: Job['onPage'];
}

export function environmentOf({ secrets, hooks, settings, hostLimits, notify }: HarvesterOptions): SessionEnvironment {
  const { template } = secrets;
  const gate = new Gate(secrets, hostLimits);
  const chromium = new Chromium(template, gate, settings.headed, settings.traceDir);
  return {
    ...settings,
    template,
    secrets,
    hooks,
    gate,
    chromium,
    signIns: { last: Promise.resolve() },
    notify: notify ?? (() => undefined),
  };
}

function work(job: Job, task: Task): Promise<Finding> {
  if (task.kind === 'query') return new Query(job, task).read();
  if ('url' in task && task.url.includes(REDACTED)) {
    return Promise.resolve({
      kind: 'failed',
      reason: 'the address holds a value from ${env.*}, and a crawl stores its addresses, so it was not followed',
    });
  }
  if (task.kind === 'page') return harvestPage(job, task).then((finding) => job.secrets.redact(finding));
  if (task.kind === 'sitemap') return harvestSitemap(job, task).then((finding) => job.secrets.redact(finding));
  const { start, settings } = job.secrets.reveal(task);
  return persist(job, async () => {
    const options = await job.session.options({ start, settings, careful: true }, task.field);
    return { kind: 'options', options: job.secrets.redact(options) };
  });
}

/** Harvests the tasks of one template on this machine. It never touches the store. */
export class Harvester implements TaskRunner {
  readonly #options: HarvesterOptions;
  readonly #environment: SessionEnvironment;
  readonly #proofs: Proofs | undefined;
  readonly #sessions: Sessions;
  readonly #doubts = new Doubts();
  #hasPaused = false;

  constructor(options: HarvesterOptions) {
    const { secrets, settings } = options;
    this.#options = options;
    this.#environment = environmentOf(options);
    this.#proofs = reasonAgainst(secrets.template, settings) ? undefined : new Proofs(secrets.template);
    this.#sessions = new Sessions(this.#environment, this.#proofs);
  }

  get capacity(): number {
    return this.#environment.template.pace.concurrency;
  }

  /** It gives way to the signal at once, whatever it is waiting for. `close` then ends that. */
  async harvest(task: Task, context: TaskContext): Promise<Finding | HaltFinding> {
    const over = new AbortController();
    const aborted = once(context.signal, 'abort', over).then(() => Promise.reject(context.signal.reason as Error));
    return Promise.race([this.#attempt(task, context), aborted]).finally(() => over.abort(null));
  }

  async #attempt(task: Task, context: TaskContext): Promise<Finding | HaltFinding> {
    const { template, gate } = this.#environment;
    for (let proxyFaults = 0; ; proxyFaults++) {
      let seat: Seat | undefined;
      try {
        seat = await this.#sessions.take();
        seat.session.begin(context.signal);
        const pending = { warnings: [], skipped: [], captures: [] };
        const job: Job = {
          ...this.#options,
          ...seat,
          hooks: this.#options.hooks,
          template,
          gate,
          doubts: this.#doubts,
          context,
          pending,
        };
        const finding = await work(job, task).catch((error: unknown) => this.#failure(job, task, error));
        await deliver(job);
        await this.#sessions.give(seat);
        return finding;
      } catch (error) {
        context.signal.throwIfAborted();
        if (seat) await this.#sessions.drop(seat);
        // Proxies that pass their check and then fail each time must not hold a task for ever.
        if (error instanceof ProxyError && proxyFaults < 100) continue;
        return {
          kind: 'halt',
          status: error instanceof Halt ? error.status : 'failed',
          reason: this.#options.secrets.redact(messageOf(error)),
        };
      }
    }
  }

  takeTraffic(): Traffic {
    return this.#environment.gate.takeTraffic();
  }

  shortCuts(): Record<string, string> {
    return (
      this.#proofs?.verdicts ?? { all: `browser: ${reasonAgainst(this.#environment.template, this.#options.settings)}` }
    );
  }

  async close(): Promise<void> {
    const { chromium, gate, traceDir } = this.#environment;
    if (traceDir) await this.#sessions.close();
    await Promise.all([chromium.close(), gate.close()]);
  }

  async #failure(
    { session, context, secrets, template }: Job,
    task: Task,
    error: unknown,
  ): Promise<Finding | HaltFinding> {
    context.signal.throwIfAborted();
    const reason = secrets.redact(messageOf(error));
    if (error instanceof DisallowedError) {
      const url = secrets.redact(error.url);
      if ('url' in task && !template.start.some((start) => new URL(start).href === task.url))
        return { kind: 'skipped', url, reason };
      if (error.by === 'scope') return { kind: 'failed', reason: `it leads to ${url}: ${reason}` };
      return { kind: 'halt', status: 'blocked', reason: `${reason}, which rules out ${url}\n  ${ROBOTS_CHOICES}` };
    }
    if (error instanceof Halt && (error.status === 'failed' || error.status === 'disproved'))
      return { kind: 'halt', status: error.status, reason };
    if (!(error instanceof Halt || error instanceof RetryableError || error instanceof NonRetryableError)) throw error;

    const seen = await session.evidence();
    const evidence = seen?.url === 'about:blank' ? undefined : seen;
    if (this.#environment.headed && evidence?.html && !process.env.CI && !this.#hasPaused) {
      this.#hasPaused = true;
      this.#environment.notify(
        `${describeTask(task)}: ${reason}\nThe window stays open for you to look. Close it to go on.`,
      );
      await session.windowClosed();
    }
    await session.reset();
    return error instanceof Halt
      ? { kind: 'halt', status: error.status, reason, evidence }
      : { kind: 'failed', reason, evidence };
  }
}
