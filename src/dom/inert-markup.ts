// Writes a tree as markup that runs nothing and requests nothing. Whatever is not listed here is left out.
import { isTag, isText, type ChildNode, type Element, type ParentNode } from 'domhandler';

const wordsOf = (text: string): Set<string> => new Set(text.split(/\s+/));

/** None of these switches the parser to SVG or MathML, so a second parse finds no element that was not written here. */
const ELEMENTS = wordsOf(`a abbr address article aside b bdi bdo big blockquote br button caption center cite code col
  colgroup data dd del details dfn dialog div dl dt em fieldset figcaption figure font footer form h1 h2 h3 h4 h5 h6 header
  hgroup hr i img input ins kbd label legend li main mark menu meter nav nobr ol optgroup option output p pre progress q
  rp rt ruby s samp search section select slot small span strike strong sub summary sup table tbody td textarea tfoot th
  thead time tr tt u ul var wbr`);
const EMPTY_ELEMENTS = wordsOf('br col hr img input wbr');
/** With no script to define it, a custom element is a plain box. */
const CUSTOM_ELEMENT = /^[a-z][a-z\d]*-[a-z\d-]*$/;
/** Their content is not text for a reader. Of any other element that is left out, the content stays. */
const WITHOUT_CONTENT = wordsOf('head script style template title noscript noembed noframes');
/** The content of a frame stands in its place. */
const FRAMES = wordsOf('iframe frame');

const ATTRIBUTES =
  wordsOf(`abbr alt checked class colspan datetime dir disabled for headers id itemprop itemtype label lang
  multiple name open placeholder readonly role rowspan scope selected span start title type value`);
const OPEN_ENDED_ATTRIBUTE = /^(data|aria)-[\w.:-]+$/;
/** A browser may connect to a link's host before any click, so these are kept under a name that means nothing to it. */
const RENAMED_ATTRIBUTES = wordsOf('href src action rel');

export function escapeMarkup(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The attributes that may stay, each with a space before it. */
export function inertAttributes({ attribs }: Pick<Element, 'attribs'>): string {
  const written = Object.entries(attribs).map(([name, value]) => {
    if (RENAMED_ATTRIBUTES.has(name)) return ` data-deepcrawl-${name}="${escapeMarkup(value)}"`;
    return ATTRIBUTES.has(name) || OPEN_ENDED_ATTRIBUTE.test(name) ? ` ${name}="${escapeMarkup(value)}"` : '';
  });
  return written.join('');
}

function writtenName({ name }: Element): string | undefined {
  if (FRAMES.has(name)) return 'div';
  return ELEMENTS.has(name) || CUSTOM_ELEMENT.test(name) ? name : undefined;
}

/** What lies under `root`, as content for a `<body>`. */
export function inertMarkup(root: ParentNode): string {
  const parts: string[] = [];
  // Nodes still to write, and end tags, last first. A page may be nested deeper than calls can be.
  const pending: (ChildNode | string)[] = root.children.toReversed();
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (typeof next === 'string') parts.push(next);
    else if (isText(next)) parts.push(escapeMarkup(next.data));
    else if (isTag(next) && !WITHOUT_CONTENT.has(next.name)) {
      const name = writtenName(next);
      if (name) parts.push(`<${name}${inertAttributes(next)}>`);
      if (name && !EMPTY_ELEMENTS.has(name)) pending.push(`</${name}>`);
      for (const child of next.children.toReversed()) pending.push(child);
    }
  }
  return parts.join('');
}
