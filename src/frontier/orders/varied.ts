import { hashText } from '../../text/hash.js';
import { better, type Order } from './order.js';

/** Shapes are counted in a table of fixed size, since a site can have as many shapes as pages. */
const SHAPES = 1 << 18;
const DATE = /(?:19|20)\d\d[-/_]?(?:0?[1-9]|1[0-2])(?:[-/_]?[0-3]\d)?(?:$|[&/.])|[?&](?:date|day|week|month|year)=/i;

/** Costs are in doublings: a cost of 3 puts a link behind eight times as many links of other shapes. */
const COST = { depth: 0.1, repeatedSegment: 4, extraPart: 1, dateFromDate: 4, fromEcho: 10 };

/**
 * The order without a name: near pages first, except that links which keep coming in one pattern go last. Addresses of
 * each shape take turns with the other shapes, so an endless calendar, a path that repeats or a stack of filters cannot
 * starve the rest. Nothing is dropped.
 */
export function varied(): Order {
  const shapes = new Uint32Array(SHAPES);
  const wordings = new Set<number>();
  const countShape = (url: URL): number => ++shapes[hashText(shapeOf(url)) % SHAPES]!;

  return {
    recall: (url) => void countShape(new URL(url)),
    judge(page) {
      // An echo says what another page has said, but for its numbers: an empty month, or one folder under a new name.
      const wording = hashText(page.text.replace(/\d+/g, ''));
      const isEcho = page.text !== '' && wordings.has(wording);
      wordings.add(wording);
      const source = new URL(page.url);

      return (link, before) => {
        const url = new URL(link.url);
        const turn = before.votes > 0 ? before.carry : countShape(url);
        let cost = Math.log2(turn) + COST.depth * Math.log2(1 + page.depth) + costOfParts(url);
        if (sectionOf(url) === sectionOf(source)) {
          if (isEcho) cost += COST.fromEcho;
          if (isDated(source) && isDated(url)) cost += COST.dateFromDate;
        }
        return { priority: better(-cost, before), carry: turn };
      };
    },
  };
}

function segmentsOf(url: URL): string[] {
  return url.pathname.split('/').filter(Boolean);
}

function sectionOf(url: URL): string {
  return `${url.host}/${(segmentsOf(url)[0] ?? '').replace(/\d+/g, '0')}`;
}

function shapeOf(url: URL): string {
  return `${sectionOf(url)} ${segmentsOf(url).length} ${url.searchParams.size}`;
}

function isDated(url: URL): boolean {
  return DATE.test(url.pathname + url.search);
}

function costOfParts(url: URL): number {
  const segments = segmentsOf(url).filter((segment) => !/^\d+$/.test(segment));
  const repeats = segments.length - new Set(segments).size;
  const extraParts = Math.max(0, segments.length - 3) + 2 * Math.max(0, url.searchParams.size - 1);
  return COST.repeatedSegment * repeats + COST.extraPart * extraParts;
}
