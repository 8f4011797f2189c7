import { addressOf } from '../dom/address.js';
import { DisallowedError, NonRetryableError, RetryableError } from '../model/errors.js';
import type { Reply } from '../model/http.js';
import type { Page } from '../model/page.js';
import type { Fields } from '../model/record.js';
import type { DetailRef, FileRef, Sources } from '../model/sources.js';
import type { FileField, RowData } from '../model/task.js';
import { detailLink } from '../read/detail-link.js';
import { detailAddress, type DetailPage } from '../read/detail.js';
import { isBlank } from '../read/fields.js';
import { withoutSession } from '../read/same-row.js';
import { fieldsOf, type Locator } from '../template/template.js';
import { fileFieldName, readTexts } from './file-fields.js';
import type { RecordScope } from './scope.js';

/** How a detail page is reached. */
export type DetailWay = { askedBy: string } & (
  | { kind: 'address'; url: string; referer: string }
  | { kind: 'click in row'; link: Locator }
  | { kind: 'click on page'; link: Locator; page: Page }
  | { kind: 'single hit' }
);

/** Where a file's link is: on a detail page, or else in the row. `index` is its place among the files there. */
export interface FileWay {
  askedBy: string;
  on: DetailPage | undefined;
  index: number;
}

export interface FetchedFile {
  reply: Reply;
  /** The saved file that it is. It keeps its path unless it `moves` to another folder. */
  kept?: FileRef & { moves?: boolean };
}

/** Where a record's pages and files come from: the site, or the archive. */
export interface RecordParts {
  /** `known` is what the row and the earlier pages gave. */
  detail(level: number, way: DetailWay, known: Fields): Promise<{ read: DetailPage; ref: DetailRef }>;
  file(wanted: FileField, way: FileWay): Promise<FetchedFile>;
  /** The last good copy of a file that cannot be had now. */
  lastGoodFile?(way: FileWay): FetchedFile | undefined;
}

/** A record whose details and files are in, and which still needs its key. */
export interface AssembledRecord {
  fields: Fields;
  /** Those that lie in its values. */
  flaws: string[];
  /** The pages and files that could not be had, and those that the site or its robots.txt refused. */
  failures: string[];
  refusals: string[];
  details: (DetailRef | null)[];
  files: (FetchedFile & { wanted: FileField; askedBy: string })[];
  /** The optional files that could not be had. */
  missedFiles: string[];
  /** A request failed, even if only for an optional file. */
  hasFailed: boolean;
}

/** Where a record begins. */
export interface RecordStart {
  row: RowData;
  /** The level of `detail` that the search went straight to. */
  singleHit?: number;
  /** The fields whose documents need not be read, since their values are known. */
  knownTexts?: string[];
}

/** What a record keeps of where it began. */
export type RecordOrigin = Pick<Sources, 'settings' | 'list' | 'row' | 'addresses' | 'fetchedAt' | 'hasLateFlaw'>;

/** The archive lacks what was never asked for, or what has been lost. That is a flaw even for an optional file. */
export class NotStoredError extends NonRetryableError {}

export const SINGLE_HIT = 'the search';

/** Makes one whole record out of a row, its files and its detail pages. */
export class RecordBuilder {
  readonly #scope: RecordScope;
  readonly #start: RecordStart;
  readonly #parts: RecordParts;
  readonly #record: AssembledRecord;
  readonly #fileCounts = new Map<string, number>();

  constructor(scope: RecordScope, start: RecordStart, parts: RecordParts) {
    this.#scope = scope;
    this.#start = start;
    this.#parts = parts;
    this.#record = rowAlone(scope, start.row);
  }

