import type { Element } from 'domhandler';
import type { Link } from '../model/finding.js';
import type { Page } from '../model/page.js';
import { BASE, type Snapshot } from '../model/snapshot.js';
import { ODD_SPACE, tidy, walkText } from '../dom/text.js';
import { closest, descendants } from '../dom/tree.js';

const MAX_TEXT = 200;
/** Characters on each side of a link. */
const CONTEXT = 60;

/** Links in one of these are siblings. */
const BLOCKS = new Set('p ul ol dl td th nav aside header footer section article blockquote figure body'.split(' '));
/** The words around a link end with these, so the next item of a list is no part of them. */
const PASSAGES = new Set('p li dl tr nav aside header footer section article blockquote figure body'.split(' '));
const ADDRESS_IN = new Map([
  ['a', 'href'],
  ['area', 'href'],
  ['frame', 'src'],
  ['iframe', 'src'],
]);

/** The whole text of the link, since "How to log out" is an article. */
const SIGN_OUT_TEXT =
  /^\P{L}*(?:(?:log|sign)[ -]?(?:me )?(?:out|off)|abmelden|ausloggen|(?:se )?déconne(?:xion|cter)|cerrar sesión|uitloggen|退出(?:登录|系统)?|注销|登出|ログアウト|выйти)(?: \(.*\))?\P{L}*$/iu;
/** A whole step of the path, a parameter's name, or the action that a parameter names. */
const SIGN_OUT_ADDRESS =
  /(?:[/?&]|[?&](?:action|act|do|op|cmd|mode|task)=|Special:)(?:user[._-]?|do[_-]?)?(?:log|sign)[_-]?(?:out|off)(?:\.(?:php|aspx?|jsp|do|action|cgi))?(?:$|[/?&=;])/i;

interface LinkSpan {
  element: Element;
  url: URL;
  block: number;
  passage: TextRange;
  start: number;
  end: number;
}

interface TextRange {
  start: number;
  end: number;
}

/**
 * The links that a crawl may follow, in the page's order. Those of a closed menu count, since a person can open it.
 * Links marked `nofollow` are left out, and so is any that would sign the crawl out. With `within`, only links inside those
 * elements count.
 */
export function linksOf(snapshot: Snapshot, within?: Element[]): Link[] {
  const metas = descendants(snapshot.root).filter(({ name }) => name === 'meta');
  if (metas.some(isNofollow)) return [];
  const { text, spans } = readSpans(snapshot);
  const boxes = new Set(within);
  const links = spans.flatMap(({ element, url, block, passage, start, end }): Link | [] => {
    if (within && !closest(element, (around) => boxes.has(around))) return [];
    const own = tidy(text.slice(start, Math.min(end, start + MAX_TEXT)));
    const label = own || tidy(element.attribs['aria-label'] ?? element.attribs.title ?? '').slice(0, MAX_TEXT);
    if (SIGN_OUT_TEXT.test(label) || SIGN_OUT_ADDRESS.test(url.pathname + url.search)) return [];
    const before = text.slice(Math.max(passage.start, start - CONTEXT), start);
    const after = text.slice(end, Math.min(passage.end, end + CONTEXT));
    return { url: url.href, text: label, context: tidy(`${before} ${after}`), block };
  });
  return within ? links : links.concat(metas.flatMap((meta) => refreshOf(meta, snapshot.base)));
}

function isNofollow({ name, attribs }: Element): boolean {
  return name === 'meta' && /^(?:robots|deepcrawl)$/i.test(attribs.name ?? '') && forbidsLinks(attribs.content);
}

/** Whether a page asks, in a header or a tag, that none of its links be followed. */
export function asksNotToFollow({ dom, headers }: Page): boolean {
  return [headers['x-robots-tag']].flat().some((each) => forbidsLinks(each)) || descendants(dom.root).some(isNofollow);
}

/** Whether the content of a robots meta tag or an X-Robots-Tag header rules out following a page's links. */
export function forbidsLinks(directives = ''): boolean {
  return /(?:^|[\s,])(?<!:\s?)(?:nofollow|none)(?:$|[\s,])/i.test(directives);
}

/** One pass over the page: its text, and where in that text each link and the passage around it lie. */
function readSpans(snapshot: Snapshot): { text: string; spans: LinkSpan[] } {
  let text = '';
  let afterSpace = true;
  let blockCount = 0;
  const spans: LinkSpan[] = [];
  const openSpans: LinkSpan[] = [];
  const blocks = [blockCount];
  const passages: TextRange[] = [{ start: 0, end: Infinity }];
  const bases = [snapshot.base];

  function write(data: string): void {
    const spaced = data.replace(ODD_SPACE, ' ');
    text += afterSpace ? spaced.trimStart() : spaced;
    if (spaced !== '') afterSpace = spaced.endsWith(' ');
  }

  function enter(element: Element): void {
    const { name, attribs } = element;
    if (BASE in attribs) bases.push(attribs[BASE]!);
    if (BLOCKS.has(name)) blocks.push(++blockCount);
    if (PASSAGES.has(name)) passages.push({ start: text.length, end: Infinity });
    if (name === 'img' && openSpans.length > 0) write(attribs.alt ?? '');
    const href = attribs[ADDRESS_IN.get(name) ?? ''];
    const url = href === undefined || /\bnofollow\b/i.test(attribs.rel ?? '') ? null : webAddress(href, bases.at(-1)!);
    if (!url) return;
    const span = {
      element,
      url,
      block: blocks.at(-1)!,
      passage: passages.at(-1)!,
      start: text.length,
      end: text.length,
    };
    spans.push(span);
    openSpans.push(span);
  }

  function leave(element: Element): void {
    if (openSpans.at(-1)?.element === element) openSpans.pop()!.end = text.length;
    if (BLOCKS.has(element.name)) blocks.pop();
    if (PASSAGES.has(element.name)) passages.pop()!.end = text.length;
    if (BASE in element.attribs) bases.pop();
  }

  walkText(snapshot.root, { text: write, enter, leave }, true);
  return { text, spans };
}

function refreshOf({ attribs }: Element, base: string): Link | [] {
  if (attribs['http-equiv']?.toLowerCase() !== 'refresh') return [];
  const href = /url\s*=\s*['"]?([^'"]+)/i.exec(attribs.content ?? '')?.[1];
  const url = href === undefined ? null : webAddress(href, base);
  return url && !SIGN_OUT_ADDRESS.test(url.pathname + url.search)
    ? { url: url.href, text: '', context: '', block: 0 }
    : [];
}

function webAddress(href: string, base: string): URL | null {
  const url = URL.parse(href, base);
  return url && /^https?:$/.test(url.protocol) ? url : null;
}
