import { EXIT_CODES, crawlTemplate, runAll } from '../index.js';
import { STATE_OPTIONS, command, repeatable, single, wholeNumber } from './command.js';
import { conclude } from './ending.js';
import { OFFLINE_OPTION, OUTPUT_OPTIONS, WORK_OPTIONS } from './run.js';
import { progressDisplay, say } from './terminal.js';

export default command({
  usage: 'crawl <url>',
  summary: "Follow a site's links and keep each page's text, with no template",
  options: (yargs) =>
    yargs
      .positional('url', { type: 'string', demandOption: true, describe: 'Where to start' })
      .options({
        ...OUTPUT_OPTIONS,
        out: repeatable('Output file; repeatable; - is stdout [default: out/SITE.jsonl]'),
        rate: single('Requests to a host, such as 5/s, 30/m or unlimited [default: 1/s]'),
        concurrency: { ...single('Pages at a time [default: 2]'), coerce: wholeNumber('concurrency', 1) },
        include: repeatable('Follow only addresses that match this glob; repeatable'),
        exclude: repeatable('Leave out addresses that match this glob; repeatable'),
        hosts: repeatable('A further host that links may lead to; repeatable'),
        'max-depth': { ...single('The most links from the start'), coerce: wholeNumber('max-depth', 0) },
        'max-pages': { ...single('The most pages to fetch'), coerce: wholeNumber('max-pages', 1) },
        sitemaps: { type: 'boolean', describe: 'Also take pages from sitemaps' },
        markdown: { type: 'boolean', describe: 'Keep headings, lists, tables and links in the text' },
        forms: { type: 'boolean', describe: 'Send search forms, and follow the links of their results' },
        order: single('Which link goes next, such as breadth or backlinks'),
        revisit: single('all, changed or adaptive: what a later run fetches again [default: all]'),
        ...WORK_OPTIONS,
        offline: OFFLINE_OPTION,
        state: STATE_OPTIONS.state,
      })
      .example("$0 crawl docs.example.org --include '/guide/**' --markdown", 'One part of a site, as Markdown')
      .example('$0 crawl docs.example.org --engine http --out pages.csv', 'With no browser'),
  async act(given, signal) {
    const { rate, concurrency, hosts, state, include, exclude, maxDepth, maxPages, order, revisit } = given;
    const { sitemaps, markdown, forms, out, changes, accept, limit, fresh, retry, offline, engine } = given;
    const keys = { include, exclude, maxDepth, maxPages, sitemaps, markdown, forms, order, revisit };
    const template = await crawlTemplate(given.url, { ...keys, rate, concurrency, hosts, state });
    const options = {
      out,
      changes,
      accept,
      limit,
      fresh,
      retry,
      offline,
      forMs: given.for,
      engine,
      state,
      signal,
      stdout: process.stdout,
    };
    const code = conclude(await runAll([template], options, progressDisplay()), given.summary);
    if (code === EXIT_CODES.complete && limit === undefined)
      say(`To search the pages: deepcrawl search ${template}${state ? ` --state ${state}` : ''} WORDS`);
    return code;
  },
});
