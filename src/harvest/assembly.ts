import type { Element } from 'domhandler';
import { addressOf } from '../dom/address.js';
import { isBlank, type Reading, type WantedFile } from '../read/fields.js';
import type { Row } from '../read/rows.js';
import { NonRetryableError, DisallowedError, RetryableError } from '../model/errors.js';
import type { Reply } from '../model/http.js';
import type { Download, Fields } from '../model/record.js';
import type { Setting } from '../model/task.js';
import type { Finder, View } from '../session/session.js';
import { fieldsOf } from '../template/template.js';
import { DetailReader, detailAddress } from './details.js';
import { checkFile, fileName } from './download.js';
import type { Job } from './job.js';
import { detailLink } from './links.js';
import type { ResultList } from './list.js';
import { elementOf } from './outcome.js';
import { retrying } from './retry.js';

/** A record whose details and files are in, and which still needs its key. */
export interface Draft {
  fields: Fields;
  flaws: string[];
  files: { wanted: WantedFile; reply: Reply; ending: string }[];
}

/** Makes whole records out of rows, by fetching their detail pages and their files. */
export class Assembly {
  readonly #job: Job;
  readonly #list: ResultList | undefined;
  readonly #readers: DetailReader[];
  readonly #blank: Fields;
  /** Whether a click has led the results' tab away from the results. */
  #hasLeft = false;

  constructor(job: Job, settings: Setting[], list?: ResultList) {
    this.#job = job;
    this.#list = list;
    this.#readers = job.template.details.map((_, level) => new DetailReader(job, level, settings));
    this.#blank = Object.fromEntries(Object.keys(fieldsOf(job.template)).map((name) => [name, null]));
  }

