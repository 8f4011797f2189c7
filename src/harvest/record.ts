import { addressOf } from '../dom/address.js';
import { DisallowedError, NonRetryableError, RetryableError } from '../model/errors.js';
import type { Reply } from '../model/http.js';
import type { Page } from '../model/page.js';
import type { Fields } from '../model/record.js';
import type { FileField, RowData, Setting } from '../model/task.js';
import { detailLink } from '../read/detail-link.js';
import { detailAddress, type DetailPage } from '../read/detail.js';
import { isBlank } from '../read/fields.js';
import type { Finder } from '../session/session.js';
import { fieldsOf } from '../template/template.js';
import { harvestDetail, type DetailRequest } from './detail.js';
import { harvestFile } from './download.js';
import { fileFieldName, readTexts } from './file-fields.js';
import type { InRow, ListClicks } from './list-clicks.js';
import type { TaskScope } from './scope.js';

/** A record whose details and files are in, and which still needs its key. */
export interface AssembledRecord {
  fields: Fields;
  flaws: string[];
  files: { wanted: FileField; reply: Reply }[];
  /** A page or a file could not be had. */
  hasFailed: boolean;
}

/** Where a record begins. */
export interface RecordStart {
  row: RowData;
  /** The row's id, if it means anything beyond its query. */
  rowId?: string;
  settings: Setting[];
  /** The row's list and its place there, for what has to be clicked. */
  inList?: { clicks: ListClicks; at: number };
  /** The page of this level of `detail` that the search went straight to, and how to bring it again. */
  singleHit?: Pick<DetailRequest, 'level' | 'open'>;
}

/** Makes one whole record out of a row, by fetching its files and its detail pages. */
export class RecordBuilder {
  readonly #scope: TaskScope;
  readonly #start: RecordStart;
  readonly #record: AssembledRecord;

