import type { Element } from 'domhandler';
import { tidy, walkText } from '../../dom/text.js';
import type { Snapshot } from '../../model/snapshot.js';

const LONGEST_LINE = 300;
const WITHIN_LINE = /^(a|b|i|u|em|strong|font|span|small|big|mark|q|code|abbr|label|nobr|sup|sub)$/;

/** A stretch of visible text between two block edges. */
export interface Line {
  text: string;
  /** The smallest element that holds all of it. */
  element: Element;
  isLink: boolean;
}

/** The short lines of a page that lie outside its rows: where a site says how a search went. */
export function linesOf({ root }: Snapshot, rows: Element[] = []): Line[] {
  const skipped = new Set(rows);
  const lines: Line[] = [];
  const open: Element[] = [];
  let text = '';
  let plainText = '';
  let inRows = 0;
  let inLinks = 0;
  let holder: { element: Element; depth: number } | undefined;
  let lowest = 0;

  function end(): void {
    const line = tidy(text);
    if (holder && line.length <= LONGEST_LINE) lines.push({ text: line, element: holder.element, isLink: !plainText });
    text = '';
    plainText = '';
    holder = undefined;
  }
  function cross(element: Element, direction: 1 | -1): void {
    if (!WITHIN_LINE.test(element.name)) end();
    if (skipped.has(element)) inRows += direction;
    if (element.name === 'a' || element.name === 'button') inLinks += direction;
    if (direction === 1) open.push(element);
    else open.pop();
    lowest = Math.min(lowest, open.length);
  }
  walkText(root, {
    enter: (element) => cross(element, 1),
    leave: (element) => cross(element, -1),
    text(data) {
      if (inRows > 0 || open.length === 0) return;
      text += data;
      if (!data.trim()) return;
      if (inLinks === 0) plainText += data;
      const depth = holder ? Math.min(holder.depth, lowest) : open.length;
      holder = { element: open[depth - 1]!, depth };
      lowest = open.length;
    },
  });
  return lines;
}
