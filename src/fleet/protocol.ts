import { Redis } from 'ioredis';
import type { HarvestSettings } from '../model/settings.js';
import type { Batch, Finding, HaltFinding } from '../model/finding.js';
import { Halt, UsageError, messageOf } from '../model/halt.js';
import type { Traffic } from '../model/summary.js';
import type { Template } from '../template/template.js';
import type { Piece } from './file-transfer.js';

/** The hash in which each coordinator describes its run, by id. */
export const RUNS = 'deepcrawl:runs';

/** The name of a worker's own connection, by which a busy fleet is told from none. */
export const WORKER = 'deepcrawl-worker';

export const PREFIX = 'deepcrawl';
export const tasksQueue = (run: string): string => `tasks-${run}`;
export const resultsQueue = (run: string): string => `results-${run}`;
/** A hash of the rows whose details need not be fetched again. */
export const heldKey = (run: string): string => `deepcrawl:held:${run}`;

/** A hash of what earlier runs knew of each row that may be carried over. */
export const earlierKey = (run: string): string => `deepcrawl:earlier:${run}`;

/** All that a worker needs to serve a run. The template's secrets are still sealed. */
export interface RunSpec {
  version: string;
  /** Differs for each start of the coordinator. */
  launchId: string;
  template: Template;
  settings: HarvestSettings;
}

/** What a worker sends back. `sent` counts the attempt's batches, so that one lost with Redis is noticed. */
export type Message = { job: string; attempt: string; traffic: Traffic } & (
  | { piece: Piece }
  | { batch: Batch }
  | { finding: Finding | HaltFinding; sent: number; shortCuts: Record<string, string> }
);

export const shownAddress = (url: string): string => url.replace(/\/\/.*@/, '//').replace(/\?.*/, '');

export function checkAddress(url: string): void {
  if (!/^rediss?:$/.test(URL.parse(url)?.protocol ?? ''))
    throw new UsageError(`--queue must be a redis:// or rediss:// URL, not ${shownAddress(url)}`);
}

/** Workers and coordinators find each other by their connections' names, and BullMQ needs scripts and deepcrawl's keys. */
async function checkRights(redis: Redis, connectionName: string): Promise<void> {
  await redis.client('SETNAME', connectionName);
  if (!String(await redis.client('LIST')).includes(`name=${connectionName} `))
    throw new Error('CLIENT LIST does not show this connection');
  await redis.eval("return redis.call('HLEN', KEYS[1])", 1, RUNS);
}

/** Connects to Redis, which must answer now. Later it is waited for, and `notice` tells of its going and coming. */
export async function connect(
  url: string,
  notice: (message: string) => void,
  connectionName = 'deepcrawl-coordinator',
): Promise<Redis> {
  const redis = new Redis(url, {
    connectionName,
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => 500,
  });
  let cause: unknown;
  redis.on('error', (error) => (cause = error));
  try {
    await redis.connect();
  } catch (error) {
    redis.disconnect();
    throw new Halt('failed', `Redis at ${shownAddress(url)} cannot be reached: ${messageOf(cause ?? error)}`);
  }
  await checkRights(redis, connectionName).catch((error: unknown) => {
    redis.disconnect();
    const needs = 'Its user needs CLIENT LIST, CLIENT SETNAME, scripts and the keys deepcrawl:*';
    throw new Halt(
      'failed',
      `Redis at ${shownAddress(url)} does not let workers and coordinators find each other (${messageOf(error)}). ${needs}`,
      { cause: error },
    );
  });
  let isAway = false;
  const tell = (away: boolean, message: string): void => {
    if (away !== isAway) notice(`Redis at ${shownAddress(url)} ${message}`);
    isAway = away;
  };
  redis.on('reconnecting', () => tell(true, 'has gone. Waiting for it; nothing is lost.'));
  redis.on('ready', () => tell(false, 'is back.'));
  return redis;
}

/** BullMQ throws an error event that nobody hears, and the connection has already told of it. */
export function quiet<T extends { on(event: 'error', listener: () => void): unknown }>(emitter: T): T {
  emitter.on('error', () => undefined);
  return emitter;
}
