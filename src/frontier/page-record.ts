import { NO_ANSWER } from '../model/finding.js';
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
  const { title, text, searchForms, contentType } = page;
  const status = page.status === NO_ANSWER ? 0 : page.status;
  const fields: Fields = { url, status, title, text, depth, searchForms, duplicateOf };
  if (relevance !== undefined) fields.relevance = relevance;
  // Where it is unknown it is left out, so that learning it later is no change.
  if (contentType !== null) fields.contentType = contentType || null;
  return { key: recordKey(fields, ['url']), fields };
}
