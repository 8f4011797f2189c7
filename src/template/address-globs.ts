// The globs of a crawl's `include` and `exclude`.
import { unescape } from 'node:querystring';
import picomatch from 'picomatch';

/** Only such a glob is tried on the query too, so that one for `.pdf` files does not take `/view?file=a.pdf`. */
const NAMES_QUERY = /[?=&]/;
/** As wildcards, `?*` would match every page, and whoever writes that means "any query". */
const ANY_QUERY = /(?<![?\\])\?\*+/;
/** How a glob can begin if it is to match a path, whose first character is a slash. */
const MATCHES_ROOT = /^(?:\\?\/|[![]|\*$|\*\*?(?:\/|$)|\*\*\.|[@+*?]?[({].*[/*])/s;

const matcherOf = (globs: string[]): ((text: string) => boolean) => picomatch(globs, { dot: true });

/** A slash in a query divides no folders, so it is written as its escape, which a single `*` matches. */
const withFlatQuery = (text: string): string => text.replace(/(?<=[?=]).*/s, (query) => query.replaceAll('/', '%2F'));

/** Whether an address matches any of the globs. They may spell it with escapes or without, and `/guide` also names `/guide/`. */
export function addressMatcher(globs: string[]): (url: URL) => boolean {
  const literal = globs.map((glob) => glob.replace(ANY_QUERY, '\\?*'));
  const forQueries = literal.filter((glob) => NAMES_QUERY.test(glob));
  const matchesPath = matcherOf(literal.filter((glob) => !(glob.startsWith('!') && NAMES_QUERY.test(glob))));
  const matchesWhole = matcherOf(forQueries.map((glob) => (glob.startsWith('!') ? glob : withFlatQuery(glob))));
  return ({ pathname, search }) => {
    const paths = [...new Set([pathname, unescape(pathname), pathname.replace(/(?<=.)\/$/, '')])];
    if (paths.some((path) => matchesPath(path))) return true;
    if (forQueries.length === 0) return false;
    const queries = [search, unescape(search), unescape(search.replaceAll('+', ' '))];
    return paths.some((path) => queries.some((query) => matchesWhole(path + query.replaceAll('/', '%2F'))));
  };
}

/** Why a glob can match no address, and what to write instead. */
export function globProblem(glob: string): string | undefined {
  const refusal = `"${glob}" can match nothing`;
  const host = /^(?:[\w*]+:)?\/\/[^/]*/.exec(glob)?.[0];
  if (host) return `${refusal}: a glob is tried on the path and the query. Write "${glob.slice(host.length) || '/**'}"`;
  if (glob.includes('#')) return `${refusal}: what follows a # is no part of the path or the query`;
  if (glob.includes('\\') && !glob.includes('/')) return `${refusal}: folders are divided by /, not by \\`;
  if (MATCHES_ROOT.test(glob)) return undefined;
  const bare = glob.replace(/^\.\/|^\*+/, '');
  const isForAnyFolder = glob.startsWith('*') || glob.startsWith('.') !== glob.startsWith('./');
  let meant = isForAnyFolder ? `**/*${bare}` : `/${bare}`;
  if (/^[^/]*=|^\?/.test(bare)) meant = `**/*${bare.replace(/\**$/, '*')}`;
  return `${refusal}: every path begins with /, and a single * stops at one. Write "${meant}"`;
}
