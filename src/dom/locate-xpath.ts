import type { Node as XmlNode } from '@xmldom/xmldom';
import { Document, Element, Text, hasChildren, isTag, isText, type AnyNode } from 'domhandler';
import type { SelectReturnType } from 'xpath';
import { loadPackage } from '../model/load-package.js';

/** The XPath library needs a W3C DOM, so a page is mirrored the first time that XPath is used on it. */
interface Mirror {
  copies: Map<AnyNode, XmlNode>;
  originals: Map<unknown, Element>;
  /** For each step, the sibling that it has led to from each node. */
  nearest: Map<string, Map<XmlNode, XmlNode | null>>;
}

const XML_NAME = /^[a-z_][\w.-]*$/i;
/** A way to the nearest sibling of some kind, from the row or a box around it. The test does not depend on position. */
const TO_NEAREST =
  /^((?:\.\.\/)*)(preceding|following)-sibling::((?:\w+|node\(\))(?:\[(?:contains\(@class, "[\w-]+"\)|count\(\*\) = \d+)\])?)\[1\](\[self::text\(\)\])?$/;
const mirrors = new WeakMap<Document, Mirror>();

function mirrorOf(root: Document): Mirror {
  const { DOMImplementation } = loadPackage('@xmldom/xmldom') as typeof import('@xmldom/xmldom');
  const document = new DOMImplementation().createDocument(null, '');
  const mirror: Mirror = { copies: new Map([[root, document]]), originals: new Map(), nearest: new Map() };
  for (const [node, copy] of mirror.copies) {
    for (const child of hasChildren(node) ? node.children : []) {
      if (isText(child) && node !== root) copy.appendChild(document.createTextNode(child.data));
      if (!isTag(child)) continue;
      const element = document.createElement(XML_NAME.test(child.name) ? child.name : 'element');
      for (const [name, value] of Object.entries(child.attribs)) {
        if (XML_NAME.test(name) && name !== 'xmlns') element.setAttribute(name, value);
      }
      mirror.copies.set(child, copy.appendChild(element));
      mirror.originals.set(element, child);
    }
  }
  mirrors.set(root, mirror);
  return mirror;
}

const select = (expression: string, from: XmlNode): SelectReturnType =>
  (loadPackage('xpath') as typeof import('xpath')).select(expression, from as unknown as Node);

/**
 * The library lists and sorts every sibling to find the nearest, which makes a field such as a group's heading cost the
 * square of the rows. This walks to it, and remembers the way.
 */
function selectNearest({ nearest }: Mirror, scope: XmlNode, way: RegExpExecArray): SelectReturnType {
  const [, ups = '', axis, test, filter = ''] = way;
  const step = `${axis} ${test}`;
  const known = nearest.get(step) ?? new Map<XmlNode, XmlNode | null>();
  nearest.set(step, known);
  let at: XmlNode | null = scope;
  for (let level = 0; at && level < ups.length / '../'.length; level++) at = at.parentNode;
  const passed: XmlNode[] = [];
  let found: XmlNode | null = null;
  while (at && !found && !known.has(at)) {
    passed.push(at);
    at = axis === 'preceding' ? at.previousSibling : at.nextSibling;
    if (at && select(`boolean(self::${test})`, at)) found = at;
  }
  found ??= (at && known.get(at)) ?? null;
  for (const node of passed) known.set(node, found);
  return found ? select(`self::node()${filter}`, found) : [];
}

/** Text, attributes and computed values come back inside an element of their own, which stands in `scope`. */
export function byXpath(root: Document, scope: Element | Document, expression: string): Element[] {
  const ofPage = mirrors.get(root) ?? mirrorOf(root);
  // A row that was made from a line of text is no part of the page.
  const mirror = ofPage.copies.has(scope) ? ofPage : mirrorOf(new Document([scope]));
  const { copies, originals } = mirror;
  const relative = scope === root ? expression : expression.replace(/^(\s*\(*)\/\//, '$1.//');
  const way = TO_NEAREST.exec(relative);
  const from = copies.get(scope)!;
  const result = way && from ? selectNearest(mirror, from, way) : select(relative, from);
  const holding = (text: string): Element =>
    Object.assign(new Element('span', {}, [new Text(text)]), { parent: scope });
  if (typeof result !== 'object') return [holding(String(result))];
  return [result ?? []].flat().map((node) => originals.get(node) ?? holding(node.nodeValue ?? ''));
}