  constructor(scope: TaskScope, start: RecordStart) {
    this.#scope = scope;
    this.#start = start;
    const blank = Object.fromEntries(Object.keys(fieldsOf(scope.template)).map((name) => [name, null]));
    this.#record = {
      fields: { ...blank, ...structuredClone(start.row.fields) },
      flaws: [...start.row.flaws],
      files: [],
      hasFailed: false,
    };
  }

  async build(): Promise<AssembledRecord> {
    const { row, inList, singleHit } = this.#start;
    await this.#fetchFiles(row.files, row.referer, async (index) =>
      inList?.clicks.clickForFile(inList.at, ({ files }) => files[index]?.element),
    );
    let previous: Page | undefined;
    for (let level = singleHit?.level ?? 0; level < this.#scope.template.details.length; level++) {
      const detail = await this.#orFlaw('detail page', false, () => this.#readDetail(level, previous));
      if (!detail) continue;
      previous = detail.page;
      await this.#join(detail);
    }
    await readTexts(this.#scope, this.#record);
    return this.#record;
  }

  /** The row alone, for a record whose pages cannot be reached at all. */
  giveUp(reason: string): AssembledRecord {
    return { ...this.#record, flaws: [...this.#record.flaws, `detail page: ${reason}`], hasFailed: true };
  }

  /** One record's trouble is that record's flaw, and the query goes on. */
  async #orFlaw<T>(what: string, isOptional: boolean, work: () => Promise<T>): Promise<T | undefined> {
    const { outbox } = this.#scope;
    try {
      return await work();
    } catch (error) {
      const isSkipped = error instanceof DisallowedError;
      if (!(error instanceof RetryableError || error instanceof NonRetryableError || isSkipped)) throw error;
      if (isSkipped) outbox.skipped.push({ url: error.url, reason: error.message });
      else this.#record.hasFailed = true;
      const reason = isSkipped ? `${error.url} was skipped: ${error.message}` : error.message;
      (isOptional ? outbox.warnings : this.#record.flaws).push(`${what}: ${reason}`);
      return undefined;
    }
  }

  /** The link is sought in the row, and then on the page before. Gives nothing if the record rightly has no such page. */
  async #readDetail(level: number, previous: Page | undefined): Promise<DetailPage | undefined> {
    const { session, template } = this.#scope;
    const { row, singleHit } = this.#start;
    const detail = template.details[level]!;
    if (singleHit?.level === level) return this.#harvest(level, singleHit.open);
    if ('url' in detail) {
      const url = detailAddress(detail.url, this.#record.fields, row.referer);
      if (url) return this.#visit(level, url, previous?.dom.url ?? row.referer);
    } else {
      const inRow = row.links[level];
      if (inRow?.url) return this.#visit(level, inRow.url, row.referer);
      if (inRow) return this.#clickInRow(level, ({ element }, { dom }) => detailLink(dom, detail.link, element));
      const find: Finder = ({ dom }) => detailLink(dom, detail.link);
      const link = previous && find(previous);
      const url = link && addressOf(previous.dom, link);
      if (url) return this.#visit(level, url, previous.dom.url);
      // The click may lead away from the page that it is made on, so it is made only once.
      if (link) return this.#harvestOnce(level, await session.click(find, previous, 'page'));
    }
    if (Object.values(detail.fields).every(({ optional }) => optional)) return undefined;
    throw new NonRetryableError(
      'link' in detail
        ? `nothing in the row matches \`detail.link\` (${detail.link})`
        : `${detail.url} needs a field that is blank`,
    );
  }

  #harvest(level: number, open: DetailRequest['open']): Promise<DetailPage> {
    const { settings, rowId } = this.#start;
    return harvestDetail(this.#scope, { level, settings, rowId, known: this.#record.fields, open });
  }

  #harvestOnce(level: number, page: Page): Promise<DetailPage> {
    return this.#harvest(level, async () => page);
  }

  #visit(level: number, url: string, referer: string): Promise<DetailPage> {
    const { session, gate } = this.#scope;
    const purpose = { kind: 'detail', level, settings: this.#start.settings } as const;
    gate.checkScope(url);
    return this.#harvest(level, (isFresh) => session.visit({ url, referer, isFresh, purpose }));
  }

  async #clickInRow(level: number, target: InRow): Promise<DetailPage> {
    const { inList, settings } = this.#start;
    if (!inList) throw new NonRetryableError('its link has no address');
    const { clicks, at } = inList;
    const attempts: Page[] = [];
    const detail = await this.#harvest(level, async (isFresh) => {
      attempts.push(await clicks.clickForDetail(at, target, level, settings, isFresh));
      return attempts.at(-1)!;
    });
    const first = this.#scope.reader.detail(attempts[0]!, level, settings);
    clicks.learn(attempts.length > 1 && JSON.stringify(first.fields) !== JSON.stringify(detail.fields));
    return detail;
  }

  /** A field that has a value already keeps it. */
  async #join({ page, level, fields, flaws, warnings, files }: DetailPage): Promise<void> {
    const { session, reader, outbox } = this.#scope;
    const record = this.#record;
    const kept = Object.keys(fields).filter((name) => !isBlank(record.fields[name]));
    for (const name of Object.keys(fields))
      if (!kept.includes(name)) record.fields[name] = structuredClone(fields[name]!);
    record.flaws.push(...flaws);
    outbox.warnings.push(...warnings);
    // The files of a list that was not taken have no place in the record.
    const wanted = files.filter(({ field, inside }) => !inside || !kept.includes(field));
    await this.#fetchFiles(wanted, page.dom.url, async (index) => {
      const at = files.indexOf(wanted[index]!);
      const find: Finder = (now) => reader.detail(now, level, this.#start.settings).files[at]?.element;
      return (await session.click(find, page, 'file')).file;
    });
  }

  async #fetchFiles(
    files: FileField[],
    referer: string,
    click: (index: number) => Promise<Reply | undefined>,
  ): Promise<void> {
    const scope = this.#scope;
    const filled = new Set(this.#record.files.map(({ wanted }) => wanted.field));
    for (const [index, wanted] of files.entries()) {
      if (filled.has(wanted.field)) continue;
      const { url, optional } = wanted;
      const field = fileFieldName(wanted);
      const fetch = (): Promise<Reply | undefined> => (url ? scope.session.download(url, referer) : click(index));
      const rowId = optional ? undefined : this.#start.rowId;
      const request = { field, url, rowId, row: this.#start.row };
      const reply = await this.#orFlaw(field, optional, () => harvestFile(scope, request, fetch));
      if (reply) this.#record.files.push({ wanted, reply });
    }
  }
}
