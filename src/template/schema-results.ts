import * as z from 'zod';
import { readingProblem } from '../dates/tokens.js';
import {
  calendar,
  count,
  duration,
  encoding,
  filledText,
  flag,
  map,
  oneOf,
  pattern,
  present,
  refuse,
  some,
  text,
} from './scalars.js';
import { locator } from './schema-form.js';
import type { Detail, Field, FieldSource, Pages, Results } from './template.js';

const PLAIN = { many: false, download: false, optional: false };

const fields: z.ZodType<Record<string, Field>> = z.lazy(() => z.record(z.string(), field));

const fieldMap = map({
  select: locator.optional(),
  column: filledText.optional().describe('The cell under this header.'),
  label: filledText.optional().describe('The value beside this caption.'),
  input: filledText.optional().describe('What the query put in this form field.'),
  value: text.optional().describe('Fixed text.'),
  page: oneOf(['url', 'fetchedAt']).optional().describe("The page's address, or the time at which it was fetched."),
  hook: filledText.optional().describe('An extractor of the hooks module.'),
  textOf: filledText.optional().describe('The text of the PDF or text file that this other field saves.'),
  encoding: encoding
    .optional()
    .describe('With `textOf`: of a text file, if the site does not name it and it is not UTF-8.'),
  attr: filledText.optional(),
  stripTags: flag.optional().describe('The value is HTML, and its text is wanted.'),
  regex: pattern.optional().describe('Keeps group 1, else the match.'),
  type: oneOf(['text', 'number', 'date', 'html']).optional(),
  format: z
    .union([filledText, z.array(filledText).min(1, 'is an empty list')])
    .optional()
    .describe('Of a date: tokens such as MM/dd/yyyy, or epoch-ms; or a list of formats.'),
  calendar: calendar.optional().describe("Of a date. Default: the template's, else the locale's."),
  past: flag.optional().describe('The date is never in the future.'),
  many: flag.default(false),
  fields: fields.optional(),
  table: flag.optional().describe('With `fields`: a table of its own in CSV, Excel, SQLite and PostgreSQL.'),
  download: flag.default(false),
  optional: flag.default(false),
}).transform((given, context): Field => {
  const { select, column, label, input, value, page, hook, textOf, ...rest } = given;
  const [first, second] = present(given, ['select', 'column', 'label', 'input', 'value', 'page', 'hook', 'textOf']);
  if (second) return refuse(context, `cannot stand beside \`${first}\`: a field has one source`, second);
  const [dateKey] = present(rest, ['format', 'calendar', 'past']);
  if (dateKey && rest.type !== 'date') return refuse(context, 'needs `type: date`', dateKey);
  const formatProblem = [rest.format ?? []].flat().map(readingProblem).find(Boolean);
  if (formatProblem) return refuse(context, formatProblem, 'format');
  if (rest.fields && !rest.many) return refuse(context, 'needs `many: true`', 'fields');
  if (rest.download && (rest.type || rest.fields))
    return refuse(context, 'cannot stand beside `type` or `fields`', 'download');
  if (rest.table && !rest.fields) return refuse(context, 'needs `many: true` and `fields`', 'table');
  if (rest.encoding && !textOf) return refuse(context, 'needs `textOf`', 'encoding');
  const ofPages = (['attr', 'stripTags', 'fields', 'download'] as const).find((key) => rest[key]);
  if (textOf && ofPages) return refuse(context, 'cannot stand beside `textOf`', ofPages);
  const [idle] =
    page === 'fetchedAt' ? (['attr', 'regex', 'type', 'many', 'download'] as const).filter((key) => rest[key]) : [];
  if (idle) return refuse(context, 'cannot stand beside `page: fetchedAt`, which is always an ISO time', idle);
  if (Object.values(rest.fields ?? {}).some((inner) => inner.source.kind === 'fetchedAt'))
    return refuse(context, 'cannot hold `page: fetchedAt`; make it a field of the record itself', 'fields');
  let source: FieldSource = { kind: page ?? 'row' };
  if (select) source = { kind: 'select', locator: select };
  if (column) source = { kind: 'column', header: column };
  if (label) source = { kind: 'label', caption: label };
  if (input) source = { kind: 'input', field: input };
  if (hook) source = { kind: 'hook', name: hook };
  if (textOf) source = { kind: 'textOf', field: textOf };
  if (value !== undefined) source = { kind: 'value', text: value };
  return { source, ...rest };
});

