import { NonRetryableError } from '../model/errors.js';
import type { Fields } from '../model/record.js';
import type { Sources } from '../model/sources.js';
import type { FileField, Setting } from '../model/task.js';
import { isOnDisk, replyOf } from './kept-files.js';
import { NotStoredError, type DetailWay, type FetchedFile, type FileWay, type RecordParts } from './record.js';
import type { RecordScope } from './scope.js';
import type { StoredPages } from './stored-pages.js';

/** Ends each flaw that is owed only to what the archive lacks. */
export const NEEDS_REQUEST = '`run --retry` asks for it';

export const notStored = (what: string): string => `${what} is not in the archive. ${NEEDS_REQUEST}`;

export const notProven = (field: string, url: string): string =>
  `${field}: ${url} was fetched without a browser, and no proof shows that one would read this field alike. ${NEEDS_REQUEST}`;

/** A record's pages and files, as an earlier run stored them. It makes no request. */
export class StoredParts implements RecordParts {
  /** The flaws of fields that were left blank, as the proofs do not cover them. */
  readonly unproven: string[] = [];
  /** A secret was taken out of one of the pages. */
  isRedacted = false;
  readonly #scope: RecordScope;
  readonly #pages: StoredPages;
  readonly #sources: Sources;
  readonly #settings: Setting[];
  readonly #movesFiles: boolean;

  /** With `movesFiles`, a file that lies in another folder than the run's is to be copied there. */
  constructor(scope: RecordScope, pages: StoredPages, sources: Sources, movesFiles: boolean) {
    this.#scope = scope;
    this.#pages = pages;
    this.#sources = sources;
    this.#settings = scope.secrets.reveal(sources.settings ?? []);
    this.#movesFiles = movesFiles;
  }

  async detail(level: number, { askedBy }: DetailWay): ReturnType<RecordParts['detail']> {
    const { reader, secrets } = this.#scope;
    const ref = this.#sources.details?.[level];
    const isWanted = ref?.askedBy === secrets.redact(askedBy);
    const stored = isWanted && this.#pages.get(ref, { kind: 'detail', level });
    if (!stored) throw new NonRetryableError(notStored(askedBy));
    this.isRedacted ||= stored.isRedacted;
    const read = reader.detail(stored.page, level, this.#settings);
    this.unproven.push(...stored.unproven.map((field) => notProven(field, ref.url)));
    return { read: withoutFields(read, stored.unproven), ref };
  }

  async file(_wanted: FileField, { askedBy }: FileWay): Promise<FetchedFile> {
    const file = this.#sources.files?.find((each) => each.askedBy === askedBy);
    if (this.#sources.missedFiles?.includes(askedBy))
      throw new NonRetryableError(`${askedBy} could not be had. ${NEEDS_REQUEST}`);
    if (!file) throw new NotStoredError(`${askedBy} was never downloaded. ${NEEDS_REQUEST}`);
    if (!isOnDisk(file)) throw new NotStoredError(`${file.path} is missing. ${NEEDS_REQUEST}`);
    const moves = this.#movesFiles && !isOnDisk(file, this.#scope.settings.filesDir);
    return { reply: replyOf(file), kept: moves ? { ...file, moves } : file };
  }
}

/** A reading in which these fields are blank, and ask for no file. */
export function withoutFields<T extends { fields: Fields; files: FileField[] }>(read: T, names: string[]): T {
  if (names.length === 0) return read;
  const fields = { ...read.fields, ...Object.fromEntries(names.map((name) => [name, null])) };
  return { ...read, fields, files: read.files.filter(({ field }) => !names.includes(field)) };
}
