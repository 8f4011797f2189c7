import { EXIT_CODES, UsageError, check, checkLive, checkOffline, variableSets, type Trial } from '../index.js';
import { STATE_OPTIONS, TEMPLATES, VARS_OPTION, WINDOW_OPTIONS, command } from './command.js';
import { annotate } from './github.js';
import { showEstimate } from './estimate.js';
import { recordTable, say } from './terminal.js';

function show(file: string, trial: Trial, isOffline = false): void {
  const { status, query, submit, records, matches, problems, suggestions } = trial;
  say(`${file}: ${isOffline ? 'read' : 'asked for'} ${query}`);
  if (submit) say(`  ${submit}`);
  if (matches.length > 0) console.log(`\n${recordTable(matches.map((match) => ({ ...match })))}\n`);
  if (records.length > 0) console.log(`${recordTable(records)}\n`);
  for (const line of [...problems, ...suggestions]) say(line);
  if (status === 'complete')
    say(
      records.length > 0
        ? `${file} fits the ${isOffline ? 'stored pages' : 'site'}.`
        : `${file} found nothing, so its fields were not tried.`,
    );
}

export default command({
  usage: 'check <templates..>',
  summary: 'Validate templates; try them on the site or on stored pages; estimate a run',
  options: (yargs) =>
    yargs
      .positional('templates', TEMPLATES)
      .options({
        live: { type: 'boolean', describe: 'Run one query; show its records and what each locator matched' },
        offline: { type: 'boolean', conflicts: 'live', describe: "Read a sample of the last run's stored pages" },
        estimate: {
          type: 'boolean',
          conflicts: ['live', 'offline'],
          describe: 'Say from a few requests what a run will cost',
        },
        json: { type: 'boolean', implies: 'estimate', describe: 'Write each estimate as a line of JSON' },
        ...STATE_OPTIONS,
        ...VARS_OPTION,
        ...WINDOW_OPTIONS,
      })
      .example('$0 check forms/*.yaml', 'Find mistakes, with no request')
      .example('$0 check forms/site.yaml --live', 'See whether it still fits the site'),
  async act({ templates, live, offline, estimate, json, var: given, vars: varsFile, state, headed, slowMo }, signal) {
    let code = 0;
    function refuse(error: unknown, label?: string): [] {
      if (!(error instanceof UsageError)) throw error;
      say(label ? `${label} is not valid:\n${error.message}` : error.message);
      annotate('error', label ?? 'bad template', error.message);
      code = 2;
      return [];
    }
    const valid = [];
    for (const file of templates) {
      for (const { vars, label } of await variableSets(file, { vars: given, varsFile }).catch(refuse)) {
        try {
          for (const warning of await check(file, { vars })) say(`warning: ${warning}`);
          if (!live && !offline && !estimate) say(`${label} is valid.`);
          valid.push({ file, vars, label });
        } catch (error) {
          refuse(error, varsFile && label);
        }
      }
    }
    for (const { file, vars, label } of (live || offline) && code === 0 ? valid : []) {
      const trial = await (offline ? checkOffline : checkLive)(file, { vars, state, headed, slowMoMs: slowMo, signal });
      show(label, trial, offline);
      code ||= EXIT_CODES[trial.status];
      if (signal.aborted) break;
    }
    for (const { file, vars, label } of estimate && code === 0 ? valid : [])
      await showEstimate(file, label, { vars, state, headed, slowMoMs: slowMo, signal }, json);
    return code;
  },
});
