import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

test('a select that opens with a real option is not taken for a site that stops counting', async ({ desk }) => {
  const intercept = ({ path }, usual) => (path === '/' ? usual.replace('<option value="">Choose', '') : undefined);
  const site = await startRegister(desk, { each: 50, pageSize: 25, intercept });
  for (const engine of ['auto', 'http']) {
    const { summary, stderr } = await desk.run(site.template({ detail: [] }), { args: ['--engine', engine] });
    expect(summary, stderr).toMatchObject({ status: 'complete', records: 100 });
  }
});
