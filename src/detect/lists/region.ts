import { perSnapshot } from '../../dom/outline.js';
import { textOf } from '../../dom/text.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { Region } from '../../read/date.js';
import { DEFAULT_REGION } from './spec.js';

/** English, so that the site is still asked for the same language, with numbers such as 1.905,50. */
const DECIMAL_COMMA_LOCALE = 'en-DE';
const MOST_READ = 200_000;
const DECIMAL_COMMA = /(?<![\d.,])(\d{1,3}(\.\d{3})+,\d+|\d+,\d\d? ?[\p{Sc}%]|\p{Sc} ?\d+,\d\d)(?![.,]?\d)/gu;
/** Three groups at most, since four are an IP address. */
const DOTTED_MILLIONS = /(?<![\d.,])[1-9]\d{0,2}\.\d{3}\.\d{3}(?![.,]?\d)/g;
const DECIMAL_POINT =
  /(?<![\d.,])(\d{1,3}(,\d{3})+(\.\d+|,\d{3})|\d+\.\d\d? ?[\p{Sc}%]|\p{Sc} ?\d+\.\d\d|0\.\d+)(?![.,]?\d)/gu;

export interface PageRegion extends Region {
  /** The page's own numbers show that a point marks decimals, so that 1.905 is less than two. */
  showsDecimalPoint?: true;
}

/** How a page writes numbers and dates: by its language, or else by those of its numbers that read only one way. */
export const regionOf = perSnapshot(({ $, root }: Snapshot): PageRegion => {
  const language = /^[a-z]{2,3}(-[a-z]{2}(?![a-z]))?/i.exec($('html').attr('lang')?.replace('_', '-') ?? '')?.[0];
  const [locale] = language && language !== 'en' ? Intl.NumberFormat.supportedLocalesOf(language) : [];
  if (locale) return { ...DEFAULT_REGION, locale };
  const text = textOf(root).slice(0, MOST_READ);
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const commas = count(DECIMAL_COMMA) + count(DOTTED_MILLIONS);
  const points = count(DECIMAL_POINT);
  if (commas > 0 && points === 0) return { ...DEFAULT_REGION, locale: DECIMAL_COMMA_LOCALE };
  return points > 0 && commas === 0 ? { ...DEFAULT_REGION, showsDecimalPoint: true } : DEFAULT_REGION;
});
