import type { Fields } from '../model/record.js';
import type { Sources } from '../model/sources.js';
import type { Template } from '../template/template.js';

/** What `page: fetchedAt` reads as until its record is whole, so that the time is no part of any comparison of rows. */
export const TIME_TO_COME = 'the time of the request';

/** Gives each `page: fetchedAt` field the time of its own page. */
export function stampTimes({ results, details }: Template, fields: Fields, sources: Sources): void {
  const pages = [sources.list ?? sources.details?.find(Boolean), ...(sources.details ?? [])];
  for (const [level, declared] of [results!, ...details].entries()) {
    for (const [name, { source }] of Object.entries(declared.fields)) {
      if (source.kind === 'fetchedAt') fields[name] = pages[level]?.fetchedAt ?? null;
    }
  }
}
