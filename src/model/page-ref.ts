/** A page that a record was read from. */
export interface PageRef {
  url: string;
  /** An ISO time. */
  fetchedAt: string;
  /** Names its content in the archive. Under `archive: none` there is none. */
  digest?: string;
  /** Plain HTTP fetched it, or it did without some requests, on the strength of the proofs that are stored under this name. */
  proof?: string;
}

export interface ListRef extends PageRef {
  /** The row's place among the rows of the stored page, and how many those are. */
  at: number;
  rows: number;
}
