import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Halt, messageOf } from '../model/halt.js';
import { LONGEST_PAUSE_MS, type HostLimits } from './host-limits.js';

const shownTime = (ms: number): string => `${new Date(ms).toISOString().slice(0, 19).replace('T', ' ')} UTC`;

/** The pauses that sites have asked for with Retry-After, in a template's state, so that they outlast the process. */
export class KeptPauses {
  readonly #file: string;
  /** When each host may be asked again. */
  readonly #until: Map<string, number>;

  constructor(stateFolder: string) {
    this.#file = join(stateFolder, 'pauses.json');
    this.#until = new Map(this.#read().filter(([, until]) => until > Date.now()));
  }

  keep(host: string, until: number): void {
    if (until <= (this.#until.get(host) ?? Date.now())) return;
    this.#until.set(host, until);
    const times = [...this.#until].map(([name, ms]) => [name, new Date(ms).toISOString()]);
    mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
    writeFileSync(`${this.#file}.tmp`, `${JSON.stringify(Object.fromEntries(times))}\n`);
    renameSync(`${this.#file}.tmp`, this.#file);
  }

  /** Holds each host back for what is left of its pause. One that is too long to wait out stops the host. */
  async impose(limits: HostLimits, notice?: (message: string) => void): Promise<void> {
    for (const [host, until] of this.#until) {
      const leftMs = until - Date.now();
      const asked = `${host} has asked for a pause until ${shownTime(until)}`;
      if (leftMs > LONGEST_PAUSE_MS) {
        await limits.block(host, `${asked}, as ${this.#file} notes. Run again after that to carry on`);
      } else if (leftMs > 0) {
        notice?.(`${asked}. Waiting for that.`);
        await limits.pause(host, leftMs);
      }
    }
  }

  /** Imposes the kept pauses on `limits`, and gives limits that also keep every new one. */
  async around(limits: HostLimits, notice?: (message: string) => void): Promise<HostLimits> {
    await this.impose(limits, notice);
    return {
      claim: (host, intervalMs) => limits.claim(host, intervalMs),
      pause: (host, ms) => limits.pause(host, ms),
      block: (host, reason) => limits.block(host, reason),
      retryAfter: async (host, ms) => {
        await limits.retryAfter(host, ms);
        this.keep(host, Date.now() + ms);
      },
    };
  }

  #read(): [host: string, until: number][] {
    if (!existsSync(this.#file)) return [];
    try {
      const times = JSON.parse(readFileSync(this.#file, 'utf8')) as Record<string, string>;
      return Object.entries(times).map(([host, time]) => [host, Date.parse(time)]);
    } catch (error) {
      throw new Halt('failed', `${this.#file} is damaged (${messageOf(error)}). Delete it`, { cause: error });
    }
  }
}
