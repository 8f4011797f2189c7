import type { Element } from 'domhandler';
import type { Results } from '../template/template.js';
import { dataRows, isInOtherTable } from './data-rows.js';
import {
  isBlank,
  isFromSite,
  isMissingColumn,
  readFields,
  type ReadContext,
  type Item,
  type Reading,
} from './fields.js';
import { locate, locateVisible } from '../dom/locate.js';
import { closedPanelOf, isWithinReach } from '../dom/panels.js';
import { isBanner } from '../dom/columns.js';
import { isHidden, textOf } from '../dom/text.js';
import { contains } from '../dom/tree.js';

export interface Row extends Reading {
  item: Item;
}

type ElementRow = Row & { item: { node: Element } };

/** Tabs often show the same records in another way, or some of them again. Each counts once, where it is visible. */
function withoutHiddenTwins(rows: ElementRow[]): ElementRow[] {
  const visible = new Set(rows.filter(({ item }) => !isHidden(item.node)));
  if (visible.size === rows.length) return rows;
  const contentOf = ({ fields, files }: Row): string => JSON.stringify([fields, files.map(({ url }) => url)]);
  const firstPanels = new Map<string, Element | undefined>([...visible].map((row) => [contentOf(row), undefined]));
  return rows.filter((row) => {
    if (visible.has(row)) return true;
    const content = contentOf(row);
    const panel = closedPanelOf(row.item.node);
    if (!firstPanels.has(content)) firstPanels.set(content, panel);
    return firstPanels.get(content) === panel;
  });
}

/**
 * The records of a page: what `rows` matches, less hidden, header, pager and "nothing found" rows. Rows in a closed
 * tab or panel count.
 */
export function readRows(results: Results, context: ReadContext): Row[] {
  const { page } = context;
  const fromSite = Object.keys(results.fields).filter((name) => isFromSite(results.fields[name]!));
  const matches = locate(page, results.rows).filter(isWithinReach);
  const rows = dataRows(matches, results.fields).map((node) => ({
    item: { node },
    ...readFields(results.fields, { node }, context),
  }));

  const saysSomething = (row: ElementRow): boolean => {
    if (row.files.length > 0 || fromSite.some((name) => !isBlank(row.fields[name]))) return true;
    if (!row.flaws.every(isMissingColumn)) return true;
    return row.flaws.length > 0 && textOf(row.item.node) !== '' && !isInOtherTable(row.item.node, results.fields);
  };
  const records = withoutHiddenTwins(fromSite.length > 0 ? rows.filter(saysSomething) : rows);
  const [only] = records;
  if (records.length !== 1 || !only || !results.empty) return records;
  const isNotice = (sign: Element): boolean =>
    contains(sign, only.item.node) ||
    (contains(only.item.node, sign) && (isBanner(only.item.node) || textOf(sign) === textOf(only.item.node)));
  return locateVisible(page, results.empty).some(isNotice) ? [] : records;
}
