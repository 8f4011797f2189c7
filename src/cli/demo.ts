import { once } from 'node:events';
import { relative } from 'node:path';
import { EXIT_CODES, UsageError, demo, serveDemo } from '../index.js';
import { command, single, wholeNumber } from './command.js';
import { progressDisplay, recordTable, say, saySummary } from './terminal.js';

const RECORDS_SHOWN = 10;
const HIGHEST_PORT = 65_535;

/** A path as one would type it here. */
function typed(path: string): string {
  const near = relative('.', path);
  const shorter = near.startsWith('..') ? path : near;
  return shorter.includes(' ') ? `"${shorter}"` : shorter;
}

async function harvest(signal: AbortSignal): Promise<number> {
  const { summary, records, template } = await demo(progressDisplay(), signal);
  if (records.length > 0) {
    say('');
    console.log(recordTable(records.slice(0, RECORDS_SHOWN)));
    say(records.length > RECORDS_SHOWN ? `… and ${records.length - RECORDS_SHOWN} more\n` : '');
  }
  // The variables only point the template at the demo's own site.
  saySummary({ ...summary, label: summary.name });
  if (EXIT_CODES[summary.status] === 0) {
    say(`
Next:
  Leave the site up, and look at it:  deepcrawl demo --serve
  Then harvest it into out/:          deepcrawl run ${typed(template)}
  Write a template for your own site: deepcrawl init URL`);
  }
  return EXIT_CODES[summary.status];
}

async function keepServing(port: number | undefined, signal: AbortSignal): Promise<number> {
  if (port && port > HIGHEST_PORT) throw new UsageError(`--port must be at most ${HIGHEST_PORT}, not ${port}`);
  const site = await serveDemo(port);
  say(`The demo site is at ${site.url}/ and the other practice portals are at ${site.url}/portals
In another terminal:
  deepcrawl run ${typed(site.template)}${site.isAtDefault ? '' : ` --var site=${site.url}`}
Ctrl+C stops it.`);
  if (!signal.aborted) await once(signal, 'abort');
  site.close();
  return 0;
}

export default command({
  usage: 'demo',
  summary: 'Start a bundled site on this machine, and harvest it',
  options: (yargs) =>
    yargs
      .options({
        serve: { type: 'boolean', describe: 'Only leave the site up, for the templates in forms/' },
        port: { ...single('Where to serve; 0 is any free port [default: 4280]'), coerce: wholeNumber('port', 0) },
      })
      .example('$0 demo', 'See a whole run in a few seconds')
      .example('$0 demo --serve', 'Then run forms/site.yaml against it'),
  act({ serve, port }, signal) {
    if (port !== undefined && !serve) throw new UsageError('--port goes with --serve');
    return serve ? keepServing(port, signal) : harvest(signal);
  },
});
