import { isTag, type Element } from 'domhandler';
import { hasHandler, isNativeButton } from '../buttons.js';
import { lineage } from '../../dom/tree.js';
import { MORE } from './words.js';
import { plain, shortText } from '../wording.js';

const DISABLED_CLASS = /(?:^|[-_a-z])(?:disabled?|inactive|unavailable|deactivated?)(?:$|[-_])|^(?:off|dis)$|[-_]off$/i;
const ACTION_CLASS = /btn|button|next|more|link|pag/i;
const LEVELS = 4;

export function isClickable(element: Element): boolean {
  const { name, attribs } = element;
  if (name === 'a' && 'href' in attribs) return true;
  return isNativeButton(element) || hasHandler(element) || attribs.role === 'button' || attribs.role === 'link';
}

function saysDisabled(element: Element): boolean {
  const { attribs } = element;
  // Some frameworks write disabled="false" on a link, which only a true control would obey.
  const isOff = 'disabled' in attribs && (attribs.disabled !== 'false' || isNativeButton(element));
  if (isOff || attribs['aria-disabled'] === 'true') return true;
  // A utility class such as `disabled:opacity-50` is there in either state.
  const classes = (attribs.class ?? '')
    .split(/\s+/)
    .filter((name) => !name.includes(':'))
    // Among page numbers, the inactive ones are all but the current one.
    .filter((name) => !/inactive|(^|[-_])off$/i.test(name) || !/^\d+$/.test(shortText(element)));
  return classes.some((name) => DISABLED_CLASS.test(name)) || /pointer-events\s*:\s*none/.test(attribs.style ?? '');
}

/** A script can listen without leaving a trace, so any sign that the element is meant for clicks counts. */
function invitesClicks(element: Element): boolean {
  const { attribs } = element;
  if (isClickable(element) || ACTION_CLASS.test(`${attribs.class ?? ''} ${attribs.id ?? ''}`)) return true;
  return (
    Number(attribs.tabindex) >= 0 || Object.keys(attribs).some((name) => /^data-(?:page|href|url|action)/.test(name))
  );
}

const onlyChild = (element: Element): Element | undefined => {
  const children = element.children.filter(isTag);
  return children.length === 1 ? children[0] : undefined;
};

/** The element with the wrappers and contents that make one item of a pager, as in `<li><a><span>`. */
export function pagerItem(element: Element): Element[] {
  const item = [element];
  const text = shortText(element);
  for (const outer of lineage(element, LEVELS).slice(1)) {
    const wraps = onlyChild(outer) !== undefined && shortText(outer) === text && outer.name !== 'body';
    if (!wraps && !((outer.name === 'a' || outer.name === 'button') && !item.some(isClickable))) break;
    item.push(outer);
    if (outer.name === 'li' || outer.name === 'td') break;
  }
  const inner = isClickable(element) ? undefined : onlyChild(element);
  return inner ? [inner, ...item] : item;
}

/** Whether a pager's control is there only for show, as Next often is on the last page. */
export function isDisabled(element: Element): boolean {
  const item = pagerItem(element);
  if (item.some(saysDisabled)) return true;
  // A spent Load more is taken away, not left as bare text.
  if (item.some(isClickable) || MORE.test(plain(shortText(element)))) return false;
  // Where the pager's other items are true links, one that is not has been switched off.
  const outermost = item.at(-1) ?? element;
  const peers = (outermost.parent?.children.slice(0, 60) ?? []).filter(isTag).map((peer) => onlyChild(peer) ?? peer);
  const peersAreLinks = peers.some(({ name, attribs }) => name === 'a' && 'href' in attribs);
  if (peersAreLinks && outermost.name !== 'div') return true;
  const own = item.filter((part) => !['div', 'nav', 'p', 'ul'].includes(part.name) || part === element);
  return !own.some(invitesClicks);
}
