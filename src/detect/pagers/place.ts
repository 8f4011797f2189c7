import type { Element } from 'domhandler';
import { leadsSomewhere } from '../buttons.js';
import { pagerItem } from './disabled.js';
import { type Outline } from '../../dom/outline.js';
import { lineage } from '../../dom/tree.js';
import { BACK, BACK_ARROW, CALENDAR_ADDRESS, OTHER_WIDGET, PAGED_ADDRESS, PAGER_MARKUP } from './words.js';
import { markupWords, plain, shortText } from '../wording.js';

const NEAR = 5;
/** In elements, the distance at which a control still belongs to the list. */
const NEAR_ROWS = 60;
const PAGE_COUNT = /\d ?(?:of|von|sur|de|di|van|из|\/) ?\d|共 ?\d|\d ?件/;

/** The markup words of the element and of the boxes close around it. */
function surroundings(element: Element): string[] {
  return lineage(element, NEAR)
    .filter(({ name }) => name !== 'body' && name !== 'html')
    .map((box) => `${markupWords(box)} ${plain(box.attribs['aria-label'] ?? '')}`.trim());
}

export function hasPagedAddress(element: Element): boolean {
  const { href = '', onclick = '' } = element.attribs;
  return PAGED_ADDRESS.test(href.slice(0, 2000)) || (!leadsSomewhere(element) && /page/i.test(href + onclick));
}

/** How much the place of a control speaks for a pager. */
export function placeScore(element: Element, outline: Outline, rows: Element[]): number {
  const around = surroundings(element);
  const isPager = around.some((names) => PAGER_MARKUP.test(names));
  const isPaged = hasPagedAddress(element);
  const isWidget =
    around.some((names) => OTHER_WIDGET.test(names)) || CALENDAR_ADDRESS.test(element.attribs.href ?? '');
  let score = (isPager ? 1.5 : 0) + (isPaged ? 2 : 0) - (isWidget ? (isPaged ? 2 : 6) : 0);

  const first = rows[0];
  const last = rows.at(-1);
  if (!first || !last) return score;
  const gap = Math.max(
    outline.order(first) - outline.order(element),
    outline.order(element) - outline.order(last) - outline.size(last),
  );
  const follows = outline.order(element) > outline.order(last);
  if (gap < NEAR_ROWS) score += follows ? 2 : 1;
  const isAside = (box: Element): boolean =>
    !outline.holds(box, first) && (box.name === 'aside' || /sidebar|facet/i.test(box.attribs.class ?? ''));
  return lineage(element, 10).some(isAside) ? score - 5 : score;
}

/** Whether a Previous control or a count such as "2 of 9" stands beside the element. */
export function hasCompanion(element: Element, outline: Outline): boolean {
  const box = lineage(pagerItem(element).at(-1) ?? element, 2)[1];
  if (!box || outline.size(box) > 40) return false;
  const text = plain(shortText(box));
  return text.length < 150 && (BACK.test(text) || BACK_ARROW.test(text) || PAGE_COUNT.test(text));
}
