import type { Redis } from 'ioredis';
import { LATENESS, type Claim, type HostLimits } from './host-limits.js';

const BLOCK_SECONDS = 3600;

/** Redis's own clock is the only one that the whole fleet shares. */
const NOW = `local time = redis.call('TIME')
  local now = time[1] * 1000 + time[2] / 1000
  local due = tonumber(redis.call('GET', KEYS[1]) or 0)
  local function postpone(to) redis.call('SET', KEYS[1], string.format('%.3f', to), 'PX', math.ceil(to - now) + 60000) end`;

const CLAIM = `${NOW}
  local blocked = redis.call('GET', KEYS[2])
  if blocked then return blocked end
  if now < due then return math.ceil(due - now) end
  postpone((now - due <= ARGV[1] * ${LATENESS} and due or now) + ARGV[1])
  return 0`;

const PAUSE = `${NOW}
  postpone(math.max(due, now + ARGV[1]))`;

const RETRY_AFTER = `${NOW}
  if now + ARGV[1] > due then redis.call('SET', KEYS[1], string.format('%.3f', now + ARGV[1]), 'PX', ARGV[1]) end`;

const retryAfterKey = (host: string): string => `deepcrawl:retry-after:${host}`;
const keysOf = (host: string): [string, string] => [`deepcrawl:next:${host}`, `deepcrawl:blocked:${host}`];

/** One budget for each host over a whole fleet. */
export class RedisHostLimits implements HostLimits {
  readonly #redis: Redis;

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  async claim(host: string, intervalMs: number): Promise<Claim> {
    const answer = (await this.#redis.eval(CLAIM, 2, ...keysOf(host), intervalMs)) as number | string;
    return typeof answer === 'string' ? { blocked: answer } : { waitMs: answer };
  }

  async pause(host: string, ms: number): Promise<void> {
    await this.#redis.eval(PAUSE, 2, ...keysOf(host), ms);
  }

  async retryAfter(host: string, ms: number): Promise<void> {
    await this.pause(host, ms);
    await this.#redis.eval(RETRY_AFTER, 1, retryAfterKey(host), Math.ceil(ms) + 1);
  }

  /** What is left of a pause that a host has asked any worker for, or a negative number. */
  retryAfterLeftMs(host: string): Promise<number> {
    return this.#redis.pttl(retryAfterKey(host));
  }

  async block(host: string, reason: string): Promise<void> {
    await this.#redis.set(keysOf(host)[1], reason, 'EX', BLOCK_SECONDS, 'NX');
  }

  /** Running a template again is its user's word that the host may be asked again, as it is on one machine. */
  async unblock(host: string): Promise<void> {
    await this.#redis.del(keysOf(host)[1]);
  }
}
