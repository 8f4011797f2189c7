import { report } from '../index.js';
import { STATE_OPTIONS, TEMPLATE, command, single } from './command.js';
import { say } from './terminal.js';

export default command({
  usage: 'report <template>',
  summary: 'Write an HTML page about the latest run',
  options: (yargs) =>
    yargs
      .positional('template', TEMPLATE)
      .options({ out: single('The page to write; - is stdout [default: out/NAME.html]'), ...STATE_OPTIONS })
      .example('$0 report forms/site.yaml', 'The verdict, gaps, coverage, fields and changes'),
  async act({ template, out, state, var: vars }) {
    const file = await report(template, { out, state, vars, stdout: process.stdout });
    if (file !== '-') say(`Wrote ${file}`);
    return 0;
  },
});
