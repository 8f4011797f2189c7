// Whether a row says tonight what it said in an earlier run. A wrong "no" costs a request, and a wrong "yes" loses a change.
import type { RowData, RowNoise } from '../model/task.js';
import type { Results, Template } from '../template/template.js';
import { isFromSite } from './fields.js';
import { LEAST_ROWS, LONG_CODE, SESSION_PARAMETER, addressesOf, linksCountRows } from './row-data.js';

const SESSION_VALUE = new RegExp(`(?:${SESSION_PARAMETER.source})[^&;#/]*`, 'gi');

/** An address without the parameters that belong to one session. */
export const withoutSession = (url: string): string => url.replace(SESSION_VALUE, '');

/** What in these rows, which are all on one page, comes from their places or their session. `ranks` are fields that count them. */
export function noiseOf(rows: RowData[], ranks: string[], template: Template): RowNoise | undefined {
  if (rows.length < LEAST_ROWS) return undefined;
  const addresses = rows.flatMap((row) => addressesOf(row, template)[0] ?? []);
  const codes = addresses.length < LEAST_ROWS ? [] : (addresses[0]!.match(LONG_CODE) ?? []);
  const tokens = codes.filter((code) => addresses.every((address) => address.includes(code)));
  const hasPlacesInLinks = linksCountRows(rows, template);
  return ranks.length + tokens.length > 0 || hasPlacesInLinks ? { ranks, tokens, hasPlacesInLinks } : undefined;
}

export function isSameRow(earlier: RowData, now: RowData, { fields }: Results): boolean {
  const isRank = (name: string): boolean => [earlier, now].every(({ noise }) => noise?.ranks.includes(name));
  const names = Object.keys(fields).filter((name) => isFromSite(fields[name]!) && !isRank(name));
  const comparesLinks = ![earlier, now].every(({ noise }) => noise?.hasPlacesInLinks);
  function said({ fields: values, flaws, links, files, noise }: RowData): string {
    const steady = (url = ''): string =>
      (noise?.tokens ?? []).reduce((rest, token) => rest.replaceAll(token, ''), withoutSession(url));
    const addresses = links.map((link) => link && (comparesLinks ? steady(link.url) : true));
    return JSON.stringify([names.map((name) => values[name]), flaws, addresses, files.map(({ url }) => steady(url))]);
  }
  return said(earlier) === said(now);
}
