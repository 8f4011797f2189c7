import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

test('a detail page whose data comes as a notice is asked for again', async ({ desk }) => {
  const script = `<script>fetch('/trades').then((reply) => reply.json())
    .then((trades) => (document.querySelector('dd').textContent = trades[location.pathname.slice(6)]))</script>`;
  const site = await startRegister(desk, {
    intercept({ path }) {
      if (path.startsWith('/firm/')) return `<dl><dt>Trade<dd>Pending</dl>${script}`;
      if (path !== '/trades') return undefined;
      if (site.asked('/trades').length === 4) return '<h1>Back soon</h1>';
      const trades = Object.fromEntries(site.firms.map(({ id, trade }) => [id, trade]));
      return { headers: { 'content-type': 'application/json' }, body: JSON.stringify(trades) };
    },
  });
  const { records, summary } = await desk.run(site.template({ pace: { concurrency: 1 } }), {
    args: ['--engine', 'browser'],
  });
  expect(summary.status).toBe('complete');
  expect(records).toEqual(site.records());
});
