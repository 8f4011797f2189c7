import type { Page } from '../model/page.js';
import type { Setting } from '../model/task.js';
import type { Hooks } from '../template/hooks.js';
import type { Template } from '../template/template.js';
import type { ReadContext } from './fields.js';

/** All that reading a page takes, beside the page. */
export interface ReadOptions {
  template: Template;
  hooks: Hooks | undefined;
  /** What the query put in the form. */
  settings: Setting[];
}

export function fieldContext({ dom }: Page, { template, hooks, settings }: ReadOptions): ReadContext {
  return { page: dom, settings, hooks, locale: template.locale, timezone: template.timezone };
}
