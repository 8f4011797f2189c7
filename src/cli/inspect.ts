import { EXIT_CODES, inspect, type FieldReport, type FormReport, type PageReport } from '../index.js';
import { command } from './command.js';
import { printable, say } from './terminal.js';

const FAILURE_CODES = { invalid: 2, blocked: EXIT_CODES.blocked, failed: EXIT_CODES.failed };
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
  const what = purpose ? { sort: 'sort order', pageSize: 'page size', mode: 'way to match' }[purpose] : 'options';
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

function asWritten(spec: string | object): string {
  if (typeof spec === 'string') return spec;
  return `{ ${Object.entries(spec)
    .map(([key, value]) => `${key}: ${value}`)
    .join(', ')} }`;
}

function listLines({ rows, count, fields }: PageReport['lists'][number]): string[] {
  const named = Object.entries(fields).map(([name, spec]) => [name, asWritten(spec)]);
  return [`  List: ${count} ${count === 1 ? 'row' : 'rows'} at ${rows}`, ...columns(named)];
}

function summarize(input: string, { title, forms, facets, lists, next, pages, text }: PageReport): string {
  const [pager] = Object.entries(pages ?? {});
  const lines = [
    input,
    `  Title: ${clip(title ?? 'none', LONGEST_EXCERPT)}`,
    ...(forms.length > 0 ? forms.flatMap(formLines) : ['  Forms: none']),
    ...facets.map(({ label, options, locator }) => `  Filter links: ${label}, ${options.length} at ${locator}`),
    ...(lists.length > 0 ? lists.flatMap(listLines) : ['  Lists: none']),
    pager ? `  Pager: ${pager[0]} at ${pager[1]}${next?.href ? `, to ${next.href}` : ''}` : '  Pager: none',
    text ? `  Text: ${text.length} characters\n    ${clip(text, LONGEST_EXCERPT)}` : '  Text: none',
  ];
  return printable(lines.join('\n'));
}

export default command({
  usage: 'inspect <inputs..>',
  summary: 'Show the forms, lists, pager and main text of pages',
  options: (yargs) =>
    yargs
      .positional('inputs', {
        type: 'string',
        array: true,
        demandOption: true,
        default: undefined,
        describe: 'Addresses or saved HTML files',
      })
      .options({ json: { type: 'boolean', describe: 'Print one line of JSON for each input' } })
      .example('$0 inspect https://example.org/search', 'See what a page offers; nothing is submitted')
      .example('$0 inspect saved/*.html --json', 'Read saved pages, with no browser and no request'),
  async act({ inputs, json }, signal) {
    let code = 0;
    for await (const found of inspect(inputs, { signal })) {
      if (json) console.log(JSON.stringify(found));
      if ('error' in found) {
        say(`${found.input}: ${found.error}`);
        code ||= FAILURE_CODES[found.status];
      } else if (!json) {
        console.log(`${summarize(found.input, found)}\n`);
      }
    }
    return code;
  },
});
