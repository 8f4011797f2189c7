/** Takes elements out of a page's layout, and keeps their room. */
export interface Fold {
  add(elements: HTMLElement[]): void;
  /** Gives them all back, for good. */
  undo(): void;
}

/**
 * Runs in a frame. The browser lays out every row of a list again when one is added, so the rows that have been read are
 * no longer displayed, and the first of them is made as tall as they all were. A script may count its visible rows, so
 * they come back before any script can measure one of them. `onChange` is called after each change to the DOM.
 */
export function foldRows(onChange: () => void): Fold {
  const MARK = 'data-deepcrawl-folded';
  const SLACK_PX = 2;
  const sheet = new CSSStyleSheet();
  // oxlint-disable-next-line typescript/unbound-method -- it is called with an element, and before it is tapped.
  const { getBoundingClientRect } = Element.prototype;
  const rectOf = (element: Element): DOMRect => getBoundingClientRect.call(element);
  let spacer: { element: HTMLElement; style: string } | undefined;
  let isUndone = false;

  function undo(): void {
    if (isUndone || !spacer) return;
    isUndone = true;
    sheet.replaceSync('');
    spacer.element.style.cssText = spacer.style;
    if (!spacer.style) spacer.element.removeAttribute('style');
    for (const element of document.querySelectorAll(`[${MARK}]`)) element.removeAttribute(MARK);
    onChange();
  }

  function beforeMeasuring(target: unknown): void {
    if (isUndone || !(target instanceof Element)) return;
    if (target.closest(`[${MARK}]`) !== null || spacer?.element.contains(target)) undo();
  }

  function tap(holder: object, names: string): void {
    for (const name of names.split(' ')) {
      const property = Object.getOwnPropertyDescriptor(holder, name);
      const part = property && 'get' in property ? 'get' : 'value';
      const measure = property && (Reflect.get(property, part) as Function);
      if (!measure) continue;
      const tapped = function (this: unknown, ...args: unknown[]): unknown {
        beforeMeasuring(holder === window ? args[0] : this);
        return Reflect.apply(measure, this, args);
      };
      Object.defineProperty(holder, name, { ...property, [part]: tapped });
    }
  }

  function begin(element: HTMLElement): HTMLElement {
    spacer = { element, style: element.style.cssText };
    sheet.replaceSync(`[${MARK}] { display: none !important }`);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
    tap(HTMLElement.prototype, 'offsetWidth offsetHeight offsetTop offsetLeft offsetParent');
    tap(Element.prototype, 'getBoundingClientRect getClientRects checkVisibility clientWidth clientHeight');
    tap(window, 'getComputedStyle');
    return element;
  }

  function add(elements: HTMLElement[]): void {
    const last = elements.at(-1);
    const anchor = last?.parentElement?.lastElementChild;
    if (isUndone || !anchor || anchor === last) return;
    const tall = spacer?.element ?? begin(elements[0]!);
    const distance = (): number => rectOf(anchor).top - rectOf(tall).top;
    const wanted = distance();
    const setHeight = (px: number): void => {
      const wide = 'box-sizing: border-box; width: 100%; max-width: none; grid-column: 1 / -1; flex: none';
      tall.style.cssText = `${spacer!.style}; ${wide}; max-height: none; height: ${px}px !important`;
    };
    // It is too tall at first, since a page that shrank even for a moment would be scrolled.
    setHeight(wanted);
    for (const element of elements) if (element !== tall) element.setAttribute(MARK, '');
    setHeight(Math.max(0, 2 * wanted - distance()));
    onChange();
    if (Math.abs(distance() - wanted) > SLACK_PX) undo();
  }

  return { add, undo };
}
