/** A box that has appeared since its document was first seen, and still shows. */
export interface AppearedBox {
  /** Its number in the snapshot. */
  at: number;
  /** Changes when it appears anew. */
  serial: number;
  /** It lies over the page, next to the control that has the focus. */
  isAtFocus: boolean;
}

/** At `window[Symbol.for('deepcrawl.popups')]`. It takes each snapshot's visible elements, with their numbers. */
export type TrackPopups = (shown: Map<Element, number>) => AppearedBox[];

/** Runs in every frame, and tells what has appeared from one snapshot to the next. */
export function installPopups(): void {
  const MOST_KEPT = 30;
  const NEAR_PX = 60;
  const LEVELS = 4;
  const appeared = new Map<Element, number>();
  let before: Map<Element, number> | undefined;
  let serial = 0;

  const parentOf = (element: Element): Element | undefined =>
    element.assignedSlot ?? element.parentElement ?? (element.getRootNode() as ShadowRoot).host;

  /** The outermost of the new elements. Where they make up most of an old box, as the items of a list do, that box. */
  function newBoxes(shown: Map<Element, number>, old: Map<Element, number>): Element[] {
    const byParent = new Map<Element, Element[]>();
    for (const element of shown.keys()) {
      const parent = old.has(element) ? undefined : parentOf(element);
      if (!parent || !old.has(parent)) continue;
      if (!byParent.has(parent)) byParent.set(parent, []);
      byParent.get(parent)!.push(element);
    }
    const isRefilled = (parent: Element, added: Element[]): boolean =>
      parent !== document.body && added.length > parent.childElementCount / 2;
    return [...byParent].flatMap(([parent, added]) => (isRefilled(parent, added) ? parent : added));
  }

  function floatingPart(box: Element): Element | undefined {
    const line: Element[] = [];
    for (let inner: Element | null = box; inner && line.length < LEVELS; inner = inner.firstElementChild)
      line.push(inner);
    const outer = parentOf(box);
    const floats = (part: Element): boolean => /absolute|fixed/.test(getComputedStyle(part).position);
    return [...line, ...(outer ? [outer] : [])].find((part) => floats(part) && part.clientHeight > 0);
  }

  function isAtFocus(box: Element): boolean {
    let focus = document.activeElement;
    while (focus?.shadowRoot?.activeElement) focus = focus.shadowRoot.activeElement;
    const part = focus instanceof HTMLInputElement ? floatingPart(box) : undefined;
    if (!part || part.contains(focus)) return false;
    const popup = part.getBoundingClientRect();
    const input = focus!.getBoundingClientRect();
    const gap = Math.min(Math.abs(popup.top - input.bottom), Math.abs(input.top - popup.bottom));
    return gap < NEAR_PX && popup.left < input.right && input.left < popup.right;
  }

  function isInAnother(box: Element): boolean {
    for (let outer = parentOf(box); outer; outer = parentOf(outer)) if (appeared.has(outer)) return true;
    return false;
  }

  const track: TrackPopups = (shown) => {
    for (const box of before ? newBoxes(shown, before) : []) {
      appeared.delete(box);
      appeared.set(box, ++serial);
    }
    before = shown;
    for (const box of appeared.keys()) if (!shown.has(box)) appeared.delete(box);
    // A calendar that draws each of its days anew must not push itself out.
    for (const box of appeared.keys()) if (appeared.size > MOST_KEPT && isInAnother(box)) appeared.delete(box);
    for (const box of appeared.keys()) if (appeared.size > MOST_KEPT) appeared.delete(box);
    return [...appeared].map(([box, number]) => ({ at: shown.get(box)!, serial: number, isAtFocus: isAtFocus(box) }));
  };
  Object.defineProperty(window, Symbol.for('deepcrawl.popups'), { value: track });
}
