import { hash } from 'node:crypto';
import { isOnDisk } from '../harvest/kept-files.js';
import type { Rereader } from '../harvest/rereader.js';
import type { HarvestedRecord } from '../model/record.js';
import type { EarlierCopy, FileRef } from '../model/sources.js';
import { stampTimes } from '../read/times.js';
import { hasEarlierCaptures } from '../store/captures.js';
import { Comparison } from '../store/comparison.js';
import { Copies, type Copy } from '../store/copies.js';
import type { Prepared } from './prepare.js';
import { rereaderFor } from './reread.js';
import type { RunTables } from './run-tables.js';
import { saveFiles } from './saved-files.js';

const SAMPLE = { share: 0.01, least: 10, most: 200 };
const MOST_IN_RESERVE = 2000;
const MOST_REREAD_IN_MEMORY = 5000;
const LOST_COPY = 'a file of its earlier copy went missing during the run';

/** A number from 0 to 1 that is always the same for one text. */
const fractionOf = (text: string): number => hash('md5', text, 'buffer').readUInt32BE() / 2 ** 32;

/** Each record is due once in every period, on a day that its key decides, so the refreshes are spread evenly. */
export function isDue(key: string, fetchedAt: number, maxAgeMs: number, now: number): boolean {
  const periodOf = (time: number): number => Math.floor(time / maxAgeMs + fractionOf(key));
  return periodOf(now) > periodOf(fetchedAt);
}

/** Says what earlier runs know of a row, and makes the records that `revisit: changed` carries over. */
export class Carrier {
  readonly #tables: RunTables;
  readonly #prepared: Prepared;
  readonly #copies: Copies;
  readonly #comparison: Comparison;
  readonly #rereader: Rereader;
  readonly #reusesPages: boolean;
  readonly #carries: boolean;
  /** Copies that an edit of the template has made it read again. */
  readonly #reread = new Map<string, Copy>();
  readonly #sample = new Set<string>();
  /** Rows that stand in for those of the sample that turn out to have changed. */
  #reserve: string[] = [];

