import type { Page } from '../model/page.js';
import type { Setting } from '../model/task.js';
import type { Hooks } from '../template/hooks.js';
import type { Template } from '../template/template.js';
import type { ReadOptions } from './context.js';
import { readCrawledPage, type CrawledPage } from './crawled-page.js';
import { readDetail, type DetailPage } from './detail.js';
import { readResults, type ResultPage } from './results.js';

/** Reads pages by one template. A page never changes, so each reading of it is made once. */
export class PageReader {
  readonly template: Template;
  readonly #hooks: Hooks | undefined;
  readonly #readings = new WeakMap<Page, Map<string, unknown>>();

  constructor(template: Template, hooks?: Hooks) {
    this.template = template;
    this.#hooks = hooks;
  }

  options(settings: Setting[]): ReadOptions {
    return { template: this.template, hooks: this.#hooks, settings };
  }

  results(page: Page, settings: Setting[]): ResultPage {
    return this.#once(page, ['results', settings], () => readResults(page, this.options(settings)));
  }

  detail(page: Page, level: number, settings: Setting[]): DetailPage {
    return this.#once(page, [level, settings], () => readDetail(page, level, this.options(settings)));
  }

  crawled(page: Page): CrawledPage {
    return this.#once(page, ['crawled'], () => readCrawledPage(page, this.options([])));
  }

  #once<T>(page: Page, how: unknown[], read: () => T): T {
    const readings = this.#readings.get(page) ?? new Map<string, unknown>();
    this.#readings.set(page, readings);
    const name = JSON.stringify(how);
    if (!readings.has(name)) readings.set(name, read());
    return readings.get(name) as T;
  }
}
