import { pathToFileURL } from 'node:url';
import { chromium } from '@playwright/test';
import { findBrowser } from '../../src/session/browser/executable.js';
import { test as base } from '../support/harness.js';

/** `view(file)` opens a page of the desk in a real browser. `page.requested` lists what it asked for besides itself. */
export const test = base.extend({
  viewer: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const browser = await chromium.launch(await findBrowser(false));
      await use(browser);
      await browser.close();
    },
    { scope: 'worker' },
  ],
  view: async ({ viewer, desk }, use) => {
    const context = await viewer.newContext();
    await use(async (file) => {
      const page = Object.assign(await context.newPage(), { requested: [] });
      const url = pathToFileURL(desk.path(file)).href;
      page.on('request', (request) => request.url() === url || page.requested.push(request.url()));
      await page.goto(url);
      return page;
    });
    await context.close();
  },
});
