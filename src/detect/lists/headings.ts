import type { Element } from 'domhandler';
import { prevElementSibling } from 'domutils';
import { lastingClasses, tagOf } from '../../dom/selectors.js';
import { cellsOf, isHeaderRow } from '../../dom/table.js';
import { isHidden, textOf } from '../../dom/text.js';
import { lineage } from '../../dom/tree.js';
import { companionsOf } from './groups.js';
import { isAroundContent } from './place.js';
import { grouped, present, shareOf, textsIn, type Sample, type Slot } from './spec.js';

const MOST_LEVELS = 8;
const MOST_PASSED = 3;
const LONGEST_HEADING = 120;
const MOST_TRIED = 6;
const MOST_SAMPLES = 24;

/** An XPath step that matches a heading and its like, but no row beside it. */
function stepFor(heading: Element, beside: Element): string | undefined {
  const own = lastingClasses(heading).find((name) => !lastingClasses(beside).includes(name));
  if (own) return `${tagOf(heading)}[contains(@class, "${own}")]`;
  if (heading.name !== beside.name) return tagOf(heading);
  const width = cellsOf(heading).length;
  return heading.name === 'tr' && width < cellsOf(beside).length ? `tr[count(*) = ${width}]` : undefined;
}

/** Ways from a row to the short texts that stand before it or before a box around it, nearest first. */
function* waysFrom(row: Element, holders: Set<Element>): Generator<string> {
  for (const [level, box] of lineage(row, MOST_LEVELS).entries()) {
    if (/^(body|main)$/.test(box.name)) return;
    let before = prevElementSibling(box);
    for (let passed = 0; before && !holders.has(before) && passed < MOST_PASSED; passed++) {
      const text = isHidden(before) || isAroundContent(before) ? '' : textOf(before);
      const isHeaders = before.name === 'thead' || (isHeaderRow(before) && cellsOf(before).length > 1);
      const step = text && text.length <= LONGEST_HEADING && !isHeaders && stepFor(before, box);
      if (step) yield `xpath=${'../'.repeat(level)}preceding-sibling::${step}[1]`;
      before = prevElementSibling(before);
    }
  }
}

/** The heading of the group that each row is in, such as a day or a committee, if the rows are in several. */
export function headingSlots(samples: Sample[]): Slot[] {
  // What differs only from page to page, such as "Rows 31 to 60", heads no group.
  const onFirstPage = samples.filter(({ page }) => page === samples[0]!.page);
  const rows = onFirstPage.map(({ node }) => node);
  const parts = [...rows, ...companionsOf(rows).flat()];
  const holders = new Set(parts.flatMap((part) => lineage(part, MOST_LEVELS)));
  const found = grouped(rows, (row) => [...new Set(waysFrom(row, holders))]);
  const stride = Math.ceil(onFirstPage.length / MOST_SAMPLES);
  const tested = onFirstPage.filter((_, at) => at % stride === 0 || at === rows.length - 1);
  const select = [...found.keys()].slice(0, MOST_TRIED).find((way) => {
    const texts = textsIn(way, tested);
    const isShort = present(texts).every((text) => text.length <= LONGEST_HEADING);
    return isShort && shareOf(texts, Boolean) > 0.9 && new Set(present(texts)).size > 1;
  });
  return select ? [{ hint: 'group', spec: { select } }] : [];
}
