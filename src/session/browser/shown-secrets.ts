import { isText, type Element, type ParentNode } from 'domhandler';
import { textContent } from 'domutils';
import { childElements, descendants } from '../../dom/tree.js';
import type { Secrets } from '../../template/secrets.js';

/** Any other attribute may be drawn: as a placeholder or a caption, or by a style sheet. */
const NEVER_DRAWN = new Set(['href', 'src', 'action']);

/** A select draws its options itself. */
function drawerOf(element: Element): Element {
  const isInList = element.name === 'option' || element.name === 'optgroup';
  return isInList && element.parent ? drawerOf(element.parent as Element) : element;
}

/** The elements that a screenshot must leave out, since they may show a secret. */
export function elementsShowingSecrets(root: ParentNode, secrets: Secrets): Element[] {
  const found = new Set<Element>();
  for (const element of descendants(root)) {
    const attributes = Object.entries(element.attribs).flatMap(([name, value]) => (NEVER_DRAWN.has(name) ? [] : value));
    const texts = element.children.filter(isText).map(({ data }) => data);
    if (secrets.areIn([...attributes, ...texts])) found.add(drawerOf(element));
  }
  // A secret may also run over several elements, as when a search marks a part of it.
  const holding = (parent: ParentNode): Element[] =>
    childElements(parent).filter((child) => secrets.areIn(textContent(child)));
  for (const open = holding(root); open.length > 0;) {
    const element = open.pop()!;
    const inner = holding(element);
    const rest = element.children.filter((child) => !inner.includes(child as Element));
    if (secrets.areIn(textContent(rest))) found.add(drawerOf(element));
    else open.push(...inner);
  }
  return [...found];
}
