import { EXIT_CODES, exportAll } from '../index.js';
import { STATE_OPTIONS, TEMPLATE, VARS_OPTION, command, repeatable, single } from './command.js';
import { concludeRows } from './ending.js';
import { say } from './terminal.js';

export default command({
  usage: 'export <template>',
  summary: 'Write records, changes or the ledger from the store',
  options: (yargs) =>
    yargs
      .positional('template', TEMPLATE)
      .options({
        out: { ...repeatable('Output; repeatable; - is stdout'), demandOption: true },
        all: {
          type: 'boolean',
          conflicts: ['changes', 'queries'],
          describe: 'Every record ever seen, with firstSeen, lastSeen and removedAt',
        },
        changes: {
          type: 'boolean',
          conflicts: 'queries',
          describe: 'What the last good run added, changed and removed',
        },
        since: single('With --changes: of all good runs since a date, a time, or a length such as 7d'),
        queries: { type: 'boolean', describe: 'The ledger: each query and how it ended' },
        unfinished: {
          type: 'boolean',
          conflicts: ['all', 'changes', 'queries'],
          describe: 'What the unfinished run holds so far',
        },
        ...STATE_OPTIONS,
        ...VARS_OPTION,
      })
      .example('$0 export forms/site.yaml --out permits.xlsx', "The last run's records")
      .example('$0 export forms/site.yaml --changes --out -', 'What is new, on stdout')
      .example('$0 export forms/site.yaml --changes --since 7d --out week.csv', "A week's changes"),
  async act({ template, out, since, state, var: vars, vars: varsFile, ...flags }) {
    const what = (['all', 'changes', 'queries', 'unfinished'] as const).find((name) => flags[name]);
    const rows = await exportAll(template, { out, what, since, state, vars, varsFile, stdout: process.stdout });
    return concludeRows(rows, (summary, label) => {
      if (!what && summary && EXIT_CODES[summary.status] > 0)
        say(`warning: the records of ${label} are from a run that ended as ${summary.status}.`);
    });
  },
});
