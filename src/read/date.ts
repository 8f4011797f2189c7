import { createRequire } from 'node:module';
import { tz } from '@date-fns/tz';
import type { Locale } from 'date-fns';
import { format as formatDate } from 'date-fns/format';
import { parse } from 'date-fns/parse';
import { parseISO } from 'date-fns/parseISO';

export interface Region {
  locale: string;
  timezone: string;
}

const require = createRequire(import.meta.url);
const ISO_MOMENT = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.,]\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?$/;
const PLAIN_FORMATS = ['yyyy-MM-dd', 'yyyy年M月d日', 'yyyy/M/d', 'P', 'PP', 'PPP'];
const CHINESE_DIGITS = '〇一二三四五六七八九';
const locales = new Map<string, Locale>();

/** Month names and date orders for the locale, else for its language. */
function calendarOf(locale: string): Locale {
  if (!locales.has(locale)) {
    const { language, region } = new Intl.Locale(locale).maximize();
    const likeliest = new Intl.Locale(language).maximize().region;
    for (const name of [`${language}-${region}`, language, `${language}-${likeliest}`, 'en-CA']) {
      try {
        locales.set(locale, Object.values(require(`date-fns/locale/${name}`) as Record<string, Locale>)[0]!);
        break;
      } catch {
        // The library has no such locale, so the next name is tried. The last one orders dates as ISO does.
      }
    }
  }
  return locales.get(locale)!;
}

/** 二〇二四年十二月五日 as 2024年12月5日. */
function westernDigits(text: string): string {
  return text.replace(/[〇○零一二三四五六七八九十]+(?=[年月日])/g, (numeral) =>
    numeral
      .replace(/^十/, '一十')
      .replace(/十$/, '〇')
      .replace(/./g, (digit) => (digit === '十' ? '' : String(Math.max(CHINESE_DIGITS.indexOf(digit), 0)))),
  );
}

function isoMoment(date: Date | number, timezone: string): string {
  return formatDate(date, "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", { in: tz(timezone) }).replace('.000', '');
}

function parseAs(text: string, format: string, { locale, timezone }: Region): string | undefined {
  if (format === 'epoch-ms') return /^-?\d{1,15}$/.test(text) ? isoMoment(Number(text), timezone) : undefined;
  const tokens = format.replace(/'[^']*'/g, '');
  const hasTime = /[HhKkp]/.test(tokens);
  const date = parse(text, format.normalize('NFKC'), new Date(), {
    locale: calendarOf(locale),
    in: hasTime ? tz(timezone) : undefined,
  });
  // The library would take 5/2/19 under `yyyy` for the year 19.
  if (!(date.getFullYear() >= 100)) return undefined;
  return hasTime ? isoMoment(date, timezone) : formatDate(date, 'yyyy-MM-dd');
}

/** Reads a date strictly, by `format` or else as ISO or the locale's own way, and gives ISO text. */
export function parseDate(text: string, format: string | undefined, region: Region): string | undefined {
  const plain = westernDigits(text.normalize('NFKC').trim());
  const moment = !format && ISO_MOMENT.test(plain) ? parseISO(plain, { in: tz(region.timezone) }) : undefined;
  if (moment) return Number.isNaN(moment.getTime()) ? undefined : isoMoment(moment, region.timezone);
  for (const each of format ? [format] : PLAIN_FORMATS) {
    const date = parseAs(plain, each, region);
    if (date) return date;
  }
  return undefined;
}
