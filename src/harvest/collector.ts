import { hash } from 'node:crypto';
import type { Sighting } from '../model/finding.js';
import type { Page } from '../model/page.js';
import type { ListRef } from '../model/page-ref.js';
import { recordKey, type Fields, type HarvestedRecord } from '../model/record.js';
import type { EarlierCopy, Sources } from '../model/sources.js';
import type { QueryTask, RecordTask, RowData, Setting } from '../model/task.js';
import { hasLastingId, numberedId, type IdentifiedRow } from '../read/identity.js';
import type { PlacedRow } from '../read/new-rows.js';
import {
  addressesNameRecords,
  comparableFields,
  extractFields,
  rankFields,
  rowData,
  singleHitRow,
} from '../read/row-data.js';
import { noiseOf } from '../read/same-row.js';
import { hasDownload } from '../template/template.js';
import { archiveList } from './archiving.js';
import { isKept } from './finish-record.js';
import { ListClicks } from './list-clicks.js';
import { finishFetched, readTestingAddresses, recordTaskOf, useOf } from './record-task.js';
import type { ResultList } from './result-list.js';
import type { TaskScope } from './scope.js';
import { fetchRecord, type FetchStart } from './site-parts.js';

/** This many records are read in their list's session first, to have something to compare the others with. */
const RECORDS_BEFORE_TEST = 2;

/** A row on its way to becoming a record. */
interface PendingRow extends PlacedRow {
  /** Its id without secrets. Among identical rows with no key, it is numbered. */
  id: string;
  /** Whether the id means anything beyond this query, as a key or an address does. */
  isLasting: boolean;
  data: RowData;
  /** Its place in its page, which is archived when this is first called. */
  list: () => ListRef;
}

