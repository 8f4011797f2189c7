import { EXIT_CODES, UsageError, check, checkLive, type Trial } from '../index.js';
import { STATE_OPTIONS, TEMPLATES, WINDOW_OPTIONS, command } from './command.js';
import { annotate } from './github.js';
import { recordTable, say } from './terminal.js';

function show(file: string, { status, query, submit, records, matches, problems, suggestions }: Trial): void {
  say(`${file}: asked for ${query}`);
  if (submit) say(`  ${submit}`);
  if (matches.length > 0) console.log(`\n${recordTable(matches.map((match) => ({ ...match })))}\n`);
  if (records.length > 0) console.log(`${recordTable(records)}\n`);
  for (const line of [...problems, ...suggestions]) say(line);
  if (status === 'complete')
    say(records.length > 0 ? `${file} fits the site.` : `${file} found nothing, so its fields were not tried.`);
}

export default command({
  usage: 'check <templates..>',
  summary: 'Validate templates, and with --live try one query',
  options: (yargs) =>
    yargs
      .positional('templates', TEMPLATES)
      .options({
        live: { type: 'boolean', describe: 'Run one query; show its records and what each locator matched' },
        ...STATE_OPTIONS,
        ...WINDOW_OPTIONS,
      })
      .example('$0 check forms/*.yaml', 'Find mistakes, with no request')
      .example('$0 check forms/site.yaml --live', 'See whether it still fits the site'),
  async act({ templates, live, var: vars, state, headed, slowMo }, signal) {
    let code = 0;
    for (const file of templates) {
      try {
        for (const warning of await check(file, { vars })) say(`warning: ${warning}`);
        if (!live) say(`${file} is valid.`);
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        say(error.message);
        annotate('error', 'bad template', error.message);
        code = 2;
      }
    }
    for (const file of live && code === 0 ? templates : []) {
      const trial = await checkLive(file, { vars, state, headed, slowMoMs: slowMo, signal });
      show(file, trial);
      code ||= EXIT_CODES[trial.status];
    }
    return code;
  },
});
