import { execFileSync } from 'node:child_process';
import { expect, test } from '../support/harness.js';

test("setup names the one of Playwright's two browsers that a run will start", async ({ desk }) => {
  const env = { PLAYWRIGHT_BROWSERS_PATH: desk.path('browsers'), DEEPCRAWL_BROWSER: undefined };
  const pathOf = (name) =>
    execFileSync(
      process.execPath,
      ['-p', `require('playwright-core/lib/coreBundle').registry.registry.findExecutable('${name}').executablePath()`],
      { env: { ...process.env, ...env }, encoding: 'utf8' },
    ).trim();
  const install = (name) => desk.write(pathOf(name).slice(desk.dir.length), '');
  const found = async (...args) => (await desk.cli(['setup', ...args], { env })).stderr;
  install('chromium');
  expect(await found()).toContain(pathOf('chromium'));
  install('chromium-headless-shell');
  expect(await found()).toContain("Playwright's headless Chromium");
  expect(await found('--headed')).toContain(pathOf('chromium'));
});
