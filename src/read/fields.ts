import type { Element } from 'domhandler';
import type { Fields, Value } from '../model/record.js';
import { HIDDEN, type Snapshot } from '../model/snapshot.js';
import type { FileField, Setting } from '../model/task.js';
import type { Hooks } from '../template/hooks.js';
import type { Field } from '../template/template.js';
import { addressOf } from '../dom/address.js';
import { byCaption } from './caption.js';
import { dataRows } from './data-rows.js';
import type { Region } from './date.js';
import { byJsonPath, unwrapped } from './json.js';
import { locateInRow } from '../dom/row-parts.js';
import { isWithinReach } from '../dom/panels.js';
import { cellsUnder, headersOf, isHeaderRepeated } from '../dom/columns.js';
import { fold, isHidden, textOf } from '../dom/text.js';
import { descendants } from '../dom/tree.js';
import { TIME_TO_COME } from './times.js';
import { asText, holdersOf, isElement, narrowed, rawValue, typed, type Item } from './value.js';

export type { Item } from './value.js';

export interface ReadContext extends Region {
  page: Snapshot;
  /** What the query put in the form. */
  settings: Setting[];
  hooks?: Hooks;
}

/** A file that a field asks for: at `url`, or else by a click on `element`. */
export interface WantedFile extends FileField {
  element?: Element;
}

/** What a set of fields gives for one row or page. */
export interface Reading {
  fields: Fields;
  /** Values that are there and cannot be read. Each makes its record a gap. */
  flaws: string[];
  warnings: string[];
  files: WantedFile[];
  /** The elements that the values were read from. */
  sources: Element[];
}

interface FieldContext extends ReadContext {
  /** The captions that the fields beside this one go by. */
  captions?: string[];
}

const MISSING_COLUMN = 'no column is called';

export function missingColumn(header: string, headers: string[]): string {
  return `${MISSING_COLUMN} "${header}"; the table has: ${headers.join(', ')}`;
}

/** Whether a flaw says that the row's table lacks a field's column. */
export function isMissingColumn(flaw: string): boolean {
  return flaw.startsWith(`: ${MISSING_COLUMN} "`, flaw.indexOf(': '));
}

/** The cells under a header. Of two columns with that header, one that is hidden gives way. */
function cellsOfColumn(row: Element, header: string): Element[] | undefined {
  const cells = cellsUnder(row, header);
  const shown = cells?.filter(({ attribs }) => !(HIDDEN in attribs));
  return shown?.length && isHeaderRepeated(row, header) ? shown : cells;
}

/** Why a field's column cannot be read in this row, if it cannot. */
function columnProblem({ source, many }: Field, row: Item): string | undefined {
  if (source.kind !== 'column' || !isElement(row)) return undefined;
  const cells = cellsOfColumn(row.node, source.header);
  if (!cells) return missingColumn(source.header, headersOf(row.node));
  if (many || !isHeaderRepeated(row.node, source.header)) return undefined;
  // Wide tables repeat a column at their far end, and then it does not matter which is read.
  if (new Set(cells.map((cell) => textOf(cell))).size <= 1) return undefined;
  return `${cells.length} columns are called "${source.header}"; put the header above it first, or use \`select\``;
}

function itemsOf({ source, fields, many, type }: Field, row: Item, context: FieldContext): Item[] {
  const { page, settings, hooks } = context;
  if (source.kind === 'row') return [row];
  // Its file has yet to be fetched.
  if (source.kind === 'textOf') return [];
  if (source.kind === 'value') return [{ json: source.text }];
  if (source.kind === 'url') return [{ json: page.url }];
  if (source.kind === 'fetchedAt') return [{ json: TIME_TO_COME }];
  if (source.kind === 'input') {
    const input = settings.findLast(([name]) => fold(name) === fold(source.field))?.[1];
    return input === undefined ? [] : [{ json: input }];
  }
  if (source.kind === 'hook') {
    const given = 'json' in row ? row.json : page.$(row.node);
    return [{ json: hooks!.extractors[source.name]!(given, page.$) ?? null }];
  }
  if ('json' in row)
    return source.kind === 'select' ? byJsonPath(row.json, source.locator).map((json) => ({ json })) : [];
  if (source.kind === 'label') {
    const apart = many || type === 'number' || type === 'date';
    return byCaption(row.node, source.caption, { others: context.captions, apart }).map((node) => ({ node }));
  }
  if (source.kind === 'column') {
    const cells = isElement(row) ? cellsOfColumn(row.node, source.header) : [];
    return (cells ?? []).map((node) => ({ node }));
  }
  const matches = locateInRow(page, source.locator, row.node);
  const isShown = fields ? isWithinReach : (element: Element): boolean => !isHidden(element);
  const shown = matches.length > 1 ? matches.filter(isShown) : matches;
  const chosen = shown.length > 0 ? shown : matches;
  return (fields ? dataRows(chosen, fields) : chosen).map((node) => ({ node }));
}

