import type { FieldSpec } from '../detect/lists.js';
import type { FieldReport, FormReport, PageReport } from './inspect-page.js';

const MOST_OPTIONS = 5;
const MOST_FIELDS = 40;
const LONGEST_CELL = 32;
const LONGEST_EXCERPT = 300;

function clip(text: string, length: number): string {
  const letters = Array.from(text.slice(0, 2 * length + 2).replace(/\s+/g, ' '));
  return letters.length > length ? `${letters.slice(0, length - 1).join('')}…` : letters.join('');
}

/** Ideographs take two columns of a terminal. */
const widthOf = (text: string): number => text.length + (text.match(/[\u2e80-\ud7af\uff00-\uff60]/g)?.length ?? 0);

function columns(rows: string[][]): string[] {
  const widthAt = (at: number): number => Math.max(...rows.map((row) => widthOf(row[at] ?? '')));
  return rows.map((row) =>
    `    ${row.map((cell, at) => cell + ' '.repeat(widthAt(at) - widthOf(cell))).join('  ')}`.trimEnd(),
  );
}

function takes({ options, domain, dateFormat, purpose }: FieldReport): string {
  if (!options) return [domain === 'flag' ? 'checkbox' : domain, dateFormat].filter(Boolean).join(' ');
  const shown = options.slice(0, MOST_OPTIONS).map((option) => clip(option, LONGEST_CELL));
  const rest = options.length > MOST_OPTIONS ? [`and ${options.length - MOST_OPTIONS} more`] : [];
  const what = purpose ? { sort: 'sort order', pageSize: 'page size' }[purpose] : 'options';
  return options.length > 0 ? `${what}: ${[...shown, ...rest].join(', ')}` : 'no options yet';
}

function formLines({ kind, sure, fields, ranges, submit }: FormReport): string[] {
  const doubt = kind === 'search' && !sure ? ', but not surely enough for init to submit it' : '';
  const button = submit ? `, button "${clip(submit, LONGEST_CELL)}"` : '';
  const rows = fields.slice(0, MOST_FIELDS).map((field) => {
    const names = [field.label ?? '(no label)', field.name ?? ''].map((name) => clip(name, LONGEST_CELL));
    return [...names, ...(kind === 'search' ? [field.role] : []), takes(field)];
  });
  return [
    `  Form: ${kind}${doubt}${button}`,
    ...columns(rows),
    ...(fields.length > MOST_FIELDS ? [`    and ${fields.length - MOST_FIELDS} more fields`] : []),
    ...ranges.slice(0, MOST_FIELDS).map((ends) => `    range: [${ends.join(', ')}]`),
  ];
}

function asWritten(spec: FieldSpec): string {
  if (typeof spec === 'string') return spec;
  return `{ ${Object.entries(spec)
    .map(([key, value]) => `${key}: ${value}`)
    .join(', ')} }`;
}

function listLines({ rows, count, fields }: PageReport['lists'][number]): string[] {
  const named = Object.entries(fields).map(([name, spec]) => [name, asWritten(spec)]);
  return [`  List: ${count} ${count === 1 ? 'row' : 'rows'} at ${rows}`, ...columns(named)];
}

/** A report for a person to read in a terminal. */
export function summarizePage(input: string, { title, forms, lists, next, pages, text }: PageReport): string {
  const [pager] = Object.entries(pages ?? {});
  const lines = [
    input,
    `  Title: ${clip(title ?? 'none', LONGEST_EXCERPT)}`,
    ...(forms.length > 0 ? forms.flatMap(formLines) : ['  Forms: none']),
    ...(lists.length > 0 ? lists.flatMap(listLines) : ['  Lists: none']),
    pager ? `  Pager: ${pager[0]} at ${pager[1]}${next?.href ? `, to ${next.href}` : ''}` : '  Pager: none',
    text ? `  Text: ${text.length} characters\n    ${clip(text, LONGEST_EXCERPT)}` : '  Text: none',
  ];
  // A page could otherwise send escape sequences to the terminal.
  return `${lines.join('\n').replace(/(?!\n)\p{Cc}/gu, '\uFFFD')}\n`;
}
