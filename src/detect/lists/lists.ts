import type { Element } from 'domhandler';
import type { Fields } from '../../model/record.js';
import type { Snapshot } from '../../model/snapshot.js';
import { readRows } from '../../read/rows.js';
import { describeRows, type RowFields } from './fields.js';
import { isHeaded, rowsLocator } from './locator.js';
import { rankRows, type ListClues } from './rank.js';
import { regionOf } from './region.js';
import { toFields } from './spec.js';

export type { FieldSpec } from './spec.js';

const MOST_LISTS = 5;

export interface RecordList extends RowFields {
  /** The locator of each record. */
  rows: string;
  count: number;
  elements: Element[];
}

/** The lists of records on a page, best first, each with fields as a template writes them. */
export function findLists(page: Snapshot, clues: ListClues = {}, most = MOST_LISTS): RecordList[] {
  const hints = { region: regionOf(page), queries: clues.query ? [clues.query.toLowerCase()] : [] };
  return rankRows(page, clues)
    .slice(0, most)
    .flatMap(({ elements }) => {
      const headed = isHeaded(elements);
      const rows = rowsLocator(page, elements, headed, clues.furniture ? [clues.furniture] : []);
      if (!rows) return [];
      const samples = elements.map((node) => ({ page, node }));
      return [{ rows, count: elements.length, elements, ...describeRows(samples, headed, hints) }];
    });
}

/** The records that a run would read on this page. */
export function recordsOf(page: Snapshot, list: Pick<RecordList, 'rows' | 'fields'>): Fields[] {
  const fields = toFields(list.fields);
  const rows = readRows({ rows: list.rows, key: [], fields }, { ...regionOf(page), page, settings: [] });
  return rows.map((row) => row.fields);
}