/** With `many`, a cell or a caption's value stands for each link, or other holder of the attribute, in it. */
function spread(items: Item[], { source, many, attr, download, regex, fields }: Field): Item[] {
  const wanted = attr ?? (download && !regex ? 'href' : undefined);
  if (!many || !wanted || fields || source.kind === 'select') return items;
  return items.flatMap((item) => {
    const holders = isElement(item) ? holdersOf(item.node, wanted) : [];
    const visible = holders.filter((holder) => !isHidden(holder));
    const chosen = visible.length > 0 ? visible : holders;
    return chosen.length > 0 ? chosen.map((node) => ({ node })) : [item];
  });
}

function wantedFiles(name: string, field: Field, items: Item[], page: Snapshot): WantedFile[] {
  const files = items.flatMap((item): Pick<WantedFile, 'url' | 'element'>[] => {
    if (isElement(item) && !field.attr && !field.regex) {
      const element = holdersOf(item.node, 'href')[0] ?? item.node;
      const isBlankCell = field.source.kind !== 'select' && descendants(element).length === 0 && element === item.node;
      return isBlankCell && !('href' in element.attribs) ? [] : [{ url: addressOf(page, element), element }];
    }
    return narrowed(rawValue(item, field, page), field).map((href) => ({
      url: URL.parse(asText(href), page.base)?.href ?? asText(href),
    }));
  });
  const { optional, many } = field;
  return files.slice(0, many ? undefined : 1).map((file) => ({ field: name, optional, many, ...file }));
}

function readField(name: string, field: Field, row: Item, context: FieldContext, reading: Reading): Value {
  const problem = columnProblem(field, row);
  if (problem) {
    const flaw = `${name}: ${problem}`;
    (field.optional && isMissingColumn(flaw) ? reading.warnings : reading.flaws).push(flaw);
  }
  const items = problem ? [] : spread(itemsOf(field, row, context), field);
  for (const item of items) if (isElement(item)) reading.sources.push(item.node);
  if (field.download) {
    reading.files.push(...wantedFiles(name, field, items, context.page));
    return field.many ? [] : null;
  }
  if (field.fields) {
    const parts = items.flatMap((item): Item[] =>
      'json' in item ? [unwrapped(item.json)].flat().map((json) => ({ json })) : [item],
    );
    return parts.map((part, at) => {
      const inner = readFields(field.fields!, part, context);
      const flaws = inner.flaws.map((flaw) => `${name}.${flaw}`);
      reading.flaws.push(...flaws.filter((flaw) => !reading.flaws.includes(flaw)));
      reading.warnings.push(...inner.warnings);
      for (const file of inner.files)
        reading.files.push({ ...file, field: name, inside: [[at, file.field], ...(file.inside ?? [])] });
      return inner.fields;
    });
  }
  // Without a pattern or an attribute to choose by, the first match is the value even when it is blank.
  const candidates = field.many || field.regex || field.attr ? items : items.slice(0, 1);
  const found = candidates.flatMap((item) => narrowed(rawValue(item, field, context.page), field));
  const values = found.slice(0, field.many ? undefined : 1).map((value) => {
    const parsed = typed(value, field, context, 'json' in row);
    if ('value' in parsed) return parsed.value;
    (field.optional ? reading.warnings : reading.flaws).push(`${name}: ${parsed.problem}`);
    return null;
  });
  return field.many ? values : (values[0] ?? null);
}

export function readFields(fields: Record<string, Field>, row: Item, context: ReadContext): Reading {
  const reading: Reading = { fields: {}, flaws: [], warnings: [], files: [], sources: [] };
  const captions = Object.values(fields).flatMap(({ source }) => (source.kind === 'label' ? source.caption : []));
  const among = { ...context, captions };
  for (const [name, field] of Object.entries(fields))
    reading.fields[name] = readField(name, field, row, among, reading);
  return reading;
}

/** The text of each thing that a field points at, before its pattern and type apply. Hidden text is left out. */
export function textsOf(field: Field, row: Item, context: ReadContext): string[] {
  return itemsOf(field, row, context)
    .filter((item) => field.attr || !isElement(item) || !isHidden(item.node))
    .map((item) => asText(rawValue(item, field, context.page) ?? ''));
}

/** Whether a field's value comes from the site's pages, and not from the template, the query or a file. */
export function isFromSite({ source }: Field): boolean {
  return !['input', 'value', 'url', 'fetchedAt', 'textOf'].includes(source.kind);
}

export function isBlank(value: Value | undefined): boolean {
  return value === null || value === undefined || (Array.isArray(value) && value.length === 0);
}
