import { Document, Element, Text, isTag, isText, type ChildNode, type ParentNode } from 'domhandler';
import type { Page } from '../model/page.js';
import { snapshotOf } from './parse.js';

/** A text, or an element as its name, attributes and children. Markup would not do: scripts build trees that no parser would. */
export type JsonNode = string | [name: string, attributes: Record<string, string>, children: JsonNode[]];

function append(parent: ParentNode, child: ChildNode): void {
  const previous = parent.children.at(-1) ?? null;
  if (previous) previous.next = child;
  child.prev = previous;
  child.parent = parent;
  parent.children.push(child);
}

/** Builds a node under `parent`, and adds its elements to `elements` in document order. */
export function appendJson(parent: ParentNode, node: JsonNode, elements: Element[] = []): void {
  if (typeof node === 'string') return append(parent, new Text(node));
  const [name, attributes, children] = node;
  const element = new Element(name, attributes);
  elements.push(element);
  append(parent, element);
  for (const child of children) appendJson(element, child, elements);
}

function childrenAsJson({ children }: ParentNode): JsonNode[] {
  return children.flatMap((child): JsonNode[] => {
    if (isText(child)) return [child.data];
    return isTag(child) ? [[child.name, child.attribs, childrenAsJson(child)]] : [];
  });
}

interface StoredPage extends Omit<Page, 'dom'> {
  dom: { url: string; base: string; dialogs: string[]; nodes: JsonNode[] };
}

/** A page as JSON text. It holds whatever the site sent, secrets included. */
export function storePage(page: Page): string {
  const { url, base, dialogs, root } = page.dom;
  const stored: StoredPage = { ...page, dom: { url, base, dialogs, nodes: childrenAsJson(root) } };
  return JSON.stringify(stored, function (this: Record<string, unknown>, key, value: unknown) {
    const original = this[key];
    return Buffer.isBuffer(original) ? original.toString('base64') : value;
  });
}

export function restorePage(text: string): Page {
  const stored = JSON.parse(text) as StoredPage;
  const { url, base, dialogs, nodes } = stored.dom;
  const root = new Document([]);
  for (const node of nodes) appendJson(root, node);
  const messages = [
    stored.file,
    stored.exported,
    ...stored.exchanges,
    ...stored.exchanges.map(({ request }) => request),
  ];
  for (const message of messages) {
    if (message?.body !== undefined) message.body = Buffer.from(String(message.body), 'base64');
  }
  return { ...stored, dom: { ...snapshotOf(root, url, base), dialogs } };
}
