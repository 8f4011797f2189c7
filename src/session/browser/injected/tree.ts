import type { JsonNode } from '../../../dom/stored-page.js';
import type { PassedRows } from '../../../model/page.js';
import type { Passed } from './passed.js';
import type { AppearedBox, TrackPopups } from './popups.js';
import type { Watch } from './watch.js';

export interface FrameTree {
  url: string;
  base: string;
  /** Absent if the page is past the limits. */
  html?: JsonNode;
  mayScroll: boolean;
  longPolls: string[];
  unread: string[];
  version: number;
  popups: AppearedBox[];
  passedRows?: PassedRows;
}

/**
 * Runs in a frame: waits until it has settled, then gives its DOM as JSON. Markup would not survive a second parse,
 * since scripts build trees that no parser would. The elements are kept in the same order, to be acted on by number.
 */
export async function settledTree([endlessPaths, hiddenMark, spokenMark]: [string[], string, string]): Promise<string> {
  const MOST_ELEMENTS = 1_000_000;
  const MOST_DEPTH = 1000;
  const OFF_PAGE_PX = -900;
  const watch = Reflect.get(window, Symbol.for('deepcrawl.watch')) as Watch | undefined;
  await watch?.settled(endlessPaths);
  const passed = Reflect.get(window, Symbol.for('deepcrawl.passed')) as Passed | undefined;
  let passedMet = 0;
  const elements: Element[] = [];
  const shown = new Map<Element, number>();
  const isUtf8 = document.characterSet === 'UTF-8';

  function isHidden(element: Element): boolean {
    if (element.checkVisibility({ visibilityProperty: true })) return false;
    const { display, visibility } = getComputedStyle(element);
    return display === 'none' || visibility !== 'visible';
  }

  /** A table in a closed panel is read, so it matters which of its parts would stay hidden if the panel opened. */
  function isHiddenInTable(element: Element): boolean {
    return element.closest('tr') !== null && !element.closest('select') && getComputedStyle(element).display === 'none';
  }

  function isOnlySpoken(element: Element): boolean {
    const isStyled = element.hasAttribute('class') || element.hasAttribute('style') || element.hasAttribute('id');
    if (!isStyled || !(element instanceof HTMLElement) || !element.firstChild) return false;
    if (element.offsetLeft < OFF_PAGE_PX) return element.getBoundingClientRect().right < OFF_PAGE_PX / 2;
    if (element.offsetWidth > 1 || element.offsetHeight > 1) return false;
    const { overflow, clip, clipPath, display } = getComputedStyle(element);
    return display !== 'contents' && (overflow !== 'visible' || clip !== 'auto' || clipPath !== 'none');
  }

  function attributesOf(element: Element): Record<string, string> {
    const attributes: Record<string, string> = {};
    for (const name of element.getAttributeNames()) attributes[name] = element.getAttribute(name) ?? '';
    const flag = (name: string, isSet: boolean): unknown => (isSet ? (attributes[name] = '') : delete attributes[name]);
    if (element instanceof HTMLOptionElement) flag('selected', element.selected);
    else if (element instanceof HTMLTextAreaElement) attributes.value = element.value;
    else if (element instanceof HTMLInputElement) {
      if (/^(checkbox|radio)$/.test(element.type)) flag('checked', element.checked);
      else if (element.value || 'value' in attributes) attributes.value = element.value;
    } else if (!isUtf8 && element instanceof HTMLAnchorElement && /\?.*[^ -~]/.test(attributes.href ?? '')) {
      // A query is sent in the page's own encoding, which only the browser knows.
      attributes.href = element.href;
    }
    return attributes;
  }

  function nodeOf(element: Element, depth: number, inHidden: boolean): JsonNode {
    if (depth > MOST_DEPTH || elements.push(element) > MOST_ELEMENTS) throw new RangeError();
    const name = element.localName;
    const hidden = inHidden ? isHiddenInTable(element) : name !== 'head' && isHidden(element);
    const isShown = !inHidden && !hidden && name !== 'head';
    if (isShown) shown.set(element, elements.length - 1);
    const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    const nodes = slotted.length > 0 ? slotted : (element.shadowRoot ?? element).childNodes;
    const children: JsonNode[] = [];
    let isPassed = false;
    for (const node of name === 'style' || name === 'iframe' ? [] : nodes) {
      const followsPassed = isPassed;
      isPassed = passed?.elements.has(node) === true;
      if (isPassed) passedMet++;
      else if (node.nodeType === Node.TEXT_NODE) {
        // The line breaks between rows would pile up as the rows do not.
        if (!followsPassed || node.nodeValue!.trim()) children.push(node.nodeValue!);
      } else if (node.nodeType === Node.ELEMENT_NODE)
        children.push(nodeOf(node as Element, depth + 1, inHidden || hidden || name === 'head' || name === 'select'));
    }
    const attributes = attributesOf(element);
    if (hidden) attributes[hiddenMark] = '';
    if (isShown && isOnlySpoken(element)) attributes[spokenMark] = '';
    return [name, attributes, children];
  }

  function wholeTree(): JsonNode {
    const root = document.documentElement ? nodeOf(document.documentElement, 0, false) : undefined;
    if (!passed || passedMet === passed.elements.size) return root ?? ['html', {}, []];
    // Some of the passed rows have been taken off the page.
    passed.clear();
    passedMet = elements.length = 0;
    shown.clear();
    return wholeTree();
  }

  const tree: FrameTree = {
    url: location.href,
    base: document.baseURI,
    mayScroll: watch?.mayScroll ?? false,
    longPolls: watch?.longPolls() ?? [],
    unread: watch?.unread() ?? [],
    version: watch?.activity().version ?? 0,
    popups: [],
  };
  try {
    tree.html = wholeTree();
    tree.passedRows = passed?.rows;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  tree.popups = (Reflect.get(window, Symbol.for('deepcrawl.popups')) as TrackPopups | undefined)?.(shown) ?? [];
  Reflect.set(window, Symbol.for('deepcrawl.elements'), elements);
  // Old libraries give arrays a toJSON that would garble the tree.
  const toJson = Object.getOwnPropertyDescriptor(Array.prototype, 'toJSON');
  Reflect.deleteProperty(Array.prototype, 'toJSON');
  const json = JSON.stringify(tree);
  if (toJson) Reflect.defineProperty(Array.prototype, 'toJSON', toJson);
  return json;
}