  constructor(tables: RunTables, prepared: Prepared) {
    const { db, run } = tables;
    this.#tables = tables;
    this.#prepared = prepared;
    this.#copies = new Copies(db, run);
    this.#comparison = new Comparison(db);
    this.#rereader = rereaderFor(tables, prepared);
    // A WARC file can take a page over only from the run before.
    this.#reusesPages = !this.#copies.isEmpty && (!prepared.capture || hasEarlierCaptures(db, run));
    this.#carries = prepared.template.results?.revisit === 'changed' && this.#reusesPages;
    if (this.#carries) this.#drawSample();
  }

  /** The ids of all the rows that could be carried. */
  rowIds(): string[] {
    return this.#carries ? [...this.#copies.rowIds()] : [];
  }

  async earlier(rowIds: string[]): Promise<Map<string, EarlierCopy>> {
    const found = new Map<string, EarlierCopy>();
    for (const rowId of rowIds) {
      const disproved = this.#copies.disproved(rowId);
      if (disproved?.sources) found.set(rowId, { key: disproved.key, sources: disproved.sources, use: 'sample' });
      const stored = this.#reusesPages && !disproved ? this.#copies.find(rowId) : undefined;
      if (!stored?.sources) continue;
      const copy = this.#carries && !this.#isDue(stored) ? await this.#asToday(rowId, stored) : undefined;
      const use = this.#sample.has(rowId) ? 'sample' : 'carry';
      found.set(rowId, { key: stored.key, sources: (copy ?? stored).sources!, use: copy ? use : 'fetch' });
    }
    return found;
  }

  /** A record as it is to be stored: whole if it was carried, and with its files saved. */
  async complete(given: HarvestedRecord): Promise<HarvestedRecord> {
    const rowId = given.rowId ?? given.key;
    const files = (): FileRef[] | undefined =>
      (this.#copies.find(given.key) ?? this.#copies.find(rowId))?.sources?.files;
    const record = saveFiles(this.#prepared.filesDir, given, files);
    if (record.isRepeat) return record;
    if (this.#copies.disproved(rowId)) return { ...record, reuse: undefined };
    const isTestable = record.reuse === 'sampled' && !record.flaws;
    if (!isTestable && this.#sample.delete(rowId)) this.#replenishSample();
    if (!record.reuse) return record;
    const copy = await this.#asToday(rowId, this.#copies.find(rowId)!);
    this.#reread.delete(rowId);
    if (record.reuse === 'carried') return copy ? this.#carried(record, copy) : { ...record, flaws: [LOST_COPY] };
    if (!isTestable || !copy) return { ...record, reuse: undefined };
    const { fields, sources } = this.#carried(record, copy);
    const { reading } = this.#tables.run;
    const changed = this.#comparison.changedFields({ fields, sources, reading }, { sources, ...record, reading });
    return { ...record, reuse: changed.length > 0 ? 'stale' : 'sampled' };
  }

  /** The copy of a crawled page, for a site that has answered that it still holds. */
  pageOf(key: string): Copy | undefined {
    return this.#copies.find(key);
  }

  /** The copy, with what today's row says otherwise: its rank, or what the query put in the form. */
  #carried({ rowId, comparable, sources }: HarvestedRecord, copy: Copy): HarvestedRecord {
    const before = copy.sources!.row!.fields;
    const differing = Object.entries(sources!.row!.fields).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name]),
    );
    const { settings, list, row } = sources!;
    const joined = { ...copy.sources, settings, list, row };
    const fields = { ...copy.fields, ...Object.fromEntries(differing) };
    stampTimes(this.#prepared.template, fields, joined);
    return { key: copy.key, rowId, comparable, fields, sources: joined, reuse: 'carried' };
  }

  #isDue({ key, sources }: Copy): boolean {
    const { maxAgeMs } = this.#prepared.template.results!;
    const fetchedAt = Date.parse(sources?.fetchedAt ?? '');
    return maxAgeMs !== undefined && isDue(key, fetchedAt, maxAgeMs, Date.now());
  }

  /** The copy as today's template reads it, if it is whole and its files are there. */
  async #asToday(rowId: string, copy: Copy): Promise<Copy | undefined> {
    const { filesDir } = this.#prepared;
    const { reading } = this.#tables.run;
    if (!copy.reading || !copy.sources?.row || copy.sources.hasFailed) return undefined;
    if (!this.#comparison.haveSameVisitor(copy.reading, reading)) return undefined;
    const hasFiles = (copy.sources.files ?? []).every((file) => isOnDisk(file, filesDir));
    if (copy.reading === reading && hasFiles) return copy;
    if (this.#reread.has(rowId)) return this.#reread.get(rowId);

    const read = await this.#rereader.ifWhole(copy);
    if (read?.key !== copy.key) return undefined;
    const { key, fields, sources } = saveFiles(filesDir, read, () => copy.sources?.files);
    if (this.#reread.size >= MOST_REREAD_IN_MEMORY) this.#reread.clear();
    this.#reread.set(rowId, { key, fields, sources, reading });
    return this.#reread.get(rowId);
  }

  /** The draw depends on the run alone, so a resumed run has the same sample. */
  #drawSample(): void {
    const { startedAt } = this.#tables.run;
    const rows = this.rowIds().map((id) => ({ id, lot: fractionOf(`${startedAt} ${id}`) }));
    const size = Math.min(SAMPLE.most, Math.max(SAMPLE.least, Math.round(rows.length * SAMPLE.share)));
    const lowest = rows.sort((a, b) => a.lot - b.lot).slice(0, size + MOST_IN_RESERVE);
    const drawn = lowest.map(({ id }) => id).filter((id) => !this.#isDue(this.#copies.find(id)!));
    for (const id of drawn.slice(0, size)) this.#sample.add(id);
    this.#reserve = drawn.slice(size);
  }

  #replenishSample(): void {
    const { gathered } = this.#tables;
    const at = this.#reserve.findIndex((id) => gathered.held([id]).size === 0);
    const taken = this.#reserve.splice(0, at < 0 ? Infinity : at + 1).at(-1);
    if (at >= 0) this.#sample.add(taken!);
  }
}
