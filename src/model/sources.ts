import type { ListRef, PageRef } from './page-ref.js';
import type { RowData, Setting, Validators } from './task.js';

export interface DetailRef extends PageRef {
  /** The address that was asked for, or what was clicked. */
  askedBy: string;
  validators?: Validators;
}

export interface FileRef {
  /** The address that was asked for, or what was clicked. */
  askedBy: string;
  /** As the record's field gives it. */
  path: string;
  sha256: string;
  size: number;
  /** The reply's Content-Type. */
  type?: string;
  validators?: Validators;
}

/** Where a record came from: all that it takes to read it again, or to ask for it again. */
export interface Sources {
  /** Those of its query. */
  settings?: Setting[];
  /** A search that went straight to its record has no list. */
  list?: ListRef;
  /** Only a record that has pages or files of its own keeps its row. */
  row?: RowData;
  /** One for each entry of `detail`. For a page of a link crawl, that page. */
  details?: (DetailRef | null)[];
  files?: FileRef[];
  /** When its pages and files were last all asked for, as an ISO time. */
  fetchedAt?: string;
  /** Those of its flaws that lie in its values, so that asking again will not mend them. */
  valueFlaws?: string[];
  /** Those in which the site or its robots.txt has said no. */
  refusals?: string[];
  /** The optional files that could not be had, by what was asked for. */
  missedFiles?: string[];
  /** A request for it failed, even if only for an optional file, so it is not carried over. */
  hasFailed?: boolean;
  /** Its key is a stand-in, since what would have given the real one has failed. */
  lacksKey?: boolean;
  /** A flaw came to light after it was stored. That may lie in its list, so only its query can mend it. */
  hasLateFlaw?: boolean;
  /** Its addresses work in any session; or they look as if they would, and that was not yet tested. */
  addresses?: 'independent' | 'untested';
}

/** What an earlier run knew of a record. */
export interface EarlierCopy {
  key: string;
  sources: Sources;
  /** What to do if its row has not changed: take it as it is; read its pages again, but no file that it has; or fetch it anew. */
  use: 'carry' | 'sample' | 'fetch';
}

/** A page on its way to the archive. Pages of one `kind` are much alike, and so are compressed together. */
export interface ArchivedPage {
  digest: string;
  kind: string;
  content: string;
}

/** One page as the site sent it and as the browser drew it, by their digests. */
export interface ProofPair {
  proof: string;
  url: string;
  sent: string;
  drawn: string;
}

/** A field's name and a digest of its definition, for each field of a template. */
export type FieldDigests = Record<string, string>;

/** The archive, for those who only read it. */
export interface ArchiveReader {
  content(digest: string): string | undefined;
  /** The pairs of a proof, and the fields that they were compared for. */
  proof(name: string): { pairs: ProofPair[]; fields: FieldDigests };
}

/** The record's own page if it has one, and else its list. */
export function ownPage({ details = [], list }: Sources): PageRef | undefined {
  return details.find((detail) => detail !== null) ?? list;
}

/** The flaws that are owed to a request and not to a value. */
export function requestFlaws(flaws: string[] | undefined, sources: Sources | undefined): string[] {
  return (flaws ?? []).filter((flaw) => !sources?.valueFlaws?.includes(flaw));
}
