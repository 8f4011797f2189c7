import { mkdirSync, readdirSync } from 'node:fs';
import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

test('the raw trace of a killed run does not stay in the temporary folder', async ({ desk }) => {
  const site = await startRegister(desk, { intercept: ({ path }) => (path === '/list' ? false : undefined) });
  mkdirSync(desk.path('tmp'));
  const traces = () => readdirSync(desk.path('tmp'), { recursive: true }).filter((name) => name.endsWith('.trace'));
  const { child } = desk.startRun(site.template(), { args: ['--trace'], env: { TMPDIR: desk.path('tmp') } });
  await expect.poll(() => site.asked('/list').length, { timeout: 60_000 }).toBeGreaterThan(0);
  await expect.poll(traces).not.toEqual([]);
  child.kill('SIGKILL');
  await expect(() => expect(traces()).toEqual([])).toPass({ timeout: 30_000 });
});

test('an echo of a secret is redacted before its message is cut, and an ordinary word is a gap', async ({ desk }) => {
  const KEY = 'heron4417plover9023curlew5561';
  const rows = [
    `<td>1<td>${'x'.repeat(190)} ${KEY.toUpperCase()} ${'y'.repeat(5000)}<td>`,
    '<td>2<td>5<td>County clerk',
    `<td>3<td>5<td>/get?key=${KEY}`,
  ];
  const site = await desk.site(({ path }) => (path === '/' ? `<table><tr>${rows.join('<tr>')}</table>` : undefined));
  const fields = { id: 'td:first-child', fee: { select: 'td:nth-child(2)', type: 'number' }, holder: 'td:last-child' };
  const headers = { 'X-Key': '${env.KEY}', 'X-User': '${env.SITE_USER}' };
  const template = { start: site.url, results: { rows: 'tr', key: 'id', fields }, pages: 'none', headers };
  const { summary } = await desk.run(template, { env: { KEY, SITE_USER: 'clerk' } });
  expect(summary.gaps.map(({ reason }) => reason)).toEqual([
    expect.stringMatching(/^record "1": fee: "x{190} \[secret\] \.\.\." is not a number/),
    expect.stringMatching(/^record "2": holder: .*env\.SITE_USER.*--var/),
  ]);
});

test('the screenshot of a failure is the same whatever the secret', async ({ desk }) => {
  const pictures = [];
  for (const KEY of ['Heron4417', 'Plover902']) {
    const body = `<style>* { display: block; width: 300px } style, head { display: none }</style><h1>Out of order</h1>
      <select><option>${KEY}</select><input placeholder="${KEY}"><p><mark>${KEY.slice(0, 4)}</mark>${KEY.slice(4)}</p>`;
    const site = await desk.site(({ path }) => (path === '/' ? body : undefined));
    const results = { rows: 'li', fields: { id: 'a' } };
    const template = {
      start: site.url,
      results,
      headers: { Key: '${env.KEY}' },
      pace: { rate: 'unlimited', retries: 0 },
    };
    await desk.run(template, { env: { KEY }, args: ['--state', `s${pictures.length}`] });
    pictures.push(desk.read(`s${pictures.length}/site/failures/0001/screenshot.png`));
  }
  expect([pictures[0]?.slice(1, 4), pictures[0] === pictures[1]]).toEqual(['PNG', true]);
});
