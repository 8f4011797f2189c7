import { counted, search, type Hit } from '../index.js';
import { STATE_OPTIONS, TEMPLATE, command, single, wholeNumber } from './command.js';
import { printable, say } from './terminal.js';

function marked(text: string): string {
  return process.stdout.isTTY && !process.env.NO_COLOR ? `\u001B[1m${text}\u001B[22m` : `[${text}]`;
}

function describe({ title, address, snippet }: Hit, at: number): string {
  const excerpt = snippet.map(({ text, matches }) => (matches ? marked(printable(text)) : printable(text))).join('');
  return `${`${at + 1}.`.padEnd(3)} ${[printable(title), printable(address), excerpt].filter(Boolean).join('\n    ')}\n`;
}

export default command({
  usage: 'search <template> <query..>',
  summary: 'Search the stored records, best first',
  options: (yargs) =>
    yargs
      .positional('template', TEMPLATE)
      .positional('query', {
        type: 'string',
        array: true,
        demandOption: true,
        default: undefined,
        describe: 'Words, "a phrase", word*, AND, OR, NOT and brackets',
      })
      .options({
        json: { type: 'boolean', describe: 'Print one record a line' },
        limit: { ...single('The most records to print [default: 10]'), coerce: wholeNumber('limit', 1) },
        ...STATE_OPTIONS,
      })
      .example(`$0 search forms/site.yaml '"lava field" NOT iceland'`, 'A phrase, without a word'),
  async act({ template, query, json, limit, state, var: vars }) {
    const { hits, total, notes, didYouMean, related } = await search(template, query.join(' '), { limit, state, vars });
    for (const note of notes) say(`warning: ${note}`);
    const lines = hits.map((hit, at) => (json ? JSON.stringify(hit.fields) : describe(hit, at)));
    process.stdout.write(lines.map((line) => `${line}\n`).join(''));
    say(
      `${counted(total, 'record')} found${total > hits.length ? `; --limit shows more than these ${hits.length}` : ''}.`,
    );
    if (didYouMean) say(`Did you mean: ${didYouMean}`);
    if (related.length > 0) say(`Related terms: ${related.join(', ')}`);
    return 0;
  },
});
