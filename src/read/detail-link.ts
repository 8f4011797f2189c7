import type { Element } from 'domhandler';
import { addressOf } from '../dom/address.js';
import { locateInRow } from '../dom/row-parts.js';
import { isHidden, textOf } from '../dom/text.js';
import { descendants } from '../dom/tree.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Locator } from '../template/template.js';

const SIGNS_OUT = /^(log|sign) ?(out|off)$|\/(log|sign)[-_]?(out|off)(\.\w+|\/)?(\?|$)/i;

/** What a `detail.link` means in a row, or on a whole page. A row that is itself the link counts, and a sign-out link never. */
export function detailLink(dom: Snapshot, locator: Locator, row?: Element): Element | undefined {
  const inside = locateInRow(dom, locator, row ?? dom.root);
  const isItself =
    inside.length === 0 && row && !/^(text|xpath)=/.test(locator) && dom.$(row).is(locator.replace(/^css=/, ''));
  const links = (isItself ? [row] : inside)
    .map((match) =>
      addressOf(dom, match) || match === row
        ? match
        : (descendants(match).find(({ attribs }) => 'href' in attribs) ?? match),
    )
    .filter((link) => !SIGNS_OUT.test(link.attribs.href ?? '') && !(SIGNS_OUT.test(textOf(link)) && !row));
  return links.find((link) => !isHidden(link)) ?? links[0];
}
