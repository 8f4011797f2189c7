import { reportAll } from '../index.js';
import { STATE_OPTIONS, TEMPLATE, VARS_OPTION, command, single } from './command.js';
import { concludeRows } from './ending.js';
import { say } from './terminal.js';

export default command({
  usage: 'report <template>',
  summary: 'Write an HTML page about the latest run',
  options: (yargs) =>
    yargs
      .positional('template', TEMPLATE)
      .options({
        out: single('The page to write; - is stdout [default: out/NAME.html]'),
        ...STATE_OPTIONS,
        ...VARS_OPTION,
      })
      .example('$0 report forms/site.yaml', 'The verdict, gaps, coverage, fields and changes'),
  async act({ template, out, state, var: vars, vars: varsFile }) {
    const rows = await reportAll(template, { out, state, vars, varsFile, stdout: process.stdout });
    return concludeRows(rows, (file) => {
      if (file !== '-') say(`Wrote ${file}`);
    });
  },
});
