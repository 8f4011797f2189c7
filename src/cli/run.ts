import { UsageError, readDuration, runAll, type Shard } from '../index.js';
import {
  STATE_OPTIONS,
  TEMPLATES,
  VARS_OPTION,
  WINDOW_OPTIONS,
  command,
  repeatable,
  single,
  wholeNumber,
} from './command.js';
import { conclude } from './ending.js';
import { progressDisplay, say } from './terminal.js';

function readShard(text: unknown): Shard {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(String(text))?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= 1000) return { index, count };
  throw new UsageError(`--shard takes I/N, with I from 1 to N and N at most 1000, not "${String(text)}"`);
}

function readLength(given: unknown): number {
  const text = String([given].flat().at(-1));
  const ms = readDuration(text);
  if (ms) return ms;
  throw new UsageError(`--for takes a length of time such as 90m or 5h, not "${text}"`);
}

export const OUTPUT_OPTIONS = {
  out: repeatable("Output in place of the template's; repeatable; - is stdout"),
  changes: repeatable("Output of the run's changes, a table or an .atom feed; repeatable"),
  summary: single('Write how the run ended, as JSON'),
  accept: { type: 'boolean', describe: 'Pass although many records or values have gone since the last good run' },
} as const;

export const WORK_OPTIONS = {
  limit: { ...single('Stop after this many records'), coerce: wholeNumber('limit', 1) },
  for: { ...single('Pause after this long, such as 5h, with exit 6'), coerce: readLength },
  retry: { type: 'boolean', describe: "Ask only for the last run's gaps, then judge the whole" },
  fresh: { type: 'boolean', describe: 'Drop unfinished work, and keep the history' },
  engine: {
    choices: ['auto', 'browser', 'http'],
    default: 'auto' as const,
    describe: 'auto lets plain HTTP take over proven steps; http starts no browser',
  },
} as const;

export const OFFLINE_OPTION = {
  type: 'boolean',
  describe: "Read the last run's stored pages again, with no request",
} as const;

export default command({
  usage: 'run <templates..>',
  summary: 'Crawl, or carry on with an unfinished run',
  options: (yargs) =>
    yargs
      .positional('templates', TEMPLATES)
      .options({
        ...OUTPUT_OPTIONS,
        ...STATE_OPTIONS,
        ...VARS_OPTION,
        ...WORK_OPTIONS,
        offline: OFFLINE_OPTION,
        ...WINDOW_OPTIONS,
        trace: { type: 'boolean', describe: 'Save Playwright traces in the state folder' },
        queue: single('redis://... of the workers that are to harvest'),
        shard: { ...single('I/N: do one share of the work, for `merge`'), coerce: readShard },
      })
      .example('$0 run forms/site.yaml', "Harvest into the template's outputs")
      .example('$0 run forms/site.yaml --limit 5 --headed', 'Watch it fetch five records')
      .example('$0 run forms/site.yaml --out permits.xlsx', 'Write an Excel file instead'),
  async act({ templates, var: vars, vars: varsFile, slowMo, for: forMs, summary, ...given }, signal) {
    const options = { ...given, vars, varsFile, slowMoMs: slowMo, forMs, signal, stdout: process.stdout };
    const runs = await runAll(templates, options, progressDisplay());
    const code = conclude(runs, summary);
    if (given.trace)
      say(
        `Traces are in ${given.state ?? '.deepcrawl'}/${runs[0]!.name}/traces. Open one with: npx playwright show-trace FILE`,
      );
    return code;
  },
});
