import { show, type Value, type Version } from '../index.js';
import { STATE_OPTIONS, TEMPLATE, command, single, wholeNumber } from './command.js';
import { printable, printableJson, say } from './terminal.js';

const INDENT = '    ';

const moment = (time: string): string => time.replace('T', ' ').replace(/\.\d+Z$/, ' UTC');

/** Further lines are indented, so that none can pass for a field of its own. */
function shown(value: Value | undefined): string {
  if (value === null || value === undefined) return '(blank)';
  return (typeof value === 'string' ? value : JSON.stringify(value)).replace(/\r?\n/g, `\n${INDENT.repeat(2)}`);
}

function describe(version: Version, at: number, versions: Version[]): string {
  const { fields, url, fetchedAt, change, changedAt, changedFields, removedAt, unconfirmed, flaws = [] } = version;
  const before = versions[at - 1]?.fields;
  const values = Object.entries(fields).map(([name, value]) => {
    const line = `${INDENT}${name}: ${shown(value)}`;
    return changedFields.includes(name) ? `  * ${line.trimStart()}\n${INDENT}  was: ${shown(before![name])}` : line;
  });
  const lines = [
    `Version ${at + 1}: ${change} ${moment(changedAt)}`,
    ...(unconfirmed ? [`  Not in the history: only a run that is ${unconfirmed} holds it.`] : []),
    ...flaws.map((flaw) => `  Gap: ${shown(flaw)}`),
    `  Fetched ${moment(fetchedAt)}${url ? ` from ${url}` : ''}`,
    ...values,
    ...(removedAt ? ['', `Removed ${moment(removedAt)}`] : []),
  ];
  return printable(lines.join('\n'));
}

export default command({
  usage: 'show <template> <key..>',
  summary: "Print a record's versions, and where each came from",
  options: (yargs) =>
    yargs
      .positional('template', TEMPLATE)
      .positional('key', {
        type: 'string',
        array: true,
        demandOption: true,
        default: undefined,
        describe: 'A value for each field of the key; for a crawl, the address',
      })
      .options({
        json: { type: 'boolean', describe: 'Print the versions as JSON' },
        page: single('Write the stored page to this HTML file, safe to open'),
        'page-version': {
          ...single('The version whose page is written, from 1 [default: the latest]'),
          coerce: wholeNumber('page-version', 1),
        },
        ...STATE_OPTIONS,
      })
      .example('$0 show forms/site.yaml P-1042', 'How one record has changed')
      .example('$0 show forms/site.yaml P-1042 --page p.html', 'The page that it was read from'),
  async act({ template, key, json, page, pageVersion, state, var: vars }) {
    const found = await show(template, key, { page, pageVersion, state, vars });
    process.stdout.write(`${json ? printableJson(found) : found.versions.map(describe).join('\n\n')}\n`);
    if (page) say(`Wrote ${page}`);
    return 0;
  },
});
