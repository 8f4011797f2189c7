import { merge } from '../index.js';
import { STATE_OPTIONS, TEMPLATE, command } from './command.js';
import { conclude } from './ending.js';
import { OUTPUT_OPTIONS } from './run.js';

export default command({
  usage: 'merge <template> <states..>',
  summary: 'Join the states of shards into one run',
  options: (yargs) =>
    yargs
      .positional('template', TEMPLATE)
      .positional('states', {
        type: 'string',
        array: true,
        demandOption: true,
        describe: 'The --state folder of each shard',
      })
      .options({ ...OUTPUT_OPTIONS, ...STATE_OPTIONS })
      .example('$0 merge forms/site.yaml shard-* --out all.csv', 'After `run --shard I/N --state shard-I`'),
  async act({ template, states, out, changes, state, accept, var: vars, summary }) {
    return conclude(
      [await merge(template, states, { out, changes, state, accept, vars, stdout: process.stdout })],
      summary,
    );
  },
});
