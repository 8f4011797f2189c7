import { cloneNode, type Element } from 'domhandler';
import { nextElementSibling, removeElement } from 'domutils';
import { locate } from '../dom/locate.js';
import { snapshotOf } from '../dom/parse.js';
import { childElements, closest, descendants, lineage } from '../dom/tree.js';
import type { Page } from '../model/page.js';
import type { IdentifiedRow } from '../read/identity.js';
import type { Turn } from '../read/pager.js';
import { signatureOfAll, withRows } from '../read/passed-rows.js';
import type { ResultPage } from '../read/results.js';
import type { TaskScope } from './scope.js';

/** The first rows may be a table's header. The last are still in sight, where scripts tend to change them. */
const KEPT = { first: 3, last: 30 };
/** Fewer rows than this are not worth the second reading that it takes to pass them. */
const LEAST_PASSED = 60;
const MOST_FAILURES = 3;

interface List {
  read(page: Page): ResultPage;
  findTurn(results: ResultPage): Turn | undefined;
}

const middleOf = <Item>(items: Item[]): Item[] => items.slice(KEPT.first, -KEPT.last);

function withoutElements(page: Page, elements: Element[]): Page {
  const { root, url, base, dialogs } = page.dom;
  const copy = cloneNode(root, true);
  const copies = descendants(copy);
  const omitted = new Set(elements);
  for (const [at, element] of descendants(root).entries()) if (omitted.has(element)) removeElement(copies[at]!);
  return { ...page, dom: { ...snapshotOf(copy, url, base), dialogs } };
}

/**
 * Has the session leave the rows that a growing list has shown already out of its later snapshots, so that a step costs
 * the same however long the list is. The first change to any of those rows brings them all back.
 */
export class RowPasser {
  readonly #scope: TaskScope;
  readonly #list: List;
  /** How often each row is among those that are left out. */
  readonly #counts = new Map<string, number>();
  #failures = 0;
  #mostItems = Infinity;

  constructor(scope: TaskScope, list: List) {
    this.#scope = scope;
    this.#list = list;
  }

  /** How often a page leaves out a row with this id. */
  timesPassed({ passedRows }: Page, id: string): number {
    return passedRows?.count ? (this.#counts.get(id) ?? 0) : 0;
  }

  giveUp(): void {
    this.#failures = MOST_FAILURES;
  }

  /** Passes rows of a page that has been dealt with. Gives the signature that the page has from now on. */
  async pass(current: ResultPage): Promise<string> {
    const { session, template } = this.#scope;
    const { page, outcome, signature } = current;
    if (!session.passRows || this.#failures >= MOST_FAILURES) return signature;
    const isJson = template.results!.response !== undefined;
    const rows = isJson ? [] : middleOf(current.rows);
    const items = isJson ? this.#drawnItems(page) : rows.flatMap(({ element }) => element ?? []);
    if (items.length < LEAST_PASSED) return signature;

    const choices = isJson ? [items] : [this.#withWhatFollows(items, page), items];
    const elements = choices.find((choice) => this.#readsTheSame(current, rows, choice));
    const isPassed = elements && (await session.passRows(page, elements, withRows(page.passedRows, rows, template)));
    this.#failures = isPassed ? 0 : this.#failures + 1;
    if (!isPassed) return signature;
    if (!page.passedRows?.count) this.#counts.clear();
    for (const { id } of rows) this.#counts.set(id, (this.#counts.get(id) ?? 0) + 1);
    return signatureOfAll(outcome.kind, withRows(page.passedRows, current.rows, template));
  }

  /** Where the records come as JSON, the list that is drawn from them is the longest on the page, and it grows. */
  #drawnItems({ dom }: Page): Element[] {
    const isOfForm = ({ name }: Element): boolean => /^(select|datalist|fieldset)$/.test(name);
    const lists = descendants(dom.root).filter((box) => box.children.length > LEAST_PASSED && !closest(box, isOfForm));
    const items = lists.map(childElements).sort((a, b) => b.length - a.length)[0] ?? [];
    const hasGrown = items.length > this.#mostItems;
    this.#mostItems = items.length;
    return hasGrown ? middleOf(items) : [];
  }

  /** A record may go on in the elements after its row, up to the next thing that may be a row. */
  #withWhatFollows(rows: Element[], { dom }: Page): Element[] {
    const aroundRows = new Set(locate(dom, this.#scope.template.results!.rows).flatMap((row) => lineage(row)));
    return rows.flatMap((row) => {
      const parts = [row];
      let next = nextElementSibling(row);
      for (; next && !aroundRows.has(next); next = nextElementSibling(next)) parts.push(next);
      return next ? parts : [row];
    });
  }

  /** A locator may count rows or look back at a heading, and a cell may span rows. The rows that stay would show that. */
  #readsTheSame(current: ResultPage, passed: IdentifiedRow[], elements: Element[]): boolean {
    const omitted = new Set(passed);
    const printOf = (results: ResultPage): string => {
      const { outcome, total, isReady } = results;
      const rows = results.rows.filter((row) => !omitted.has(row));
      const said = rows.map(({ id, fields, flaws, linkUrl }) => [id, fields, flaws, linkUrl]);
      return JSON.stringify([outcome, total, isReady, said, this.#list.findTurn(results)?.face]);
    };
    return printOf(this.#list.read(withoutElements(current.page, elements))) === printOf(current);
  }
}
