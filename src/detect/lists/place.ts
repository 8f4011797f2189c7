import type { Element } from 'domhandler';
import { lineage } from '../../dom/tree.js';
import { identifierWords } from '../wording.js';

const AROUND_CONTENT =
  /(^|[\s_-])(nav|navbar|navigation|menu|menubar|sidebar|aside|footer|contentinfo|complementary|breadcrumbs?|pagination|pager|paging|facets?|filters?|related|tabs|social|cookies?|toc|dropdown|carousel|calendar)([\s_-]|$)/i;
/** Also as part of a name, such as `footerLayout` or `mainnav`, and from further out. */
const MENU = /\b(?:(?:main|top|side|left|sub|footer|mega|site)?(?:nav|menu)(?:bar|list|igation)?|footer)\b/;
const OF_RESULTS = /result|hits?\b|record|listing|search|item|entr(y|ies)/i;

const namesOf = ({ name, attribs }: Element): string => [name, attribs.role, attribs.id, attribs.class].join(' ');

const boxesAround = (element: Element, most: number): Element[] => {
  const boxes = lineage(element, most);
  const main = boxes.findIndex(({ name, attribs }) => /^(body|main)$/.test(name) || attribs.role === 'main');
  return main < 0 ? boxes : boxes.slice(0, main);
};

/** Whether markup says that an element is in a menu, a sidebar or a footer. */
export function isAroundContent(element: Element): boolean {
  return boxesAround(element, 12).some(
    (box, at) => /^(nav|aside|footer)$/.test(box.name) || (at < 5 && AROUND_CONTENT.test(namesOf(box))),
  );
}

/** How much its place speaks for a list of records. A name that only hints at a menu counts against mere links. */
export function placeWeight(row: Element, isLinks: boolean): number {
  const isInMenu = isLinks && boxesAround(row, 10).some((box) => MENU.test(identifierWords(namesOf(box))));
  if (isInMenu || isAroundContent(row)) return isLinks ? 0.1 : 0.15;
  return boxesAround(row, 3).some((box) => OF_RESULTS.test(namesOf(box))) ? 1.3 : 1;
}
