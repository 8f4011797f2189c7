const PASSING_PARAMETER = /^(?:utm_[^=]*|gclid|fbclid|jsessionid|phpsessid)(?:=|$)/i;
const PATH_SESSION = /;jsessionid=[^/;]*/gi;

/** `#/inbox` and `#!inbox` are routes of a one-page application, and each shows a page of its own. */
const ROUTE = /^#(?:!.|\/.)/;

/**
 * The one spelling of a page's address, or null if it is no http(s) address.
 * The query is cut as text and never decoded, since its escapes need not be UTF-8.
 */
export function canonical(address: string): URL | null {
  const url = URL.parse(address);
  if (!url || (url.protocol !== 'http:' && url.protocol !== 'https:')) return null;
  if (/[%;]/.test(url.pathname)) url.pathname = url.pathname.replace(PATH_SESSION, '').replace(/%[\da-f]{2}/gi, upper);
  if (url.href.includes('?')) {
    const pairs = url.search.slice(1).split('&');
    const query = pairs.filter((pair) => !PASSING_PARAMETER.test(pair)).join('&');
    url.search = query && `?${query}`;
  }
  if (url.href.includes('#') && !ROUTE.test(url.hash)) url.hash = '';
  return url;
}

function upper(escape: string): string {
  return escape.toUpperCase();
}
