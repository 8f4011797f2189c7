import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'test',
  fullyParallel: true,
  workers: 2,
  timeout: 120_000,
  forbidOnly: Boolean(process.env.CI),
  reporter: process.env.CI ? 'dot' : 'list',
  projects: process.env.MAKE_STATES
    ? [{ name: 'make states', testMatch: 'states/make.ts' }]
    : [
        // These import the source, and need no build, browser or server.
        { name: 'unit', testMatch: '*.test.ts' },
        { name: 'product', testMatch: '*.spec.ts' },
      ],
});
