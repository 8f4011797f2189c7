import type { LateFlaw } from '../../model/finding.js';
import type { Page } from '../../model/page.js';
import { describeDoubt, type Doubt } from './check.js';
import type { Trait } from './trait.js';

const breaksOff = ({ dom }: Page): Omit<Doubt, 'ifRepeated'> => ({
  check: 'page-is-whole',
  message: `${dom.url} breaks off before its closing tags`,
});

/** Markup that never closes was cut short, unless all pages of its kind are written so. */
export function pageIsWhole(page: Page, closingTags: Trait): Doubt | undefined {
  if (page.hasClosingTags !== false) return undefined;
  if (closingTags.isUsual) return { ...breaksOff(page), ifRepeated: 'gap' };
  return closingTags.hasBeenLacked ? undefined : { ...breaksOff(page), ifRepeated: 'accept' };
}

/** `name` tells the page from others of its kind. */
export function learnClosingTags(page: Page, closingTags: Trait, name: string, rowId?: string): LateFlaw[] {
  if (page.hasClosingTags) return closingTags.noteHaving();
  if (page.hasClosingTags === false) closingTags.noteLacking(name, { rowId, flaw: describeDoubt(breaksOff(page)) });
  return [];
}
