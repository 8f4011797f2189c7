import type { Element } from 'domhandler';
import { codeWords, faceOf, spokenNames } from '../buttons.js';
import { pagerItem } from './disabled.js';
import { type Outline } from '../../dom/outline.js';
import { lineage } from '../../dom/tree.js';
import * as words from './words.js';
import { hasWords, markupWords, plain } from '../wording.js';

/** What a control says of itself. `strength` runs from 1, a hint, to 4, beyond doubt. */
export interface Sign {
  kind: 'next' | 'more';
  strength: number;
  /** A double arrow may as well lead to the last page or the next block. */
  ambiguous?: boolean;
  /** A More link whose address says where the list goes on, by a date or a token. */
  isCursor?: boolean;
}

const LONGEST_FACE = 60;

const bare = (text: string): string => text.replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ').trim();

const hasCursor = ({ attribs }: Element): boolean => words.CURSOR_ADDRESS.test(attribs.href?.slice(0, 2000) ?? '');

export function signOf(element: Element, outline: Outline): Sign | undefined {
  const face = plain(faceOf(element)).replace(/^(?:chevron_right|navigate_next|keyboard_arrow_right)$/, '›');
  if (face.length > LONGEST_FACE || words.END_ARROW.test(face)) return undefined;
  const text = bare(face);
  const spoken = spokenNames(element, outline).map(bare);
  const code = `${codeWords(element, outline)} ${wrapperWords(element)}`;
  const isRel = /\bnext\b/i.test(element.attribs.rel ?? '');
  const isNamed = words.NEXT_MARKUP.test(code);

  if (words.MORE.test(text))
    return { kind: 'more', strength: /^load|加载/.test(text) || words.MORE_MARKUP.test(code) ? 4 : 2 };
  if (words.NEXT.test(text) || (!hasWords(face) && spoken.some((name) => words.NEXT.test(name)))) {
    const said = [text, ...spoken].join(' ');
    return {
      kind: 'next',
      strength: isRel || /pag|seite|страниц|[页頁]|ページ|\d|older|ouder|altere/.test(said) ? 4 : 3,
    };
  }
  if (/^\d+$/.test(text) || words.BACK_ARROW.test(face)) return undefined;
  if (hasWords(face)) {
    // "More ↑" over a list leads back to its earlier rows.
    if (words.UP_ARROW.test(face)) return undefined;
    if (isRel && !words.BACK.test(text) && words.NEXT.test(text.split(' ')[0]!)) return { kind: 'next', strength: 4 };
    const isBareMore = words.MAYBE_MORE.test(text) && !words.NOT_ROWS.test(text);
    if (isBareMore && hasCursor(element)) return { kind: 'next', strength: 2, isCursor: true };
    if (isBareMore) {
      return isRel || isNamed
        ? { kind: 'next', strength: 3 }
        : { kind: 'more', strength: words.MORE_MARKUP.test(code) ? 4 : 1 };
    }
    const isWord = text.split(' ').length <= 2 && !words.BACK.test(text) && !words.LAST.test(text);
    if (isNamed && /[»›→>]$/.test(face) && text.split(' ').length <= 4) return { kind: 'next', strength: 2 };
    if (isWord && (isRel || isNamed || spoken.some((name) => words.NEXT.test(name))))
      return { kind: 'next', strength: 1 };
    return isWord && words.MORE_MARKUP.test(code) ? { kind: 'more', strength: 2 } : undefined;
  }

  if (isRel) return { kind: 'next', strength: 3 };
  if (spoken.some((name) => words.LAST.test(name) || words.BACK.test(name))) return undefined;
  if (isNamed) return { kind: 'next', strength: 2, ambiguous: words.LAST.test(code) };
  if (words.LAST.test(code) || words.BACK.test(code)) return undefined;
  if (words.SINGLE_ARROW.test(face) || words.FORWARD_ICON.test(code) || element.attribs.name === '>') {
    return { kind: 'next', strength: 1.5 };
  }
  return words.DOUBLE_ARROW.test(face) ? { kind: 'next', strength: 1, ambiguous: true } : undefined;
}

function wrapperWords(element: Element): string {
  const [, wrapper] = lineage(element, 2);
  return wrapper && wrapper.children.length <= 3 && pagerItem(element).includes(wrapper) ? markupWords(wrapper) : '';
}
