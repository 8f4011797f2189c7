import { Document, Element, Text, isTag, isText, type ChildNode, type ParentNode } from 'domhandler';
import type { HeaderMap, Reply } from '../model/http.js';
import type { Page } from '../model/page.js';
import type { PageRef } from '../model/page-ref.js';
import type { Snapshot } from '../model/snapshot.js';
import { parseHtml, snapshotOf } from './parse.js';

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
  const nodes: JsonNode[] = [];
  for (const child of children) {
    if (isText(child)) nodes.push(child.data);
    else if (isTag(child)) nodes.push([child.name, child.attribs, childrenAsJson(child)]);
  }
  return nodes;
}

type StoredFile = Omit<Reply, 'body'> & { base64: string };

/** What a page shows, without its address, its time and its requests, so that two equal pages are stored once. */
export interface PageContent extends Pick<
  Page,
  'status' | 'headers' | 'markup' | 'json' | 'earlierJson' | 'isJsonOnly'
> {
  /** The tree as the browser drew it. A page that plain HTTP fetched has its `markup` instead. */
  nodes?: JsonNode[];
  base?: string;
  dialogs?: string[];
  file?: StoredFile;
  exported?: StoredFile;
}

/** The other headers say nothing about the content, and may hold a sign-in. */
const keptHeaders = (headers: HeaderMap): HeaderMap => ({
  'content-type': headers['content-type'],
  'content-disposition': headers['content-disposition'],
});

const storedFile = (reply: Reply | undefined): StoredFile | undefined =>
  reply && {
    url: reply.url,
    status: reply.status,
    headers: keptHeaders(reply.headers),
    base64: reply.body.toString('base64'),
  };

const restoredFile = (file: StoredFile | undefined): Reply | undefined =>
  file && { url: file.url, status: file.status, headers: file.headers, body: Buffer.from(file.base64, 'base64') };

/** It holds whatever the site sent, secrets included. */
export function contentOf(page: Page): PageContent {
  const { dom, status, markup, json, earlierJson, isJsonOnly } = page;
  const common = { status, headers: keptHeaders(page.headers) };
  if (markup !== undefined && !page.exported) return { ...common, markup };
  const base = dom.base === dom.url ? undefined : dom.base;
  const files = { file: storedFile(page.file), exported: storedFile(page.exported) };
  return {
    ...common,
    nodes: childrenAsJson(dom.root),
    base,
    dialogs: dom.dialogs,
    json,
    earlierJson,
    isJsonOnly,
    ...files,
  };
}

function treeOf({ nodes = [], base, dialogs = [] }: PageContent, url: string): Snapshot {
  const root = new Document([]);
  for (const node of nodes) appendJson(root, node);
  return { ...snapshotOf(root, url, base ?? url), dialogs };
}

export function restorePage(content: PageContent, { url, fetchedAt }: Pick<PageRef, 'url' | 'fetchedAt'>): Page {
  const { status, headers, markup, json, earlierJson, isJsonOnly } = content;
  const dom = markup === undefined ? treeOf(content, url) : parseHtml(markup, url);
  const files = { file: restoredFile(content.file), exported: restoredFile(content.exported) };
  return { dom, status, headers, fetchedAt, exchanges: [], markup, json, earlierJson, isJsonOnly, ...files };
}
