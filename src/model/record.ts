import type { FileRef, Sources } from './sources.js';

export type Value = string | number | boolean | null | Value[] | { [name: string]: Value };

/** A record as users get it: the declared fields, in the declared order. */
export type Fields = Record<string, Value>;

/** A downloaded file, on its way to the coordinator, which alone saves it. A large one waits in a temporary file. */
export type Download = {
  /** Safe as a file name, and the same in every run. If other bytes have that name, the coordinator chooses another. */
  name: string;
  /** The way to its path among the record's fields. */
  place: (string | number)[];
} & Pick<FileRef, 'askedBy' | 'type' | 'validators'> &
  ({ base64: string } | { spooled: { path: string; size: number } });

/** Part of the flaw of a record whose detail page gave nothing. If that is so of all, the template is at fault, and it is no gap. */
export const BARE_DETAIL = "has none of the detail's fields";

export interface HarvestedRecord {
  /** The record's identity, from `recordKey`. */
  key: string;
  fields: Fields;
  /** What it lacks: a detail page that failed, a value that did not parse. Each is a gap until a whole copy arrives. */
  flaws?: string[];
  downloads?: Download[];
  /** Identifies the row that it came from, where the key alone cannot be told before its details are fetched. */
  rowId?: string;
  /** The run holds it already, so only the row was read. */
  isRepeat?: boolean;
  /** The fields in which another row with its key must agree with it, or be a different record. */
  comparable?: string[];
  sources?: Sources;
  /**
   * - `carried`: its row has not changed, so the rest is taken from an earlier run.
   * - `sampled`, `stale`: it could have been carried, but was read again as a test, and was found the same or not.
   * - `kept`: its query failed under an allowed gap, so all of it is from an earlier run.
   */
  reuse?: 'carried' | 'sampled' | 'stale' | 'kept';
}

/**
 * A JSON array of the key's values, or of all values when no key is declared.
 * `twin` counts the identical rows that came before this one in its query, so that keyless twins both stay.
 */
export function recordKey(fields: Fields, key: readonly string[], twin = 0): string {
  const values = key.length > 0 ? key.map((name) => fields[name] ?? null) : Object.values(fields);
  return JSON.stringify(twin > 0 ? [...values, twin] : values);
}
