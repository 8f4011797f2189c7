#!/usr/bin/env node
import { inspect as inspectValue } from 'node:util';
import yargs from 'yargs';
import { EXIT_CODES, Halt, UsageError, VERSION, describeError, messageOf } from '../index.js';
import check from './check.js';
import type { Command } from './command.js';
import crawl from './crawl.js';
import demo from './demo.js';
import exportStored from './export.js';
import { annotate } from './github.js';
import { limitGarbage } from './heap.js';
import init from './init.js';
import inspect from './inspect.js';
import login from './login.js';
import merge from './merge.js';
import writeReport from './report.js';
import run from './run.js';
import search from './search.js';
import setup from './setup.js';
import show from './show.js';
import { say } from './terminal.js';
import worker from './worker.js';

const COMMANDS: Command<never>[] = [
  init,
  run,
  crawl,
  check,
  inspect,
  login,
  exportStored,
  writeReport,
  search,
  show,
  merge,
  worker,
  demo,
  setup,
] as unknown as Command<never>[];
const SIGNAL_CODES = { SIGINT: 130, SIGTERM: 143, SIGHUP: 129 };

const stopping = new AbortController();
for (const [signal, code] of Object.entries(SIGNAL_CODES)) {
  process.on(signal, () => (stopping.signal.aborted ? process.exit(code) : stopping.abort(code)));
}
// A reader such as `head` may leave early.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
limitGarbage();

async function main(): Promise<number> {
  let code = 0;
  const parser = yargs(process.argv.slice(2))
    .scriptName('deepcrawl')
    .usage('Gets the records behind search forms, or says exactly what it missed.\n\nUsage: $0 COMMAND [options]')
    .parserConfiguration({ 'parse-positional-numbers': false, 'dot-notation': false })
    .locale('en');
  for (const each of COMMANDS) {
    parser.command(
      each.usage,
      each.summary,
      (builder) => each.options(builder),
      async (given) => {
        code = await each.act(given as never, stopping.signal);
      },
    );
  }
  await parser
    .completion('completion', 'Print a completion script for bash or zsh')
    .demandCommand(1, 'Name a command.')
    .recommendCommands()
    .strict()
    .version(VERSION)
    .wrap(Math.min(process.stdout.columns || 110, 110))
    .fail((message, error) => {
      throw message ? new UsageError(`${message}\nSee \`deepcrawl --help\`, or \`deepcrawl COMMAND --help\`.`) : error;
    })
    .parseAsync();
  return code;
}

function report(error: unknown): number {
  if (stopping.signal.aborted) return EXIT_CODES.interrupted;
  say(process.env.DEEPCRAWL_DEBUG ? inspectValue(error) : describeError(error));
  annotate('error', 'deepcrawl', messageOf(error));
  if (error instanceof UsageError) return 2;
  return error instanceof Halt && error.status !== 'disproved' ? EXIT_CODES[error.status] : EXIT_CODES.failed;
}

const code = await main().catch(report);
// What is still open, such as a request that will never be answered, must not keep the process alive.
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
);
process.exit(code === EXIT_CODES.interrupted ? (stopping.signal.reason as number) : code);
