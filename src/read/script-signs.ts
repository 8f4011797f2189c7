// Guesses from markup alone at what a browser would add to a page.
import { isText, type Element } from 'domhandler';
import { textOf } from '../dom/text.js';
import { descendants } from '../dom/tree.js';
import type { Snapshot } from '../model/snapshot.js';

/** A page with less text than this may be only the frame that a script fills. */
const LITTLE_TEXT = 200;
const MOUNT_POINT = /^(?:app|root|__next|__nuxt|___gatsby|main|content|results?|list)$/i;
const WAITING = /^\P{L}*(?:loading|please wait|lädt|wird geladen|chargement|cargando|加载中|読み込み中)\P{L}*$/iu;
const WRITES_MARKUP =
  /\bdocument\.write(?:ln)?\s*\((?!\s*(?:['"`]\s*(?:<|\\x3C)s|unescape|new Date))|\.insertAdjacentHTML\s*\(/i;
const MOVES_ON = /\blocation(?:\.href)?\s*=[^=]|\blocation\.(?:replace|assign)\s*\(/;

const isCode = ({ name, attribs }: Element): boolean => name === 'script' && !/json|template/i.test(attribs.type ?? '');
const sourceOf = ({ children }: Element): string => children.map((child) => (isText(child) ? child.data : '')).join('');

function isUnfilled(element: Element): boolean {
  const { name, attribs, children } = element;
  const isMount = name === 'main' || name === 'app-root' || MOUNT_POINT.test(attribs.id ?? '');
  if (!isMount || children.length > 5 || /^(?:a|input|select|span)$/.test(name)) return false;
  const inner = descendants(element);
  if (inner.length > 5 || inner.some((part) => /^(?:img|a|iframe|video|form)$/.test(part.name))) return false;
  const text = textOf(element);
  return text === '' || WAITING.test(text);
}

/** What suggests that a page as it was sent lacks what a browser would show, if anything does. */
export function signOfScript({ root }: Snapshot): string | undefined {
  const elements = descendants(root);
  const scripts = elements.filter(isCode);
  if (scripts.length === 0) return undefined;
  const sources = scripts.map(sourceOf);
  if (sources.some((source) => WRITES_MARKUP.test(source))) return 'a script of its own writes into it';
  const unfilled = elements.find(isUnfilled);
  const asksForScript = elements.some((each) => each.name === 'noscript' && /javascript/i.test(sourceOf(each)));
  const movesOn = sources.some((source) => MOVES_ON.test(source));
  const hasNoLinks = !elements.some(({ name }) => /^(?:a|img|i?frame)$/.test(name));
  if (!unfilled && !asksForScript && !movesOn && !hasNoLinks) return undefined;

  const { length } = textOf(root);
  // An empty box beside a whole text is more often a place for a banner or for search hits.
  const isAwaited = unfilled && (length < LITTLE_TEXT || unfilled.name === 'main' || textOf(unfilled) !== '');
  if (isAwaited) return 'it has an empty place for a script to fill';
  if (length >= LITTLE_TEXT) return undefined;
  if (asksForScript) return 'it asks for JavaScript';
  if (movesOn) return 'a script leads on from it';
  return length === 0 ? 'it has scripts and no text' : undefined;
}