/** Turns the rows of one task into records, each once however often it is read, and delivers them. */
export class RecordCollector {
  readonly #scope: TaskScope;
  readonly #task: QueryTask | undefined;
  readonly #settings: Setting[];
  readonly #list: ResultList | undefined;
  readonly #clicks: ListClicks | undefined;
  /** Whether a record takes requests beyond those for its list. */
  readonly #needsRequests: boolean;
  /** The key of each row that has been dealt with. Until its details are read, a row that shows no key goes by its id. */
  readonly #keys = new Map<string, string>();
  /** The numbered keys of records that equal an earlier one. */
  readonly #twins = new Set<string>();
  /** What the planner needs of each record. */
  readonly #sighted = new Map<string, Fields>();
  #reading = {
    offset: 0,
    keys: new Set<string>(),
    copies: new Map<string, number>(),
    contents: new Map<string, string>(),
  };

  /** A page of a link crawl has no query and no list. */
  constructor(scope: TaskScope, task?: QueryTask, list?: ResultList) {
    const { results, details } = scope.template;
    this.#scope = scope;
    this.#task = task;
    this.#settings = scope.secrets.reveal(task?.settings ?? []);
    this.#list = list;
    this.#clicks = list && new ListClicks(scope, list);
    this.#needsRequests = details.length > 0 || Object.values(results!.fields).some(hasDownload);
  }

  get size(): number {
    return this.#keys.size;
  }

  /** These records, in the order first seen. Only splits need them. */
  sightings(keys: Set<string>): Sighting[] {
    return [...this.#sighted].flatMap(([key, fields]) => (keys.has(key) ? { key, fields } : []));
  }

  /** The keys of twins that may only be one row that moved between pages: those that the last reading lacks, or all. */
  falseTwins(isUnstable: boolean): string[] {
    return [...this.#twins].filter((key) => isUnstable || !this.#reading.keys.has(key));
  }

  beginReading(): void {
    this.#reading = { offset: 0, keys: new Set(), copies: new Map(), contents: new Map() };
    this.#clicks?.forget();
  }

  async returnToList(): Promise<void> {
    if (this.#scope.template.pages.kind !== 'none') await this.#clicks?.returnToList();
  }

  /** Takes the new rows of a page, and gives the key of each. */
  async take(placed: PlacedRow[], page: Page): Promise<string[]> {
    const { context, outbox, habits, template } = this.#scope;
    let refOf: ((at: number) => ListRef) | undefined;
    const listAt = (at: number): ListRef => (refOf ??= this.#archive(page))(at);
    const rows = placed.map((each) => ({ ...this.#pending(each, page), list: () => listAt(each.at) }));
    const shown = placed.map(({ row }) => row);
    const ranks = rankFields(shown, this.#reading.offset);
    const data = rows.map((row) => row.data);
    const noise = this.#needsRequests ? noiseOf(data, ranks, template) : undefined;
    for (const row of data) row.noise = noise;
    for (const name of ranks) habits.unsteadyFields.add(name);
    for (const name of extractFields(shown, template, this.#settings)) habits.unsteadyFields.add(name);
    this.#reading.offset += rows.length;
    const unknown = rows.filter(({ id, isLasting }) => isLasting && !this.#keys.has(id)).map(({ id }) => id);
    const held = this.#needsRequests && unknown.length > 0 ? await context.held(unknown) : new Map<string, string>();
    const wanted = this.#needsRequests && !this.#task?.isAudit ? unknown.filter((id) => !held.has(id)) : [];
    const copies = wanted.length > 0 ? await context.earlier?.(wanted) : undefined;
    const mayDefer = this.#mayDefer(rows);

    const batch = { records: [] as HarvestedRecord[], deferred: [] as RecordTask[] };
    const send = (): Promise<void> =>
      outbox.send({ records: batch.records.splice(0), deferred: batch.deferred.splice(0) });
    for (const pending of rows) {
      const { id, row } = pending;
      const isNews = this.#isNews(pending);
      const knownKey = this.#keys.get(id) ?? held.get(id);
      const earlier = knownKey === undefined ? copies?.get(id) : undefined;
      const use = useOf(this.#scope, pending.data, earlier);
      if (!isNews) {
        this.#note(id, knownKey!, row.fields);
      } else if (this.#task?.isAudit) {
        this.#noteAudited(pending, knownKey);
      } else if (use === 'carry') {
        batch.records.push(this.#carry(pending, earlier!));
      } else if (mayDefer && habits.addresses === 'independent' && !held.has(id)) {
        batch.deferred.push(this.#defer(pending));
      } else if (knownKey !== undefined) {
        batch.records.push(this.#repeat(pending, knownKey));
      } else {
        // The earlier rows count as dealt with, so they must be stored before a request fails and the query starts again.
        if (this.#needsRequests) await send();
        const record = await this.#build(pending, mayDefer, { earlier: earlier?.sources, isSample: use === 'sample' });
        if (isKept(this.#scope, record)) batch.records.push(record);
        // A record that cost a request is stored at once, so that a kill loses at most one.
        if (this.#needsRequests) await send();
      }
    }
    await send();
    return rows.map(({ id }) => this.#keys.get(id)!);
  }

  /** A search that went straight to its only record, whose row is no more than what the query tells. */
  async takeSingleHit(level: number, page: Page): Promise<string> {
    const scope = this.#scope;
    const settings = this.#settings;
    if (this.#task?.isAudit) return page.dom.url;
    const openSingleHit = async (isFresh: boolean): Promise<Page> =>
      isFresh ? (await this.#list!.open(true)).page : page;
    const start = {
      row: singleHitRow(page, scope.reader.options(settings)),
      settings,
      singleHit: level,
      openSingleHit,
    };
    const record = finishFetched(scope, await fetchRecord(scope, start), start, { settings: this.#task?.settings });
    this.#note(record.key, record.key, record.fields);
    await scope.outbox.send({ records: isKept(scope, record) ? [record] : [] });
    return record.key;
  }

  #archive(page: Page): (at: number) => ListRef {
    const { reader } = this.#scope;
    const { rows } = this.#task ? reader.results(page, this.#settings) : reader.crawled(page);
    return archiveList(this.#scope, page, rows.length);
  }

  #pending({ row, at }: PlacedRow, page: Page): Omit<PendingRow, 'list'> {
    const { secrets, template, outbox } = this.#scope;
    const data = rowData(row, page.dom, template);
    const id = secrets.redact(row.id);
    outbox.warnings.push(...row.warnings);
    if (row.showsKey) return { row, at, data, id, isLasting: true };
    const isLasting = hasLastingId(row, template);
    // Rows that lead to one page have one key, so the second is a repeat and no twin.
    const isOneRecord = isLasting && template.results!.key.length > 0;
    const { copies } = this.#reading;
    const copy = isOneRecord ? 0 : (copies.get(id) ?? 0);
    copies.set(id, copy + 1);
    return { row, at, data, id: numberedId(id, copy), isLasting };
  }

  /** Whether the run has yet to hear of a row: it is new, or it differs from an earlier row of this reading that has its key. */
  #isNews({ id, row }: PendingRow): boolean {
    const { contents } = this.#reading;
    const content = hash('md5', JSON.stringify(row.fields), 'base64');
    const earlier = contents.get(id);
    contents.set(id, content);
    return !this.#keys.has(id) || (earlier !== undefined && earlier !== content);
  }

  /** Whether the rest of these records can be left to tasks of their own, if their addresses work in other sessions. */
  #mayDefer(rows: PendingRow[]): boolean {
    const { template, settings, secrets, habits } = this.#scope;
    const results = template.results!;
    if (!this.#needsRequests || !settings.defersRecords || habits.addresses === 'session-bound') return false;
    // Records with no key are numbered within their query, once they are whole.
    if (!this.#task || this.#task.keepsRecords || results.key.length === 0) return false;
    const splits = template.form?.split ?? [];
    const needsDetails = splits.some(({ kind, field }) => (field ? !(field in results.fields) : kind === 'keywords'));
    if (needsDetails || (splits.length > 0 && !rows.every(({ row }) => row.showsKey))) return false;
    const data = rows.map((row) => row.data);
    // A task is stored, so it can hold no secret.
    const holdsSecret = secrets.areIn(data);
    return !holdsSecret && rows.every(({ isLasting }) => isLasting) && addressesNameRecords(data, template);
  }

  #defer({ id, row, data, list }: PendingRow): RecordTask {
    this.#note(id, id, row.fields);
    return recordTaskOf(this.#task!, { rowId: id, row: data, list: list(), comparable: this.#comparable(row) });
  }

  /** The run has the record, and is told only what this row shows of it. */
  #repeat({ id, row }: PendingRow, key: string): HarvestedRecord {
    this.#note(id, key, row.fields);
    const fields = this.#scope.secrets.redact(row.fields);
    return {
      key,
      fields,
      isRepeat: true,
      comparable: this.#comparable(row),
      sources: { settings: this.#task?.settings },
    };
  }

  /** The row has not changed, so the run is told only of it, and takes the rest from its earlier copy. */
  #carry({ id, row, data, list }: PendingRow, { key }: EarlierCopy): HarvestedRecord {
    this.#note(id, key, row.fields);
    const sources: Sources = { settings: this.#task?.settings, list: list(), row: data };
    const fields = this.#scope.secrets.redact(row.fields);
    return { key, rowId: id, fields, reuse: 'carried', comparable: this.#comparable(row), sources };
  }

  async #build(
    { id, isLasting, row, at, data, list }: PendingRow,
    mayDefer: boolean,
    reuse: Pick<FetchStart, 'earlier' | 'isSample'>,
  ): Promise<HarvestedRecord> {
    const scope = this.#scope;
    const { habits } = scope;
    const inList = this.#clicks && { clicks: this.#clicks, at };
    const start: FetchStart = {
      row: data,
      rowId: isLasting ? id : undefined,
      settings: this.#settings,
      inList,
      ...reuse,
    };
    const isTest = mayDefer && habits.addresses === 'untested' && habits.recordsInSession >= RECORDS_BEFORE_TEST;
    const assembled = await (isTest ? readTestingAddresses(scope, start) : fetchRecord(scope, start));
    if (!assembled.hasFailed) habits.recordsInSession++;
    const origin = {
      settings: this.#task?.settings,
      list: list(),
      addresses: mayDefer ? ('untested' as const) : undefined,
    };
    const record = finishFetched(scope, assembled, start, origin, this.#reading.keys);
    const isTwin = scope.template.results!.key.length === 0 && record.key !== recordKey(record.fields, []);
    if (isTwin) this.#twins.add(record.key);
    this.#note(id, record.key, record.fields);
    return { ...record, comparable: this.#comparable(row) };
  }

  /** An audit reads no detail page, so the key of a row that needs one is unknown, and such a row is not passed on. */
  #noteAudited({ id, row }: PendingRow, knownKey: string | undefined): void {
    const key = knownKey ?? (row.showsKey ? id : undefined);
    if (key === undefined) this.#keys.set(id, id);
    else this.#note(id, key, row.fields);
  }

  /** The pages of a link crawl may well show one record in different ways. */
  #comparable(row: IdentifiedRow): string[] {
    const { template, habits } = this.#scope;
    return this.#task ? comparableFields(row, template.results!, habits.unsteadyFields) : [];
  }

  #note(id: string, key: string, fields: Fields): void {
    this.#keys.set(id, key);
    this.#reading.keys.add(key);
    const splits = this.#scope.template.form?.split ?? [];
    if (splits.length === 0 || this.#sighted.has(key)) return;
    const wanted = Object.entries(fields).filter(([name]) =>
      splits.some(({ kind, field }) => kind === 'keywords' || field === name),
    );
    this.#sighted.set(key, Object.fromEntries(wanted));
  }
}
