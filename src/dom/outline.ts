import type { Element } from 'domhandler';
import { HIDDEN, type Snapshot } from '../model/snapshot.js';
import { textSourceOf } from './text-table.js';
import { lineage, parentOf, walk } from './tree.js';

interface Place {
  /** Positions in document order of the element and of its last descendant. */
  start: number;
  end: number;
  hidden: boolean;
  /** The `<iframe>` or `<frame>` that shows the element. */
  frame: Element | undefined;
  form: Element | undefined;
}

const INERT = new Set(['script', 'style', 'template', 'noscript', 'datalist', 'head']);
const TABLE_FRAME = new Set(['table', 'tbody', 'thead', 'tfoot', 'tr']);

/** Whether this element is itself a reason that it cannot be seen, whatever its ancestors do. */
export function hidesItself({ name, attribs }: Element): boolean {
  return HIDDEN in attribs || INERT.has(name);
}

/** One pass over a page, after which order, nesting, visibility and ids cost constant time. */
export class Outline {
  readonly elements: Element[] = [];
  readonly #places = new Map<Element, Place>();
  readonly #ids = new Map<Element | undefined, Map<string, Element>>();

  constructor(snapshot: Snapshot) {
    walk(snapshot.root, {
      enter: (element) => this.#add(element),
      leave: (element) => (this.#place(element).end = this.elements.length - 1),
    });
    this.#adoptStrays();
  }

  order(element: Element): number {
    return this.#place(element).start;
  }

  /** How many descendants the element has. */
  size(element: Element): number {
    const { start, end } = this.#place(element);
    return end - start;
  }

  isVisible(element: Element): boolean {
    return !this.#place(element).hidden;
  }

  frameOf(element: Element): Element | undefined {
    return this.#place(element).frame;
  }

  /** The form that a control submits with. */
  formOf(element: Element): Element | undefined {
    const named = element.attribs.form && this.byId(element.attribs.form, element);
    return named && named.name === 'form' ? named : this.#place(element).form;
  }

  /** The element with this id in the same frame as `from`. */
  byId(id: string, from: Element): Element | undefined {
    return this.#ids.get(this.frameOf(from))?.get(id);
  }

  /** Whether `inner` is `outer` or lies inside it. */
  holds(outer: Element, inner: Element): boolean {
    const { start, end } = this.#place(outer);
    const at = this.order(inner);
    return start <= at && at <= end;
  }

  inside(element: Element, limit = Infinity): Element[] {
    const { start, end } = this.#place(element);
    return this.elements.slice(start + 1, Math.min(end, start + limit) + 1);
  }

  /** The smallest element that holds them all. */
  around(elements: Element[]): Element | undefined {
    let box = elements[0];
    for (const element of elements) while (box && !this.holds(box, element)) box = parentOf(box);
    return box;
  }

  #place(element: Element): Place {
    const place = this.#places.get(element) ?? this.#places.get(textSourceOf(element) ?? element);
    if (!place) throw new Error(`<${element.name}> is not an element of this snapshot`);
    return place;
  }

  #add(element: Element): void {
    const parent = parentOf(element);
    const above = parent && this.#place(parent);
    const opensFrame = parent?.name === 'iframe' || parent?.name === 'frame';
    const frame = opensFrame ? parent : above?.frame;
    const start = this.elements.push(element) - 1;
    const hidden = above?.hidden === true || hidesItself(element);
    const form = element.name === 'form' ? element : opensFrame ? undefined : above?.form;
    this.#places.set(element, { start, end: start, hidden, frame, form });

    const { id } = element.attribs;
    if (!id) return;
    const ids = this.#ids.get(frame) ?? new Map<string, Element>();
    this.#ids.set(frame, ids);
    if (!ids.has(id)) ids.set(id, element);
  }

  /** Parsing `<table><form><tr>` leaves the form empty, yet a browser still submits the rows' controls with it. */
  #adoptStrays(): void {
    let open: { form: Element; table: Element } | undefined;
    for (const element of this.elements) {
      if (element.name === 'form') {
        const parent = parentOf(element);
        const emptied = parent && TABLE_FRAME.has(parent.name) && this.size(element) === 0;
        const table = emptied && lineage(parent, 3).find(({ name }) => name === 'table');
        open = table ? { form: element, table } : undefined;
      } else if (open && this.holds(open.table, element)) {
        this.#place(element).form ??= open.form;
      }
    }
  }
}

/** Computes once for each snapshot, which never changes. */
export function perSnapshot<T>(compute: (snapshot: Snapshot) => T): (snapshot: Snapshot) => T {
  const known = new WeakMap<Snapshot, T>();
  return (snapshot) => {
    const value = known.get(snapshot) ?? compute(snapshot);
    known.set(snapshot, value);
    return value;
  };
}

export const outlineOf = perSnapshot((snapshot) => new Outline(snapshot));
