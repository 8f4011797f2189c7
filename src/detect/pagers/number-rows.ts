import { isTag, type Element } from 'domhandler';
import { faceOf } from '../buttons.js';
import { isClickable, isDisabled, pagerItem } from './disabled.js';
import { hidesItself } from '../../dom/outline.js';
import { lineage, parentOf, walk } from '../../dom/tree.js';
import { markupWords, plain, squeeze } from '../wording.js';

/** One place in a row of page numbers: a number, or some other link among them. */
interface NumberItem {
  number: number | undefined;
  /** Absent for bare text. */
  element: Element | undefined;
}

/** A row of page numbers. */
export interface NumberRow {
  stops: NumberItem[];
  current: number | undefined;
}

const MOST_NODES = 5000;
const MOST_LEVELS = 5;
/** Text longer than this is no part of a pager. */
const LONGEST_REMARK = 40;
const NUMBER =
  /^[[(|]? ?(?:(?:go to )?(?:page|seite|pagina) |第)?(\d{1,3}(?:[,.]\d{3})+|\d{1,6}) ?[页頁]?[\])|,]?(?: \(current\))?$/;
const CURRENT = /\b(?:active|current|cur|curr|selected|sel|on|now|this ?page|actual|aktiv|is active)\b/;

function numberIn(text: string): number | undefined {
  const digits = text.length < 40 ? NUMBER.exec(plain(text))?.[1] : undefined;
  return digits === undefined ? undefined : Number(digits.replace(/\D/g, ''));
}

export function numberOn(element: Element): number | undefined {
  return numberIn(faceOf(element) || (element.attribs['aria-label'] ?? ''));
}

/** The runs of numbers and links in a box. A record or a sentence ends a run. */
function runsIn(box: Element, records: Set<Element>): NumberItem[][] {
  const runs: NumberItem[][] = [[]];
  let nodes = box.children.length;
  if (nodes > MOST_NODES) return [];
  walk(box, {
    text(node) {
      const text = squeeze(node.data.slice(-500));
      // "Pages: 1" holds a page number; "Page 1 of 9" is a remark.
      const number = numberIn(text.replace(/^[^:：]*[:：]|[|·,.…<>«»-]/g, ' ').trim());
      const parent = parentOf(node);
      if (number !== undefined) runs.at(-1)?.push({ number, element: parent === box ? undefined : parent });
      else if (text.length > LONGEST_REMARK) runs.push([]);
    },
    enter(element) {
      if (element.name === 'select' || hidesItself(element)) return 'skip';
      const isLink = isClickable(element) || element.name === 'a';
      if (records.has(element)) runs.push([]);
      else if (isLink) runs.at(-1)?.push({ number: numberOn(element), element });
      else return (nodes += element.children.length) > MOST_NODES ? 'stop' : undefined;
      return 'skip';
    },
  });
  return nodes > MOST_NODES ? [] : runs;
}

function isMarkedCurrent(element: Element): boolean {
  return pagerItem(element).some(
    (part) => (part.attribs['aria-current'] ?? 'false') !== 'false' || CURRENT.test(markupWords(part)),
  );
}

/** The number that is marked, else one that is no link and stands next to its neighbour in the count. */
function currentAmong(stops: NumberItem[]): number | undefined {
  const numbered = stops.filter(({ number }) => number !== undefined);
  const marked = numbered.filter(({ element }) => element && isMarkedCurrent(element));
  if (marked.length === 1) return marked[0]?.number;
  const inert = numbered.filter(({ number = 0, element }, index) => {
    const inLine = numbered[index - 1]?.number === number - 1 || numbered[index + 1]?.number === number + 1;
    return inLine && (!element || !isClickable(element) || isDisabled(element));
  });
  return inert.length === 1 ? inert[0]?.number : undefined;
}

/** Whether two numbers follow one another, and at least one number can be pressed. */
function counts(stops: NumberItem[]): boolean {
  const numbered = stops.filter(({ number }) => number !== undefined);
  const ascends = numbered.some(({ number = 0 }, index) => numbered[index + 1]?.number === number + 1);
  return ascends && numbered.some(({ element }) => element && !isDisabled(element));
}

/** Reads the rows of page numbers that lie outside a page's records, each box once. */
export class NumberRows {
  readonly #records: Set<Element>;
  readonly #runs = new Map<Element, Map<Element, NumberItem[]>>();
  readonly #rows = new Map<NumberItem[], NumberRow | undefined>();

  constructor(records: Element[]) {
    this.#records = new Set(records);
  }

  /** The row that a link stands in, in the smallest box that has one. */
  around(link: Element): NumberRow | undefined {
    for (const box of lineage(link, MOST_LEVELS + 1).slice(1)) {
      const stops = this.#runOf(link, box);
      if (!this.#rows.has(stops))
        this.#rows.set(stops, counts(stops) ? { stops, current: currentAmong(stops) } : undefined);
      const row = this.#rows.get(stops);
      if (row) return row;
    }
    return undefined;
  }

  /** The link's run in each box around it, smallest first. */
  stopsAround(link: Element): NumberItem[][] {
    return lineage(link, MOST_LEVELS + 1)
      .slice(1)
      .map((box) => this.#runOf(link, box));
  }

  #runOf(link: Element, box: Element): NumberItem[] {
    let runs = this.#runs.get(box);
    if (!runs) {
      const entries = runsIn(box, this.#records).flatMap((run) =>
        run.map(({ element = box }) => [element, run] as const),
      );
      this.#runs.set(box, (runs = new Map(entries)));
    }
    const parts = [link, ...link.children.slice(0, 5).filter(isTag), ...lineage(link, 3).filter(isClickable)];
    return parts.map((part) => runs.get(part)).find(Boolean) ?? [];
  }
}
