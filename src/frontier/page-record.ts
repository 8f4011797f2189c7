import { recordKey, type Fields, type HarvestedRecord } from '../model/record.js';
import type { PageCopy } from './history.js';

/** Where a page stands among the others. */
export interface Placing {
  url: string;
  depth: number;
  duplicateOf: string | null;
}

/** The record of a page, for a template without `results`. */
export function pageRecord(
  { url, depth, duplicateOf }: Placing,
  page: PageCopy,
  relevance: number | undefined,
): HarvestedRecord {
  const { status, title, text, searchForms } = page;
  const fields: Fields = { url, status, title, text, depth, searchForms, duplicateOf };
  if (relevance !== undefined) fields.relevance = relevance;
  return { key: recordKey(fields, ['url']), fields };
}
