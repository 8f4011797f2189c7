import { work } from '../index.js';
import { command, repeatable, single, wholeNumber } from './command.js';
import { say } from './terminal.js';

export default command({
  usage: 'worker',
  summary: 'Serve a shared queue, until stopped',
  options: (yargs) =>
    yargs
      .options({
        queue: { ...single('redis://... that coordinators post to'), demandOption: true },
        secret: repeatable('NAME@HOST: lets templates for HOST use ${env.NAME}; repeatable'),
        templates: {
          ...single('How many templates to serve at once [default: 8]'),
          coerce: wholeNumber('templates', 1),
        },
      })
      .example('$0 worker --queue redis://localhost:6379', 'Harvest for any `run --queue` on that Redis'),
  async act({ queue, secret, templates }, signal) {
    await work({ queue, secrets: secret, templates, signal, notice: say });
    return 0;
  },
});
