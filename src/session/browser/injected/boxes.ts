import type { Layout, Place, ScrollPosition, Track } from '../../../model/layout.js';
import type { Watch } from './watch.js';

/** At `window[Symbol.for('deepcrawl.boxes')]`. */
export interface Boxes {
  /** The first `count` of `elements` are the items of a list. The rest, such as headers, only have their places taken. */
  measure(elements: Element[], count: number): Layout;
  /** Scrolls the box that was last measured. */
  scrollTo(position: ScrollPosition): void;
  /** Scrolls the box round `last`, or else the page, on past it. Gives false if that is at its end. */
  scrollPast(last: Element, named: Element | undefined): boolean;
  /** The point at which an element is clicked. */
  middleOf(element: Element): { x: number; y: number };
  /** Scrolls an element into sight. If that makes its list draw anew, it gives the element's replacement, or nothing. */
  reveal(element: HTMLElement): Promise<HTMLElement | undefined>;
}

/** Runs in every frame, and measures and scrolls the boxes that lists are drawn in. */
export function installBoxes(): void {
  const SLACK = 2;
  /** A box that clips less than this is only cutting off an edge. */
  const LEAST_CLIPPED = 16;
  /** A blank cell this wide stands for columns that are not drawn. */
  const WIDEST_BLANK_CELL = 400;
  const FAR_OUT = 1e7;
  const SCREENS_NEAR_END = 3;
  let downBox: Element | undefined;
  let acrossBox: Element | undefined;

  const watch = (): Watch => Reflect.get(window, Symbol.for('deepcrawl.watch')) as Watch;
  const parentOf = (element: Element): Element | undefined =>
    element.assignedSlot ?? element.parentElement ?? (element.getRootNode() as ShadowRoot).host;
  const isRightToLeft = (box: Element): boolean => getComputedStyle(box).direction === 'rtl';
  const childrenOf = (item: Element): Element[] => Array.from((item.shadowRoot ?? item).children);

  function isPage(box: Element): boolean {
    const root = document.documentElement;
    return box === root || (box === document.body && getComputedStyle(root).overflowY === 'visible');
  }

  /** A list that draws its own scroll bar clips its content, and is scrolled all the same. */
  function scrolls(box: Element, isDown: boolean): boolean {
    const beyond = isDown ? box.scrollHeight - box.clientHeight : box.scrollWidth - box.clientWidth;
    if (beyond < SLACK || box.clientHeight < SLACK) return false;
    const overflow = getComputedStyle(box)[isDown ? 'overflowY' : 'overflowX'];
    return /auto|scroll/.test(overflow) || (overflow === 'hidden' && beyond >= LEAST_CLIPPED);
  }

  function boxAround(start: Element | undefined, isDown: boolean): Element | undefined {
    for (let box = start; box && !isPage(box); box = parentOf(box)) if (scrolls(box, isDown)) return box;
    return undefined;
  }

  function reach(spans: [start: number, end: number][], from: number, widestHole: number): number {
    let end: number | undefined;
    for (const [start, stop] of spans.sort((a, b) => a[0] - b[0])) {
      if (stop <= from) continue;
      if (end !== undefined && start > end + widestHole) break;
      end = Math.max(end ?? stop, stop);
    }
    return end ?? from;
  }

  function downTrack(box: Element, places: Place[]): Track {
    const spans = places.map(({ top, height }): [number, number] => [top, top + height]);
    const drawnTo = reach(spans, box.scrollTop, box.clientHeight / 2);
    return { position: box.scrollTop, view: box.clientHeight, extent: box.scrollHeight, drawnTo };
  }

  /** How far `inner` begins from the edge of `outer` that lines start at. */
  function offset(inner: DOMRect, outer: DOMRect, isMirrored: boolean): number {
    return isMirrored ? outer.right - inner.right : inner.left - outer.left;
  }

  function acrossTrack(box: Element, row: Element): Track {
    const position = Math.abs(box.scrollLeft);
    const frame = box.getBoundingClientRect();
    const isMirrored = isRightToLeft(box);
    const spans = childrenOf(row).flatMap((cell): [number, number][] => {
      const rect = cell.getBoundingClientRect();
      const isCell = cell.matches('td, th, [role$=cell], [role$=header]') && rect.width < WIDEST_BLANK_CELL;
      const start = offset(rect, frame, isMirrored) + position;
      return isCell || cell.childNodes.length > 0 ? [[start, start + rect.width]] : [];
    });
    return { position, view: box.clientWidth, extent: box.scrollWidth, drawnTo: reach(spans, position, LEAST_CLIPPED) };
  }

  function leftsOf(item: Element, rect: DOMRect, isMirrored: boolean): number[] {
    const children = childrenOf(item);
    return children.map((child, at) => {
      const style = getComputedStyle(child);
      const staysPut = style.position === 'sticky' && (style.left !== 'auto' || style.right !== 'auto');
      if (!staysPut) return offset(child.getBoundingClientRect(), rect, isMirrored);
      const isAtStart = (isMirrored ? style.right : style.left) !== 'auto';
      return isAtStart ? at - FAR_OUT : FAR_OUT - (children.length - at);
    });
  }

  function measure(elements: Element[], count: number): Layout {
    const items = elements.slice(0, count);
    const samples = [...new Map(items.map((item) => [parentOf(item), item])).values()].slice(0, 10);
    downBox = samples.map((item) => boxAround(parentOf(item), true)).find(Boolean);
    const widest = samples.toSorted((a, b) => childrenOf(b).length - childrenOf(a).length)[0];
    acrossBox = widest && boxAround(parentOf(widest), false);
    if (!downBox && !acrossBox) return { places: [] };

    const origin = downBox ?? acrossBox!;
    const contentTop = origin.getBoundingClientRect().top - origin.scrollTop;
    const isMirrored = isRightToLeft(origin);
    const places = elements.map((element): Place => {
      const rect = element.getBoundingClientRect();
      const lefts = acrossBox ? leftsOf(element, rect, isMirrored) : [];
      return { top: rect.top - contentTop, height: rect.height, lefts };
    });
    const down = downBox && downTrack(downBox, places.slice(0, count));
    return { down, across: acrossBox && acrossTrack(acrossBox, widest!), places };
  }

  /** A scroll may only set a flag, which a timer that was running before then acts on. */
  function beginScroll(box: Element | undefined): void {
    const isNearEnd = box && box.scrollHeight - box.scrollTop < (SCREENS_NEAR_END + 1) * box.clientHeight;
    watch().begin();
    if (isNearEnd) watch().awaitTimers();
  }

  function scrollTo({ down, across }: ScrollPosition): void {
    if (acrossBox && across !== undefined)
      acrossBox.scrollTo({ left: isRightToLeft(acrossBox) ? -across : across, behavior: 'instant' });
    if (down !== undefined) downBox?.scrollTo({ top: down, behavior: 'instant' });
    const isAtEnd = downBox && down !== undefined && down + downBox.clientHeight >= downBox.scrollHeight - SLACK;
    beginScroll(isAtEnd ? downBox : undefined);
  }

  function scrollPast(last: Element, named: Element | undefined): boolean {
    const box = boxAround(named ?? last, true);
    const scroller = box ?? document.scrollingElement ?? document.documentElement;
    const top = box ? box.getBoundingClientRect().top : 0;
    const height = box ? box.clientHeight : innerHeight;
    const from = scroller.scrollTop;
    // Every row up to the last has been read, so it is safe to go straight there.
    const distance = Math.max(last.getBoundingClientRect().bottom - top - height, height * 0.8);
    scroller.scrollBy({ top: distance, behavior: 'instant' });
    // A scroll that cannot move is no new action, so what the last one set off is still waited for.
    if (scroller.scrollTop <= from) return false;
    beginScroll(scroller);
    return true;
  }

  function middleOf(element: Element): { x: number; y: number } {
    const [rect] = element.getClientRects();
    return rect ? { x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 } : { x: -1, y: -1 };
  }

  async function reveal(element: HTMLElement): Promise<HTMLElement | undefined> {
    const from = middleOf(element);
    const page = { x: scrollX, y: scrollY };
    element.scrollIntoView({ block: 'nearest', behavior: 'instant' });
    const { x, y } = middleOf(element);
    const movedInBox = Math.hypot(x + scrollX - from.x - page.x, y + scrollY - from.y - page.y);
    if (movedInBox < 0.5) return element;

    // The page hears of the scroll a frame later. Items that it replaced while the button was down would get no click.
    const { tagName, textContent } = element;
    const root = element.getRootNode() as Document;
    const isSame = (other: Element): boolean => other.tagName === tagName && other.textContent === textContent;
    await watch().drawn();
    await watch().drawn();
    if (element.isConnected && isSame(element)) return element;
    return root.elementsFromPoint(x, y).find(isSame) as HTMLElement | undefined;
  }

  const boxes: Boxes = { measure, scrollTo, scrollPast, middleOf, reveal };
  Object.defineProperty(window, Symbol.for('deepcrawl.boxes'), { value: boxes });
}
