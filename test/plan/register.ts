import { TODAY, drive, templateOf } from '../../bench/plan/drive.js';
import type { DriveOptions, Outcome } from '../../bench/plan/drive.js';
import type { Form, Row, Site } from '../../bench/plan/site.js';
import type { FormField, Split } from '../../src/template/template.js';

export { TODAY };

export const KINDS = ['red', 'green', 'blue', 'grey'];

export const years = (min: number, max: number, more: object = {}): Split => ({
  kind: 'range',
  from: 'From',
  to: 'To',
  scale: { unit: 'number', min, max, step: 1 },
  field: 'year',
  ...more,
});
export const kinds: Split = { kind: 'options', control: 'Kind', except: [], field: 'kind' };
export const names = (more: object = {}): Split => ({ kind: 'prefix', control: 'Name', field: 'name', ...more });
export const keywords = (more: object = {}): Split => ({
  kind: 'keywords',
  control: 'Words',
  seeds: [],
  until: 0.99,
  ...more,
});

export const list = (name: string, ...inputs: string[]): FormField => ({
  name,
  domain: { kind: 'list', inputs },
  widget: { kind: 'control' },
});
export const eachOption = (name: string, ...except: string[]): FormField => ({
  name,
  domain: { kind: 'options', except },
  widget: { kind: 'control' },
});

export const rowsOf = (count: number, fields: (index: number) => object): Row[] =>
  Array.from({ length: count }, (_, index) => ({ id: `r${index}`, ...fields(index) }));

export const nameOf = (row: Row): string => (typeof row.name === 'string' ? row.name.toLowerCase() : '');

/** A site that filters its rows by year, kind, the start of the name and a word of the text. */
export function register(rows: Row[], more: Partial<Site> = {}): Site {
  const matches = (row: Row, { From, To, Kind, Name, Words }: Form): boolean =>
    (!From || Number(row.year) >= Number(From)) &&
    (!To || Number(row.year) <= Number(To)) &&
    (Kind === undefined || Kind === 'All' || row.kind === Kind) &&
    (Name === undefined || nameOf(row).startsWith(Name)) &&
    (Words === undefined || (typeof row.text === 'string' && row.text.split(' ').includes(Words)));
  return {
    find: (form) => rows.filter((row) => matches(row, form)),
    options: () => KINDS,
    cap: 20,
    totals: true,
    ...more,
  };
}

export const run = (site: Site, split: Split[], options?: DriveOptions): Outcome =>
  drive(templateOf({ split }, site), site, options);

export const isComplete = ({ gaps, coverage }: Outcome): boolean => gaps.length === 0 && coverage === undefined;
