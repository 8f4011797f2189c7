import type { Page } from '../../model/page.js';
import type { Doubt } from './check.js';
import type { SiteHabits } from './habits.js';

/** Markup that never closes was cut short, unless all pages of its kind are written so. `kind` names that kind. */
export function pageIsWhole(page: Page, kind: string, habits: SiteHabits): Doubt | undefined {
  const usuallyCloses = habits.closesMarkup.get(kind);
  if (page.hasClosingTags !== false || usuallyCloses === false) return undefined;
  const message = `${page.dom.url} breaks off before its closing tags`;
  return { check: 'page-is-whole', message, ifRepeated: usuallyCloses ? 'gap' : 'accept' };
}

export function learnClosingTags(page: Page, kind: string, habits: SiteHabits): void {
  if (page.hasClosingTags !== undefined) habits.closesMarkup.set(kind, page.hasClosingTags);
}
