// One record as a run stores it, and how two copies of it compare.
import type { Fields, HarvestedRecord } from '../model/record.js';
import { ownPage, requestFlaws } from '../model/sources.js';

/** Where some records come from. */
export interface Origin {
  task: string;
  /** If two tasks give one record, the copy of the lower rank is kept. With no rank, the later copy is. */
  rank: string;
  /** The fields that only repeat what the query put in the form. */
  inputs: string[];
  /** The id of the template's reading. */
  reading?: string | null;
}

/** A record as a run holds it. */
export interface StoredRecord extends Omit<Origin, 'inputs'> {
  id: number;
  record: HarvestedRecord;
}

export interface GatheredRow {
  id: number;
  key: string;
  row_id: string | null;
  task: string;
  rank: string;
  flaws: string | null;
  fields: string;
  reading: string | null;
  reuse: HarvestedRecord['reuse'] | null;
  sources: string | null;
}

export const fromJson = <T>(text: string | null): T | undefined => (text ? (JSON.parse(text) as T) : undefined);

export function storedOf({
  id,
  key,
  row_id: rowId,
  task,
  rank,
  flaws,
  fields,
  reading,
  reuse,
  sources,
}: GatheredRow): StoredRecord {
  const record: HarvestedRecord = {
    key,
    rowId: rowId ?? undefined,
    fields: JSON.parse(fields) as Fields,
    flaws: fromJson(flaws),
    reuse: reuse ?? undefined,
    sources: fromJson(sources),
  };
  return { id, task, rank, reading, record };
}

/** When the site last showed a record, if it has in this run. */
export function seenAt({ sources }: HarvestedRecord): number | null {
  const page = sources && (sources.list ?? ownPage(sources));
  return page ? Date.parse(page.fetchedAt) : null;
}

/** Whether a copy with flaws is a better account than the stored one, which lacks a page or a file. */
export function mends(old: GatheredRow, flaws: string[]): boolean {
  const earlier = fromJson<string[]>(old.flaws) ?? [];
  return requestFlaws(earlier, fromJson(old.sources)).length > 0 && flaws.length <= earlier.length;
}

export function differenceOf(stored: Fields, { fields, comparable = [] }: HarvestedRecord): string | undefined {
  const shown = (from: Fields, name: string): string => JSON.stringify(from[name] ?? null);
  const differing = comparable.find((name) => {
    const values = [shown(stored, name), shown(fields, name)];
    // A blank in a row may be filled from its detail page.
    return values[0] !== values[1] && !values.some((value) => value === 'null' || value === '[]');
  });
  return (
    differing &&
    `${differing} is ${shown(stored, differing).slice(0, 80)} in one and ${shown(fields, differing).slice(0, 80)} in the other`
  );
}
