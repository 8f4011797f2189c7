import { isText, type Document, type Element } from 'domhandler';
import { nextElementSibling } from 'domutils';
import { byCaption } from '../../read/caption.js';
import { cellsOf } from '../../dom/table.js';
import { fold, isHidden, textOf, tidy } from '../../dom/text.js';
import { childElements, closest, contains, descendants } from '../../dom/tree.js';
import { hasOwnText } from './bulk.js';
import { isAroundContent } from './place.js';
import { grouped, type Sample, type Slot } from './spec.js';

const LONGEST_CAPTION = 40;
const CAPTION_CLASS = /label|caption|key|term|(field|attr|prop)[-_]*(name|title)/i;

const isCaptionText = (text: string): boolean =>
  text.length <= LONGEST_CAPTION && /^\p{L}/u.test(text) && text.split(' ').length <= 5 && !/https?$|\d$/.test(text);

/** A header or a search box. */
function isOfEveryPage({ name, attribs }: Element): boolean {
  if (name === 'form') return attribs.method?.toLowerCase() !== 'post';
  return (
    name === 'header' ||
    /(^|\s)((site|page|main)[-_])?(header|masthead|topbar)(\s|$)/i.test(`${attribs.id} ${attribs.class}`)
  );
}

/** Whether markup sets an element apart as the name of what follows it. */
function standsAsCaption(element: Element): boolean {
  if (element.name === 'dt') return true;
  const next = nextElementSibling(element);
  if (element.name === 'th') return next?.name === 'td';
  if (element.name === 'td') {
    const cells = cellsOf(element.parent as Element);
    return (cells.length === 2 || cells.length === 4) && cells.indexOf(element) % 2 === 0;
  }
  return CAPTION_CLASS.test(`${element.name} ${element.attribs.class ?? ''}`) && element.next !== null;
}

function captionsIn(scope: Element | Document, isSample: boolean, prose: Element | undefined): string[] {
  const captions: string[] = [];
  for (const element of [...('name' in scope ? [scope] : []), ...descendants(scope)]) {
    const own = element.children.filter(isText).map(({ data }) => tidy(data));
    if (/^(script|style|title|option|a|button)$/.test(element.name) || isHidden(element)) continue;
    if (prose && contains(prose, element)) continue;
    captions.push(...own.flatMap((text) => /^([^:：]+)[:：]/.exec(text)?.[1]?.trim() ?? []));
    if (childElements(element).length > 1 || element === scope) continue;
    // Where there are pages to compare, the first of a pair is a caption if it is the same on each.
    const leadsPair =
      isSample &&
      childElements(element.parent!).length === 2 &&
      nextElementSibling(element) !== null &&
      !hasOwnText(element.parent as Element);
    const isShallow = childElements(element).every((child) => childElements(child).length < 2);
    if (isShallow && (standsAsCaption(element) || (leadsPair && own.some(Boolean))))
      captions.push(textOf(element).replace(/\s*[:：]$/, ''));
  }
  return captions.filter(isCaptionText);
}

/** The values that stand beside a caption which recurs, and the elements that they take up. `prose` holds none. */
export function captionSlots(
  samples: Sample<Element | Document>[],
  prose: (Element | undefined)[] = [],
): { slots: Slot[]; used: Set<Element> } {
  const found = samples.flatMap(({ node }, at) => {
    const distinct = grouped(captionsIn(node, samples.length > 1, prose[at]), (caption) => [fold(caption)]);
    return [...distinct.values()].map(([caption]) => caption!);
  });
  const least = Math.max(Math.min(samples.length, 2), samples.length / 4);
  const slots: Slot[] = [];
  const used = new Set<Element>();
  for (const seen of grouped(found, (caption) => [fold(caption)]).values()) {
    if (seen.length < least) continue;
    const label = seen[0]!;
    const values = samples.map(({ node }) => byCaption(node, label));
    const all = values.flat();
    if (!all.some((value) => textOf(value)) || (!('name' in samples[0]!.node) && all.some(isAroundContent))) continue;
    // A record's own header differs from page to page. The site's banner does not.
    const isBanner = all.every((value) => closest(value, isOfEveryPage) && textOf(value) === textOf(all[0]!));
    if (isBanner && !('name' in samples[0]!.node)) continue;
    const many = all.every(({ name }) => name === 'dd') && values.some(({ length }) => length > 1);
    slots.push({ hint: label, spec: many ? { label, many } : { label } });
    for (const value of all) {
      for (const part of [value, ...descendants(value)]) used.add(part);
      if (value.parent && 'name' in value.parent && !value.parent.children.includes(value)) used.add(value.parent);
    }
  }
  return { slots, used };
}
