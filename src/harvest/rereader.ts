import type { ListRef } from '../model/page-ref.js';
import type { Fields, HarvestedRecord } from '../model/record.js';
import { requestFlaws, type ArchiveReader, type FieldDigests, type Sources } from '../model/sources.js';
import type { RecordTask, Setting } from '../model/task.js';
import { counted } from '../model/figures.js';
import { isFromSite } from '../read/fields.js';
import { hasLastingId, numberedId, withoutNumber } from '../read/identity.js';
import { PageReader } from '../read/reader.js';
import { comparableFields, rowData, singleHitRow } from '../read/row-data.js';
import { readsText } from '../template/documents.js';
import type { Hooks } from '../template/hooks.js';
import { REDACTED, Secrets, secretNames } from '../template/secrets.js';
import { fieldsOf, hasDownload, type Template } from '../template/template.js';
import { finishRecord, type TakenKeys } from './finish-record.js';
import { isOnDisk } from './kept-files.js';
import { RecordBuilder, SINGLE_HIT, type RecordStart } from './record.js';
import type { RecordScope } from './scope.js';
import { StoredPages } from './stored-pages.js';
import { NEEDS_REQUEST, StoredParts, notProven, notStored, withoutFields } from './stored-parts.js';

/** Today's template does not find on a stored page the rows that the run found there. */
export class PagesDoNotFit extends Error {}

export interface RereaderOptions {
  template: Template;
  hooks: Hooks | undefined;
  filesDir: string;
  archive: ArchiveReader;
  /** Of today's template, and of the reading with some id. */
  fields: FieldDigests;
  fieldsOfReading(id: string | null | undefined): FieldDigests;
}

/** A stored record, with the id of the reading that made it. */
type Stored = HarvestedRecord & { reading?: string | null };

interface StoredRow extends Pick<RecordStart, 'row' | 'singleHit'>, Pick<HarvestedRecord, 'rowId' | 'comparable'> {
  unproven: string[];
  isRedacted?: boolean;
}

interface Rereading {
  /** The keys that a record with no declared key must not get. */
  taken?: TakenKeys;
  /** Whether its files become downloads, to be copied, if they lie in another folder than the run's. Default: true. */
  movesFiles?: boolean;
}

const MOST_WARNINGS = 200;
const NO_KEYS: TakenKeys = new Set();

/** Stored pages hold no secret, so none is needed to read them. */
function withoutSecrets(template: Template): Secrets {
  const sealed = { ...template, start: [], proxies: [], headers: {}, tables: {} };
  return new Secrets(sealed, Object.fromEntries(secretNames(sealed).map((name) => [name, REDACTED])));
}

/** Makes records again out of their stored pages, by today's template. It makes no request. */
export class Rereader {
  readonly #options: RereaderOptions;
  readonly #scope: RecordScope;
  readonly #pages: StoredPages;
  readonly #warnings = new Set<string>();

  constructor(options: RereaderOptions) {
    const { hooks, filesDir, archive, fields } = options;
    const secrets = withoutSecrets(options.template);
    const reader = new PageReader(secrets.template, hooks);
    const outbox = { warnings: [], skipped: [] };
    this.#options = options;
    this.#scope = { template: secrets.template, secrets, hooks, reader, settings: { filesDir }, context: {}, outbox };
    this.#pages = new StoredPages(archive, reader, fields);
  }

