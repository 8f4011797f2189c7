import type { Progress, Traffic } from '../model/summary.js';
import { lastRun } from '../store/runs.js';
import { bestTotal } from './best-total.js';
import { addTraffic } from './keeping.js';
import type { Prepared } from './prepare.js';
import type { RunState } from './run-state.js';

export const REPORT_EVERY_MS = 250;

/** Measures how far a run has come and what it has cost, and keeps that in the state. */
export class Meter {
  readonly #state: RunState;
  readonly #prepared: Prepared;
  readonly #limit: number;
  /** How many records the same template gave in its last good run. */
  readonly #lastCount: number | undefined;
  readonly #began = performance.now();
  #progressAt: number;
  #nextTickAt = 0;

  constructor(state: RunState, prepared: Prepared, limit = Infinity) {
    const { db, run } = state;
    const last = lastRun(db, run.scope, 'good');
    this.#state = state;
    this.#prepared = prepared;
    this.#limit = limit;
    this.#lastCount = last?.fingerprint === run.fingerprint ? last.summary?.records : undefined;
    this.#progressAt = run.progressAt;
  }

  noteProgress(): void {
    this.#progressAt = Date.now();
  }

  /** `traffic` is what was sent since the last reading. */
  read(traffic: Traffic, gaps: number, isLast: boolean): Progress {
    const { run, ledger, gathered } = this.#state;
    const { template, label } = this.#prepared;
    const elapsedMs = performance.now() - this.#began;
    run.traffic = addTraffic(run.traffic, traffic);
    const records = gathered.count;
    const { requests } = run.traffic;
    ledger.progress(run.traffic, this.#progressAt, run.workedMs + elapsedMs);
    if (isLast || elapsedMs >= this.#nextTickAt) {
      ledger.tick({ at: Date.now(), records, requests });
      // Ever wider, so that a run of days has no more ticks than a chart can use.
      this.#nextTickAt = elapsedMs + Math.max(REPORT_EVERY_MS * 0.9, elapsedMs / 100);
    }
    const counts = { queries: ledger.queries, isCrawl: template.crawl && true, records, requests, gaps };
    return { name: template.name, label, ...counts, seconds: elapsedMs / 1000, ...this.#outlook() };
  }

  #outlook(): Pick<Progress, 'expectedRecords' | 'expectedIs' | 'done'> {
    const { gathered, deferred, source } = this.#state;
    const limit = this.#limit;
    const records = gathered.count;
    const promised = source.promised?.();
    const isFiltered = this.#prepared.hooks?.filter !== undefined;
    const known =
      promised &&
      bestTotal({ promised, records, waiting: () => deferred.count(), lastTime: this.#lastCount, isFiltered });
    if (!known?.count) return { done: source.outlook().done };
    const { count, precision } = known.count > limit ? { count: limit, precision: 'exact' as const } : known;
    return { expectedRecords: count, expectedIs: precision, done: precision === 'over' ? undefined : records / count };
  }
}
