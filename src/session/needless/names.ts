import type { Request } from '../../model/http.js';
import type { Exchange, Page } from '../../model/page.js';

const DAY_MS = 86_400_000;
/** The browser sets these, and no script. */
const BROWSER_HEADERS = /^(referer|cookie|if-.*)$/;

/** The time of day and `Math.random()` are only there to defeat caches. */
function withoutNoise(text: string): string {
  const isNow = (digits: string): boolean =>
    [1, 1000].some((unitMs) => Math.abs(Number(digits) * unitMs - Date.now()) < DAY_MS);
  return text
    .replace(/(?<![\d.])0\.\d{12,}/g, '#')
    .replace(/(?<=[?=])\d{10}(\d{3})?(?=&|$)/g, (digits) => (isNow(digits) ? '#' : digits));
}

/** Two requests have one name if they ask the same thing. */
export function nameOfRequest({ method, url, headers, body }: Request): string {
  const own = Object.entries(headers).filter(([name]) => !BROWSER_HEADERS.test(name));
  return JSON.stringify([
    method,
    withoutNoise(url),
    own.sort(([a], [b]) => a.localeCompare(b)),
    body?.toString('latin1'),
  ]);
}

/** Two requests are of one kind if they differ only in their values, such as the record that they are about. */
export function kindOfRequest({ method, url }: Request): string {
  const { origin, pathname, searchParams } = new URL(url);
  return `${method} ${origin}${pathname.replace(/[^/]*\d[^/]*/g, '0')}?${[...searchParams.keys()].sort().join('&')}`;
}

/** The requests that the last document among these made. */
export function requestsOfDocument({ exchanges }: Pick<Page, 'exchanges'>): Exchange[] {
  const at = exchanges.findLastIndex(({ kind }) => kind === 'page');
  return at < 0 ? [] : exchanges.slice(at + 1);
}
