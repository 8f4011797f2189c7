import type { Element } from 'domhandler';
import { prevElementSibling } from 'domutils';
import { addressOf } from '../../dom/address.js';
import { locateVisible } from '../../dom/locate.js';
import { outlineOf } from '../../dom/outline.js';
import { selectorsFor } from '../../dom/selectors.js';
import { textOf } from '../../dom/text.js';
import { closest, lineage } from '../../dom/tree.js';
import type { Snapshot } from '../../model/snapshot.js';
import { grouped, present } from '../lists/spec.js';
import { saysAll } from './prompts.js';

const MOST_FACETS = 8;
const LONGEST_LABEL = 40;
const NOT_A_FILTER =
  /pag|sort|order|dir|limit|size|rows|offset|start|skip|view|format|lang|locale|action|mode|tab|theme|export|^(.|pg|id|asc|desc)$/i;

/** Links that each narrow the list to one value of the same parameter. */
export interface Facet {
  label: string;
  /** For `each`. */
  locator: string;
  options: string[];
}

/** The one parameter that a link adds to the page's own address. */
function addedBy(link: Element, page: Snapshot): string | undefined {
  const here = new URL(page.base);
  const url = URL.parse(addressOf(page, link) ?? '');
  if (url?.origin !== here.origin || url.pathname !== here.pathname) return undefined;
  const added = [...url.searchParams].filter(([name, value]) => value && !here.searchParams.has(name));
  const filters = added.filter(([name]) => !NOT_A_FILTER.test(name));
  const isSorting = added.some(([name]) => /sort|order|pag/i.test(name));
  return filters.length === 1 && !isSorting ? filters[0]![0] : undefined;
}

function labelOf(first: Element, links: Element[]): string | undefined {
  const before = present(lineage(first, 4).map(prevElementSibling));
  const heading = before.find(
    (box) => /^(h\d|summary|legend|dt|strong|b|label)$/.test(box.name) && !links.includes(box),
  );
  const text = heading && textOf(heading).replace(/^(filter )?by |\s*[:：]$/gi, '');
  return text && text.length <= LONGEST_LABEL ? text : undefined;
}

/** The groups of filter links outside the rows of a list. */
export function findFacets(page: Snapshot, rows: Element[]): Facet[] {
  const outline = outlineOf(page);
  const records = new Set(rows);
  const links = outline.elements.filter(
    (element) =>
      element.name === 'a' &&
      outline.isVisible(element) &&
      !closest(element, (box) => records.has(box) || box.name === 'th'),
  );
  const groups = [...grouped(links, (link) => present([addedBy(link, page)]))];
  return groups.slice(0, MOST_FACETS).flatMap(([parameter, all]) => {
    const own = all.filter((link) => textOf(link) && !saysAll(textOf(link)));
    const ending = `a[href*="${encodeURIComponent(parameter)}="]`;
    if (new Set(own.map(({ attribs }) => attribs.href)).size < 2) return [];
    const locator = [ending, ...selectorsFor(own[0]!, page.root, [ending])].find((each) => {
      const found = locateVisible(page, each);
      return found.length === own.length && found.every((link, at) => link === own[at]);
    });
    return locator
      ? { label: labelOf(own[0]!, own) ?? parameter, locator, options: own.map((link) => textOf(link)) }
      : [];
  });
}
