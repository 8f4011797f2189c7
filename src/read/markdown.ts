import type { Element } from 'domhandler';
import type * as Hast from 'hast';
import type { MainContent } from '../detect/article/main-text.js';
import { isUnread } from '../detect/article/passages.js';
import { absolute } from '../dom/address.js';
import { descendants, parentOf, walk } from '../dom/tree.js';
import { withoutInvisibles } from '../model/characters.js';
import type { Snapshot } from '../model/snapshot.js';
import { loadPackage } from '../model/load-package.js';

/** The converters recurse, so anything nested deeper keeps only its text. */
const DEEPEST = 100;
/** A cell that spans more than this is a mistake, and each spanned cell would be written. */
const WIDEST_SPAN = 50;
/** The converters leave these out, or would write them as links to themselves. */
const AS_DIV = /^(?:i?frame|frameset|form|fieldset|legend|dialog|nav|html|body)$/;
const TABLE_PART = /^(?:table|caption|thead|tbody|tfoot|tr|td|th)$/;

/** A cell of a Markdown table is one line, so a table that lays out a page is read as the blocks in it. */
function laysOut(table: Element): boolean {
  const inner = descendants(table);
  const cells = inner.filter(({ name }) => name === 'td' || name === 'th');
  return (
    table.attribs.role === 'presentation' ||
    cells.length < 2 ||
    inner.some(({ name }) => /^(?:table|pre|h[1-3])$/.test(name))
  );
}

function propertiesOf(dom: Snapshot, element: Element): Hast.Properties {
  const { href, src, alt, start, colspan, rowspan, class: classes } = element.attribs;
  const address = (given: string | undefined): string | undefined => {
    const url = given === undefined ? undefined : absolute(dom, element, given);
    return url && /^(?:https?|mailto|tel|ftp):/.test(url) ? url : undefined;
  };
  const span = (given: string | undefined): number => Math.min(Number(given) || 1, WIDEST_SPAN);
  return {
    href: address(href),
    src: address(src),
    alt,
    start: Number(start) || undefined,
    colSpan: span(colspan),
    rowSpan: span(rowspan),
    className: classes?.split(/\s+/),
  };
}

/** The main content in the form that the converters take, without what a person does not read. */
function treeOf(dom: Snapshot, { element: main, leftOut }: MainContent): Hast.Root {
  const root: Hast.Root = { type: 'root', children: [] };
  const open: (Hast.Root | Hast.Element)[] = [root];
  const isLayout = [true];
  let preformatted = 0;

  function tagOf({ name }: Element, { href }: Hast.Properties): string {
    if (name === 'a' && !href) return 'span';
    return AS_DIV.test(name) || (TABLE_PART.test(name) && isLayout.at(-1)) ? 'div' : name;
  }

  function enter(element: Element): void {
    if (element.name === 'table') isLayout.push(open.length > DEEPEST || laysOut(element));
    if (element.name === 'pre') preformatted++;
    const parent = open.at(-1)!;
    const properties = propertiesOf(dom, element);
    const node: Hast.Element = { type: 'element', tagName: tagOf(element, properties), properties, children: [] };
    const isKept = open.length <= DEEPEST && (element.name !== 'img' || properties.src !== undefined);
    if (isKept) parent.children.push(node);
    open.push(isKept ? node : parent);
  }

  enter(main);
  walk(main, {
    enter(element) {
      const isSkipped = leftOut.has(element) || element.name === 'input' || isUnread(element, preformatted > 0);
      return isSkipped ? 'skip' : enter(element);
    },
    leave({ name }) {
      open.pop();
      if (name === 'table') isLayout.pop();
      if (name === 'pre') preformatted--;
    },
    text(node) {
      const isFallback = /^(?:iframe|noframes)$/.test(parentOf(node)?.name ?? '');
      if (!isFallback) open.at(-1)!.children.push({ type: 'text', value: withoutInvisibles(node.data) });
    },
  });
  return root;
}

/** A page's main content as GitHub's Markdown, with absolute addresses. */
export function markdownOf(dom: Snapshot, content: MainContent): string {
  const { toMdast } = loadPackage('hast-util-to-mdast') as typeof import('hast-util-to-mdast');
  const { toMarkdown } = loadPackage('mdast-util-to-markdown') as typeof import('mdast-util-to-markdown');
  const { gfmToMarkdown } = loadPackage('mdast-util-gfm') as typeof import('mdast-util-gfm');
  const extensions = [gfmToMarkdown({ tablePipeAlign: false })];
  return toMarkdown(toMdast(treeOf(dom, content)), { bullet: '-', rule: '-', extensions }).trim();
}