const field: z.ZodType<Field> = z.union([
  locator.transform((select): Field => ({ source: { kind: 'select', locator: select }, ...PLAIN })),
  fieldMap,
]);

const someFields = fields.refine((named) => Object.keys(named).length > 0, 'must name at least one field');

export const results: z.ZodType<Results> = map({
  rows: locator.default('').describe('Each record. Needed unless `export` is set.'),
  key: some(filledText).default([]).describe('The fields that identify a record.'),
  fields: someFields,
  total: field.optional().describe('How many rows the site says match.'),
  cap: count(1).optional().describe('The most rows that the site gives for one query.'),
  capped: locator.optional().describe('A sign that the site cut or refused the query as too wide.'),
  empty: locator.optional().describe('A sign of "nothing found".'),
  rejected: locator.optional().describe('A sign of a form error.'),
  ready: locator.optional().describe('A sign that results which trickle in have all arrived.'),
  response: filledText.optional().describe('Part of the URL of the JSON response that holds the records.'),
  export: locator.optional().describe('What to click for a CSV or Excel file of the rows, or `submit`.'),
  encoding: encoding.optional().describe('Of the exported file, if the site does not name it and it is not UTF-8.'),
  revisit: oneOf(['all', 'changed'])
    .optional()
    .describe("changed: a record's details and files are opened only if its row is new or has changed. Default: all."),
  maxAge: duration.optional().describe('Under `revisit: changed`, how old a copy may get, such as 30d.'),
}).transform(({ maxAge, ...given }, context): Results => {
  if (maxAge && given.revisit !== 'changed') return refuse(context, 'needs `revisit: changed`', 'maxAge');
  if (!given.export && given.encoding) return refuse(context, 'needs `export`', 'encoding');
  const rival = given.export && (['rows', 'response'] as const).find((key) => given[key]);
  if (rival) return refuse(context, 'cannot stand beside `export`, whose file gives the rows', rival);
  return { ...given, ...(maxAge && { maxAgeMs: maxAge }) };
});

export const pages: z.ZodType<Pages> = z.union([
  z
    .enum(['none', 'None'], 'must be none, or a map with next, numbers, more or scroll')
    .transform((): Pages => ({ kind: 'none' })),
  map({
    next: locator.optional(),
    numbers: locator.optional(),
    more: locator.optional(),
    scroll: locator.optional(),
  }).transform((given, context): Pages => {
    const kinds = present(given, ['next', 'numbers', 'more', 'scroll']) as (keyof typeof given)[];
    const [kind] = kinds;
    if (!kind || kinds.length > 1) return refuse(context, 'must have exactly one of next, numbers, more and scroll');
    if (kind === 'scroll' && /^false$/i.test(given.scroll!))
      return refuse(context, 'cannot be false; write `pages: none`', kind);
    return kind === 'scroll' && /^true$/i.test(given.scroll!) ? { kind } : { kind, locator: given[kind]! };
  }),
]);

export const detail: z.ZodType<Detail> = map({
  link: locator.optional().describe('Inside the row.'),
  url: filledText.optional().describe('An address built from fields, such as /notice?id={id}.'),
  fields: someFields,
}).transform((given, context): Detail => {
  if (present(given, ['link', 'url']).length !== 1) return refuse(context, 'must have exactly one of link and url');
  return given.link ? { link: given.link, fields: given.fields } : { url: given.url!, fields: given.fields };
});
