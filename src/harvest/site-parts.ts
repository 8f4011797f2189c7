import { addressOf } from '../dom/address.js';
import { NonRetryableError } from '../model/errors.js';
import type { Reply } from '../model/http.js';
import type { Page } from '../model/page.js';
import type { Fields } from '../model/record.js';
import type { DetailRef, FileRef, Sources } from '../model/sources.js';
import type { FileField, Setting, Validators } from '../model/task.js';
import { detailLink } from '../read/detail-link.js';
import type { DetailPage } from '../read/detail.js';
import type { Finder } from '../session/session.js';
import type { Locator } from '../template/template.js';
import { archiveDetail } from './archiving.js';
import { harvestDetail, type DetailRequest } from './detail.js';
import { harvestFile } from './download.js';
import { fileFieldName } from './file-fields.js';
import { isOnDisk, replyOf } from './kept-files.js';
import type { InRow, ListClicks } from './list-clicks.js';
import { RecordBuilder } from './record.js';
import type { AssembledRecord, DetailWay, FetchedFile, FileWay, RecordParts, RecordStart } from './record.js';
import type { TaskScope } from './scope.js';

/** Where a record begins that is to be fetched. */
export interface FetchStart extends RecordStart {
  /** The row's id, if it means anything beyond its query. */
  rowId?: string;
  settings: Setting[];
  /** The row's list and its place there, for what has to be clicked. */
  inList?: { clicks: ListClicks; at: number };
  /** Brings the page that the search went straight to. */
  openSingleHit?: DetailRequest['open'];
  /** Those of the record's last copy. The site is asked whether they still hold. */
  earlier?: Sources;
  /** It is read only to test the carried records: all of its pages, and none of the files that it has already. */
  isSample?: boolean;
}

type Detail = Awaited<ReturnType<RecordParts['detail']>>;

/** A record's pages and files, from the site. */
class SiteParts implements RecordParts {
  readonly #scope: TaskScope;
  readonly #start: FetchStart;

  constructor(scope: TaskScope, start: FetchStart) {
    this.#scope = scope;
    this.#start = start;
  }

  async detail(level: number, way: DetailWay, known: Fields): Promise<Detail> {
    const scope = this.#scope;
    const { settings, rowId } = this.#start;
    const stored = way.kind === 'address' ? this.#storedDetail(level, way.askedBy) : undefined;
    const harvest = (open: DetailRequest['open']): Promise<DetailPage> =>
      harvestDetail(scope, { level, settings, rowId, known, open, stored: stored?.read });
    const read = await this.#follow(level, way, harvest, stored?.ref.validators);
    if (read === stored?.read) return { read, ref: { ...stored.ref, fetchedAt: new Date().toISOString() } };
    return { read, ref: archiveDetail(scope, read.page, level, way.askedBy) };
  }

  async file(wanted: FileField, way: FileWay): Promise<FetchedFile> {
    const scope = this.#scope;
    const { row, isSample } = this.#start;
    const { url, optional } = wanted;
    const kept = this.#keptFile(way);
    if (kept && isSample) return { reply: replyOf(kept), kept };
    const validators = url ? kept?.validators : undefined;
    const referer = way.on?.page.dom.url ?? row.referer;
    const fetch = (): Promise<Reply | undefined> =>
      url ? scope.session.download(url, referer, validators) : this.#clickForFile(way);
    const rowId = optional ? undefined : this.#start.rowId;
    const request = { field: fileFieldName(wanted), url, rowId, row, isConditional: validators !== undefined };
    const reply = await harvestFile(scope, request, fetch);
    return reply.status === 304 ? { reply: replyOf(kept!), kept } : { reply };
  }

  lastGoodFile(way: FileWay): FetchedFile | undefined {
    const kept = this.#keptFile(way);
    return kept && { reply: replyOf(kept), kept };
  }