  async build(): Promise<AssembledRecord> {
    const { row, singleHit = 0, knownTexts } = this.#start;
    await this.#addFiles(row.files, undefined);
    let previous: Page | undefined;
    for (let level = singleHit; level < this.#scope.template.details.length; level++) {
      const detail = await this.#orFlaw('detail page', false, async () => {
        const way = this.#wayTo(level, previous);
        return way && this.#parts.detail(level, way, this.#record.fields);
      });
      if (!detail) continue;
      this.#record.details[level] = detail.ref;
      previous = detail.read.page;
      await this.#join(detail.read);
    }
    await readTexts(this.#scope, this.#record, knownTexts);
    return this.#record;
  }

  /** One record's trouble is that record's flaw, and the query goes on. */
  async #orFlaw<T>(what: string, isOptional: boolean, work: () => Promise<T>): Promise<T | undefined> {
    const { outbox } = this.#scope;
    const record = this.#record;
    try {
      return await work();
    } catch (error) {
      const isSkipped = error instanceof DisallowedError;
      if (!(error instanceof RetryableError || error instanceof NonRetryableError || isSkipped)) throw error;
      if (isSkipped) outbox.skipped.push({ url: error.url, reason: error.message });
      else record.hasFailed = true;
      const flaw = `${what}: ${isSkipped ? `${error.url} was skipped: ` : ''}${error.message}`;
      const isRefusal = isSkipped || (error instanceof RetryableError && error.status === 403);
      if (isOptional && !(error instanceof NotStoredError)) outbox.warnings.push(flaw);
      else record[isRefusal ? 'refusals' : 'failures'].push(flaw);
      return undefined;
    }
  }

  /** The link is sought in the row, and then on the page before. Gives nothing if the record rightly has no such page. */
  #wayTo(level: number, previous: Page | undefined): DetailWay | undefined {
    const { row, singleHit } = this.#start;
    const detail = this.#scope.template.details[level]!;
    const address = (url: string, referer: string): DetailWay => ({ kind: 'address', askedBy: url, url, referer });
    if (singleHit === level) return { kind: 'single hit', askedBy: SINGLE_HIT };
    if ('url' in detail) {
      const url = detailAddress(detail.url, this.#record.fields, row.referer);
      if (url) return address(url, previous?.dom.url ?? row.referer);
    } else {
      const { link } = detail;
      const askedBy = `a click on ${link}`;
      const inRow = row.links[level];
      if (inRow) return inRow.url ? address(inRow.url, row.referer) : { kind: 'click in row', askedBy, link };
      const onPage = previous && detailLink(previous.dom, link);
      const url = onPage && addressOf(previous.dom, onPage);
      if (onPage)
        return url ? address(url, previous.dom.url) : { kind: 'click on page', askedBy, link, page: previous };
    }
    if (Object.values(detail.fields).every(({ optional }) => optional)) return undefined;
    throw new NonRetryableError(
      'link' in detail
        ? `nothing in the row matches \`detail.link\` (${detail.link})`
        : `${detail.url} needs a field that is blank`,
    );
  }

  /** A field that has a value already keeps it. */
  async #join(detail: DetailPage): Promise<void> {
    const { fields, flaws, warnings, files } = detail;
    const record = this.#record;
    const kept = Object.keys(fields).filter((name) => !isBlank(record.fields[name]));
    for (const name of Object.keys(fields))
      if (!kept.includes(name)) record.fields[name] = structuredClone(fields[name]!);
    record.flaws.push(...flaws);
    this.#scope.outbox.warnings.push(...warnings);
    // The files of a list that was not taken have no place in the record.
    await this.#addFiles(files, detail, ({ field, inside }) => !inside || !kept.includes(field));
  }

  async #addFiles(
    files: FileField[],
    on: DetailPage | undefined,
    isWanted: (file: FileField) => boolean = () => true,
  ): Promise<void> {
    const { secrets } = this.#scope;
    const filled = new Set(this.#record.files.map(({ wanted }) => wanted.field));
    for (const [index, wanted] of files.entries()) {
      if (filled.has(wanted.field) || !isWanted(wanted)) continue;
      const field = fileFieldName(wanted);
      const target = wanted.url ? withoutSession(secrets.redact(wanted.url)) : `a click for ${field}`;
      const copy = (this.#fileCounts.get(target) ?? 0) + 1;
      this.#fileCounts.set(target, copy);
      const askedBy = copy > 1 ? `${target} (${copy})` : target;
      const way = { askedBy, on, index };
      const failures = this.#record.failures.length;
      const file = await this.#orFlaw(field, wanted.optional, () => this.#parts.file(wanted, way));
      const fetched = file ?? (wanted.url ? this.#parts.lastGoodFile?.(way) : undefined);
      if (fetched) this.#record.files.push({ ...fetched, wanted, askedBy });
      else if (wanted.optional && this.#record.failures.length === failures) this.#record.missedFiles.push(askedBy);
    }
  }
}

/** A record that has only its row so far. */
export function rowAlone({ template }: RecordScope, row: RowData): AssembledRecord {
  const blank = Object.fromEntries(Object.keys(fieldsOf(template)).map((name) => [name, null]));
  return {
    fields: { ...blank, ...structuredClone(row.fields) },
    flaws: [...row.flaws],
    failures: [],
    refusals: [],
    details: template.details.map(() => null),
    files: [],
    missedFiles: [],
    hasFailed: false,
  };
}