  /** Makes the results show again, if a click has led away from them. */
  async comeBack(): Promise<void> {
    if (this.#hasLeft) await this.#list?.restore();
    this.#hasLeft = false;
  }

  /** `at` is the row's place on its page. */
  async fromRow(row: Row, at: number, view: View): Promise<Draft> {
    const draft: Draft = { fields: { ...this.#blank }, flaws: [], files: [] };
    const rowIn = (now: View): Row | undefined => this.#list?.read(now).rows[at];
    await this.#join(draft, row, view, (now) => rowIn(now), true);
    let last: View | undefined;
    for (const reader of this.#readers) {
      const page = await this.#spare(draft, 'detail page', () => this.#open(reader, draft, view, row, rowIn, last));
      if (!page) continue;
      last = page;
      await this.#join(draft, reader.read(page), page, (now) => reader.read(now), false);
    }
    return draft;
  }

  /** A search that went straight to its only record. `row` holds what the query alone tells. */
  async fromSingleHit(row: Reading, level: number, view: View): Promise<Draft> {
    const draft: Draft = { fields: { ...this.#blank, ...row.fields }, flaws: [], files: [] };
    let last = await this.#readers[level]!.arrive(view);
    for (const reader of this.#readers.slice(level)) {
      const isFirst = reader === this.#readers[level];
      const page = isFirst
        ? last
        : await this.#spare(draft, 'detail page', () =>
            this.#open(reader, draft, view, undefined, () => undefined, last),
          );
      if (page) await this.#join(draft, reader.read((last = page)), page, (now) => reader.read(now), false);
    }
    return draft;
  }

  /** Names a draft's files by its key, and puts their paths in its fields. */
  nameFiles({ fields, files }: Draft, key: string): Download[] {
    const hasSeveral = Object.values(fieldsOf(this.#job.template)).filter(({ download }) => download).length > 1;
    return files.map(({ wanted: { field, many }, reply, ending }) => {
      const earlier = many && Array.isArray(fields[field]) ? fields[field] : [];
      const name = fileName(
        key,
        [...(hasSeveral ? [field] : []), ...(many ? [String(earlier.length + 1)] : [])],
        ending,
      );
      const path = `${this.#job.settings.filesDir}/${name}`;
      fields[field] = many ? [...earlier, path] : path;
      return { name, base64: reply.body.toString('base64') };
    });
  }

  /** One record's trouble is that record's flaw, and the query goes on. */
  async #spare<T>(draft: Draft, what: string, work: () => Promise<T>, isOptional = false): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof RetryableError || error instanceof NonRetryableError || error instanceof DisallowedError))
        throw error;
      const isSkipped = error instanceof DisallowedError;
      if (isSkipped) this.#job.pending.skipped.push({ url: error.url, reason: error.message });
      (isOptional ? this.#job.pending.warnings : draft.flaws).push(
        `${what}: ${isSkipped ? `${error.url} was skipped: ` : ''}${error.message}`,
      );
      return undefined;
    }
  }

  async #open(
    reader: DetailReader,
    draft: Draft,
    list: View,
    row: Row | undefined,
    rowIn: (now: View) => Row | undefined,
    last?: View,
  ): Promise<View | undefined> {
    const { session, gate } = this.#job;
    const { detail } = reader;
    const inRow = (view: View, of: Row | undefined): Element | undefined => {
      const element = of && elementOf(of);
      return element && 'link' in detail ? detailLink(view.page, detail.link, element) : undefined;
    };
    const onPage: Finder = (view) => ('link' in detail ? detailLink(view.page, detail.link) : undefined);
    const [own, other] = [inRow(list, row), last && onPage(last)];
    const [link, holder] = own ? [own, list] : [other, last ?? list];
    const url =
      'url' in detail ? detailAddress(detail.url, draft.fields, list.page.url) : link && addressOf(holder.page, link);
    if (url) {
      gate.checkScope(url);
      return retrying(this.#job, async (careful) =>
        reader.arrive(await session.visit({ url, referer: holder.page.url, careful }, reader)),
      );
    }
    if (link && own) return retrying(this.#job, () => this.#clickForDetail(reader, (now) => inRow(now, rowIn(now))));
    if (link) return reader.arrive(await session.click(onPage, holder, 'page'));
    const missing = reader.missingLink();
    if (missing) throw missing;
    return undefined;
  }

  /** A panel or an expanded row may still show the last record. If the click does not change that, it is made on a clean list. */
  async #clickForDetail(reader: DetailReader, find: Finder): Promise<View> {
    await this.comeBack();
    const before = this.#list!.page.view;
    let view = await this.#clickInList(find, 'page');
    while (reader.stillShows(before, view)) {
      const later = await this.#job.session.linger(view, 'brief');
      if (!later) break;
      view = later;
    }
    if (!reader.stillShows(before, view)) return reader.arrive(view);
    await this.#list!.restore(true);
    this.#hasLeft = false;
    return reader.arrive(await this.#clickInList(find, 'page'));
  }

  async #clickInList(find: Finder, expects: 'page' | 'file'): Promise<View> {
    await this.comeBack();
    this.#hasLeft = true;
    return this.#job.session.click(find, this.#list!.page.view, expects);
  }

  /** Adds a reading to a draft: a field that is there already is filled only where it is blank. */
  async #join(
    draft: Draft,
    reading: Reading,
    view: View,
    readAgain: (now: View) => Reading | undefined,
    isRow: boolean,
  ): Promise<void> {
    const { session, pending } = this.#job;
    const taken = new Set(draft.files.map(({ wanted }) => wanted.field));
    for (const [name, value] of Object.entries(reading.fields))
      if (isBlank(draft.fields[name])) draft.fields[name] = value;
    draft.flaws.push(...reading.flaws);
    pending.warnings.push(...reading.warnings);
    for (const [at, wanted] of reading.files.entries()) {
      const { url, field, optional } = wanted;
      const find: Finder = (now) => readAgain(now)?.files[at]?.element;
      const fetch = async (): Promise<Reply> => {
        if (url) return session.download({ url, referer: view.page.url });
        const { file } = await (isRow && this.#list
          ? this.#clickInList(find, 'file')
          : session.click(find, view, 'file'));
        if (!file) throw new NonRetryableError('the click brought no file');
        return file;
      };
      const save = async (): Promise<void> => {
        const reply = await retrying(this.#job, fetch);
        draft.files.push({ wanted, reply, ending: checkFile(reply, url) });
      };
      if (!taken.has(field)) await this.#spare(draft, field, save, optional);
    }
  }
}
