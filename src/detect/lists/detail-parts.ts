import type { Document, Element } from 'domhandler';
import { prevElementSibling } from 'domutils';
import { locateVisible } from '../../dom/locate.js';
import { tableOf } from '../../dom/table.js';
import { textOf } from '../../dom/text.js';
import { childElements, lineage } from '../../dom/tree.js';
import { describeRows, type ReadingHints } from './fields.js';
import { isHeaded, rowsAt, rowsLocator } from './locator.js';
import { isAroundContent } from './place.js';
import { rankRows } from './rank.js';
import { present, textsIn, type Sample, type Slot } from './spec.js';

const MOST_TABLES = 4;
const LONGEST_HEADING = 40;
const FILE_ENDINGS = ['pdf', 'doc', 'docx', 'xls', 'xlsx', 'csv', 'zip'];

/** A table's caption, or the heading just before it. */
function titleOf(row: Element): string {
  const table = tableOf(row)!;
  const before = present(lineage(table, 3).map(prevElementSibling)).slice(0, 1);
  const title = [...childElements(table), ...before].find(({ name }) => /^(caption|h[2-6]|legend)$/.test(name));
  const text = title ? textOf(title).replace(/\(?\d+\)?/g, '') : '';
  return /\p{L}/u.test(text) && text.length <= LONGEST_HEADING ? text : 'rows';
}

/** The tables under headers that differ from record to record, each as a list of objects, and their rows. `known` are the row's own fields. */
export function tableSlots(
  samples: Sample<Document>[],
  hints: ReadingHints,
  known: string[],
): { slots: Slot[]; rows: Element[] } {
  const slots: Slot[] = [];
  const covered = new Set<Element>();
  for (const { page } of samples) {
    for (const { elements } of rankRows(page)) {
      const first = elements[0]!;
      if (slots.length === MOST_TABLES || covered.has(first) || !tableOf(first)) continue;
      const select = isHeaded(elements) && !isAroundContent(first) && rowsLocator(page, elements, true);
      if (!select) continue;
      const byPage = samples.map((sample) => rowsAt(sample.page, select, true).map((node) => ({ ...sample, node })));
      for (const { node } of byPage.flat()) covered.add(node);
      const texts = byPage.map((rows) => rows.map(({ node }) => textOf(node)).join());
      if (samples.length > 1 && new Set(texts).size === 1) continue;
      const { fields } = describeRows(byPage.flat(), true, hints);
      // A table of one row on every page is the record itself, with its captions above.
      if (byPage.every((rows) => rows.length === 1) && Object.keys(fields).every((name) => known.includes(name)))
        continue;
      slots.push({ hint: titleOf(first), spec: { select, many: true, optional: true, fields } });
    }
  }
  return { slots, rows: [...covered] };
}

/** The addresses of the documents that a record's page offers. Those that every page links to are the site's own. */
export function fileSlots(samples: Sample<Document>[]): Slot[] {
  const differs = (select: string): boolean => new Set(textsIn({ select, attr: 'href', many: true }, samples)).size > 1;
  const kinds = FILE_ENDINGS.map((ending) => `a[href$=".${ending}" i]`).filter(differs);
  if (kinds.length === 0) return [];
  const addresses = samples.map(({ page }) =>
    locateVisible(page, kinds.join(', ')).map(({ attribs }) => attribs.href!),
  );
  const common = addresses[0]!.filter((href) => addresses.every((each) => each.includes(href)) && !/["\\]/.test(href));
  const others = [...new Set(common)].map((href) => `:not([href="${href}"])`).join('');
  const select = kinds.map((kind) => kind + others).join(', ');
  const areSeveral = addresses.some((each) => new Set(each).size - new Set(common).size > 1);
  const spec = { select, attr: 'href', optional: true } as const;
  return [areSeveral ? { hint: 'files', spec: { ...spec, many: true } } : { hint: 'file', spec }];
}
