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
