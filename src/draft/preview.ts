import { readFields } from '../read/fields.js';
import { readRows } from '../read/rows.js';
import type { Fields } from '../model/record.js';
import type { Template } from '../template/template.js';
import type { Exploration } from './explore.js';

const MOST_RECORDS = 5;

/** The first records, as a run of the template would read them from the pages already seen. */
export function firstRecords(
  { results, details: [detail], locale, timezone }: Template,
  { first, json, detailPages }: Exploration,
): Fields[] {
  const context = { locale, timezone, page: first.page, settings: first.settings };
  const rows = json
    ? json.map((each) => readFields(results!.fields, { json: each }, context))
    : readRows(results!, context);
  if (!detail) return rows.slice(0, MOST_RECORDS).map(({ fields }) => fields);
  return detailPages.map(({ row: { node }, at, page }) => {
    const { fields } = readFields(detail.fields, { node: page.root }, { ...context, page });
    const row = (json ? rows[at]! : readFields(results!.fields, { node }, context)).fields;
    return { ...row, ...Object.fromEntries(Object.entries(fields).filter(([name]) => !(name in row))) };
  });
}