  #keptFile({ askedBy }: FileWay): FileRef | undefined {
    const file = this.#start.earlier?.files?.find((each) => each.askedBy === askedBy);
    return file && isOnDisk(file, this.#scope.settings.filesDir) ? file : undefined;
  }

  /** The last copy of a page, if that could stand in for it: nothing on it has to be clicked, and all of it can be read. */
  #storedDetail(level: number, askedBy: string): Detail | undefined {
    const { storedPages, reader, template } = this.#scope;
    const { earlier, isSample, settings } = this.#start;
    const ref: DetailRef | null | undefined = earlier?.details?.[level];
    if (isSample || !ref?.validators || ref.askedBy !== askedBy) return undefined;
    const stored = storedPages?.get(ref, { kind: 'detail', level });
    if (!stored || stored.isRedacted || stored.unproven.length > 0) return undefined;
    const { engine } = this.#scope.settings;
    const mayBeAsSent = engine === 'http' || (engine === 'auto' && ref.proof !== undefined);
    if (stored.page.markup !== undefined && !mayBeAsSent) return undefined;
    const read = reader.detail(stored.page, level, settings);
    const laterLinks = template.details.slice(level + 1).flatMap((later) => ('link' in later ? later.link : []));
    const hasClick = (link: Locator): boolean => {
      const element = detailLink(stored.page.dom, link);
      return element !== undefined && !addressOf(stored.page.dom, element);
    };
    const needsClick = read.files.some(({ url }) => !url) || laterLinks.some(hasClick);
    return read.isBare || needsClick ? undefined : { read, ref };
  }

  async #follow(
    level: number,
    way: DetailWay,
    harvest: (open: DetailRequest['open']) => Promise<DetailPage>,
    validators: Validators | undefined,
  ): Promise<DetailPage> {
    const { session, gate } = this.#scope;
    if (way.kind === 'single hit') return harvest(this.#start.openSingleHit!);
    if (way.kind === 'click in row') return this.#clickInRow(level, way.link, harvest);
    if (way.kind === 'click on page') {
      // The click may lead away from the page that it is made on, so it is made only once.
      const page = await session.click(({ dom }) => detailLink(dom, way.link), way.page, 'page');
      return harvest(async () => page);
    }
    const { url, referer } = way;
    const purpose = { kind: 'detail', level, settings: this.#start.settings } as const;
    gate.checkScope(url);
    return harvest((isFresh) => session.visit({ url, referer, isFresh, purpose, validators }));
  }

  async #clickInRow(
    level: number,
    link: Locator,
    harvest: (open: DetailRequest['open']) => Promise<DetailPage>,
  ): Promise<DetailPage> {
    const { inList, settings } = this.#start;
    if (!inList) throw new NonRetryableError('its link has no address');
    const { clicks, at } = inList;
    const target: InRow = ({ element }, { dom }) => detailLink(dom, link, element);
    const attempts: Page[] = [];
    const detail = await harvest(async (isFresh) => {
      attempts.push(await clicks.clickForDetail(at, target, level, settings, isFresh));
      return attempts.at(-1)!;
    });
    const first = this.#scope.reader.detail(attempts[0]!, level, settings);
    clicks.learn(attempts.length > 1 && JSON.stringify(first.fields) !== JSON.stringify(detail.fields));
    return detail;
  }

  async #clickForFile({ on, index }: FileWay): Promise<Reply | undefined> {
    const { session, reader } = this.#scope;
    const { inList, settings } = this.#start;
    if (!on) return inList?.clicks.clickForFile(inList.at, ({ files }) => files[index]?.element);
    const find: Finder = (now) => reader.detail(now, on.level, settings).files[index]?.element;
    return (await session.click(find, on.page, 'file')).file;
  }
}

export function fetchRecord(scope: TaskScope, start: FetchStart): Promise<AssembledRecord> {
  return new RecordBuilder(scope, start, new SiteParts(scope, start)).build();
}
