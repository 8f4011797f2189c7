import type { Permit } from './design.js';
import type { SimulatedSite } from './site.js';

/**
 * How many of a healthy run's requests served only to check: audits, anything asked a second time, pages past the end of a
 * list, and the parts of a query that was whole.
 */
export function checkingRequests({ lists, others }: SimulatedSite): number {
  const asked = new Set<string>();
  const givenWhole = new Set<Permit>();
  let count = others.length - new Set(others).size;
  for (const { place, number, pages, rows, isCut, isAudit } of lists) {
    const isPastTheEnd = number > Math.max(1, pages);
    const isKnown = rows.length > 0 && rows.every((row) => givenWhole.has(row));
    if (isAudit || asked.has(place) || isPastTheEnd || (isKnown && !isCut)) count++;
    asked.add(place);
    if (!isCut) for (const row of rows) givenWhole.add(row);
  }
  return count;
}
