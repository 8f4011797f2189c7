import type { Element } from 'domhandler';
import type { Reply } from '../model/http.js';
import type { Page } from '../model/page.js';
import type { Setting } from '../model/task.js';
import { showsSameRecord } from '../read/detail.js';
import type { Purpose } from '../read/digest.js';
import { isViewOf, type IdentifiedRow } from '../read/identity.js';
import type { ResultList } from './result-list.js';
import type { TaskScope } from './scope.js';

/** After this many clicks in a row that worked only on a list just searched for, the site is taken to insist on that. */
const SPOILED_CLICKS = 2;

/** Finds what to click in a row, as the page now shows that row. */
export type InRow = (row: IdentifiedRow, page: Page) => Element | undefined;

/** Clicks the things in a list's rows that have no address, and keeps the list at hand for the next. */
export class ListClicks {
  readonly #scope: TaskScope;
  readonly #list: ResultList;
  /** Whether a click may have changed the page that shows the list. */
  #hasClicked = false;

  constructor(scope: TaskScope, list: ResultList) {
    this.#scope = scope;
    this.#list = list;
  }

  forget(): void {
    this.#hasClicked = false;
  }

  /** Makes the list show again, if a click may have led away from it. */
  async returnToList(anew = false): Promise<void> {
    const isSpoiled = this.#hasClicked && this.#scope.habits.clicksNeedingSearch >= SPOILED_CLICKS;
    if (this.#hasClicked || anew) await this.#list.restore(anew || isSpoiled);
    this.#hasClicked = false;
  }

  async clickForFile(at: number, target: InRow): Promise<Reply | undefined> {
    await this.returnToList();
    return (await this.#click(at, target, 'file')).file;
  }

  /** A panel or an expanded row may still show the last record. If the click does not change that, it is made on a clean list. */
  async clickForDetail(at: number, target: InRow, level: number, settings: Setting[], isFresh: boolean): Promise<Page> {
    const { session, reader } = this.#scope;
    await this.returnToList(isFresh);
    const purpose = isFresh ? undefined : ({ kind: 'detail', level, settings } as const);
    const before = reader.detail(this.#list.showing, level, settings);
    let page: Page | undefined = await this.#click(at, target, 'page', purpose);
    while (page && showsSameRecord(before, reader.detail(page, level, settings)))
      page = await session.waitForChange(page, 'brief');
    if (page) return page;
    await this.returnToList(true);
    return this.#click(at, target, 'page');
  }

  /** Takes in whether a record's click had to be made again on a list just searched for. */
  learn(neededSearch: boolean): void {
    const { habits } = this.#scope;
    if (habits.clicksNeedingSearch < SPOILED_CLICKS)
      habits.clicksNeedingSearch = neededSearch ? habits.clicksNeedingSearch + 1 : 0;
  }

  #click(at: number, target: InRow, expects: 'page' | 'file', purpose?: Purpose): Promise<Page> {
    const wanted = this.#list.isSwept ? this.#list.current.rows[at] : undefined;
    const find = (page: Page): Element | undefined => {
      const { rows } = this.#list.read(page);
      const row = wanted ? rows.find((drawn) => isViewOf(drawn, wanted)) : rows[at];
      return row && target(row, page);
    };
    this.#hasClicked = true;
    return this.#scope.session.click(find, this.#list.current.page, expects, purpose);
  }
}
