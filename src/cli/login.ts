import { login } from '../index.js';
import { STATE_OPTIONS, TEMPLATE, command } from './command.js';
import { say } from './terminal.js';

export default command({
  usage: 'login <template>',
  summary: 'Open a window to sign in; later runs reuse the sign-in',
  options: (yargs) =>
    yargs
      .positional('template', TEMPLATE)
      .options(STATE_OPTIONS)
      .example('$0 login forms/court.yaml', 'For a site with a second factor'),
  async act({ template, state, var: vars }, signal) {
    say(`Signed in. Saved in ${await login(template, { state, vars, signal, notice: say })}, which only you can read.`);
    return 0;
  },
});
