import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from '../support/harness.js';

// The ticker is nearly always running, so a click reaches the page straight after one of its ticks.
const PAGE = `<form><label>Number <input name="n"></label><button>Search</button></form><ul></ul>
  <script>
    setInterval(() => { for (const until = performance.now() + 5; performance.now() < until; ); }, 1);
    document.forms[0].onsubmit = async (event) => {
      event.preventDefault();
      const reply = await fetch('/find?n=' + document.forms[0].n.value);
      document.querySelector('ul').innerHTML = '<li>' + (await reply.json())[0].n;
    };
  </script>`;

test("what a click sets off is not taken for the page's background work", async ({ desk }) => {
  const site = await desk.site(({ path, query }) => {
    if (path === '/find') return delay(100, { json: [{ n: query.n }] });
    return path === '/' ? PAGE : undefined;
  });
  const numbers = ['1', '2', '3', '4', '5'];
  const { records, stderr } = await desk.run(
    {
      start: site.url,
      form: { fields: { Number: numbers } },
      results: { response: '/find', rows: '$[*]', fields: { asked: { input: 'Number' }, shown: '$.n' } },
      pages: 'none',
      pace: { rate: 'unlimited', concurrency: 1, retries: 0, timeout: '20s' },
    },
    { args: ['--engine', 'browser'] },
  );
  expect(records, stderr).toEqual(numbers.map((asked) => ({ asked, shown: asked })));
  expect(site.asked('/find')).toHaveLength(numbers.length);
});
