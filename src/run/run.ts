import { EventEmitter, once } from 'node:events';
import type { Fields } from '../model/record.js';
import type { Progress, Summary } from '../model/summary.js';
import type { Observer, RunOptions, TemplateInput } from './options.js';

export interface RunEvents {
  progress: [Progress];
  notice: [string];
}

type Listen<This> = <Name extends keyof RunEvents>(name: Name, listener: (...given: RunEvents[Name]) => void) => This;

/**
 * A run that is under way. Await it for the summary, loop over it for the records, or listen for `progress` and
 * `notice`. It rejects only for a bad template or option, before any request; every other ending is a `status`.
 */
export class Run extends EventEmitter implements Promise<Summary>, AsyncIterable<Fields> {
  // Node's own types take any name of an event, so a misspelt one would compile and never fire.
  declare on: Listen<this>;
  declare once: Listen<this>;
  declare off: Listen<this>;
  declare addListener: Listen<this>;
  declare removeListener: Listen<this>;
  readonly [Symbol.toStringTag] = 'Run';
  readonly summary: Promise<Summary>;
  readonly #leaving = new AbortController();
  #stored: { folder: string; run: number } | undefined;
  #hasEnded = false;

  constructor(template: TemplateInput, options: RunOptions) {
    super();
    const observer: Observer = {
      progress: (progress) => this.emit('progress', progress),
      notice: (message) => this.emit('notice', message),
      storing: (folder, run) => (this.#stored = { folder, run }),
    };
    const signal = AbortSignal.any([this.#leaving.signal, ...(options.signal ? [options.signal] : [])]);
    this.summary = import('./batch.js')
      .then(async ({ runAll }) => (await runAll([template], { ...options, signal }, observer))[0]!)
      .finally(() => (this.#hasEnded = true));
  }

  // oxlint-disable-next-line unicorn/no-thenable -- `await run(...)` is meant to give the summary.
  then<A = Summary, B = never>(
    onSummary?: ((summary: Summary) => A | PromiseLike<A>) | null,
    onError?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    return this.summary.then(onSummary, onError);
  }

  catch<B = never>(onError?: ((error: unknown) => B | PromiseLike<B>) | null): Promise<Summary | B> {
    return this.summary.catch(onError);
  }

  finally(onEnd?: (() => void) | null): Promise<Summary> {
    return this.summary.finally(onEnd);
  }

  /** The records as they are stored, those of a resumed run included. Any with flaws come last. Leaving the loop stops the run. */
  async *[Symbol.asyncIterator](): AsyncGenerator<Fields> {
    const ended = this.summary.catch(() => undefined);
    const [{ openBeside }, { Gathered }] = await Promise.all([
      import('../store/database.js'),
      import('../store/gathered.js'),
    ]);
    const news = (): Promise<unknown> => Promise.race([ended, once(this, 'progress')]);
    while (!this.#stored && !this.#hasEnded) await news();
    const db = this.#stored && openBeside(this.#stored.folder);
    try {
      // The store is the buffer, so a slow reader costs no memory.
      let reading: { run: number; gathered: InstanceType<typeof Gathered> } | undefined;
      for (let [last, flawed] = [0, false]; db;) {
        const [hadEnded, { run }] = [this.#hasEnded, this.#stored!];
        if (reading?.run !== run) reading = { run, gathered: new Gathered(db, run) };
        const rows = reading.gathered.after(last, flawed);
        for (const { fields } of rows) yield fields;
        if (rows.length > 0) last = rows.at(-1)!.id;
        else if (!hadEnded) await news();
        else if (flawed) break;
        else [last, flawed] = [0, true];
      }
    } finally {
      this.#leaving.abort();
      db?.close();
      await this.summary;
    }
  }
}
