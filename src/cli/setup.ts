import { setup } from '../index.js';
import { command } from './command.js';
import { say } from './terminal.js';

export default command({
  usage: 'setup',
  summary: 'Install a browser, if there is none',
  options: (yargs) =>
    yargs
      .options({ headed: { type: 'boolean', describe: 'One that can open a window' } })
      .example('$0 setup', 'Once on each machine'),
  async act({ headed }) {
    say(`The browser is ${await setup({ headed, notice: say })}.`);
    return 0;
  },
});