  /** What reading the values has warned of. */
  get warnings(): string[] {
    return [...this.#warnings];
  }

  /** What the archive lacks is a flaw. */
  record(old: Stored, { taken = NO_KEYS, movesFiles = true }: Rereading = {}): Promise<HarvestedRecord> {
    return this.#reread(old, taken, movesFiles);
  }

  /** The record, if all of it can be read again. */
  async ifWhole(old: Stored, how?: Rereading): Promise<HarvestedRecord | undefined> {
    try {
      const record = await this.record(old, how);
      const { filter } = this.#scope.hooks ?? {};
      return record.flaws || (filter && !filter(record.fields)) ? undefined : record;
    } catch (error) {
      if (error instanceof PagesDoNotFit) return undefined;
      throw error;
    }
  }

  /** A waiting task with its row read again. If that cannot be done, a record that only its query can mend. */
  task(task: RecordTask): { task?: RecordTask; record?: HarvestedRecord } {
    const { rowId, row, list, settings } = task;
    const read = list && this.#rowAt(list, settings, rowId);
    if (read?.rowId && read.unproven.length === 0)
      return {
        task: { ...task, rowId: read.rowId, row: { ...read.row, noise: row.noise }, comparable: read.comparable! },
      };
    const flaws = read?.unproven.length ? read.unproven : [notStored('its row')];
    return { record: { key: withoutNumber(rowId), rowId, fields: row.fields, flaws, sources: { settings, list } } };
  }

  async #reread(old: Stored, taken: TakenKeys, movesFiles: boolean): Promise<HarvestedRecord> {
    const scope = this.#scope;
    const { sources = {} } = old;
    if (!scope.template.results) return this.#crawledPage(old);
    const lasting = this.#lastingFlaws(old);
    const start = sources.list ? this.#rowAt(sources.list, sources.settings, old.rowId) : this.#singleHit(sources);
    if (!start)
      return { ...old, flaws: [...lasting, notStored('its row')], sources: { ...sources, addresses: undefined } };

    const staysPut = !movesFiles || (sources.files ?? []).every((file) => isOnDisk(file, scope.settings.filesDir));
    const knownTexts =
      old.flaws || !staysPut ? [] : this.#unedited(old).filter((name) => readsText(fieldsOf(scope.template)[name]!));
    const parts = new StoredParts(scope, this.#pages, sources, movesFiles);
    const assembled = await new RecordBuilder(scope, { ...start, knownTexts }, parts).build();
    // The first failure says more than that its page is not stored.
    const failures = lasting.length > 0 ? lasting : assembled.failures;
    const spoilt = start.isRedacted || parts.isRedacted ? this.#spoiltFields(old, assembled.fields) : [];
    const unproven = [...start.unproven, ...parts.unproven, ...spoilt];
    assembled.failures = [...failures, ...unproven];
    assembled.hasFailed = sources.hasFailed === true;
    const { settings, list, fetchedAt, hasLateFlaw } = sources;
    const hasParts = sources.row !== undefined || assembled.details.length > 0 || start.row.files.length > 0;
    const addresses = start.unproven.length === 0 ? sources.addresses : undefined;
    const origin = {
      settings,
      list,
      fetchedAt,
      hasLateFlaw,
      addresses,
      row: hasParts ? { ...start.row, noise: sources.row?.noise } : undefined,
    };
    const record = finishRecord(scope, assembled, origin, taken);
    for (const name of knownTexts) record.fields[name] = old.fields[name] ?? null;
    for (const warning of scope.outbox.warnings.splice(0)) this.#warn(warning);
    const reuse = record.flaws ? undefined : old.reuse;
    return { ...record, rowId: start.rowId, comparable: start.comparable, reuse, sources: joined(sources, record) };
  }

  #warn(warning: string): void {
    if (this.#warnings.size < MOST_WARNINGS) this.#warnings.add(warning);
  }

  #unedited({ reading }: Stored): string[] {
    const before = this.#options.fieldsOfReading(reading);
    return Object.keys(before).filter((name) => before[name] === this.#options.fields[name]);
  }

  /** The flaws that reading again says nothing about, such as a page that failed. Those of a dropped field go with it. */
  #lastingFlaws({ flaws, sources, fields }: Stored): string[] {
    const dropped = Object.keys(fields).filter((name) => !(name in this.#options.fields));
    const isOfDropped = (flaw: string): boolean =>
      dropped.some((name) => flaw.startsWith(`${name}:`) || flaw.startsWith(`${name}.`));
    return requestFlaws(flaws, sources).filter((flaw) => !flaw.endsWith(NEEDS_REQUEST) && !isOfDropped(flaw));
  }

  /** Taking a secret out may have spoilt a value, or the markup that it is found by. Only the page itself can tell. */
  #spoiltFields(old: Stored, now: Fields): string[] {
    const unedited = old.flaws ? [] : this.#unedited(old);
    const isSpoilt = (name: string): boolean => {
      const before = JSON.stringify(old.fields[name] ?? null);
      const after = JSON.stringify(now[name] ?? null);
      return unedited.includes(name) ? before !== after : after.includes(REDACTED) && !before.includes(REDACTED);
    };
    return Object.entries(fieldsOf(this.#scope.template))
      .filter(([name, field]) => isFromSite(field) && !hasDownload(field) && isSpoilt(name))
      .map(([name]) => `${name}: a secret was taken out of the stored page, which spoils this value. ${NEEDS_REQUEST}`);
  }

  #rowAt(list: ListRef, sealed: Setting[] | undefined, oldId: string | undefined): StoredRow | undefined {
    const { template, reader, secrets, outbox } = this.#scope;
    const stored = this.#pages.get(list, { kind: template.crawl ? 'crawled' : 'results' });
    if (!stored) return undefined;
    const { page, unproven, isRedacted } = stored;
    const { rows } = template.crawl ? reader.crawled(page) : reader.results(page, secrets.reveal(sealed ?? []));
    if (rows.length !== list.rows)
      throw new PagesDoNotFit(
        `the template now finds ${counted(rows.length, 'row')} on ${list.url}, where the run read ${list.rows}`,
      );
    const row = rows[list.at]!;
    outbox.warnings.push(...row.warnings);
    const copy = Number(/ (\d+)$/.exec(oldId ?? '')?.[1] ?? 0);
    const rowId = row.showsKey ? row.id : numberedId(row.id, copy);
    return {
      row: withoutFields(rowData(row, page.dom, template), unproven),
      rowId: hasLastingId(row, template) ? rowId : undefined,
      comparable: template.crawl ? [] : comparableFields(row, template.results!, new Set()),
      isRedacted,
      unproven: unproven.map((field) => notProven(field, list.url)),
    };
  }

  #singleHit({ details = [], settings = [] }: Sources): StoredRow | undefined {
    const { template, reader, secrets } = this.#scope;
    const level = details.findIndex((detail) => detail?.askedBy === SINGLE_HIT);
    const stored = template.details[level] && this.#pages.get(details[level]!, { kind: 'detail', level });
    return (
      stored && {
        row: singleHitRow(stored.page, reader.options(secrets.reveal(settings))),
        singleHit: level,
        unproven: [],
      }
    );
  }

  /** A file or a dead link has no stored page, and no edit of the template changes its record. */
  #crawledPage(old: Stored): HarvestedRecord {
    const [ref] = old.sources?.details ?? [];
    const stored = ref && this.#pages.get(ref, { kind: 'crawled' });
    const isPage = /html/.test(JSON.stringify(old.fields.contentType ?? '')) && old.fields.text !== null;
    const needsPage = isPage && !this.#unedited(old).includes('text');
    if (!stored) return needsPage ? { ...old, flaws: [notStored('the page')] } : old;
    const { title, text } = this.#scope.reader.crawled(stored.page);
    const flaws = stored.unproven.map((field) => notProven(field, ref.url));
    return { ...old, fields: { ...old.fields, title, text }, flaws: flaws.length > 0 ? flaws : undefined };
  }
}

/** The pages and files that today's template does not use stay known, so that undoing an edit costs no request. */
function joined(before: Sources, { sources = {}, downloads = [] }: HarvestedRecord): Sources {
  const levels = Math.max(before.details?.length ?? 0, sources.details?.length ?? 0);
  const details = Array.from(
    { length: levels },
    (_, level) => sources.details?.[level] ?? before.details?.[level] ?? null,
  );
  const files = before.files?.filter(({ askedBy }) => !downloads.some((download) => download.askedBy === askedBy));
  const refusals = [...(before.refusals ?? []), ...(sources.refusals ?? [])];
  return {
    ...sources,
    details: levels > 0 ? details : undefined,
    files,
    refusals: refusals.length > 0 ? [...new Set(refusals)] : undefined,
  };
}
