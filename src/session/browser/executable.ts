import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { BrowserType } from 'playwright';
import { Halt } from '../../model/halt.js';
import { loadPackage } from '../../model/load-package.js';

const WINDOWED = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge'];
const INSTALLED = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
  'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
];

/** `import` would first scan Playwright's megabytes for exports. */
export function chromium(): BrowserType {
  return (loadPackage('playwright') as typeof import('playwright')).chromium;
}

/** Playwright starts a separate shell for headless work, and gives no path for it. It lies beside the full browser. */
function hasHeadlessShell(fullBrowser: string): boolean {
  const folder = fullBrowser.replace(/^(.*[\\/])chromium-(\d+)[\\/].*/, '$1chromium_headless_shell-$2');
  if (folder === fullBrowser || !existsSync(folder)) return false;
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).some((name) =>
    /headless[-_]shell(\.exe)?$/.test(name),
  );
}

/** `DEEPCRAWL_BROWSER`, else Playwright's own shell (which needs no path) or full Chromium, else one that the system has. */
export async function findBrowser(headed: boolean): Promise<{ executablePath?: string } | undefined> {
  const named = process.env.DEEPCRAWL_BROWSER;
  if (named && !existsSync(named))
    throw new Halt('failed', `DEEPCRAWL_BROWSER names ${named}, and there is no such file`);
  if (named) return { executablePath: named };
  const fullBrowser = chromium().executablePath();
  if (!headed && hasHeadlessShell(fullBrowser)) return {};
  if (existsSync(fullBrowser)) return { executablePath: fullBrowser };
  const folders = (process.env.PATH ?? '').split(delimiter);
  // The headless shell starts in half the time of the full browser.
  const names = headed ? WINDOWED : ['chromium-headless-shell', ...WINDOWED];
  const executablePath = [...names.flatMap((name) => folders.map((folder) => join(folder, name))), ...INSTALLED].find(
    existsSync,
  );
  return executablePath ? { executablePath } : undefined;
}
