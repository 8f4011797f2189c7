import { DOMImplementation, type Node as XmlNode } from '@xmldom/xmldom';
import { Element, Text, hasChildren, isTag, isText, type AnyNode, type Document } from 'domhandler';
import xpath from 'xpath';

/** The XPath library needs a W3C DOM, so a page is mirrored the first time that XPath is used on it. */
interface Mirror {
  copies: Map<AnyNode, XmlNode>;
  originals: Map<unknown, Element>;
}

const XML_NAME = /^[a-z_][\w.-]*$/i;
const mirrors = new WeakMap<Document, Mirror>();

function mirrorOf(root: Document): Mirror {
  const document = new DOMImplementation().createDocument(null, '');
  const mirror: Mirror = { copies: new Map([[root, document]]), originals: new Map() };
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

/** Text, attributes and computed values come back inside an element of their own, which stands in `scope`. */
export function byXpath(root: Document, scope: Element | Document, expression: string): Element[] {
  const { copies, originals } = mirrors.get(root) ?? mirrorOf(root);
  const relative = scope === root ? expression : expression.replace(/^(\s*\(*)\/\//, '$1.//');
  const result = xpath.select(relative, copies.get(scope) as unknown as Node);
  const holding = (text: string): Element =>
    Object.assign(new Element('span', {}, [new Text(text)]), { parent: scope });
  if (typeof result !== 'object') return [holding(String(result))];
  return [result ?? []].flat().map((node) => originals.get(node) ?? holding(node.nodeValue ?? ''));
}
