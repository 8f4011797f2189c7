import { findExportControl } from '../detect/lists/export-control.js';
import { specsOf, type ReadingHints, type RowFields } from '../detect/lists/fields.js';
import { chooseKey } from '../detect/lists/key.js';
import { claimName, fieldName } from '../detect/lists/names.js';
import { present, shareOf, type Column } from '../detect/lists/spec.js';
import { inferType } from '../detect/lists/types.js';
import { RetryableError } from '../model/errors.js';
import type { Reply } from '../model/http.js';
import { exportedTable } from '../read/export.js';
import { TableError } from '../tables/table.js';
import type { DataRecords } from './json-records.js';
import { textsOf, type Probe, type Prober } from './prober.js';

const MOST_SEARCHED = 20_000;

export interface ExportRecords extends RowFields {
  /** The locator of the control that brings the file. */
  control: string;
  /** The rows of the first page as arrays of the file's cells, and the fields as they read those. */
  cells: DataRecords;
}

function tableIn(file: Reply): ReturnType<typeof exportedTable> {
  try {
    return exportedTable(file);
  } catch (error) {
    if (error instanceof TableError || error instanceof RetryableError) return undefined;
    throw error;
  }
}

function columnsIn(
  headers: string[],
  rows: string[][],
  { region, dateOrder }: ReadingHints,
): (Column & { at: number })[] {
  const taken = new Set<string>();
  return headers.flatMap((column, at) => {
    if (!column.trim() || headers.indexOf(column) !== headers.lastIndexOf(column)) return [];
    const name = claimName(fieldName(column), taken);
    const values = rows.map((cells) => cells[at]?.trim() || null);
    const type = inferType(name, present(values), region, dateOrder);
    const spec = { column, ...type, ...(values.includes(null) && { optional: true as const }) };
    return { name, hint: column, spec, values, at };
  });
}

/** The records of the site's own export, if that saves turning pages and the page's total shows it to be whole. */
export async function exportRecords(
  prober: Prober,
  hit: Probe,
  hints: ReadingHints,
): Promise<ExportRecords | undefined> {
  if (!hit.hasMore || !hit.isCounted || !findExportControl(hit.dom, hit.rows)) return undefined;
  const shown = await prober.show([{ settings: hit.settings }]);
  const control = findExportControl(shown.dom, shown.rows);
  const file = control && (await prober.visitor.download(control.element));
  const table = file && tableIn(file);
  if (!control || !table || table.rows.length !== hit.size) return undefined;

  // The file may be in another order than the page.
  const searched = table.rows.slice(0, MOST_SEARCHED);
  const records = textsOf(hit).map((text) => {
    const shownIn = (cells: string[]): number => cells.filter((cell) => cell && text.includes(cell)).join('').length;
    const lengths = searched.map(shownIn);
    const most = lengths.reduce((longest, length) => Math.max(longest, length), 0);
    return most > text.length / 3 ? searched[lengths.indexOf(most)]! : null;
  });
  if (shareOf(records, Boolean) < 0.9) return undefined;
  const columns = columnsIn(table.headers, table.rows, hints);
  const key = chooseKey(columns);
  const byPlace = Object.fromEntries(columns.map(({ name, at }) => [name, `$[${at}]`]));
  return { control: control.locator, fields: specsOf(columns), key, cells: { fields: byPlace, key, records } };
}
