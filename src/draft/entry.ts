/** A line of the template, and what a reader should know about it. */
export interface Entry {
  key: string;
  value?: unknown;
  /** The lines under it, in place of a value. */
  entries?: Entry[];
  /** The environment variable that holds the value. */
  secret?: string;
  note?: string;
  /** No request confirmed it. */
  guess?: boolean;
  /** Written as a comment, for the user to switch on. */
  off?: boolean;
}

/** The key of an entry that is an item of a list. */
export const ITEM = '';

export const fieldEntries = (fields: object): Entry[] => Object.entries(fields).map(([key, value]) => ({ key, value }));
