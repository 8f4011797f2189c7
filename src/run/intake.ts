import type { Batch, Finding } from '../model/finding.js';
import type { HarvestedRecord } from '../model/record.js';
import type { Task } from '../model/task.js';
import { canonical } from '../frontier/identity.js';
import type { Origin } from '../store/gathered-row.js';
import type { Carrier } from './carrier.js';
import { originsOf } from './keeping.js';
import type { Prepared } from './prepare.js';
import type { RunState } from './run-state.js';

/** Commits what tasks hand over, each batch or finding in one transaction. */
export class Intake {
  readonly #state: RunState;
  readonly #prepared: Prepared;
  readonly #carrier: Carrier;
  readonly #limit: number;
  readonly #originOf: (task: Task) => Origin;

  constructor(state: RunState, prepared: Prepared, carrier: Carrier, limit = Infinity) {
    this.#state = state;
    this.#prepared = prepared;
    this.#carrier = carrier;
    this.#limit = limit;
    this.#originOf = originsOf(prepared.template, state.run.reading);
  }

  get hasHitLimit(): boolean {
    return this.#state.gathered.count >= this.#limit;
  }

  async takeBatch(task: Task, batch: Batch): Promise<void> {
    const { db, run, ledger, gathered, deferred, archive, source } = this.#state;
    if (batch.total && task.kind === 'query') source.hearTotal?.(task, batch.total);
    const records: HarvestedRecord[] = [];
    for (const record of batch.records.slice(0, this.#limit)) records.push(await this.#carrier.complete(record));
    db.transaction(() => {
      archive.put(batch, run.reading!);
      this.#store(task, records);
      for (const each of batch.deferred ?? []) deferred.add(each);
      for (const key of batch.withdrawn ?? []) gathered.withdraw(key, task.id);
      for (const { rowId, flaw } of batch.lateFlaws ?? []) gathered.addFlaw(rowId, flaw);
      ledger.note(batch);
    })();
  }

  takeFinding(task: Task, finding: Finding, evidence?: string): void {
    const { db, ledger, source } = this.#state;
    db.transaction(() => {
      ledger.end(task, finding, evidence);
      this.#store(task, this.#pageRecords(source.learn(task, finding), finding));
    })();
  }

  /** The records that a crawl makes of its pages. The one that was just fetched gets its source. */
  *#pageRecords(records: Iterable<HarvestedRecord>, finding: Finding): Generator<HarvestedRecord> {
    const { filter = (): boolean => true } = this.#prepared.hooks ?? {};
    const page = finding.kind === 'page' ? finding : undefined;
    const url = page && canonical(page.url)?.href;
    for (const record of records) {
      if (!filter(record.fields)) continue;
      const source = record.fields.url === url ? page?.source : undefined;
      const unchanged =
        source && page!.status === 304 ? this.#carrier.pageOf(record.key)?.sources?.details?.[0] : undefined;
      yield source
        ? { ...record, sources: { details: [{ ...source, ...unchanged, fetchedAt: source.fetchedAt }] } }
        : record;
    }
  }

  #store(task: Task, records: Iterable<HarvestedRecord>): void {
    const { gathered, conflicts } = this.#state;
    const origin = this.#originOf(task);
    for (const record of records) {
      if (this.hasHitLimit) break;
      const conflict = gathered.put(record, origin);
      if (conflict) conflicts.put(conflict);
    }
  }
}
