import { EXIT_CODES, counted, init, type InitOptions } from '../index.js';
import { command, single } from './command.js';
import { recordTable, say } from './terminal.js';

export default command({
  usage: 'init <url>',
  summary: 'Try the search form of a site and write a template for it',
  options: (yargs) =>
    yargs
      .positional('url', { type: 'string', demandOption: true, describe: 'The page with the search form or the list' })
      .options({
        out: single('The template to write [default: HOST.yaml]'),
        query: single('Ask for the matches of these words, and not for everything'),
        vocabulary: single('A YAML, CSV or .xlsx file of labels and the values to ask for'),
        rate: single('Requests to the site, such as 2/s or 30/m; the template keeps it [default: 1/s]'),
        timeout: single('The deadline of each action, for a slow site; the template keeps it [default: 20s]'),
        robots: single('"ignore" for a site that is yours, or that you have leave to crawl [default: obey]'),
        login: { type: 'boolean', describe: 'Sign in by hand, in a window. Else SITE_USER and SITE_PASSWORD are used' },
        force: { type: 'boolean', describe: 'Replace the file if it exists' },
      })
      .example('$0 init https://permits.example.org/search', 'Everything that the form can reach')
      .example('$0 init https://library.example.org --query volcano', 'The matches of one word'),
  async act({ url, out, query, vocabulary, rate, timeout, robots, login, force }, signal) {
    const onTrial = (asked: string, answer: string): void => say(`  ${asked} → ${answer}`);
    say(`Trying ${url}`);
    const { file, problem, notes, records, requests } = await init(url, {
      out,
      query,
      vocabulary,
      rate,
      timeout,
      robots: robots as InitOptions['robots'],
      login,
      force,
      notice: (message) => say(`  ${message}`),
      signal,
      onTrial,
    });
    for (const note of notes) say(note);
    if (problem) {
      say(`${file} is unfinished: ${problem}.`);
      return EXIT_CODES.unexpected;
    }
    console.log(`\n${recordTable(records)}\n`);
    say(
      `Wrote ${file} after ${counted(requests, 'request')}. Review the lines marked "guess", then: deepcrawl run ${file}`,
    );
    return 0;
  },
});
