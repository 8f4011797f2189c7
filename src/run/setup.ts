import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Halt } from '../model/halt.js';
import { findBrowser } from '../session/browser/executable.js';

export interface SetupOptions {
  /** Asks for a browser that can open a window. */
  headed?: boolean;
  notice?: (message: string) => void;
}

/** Makes sure that there is a browser: one that is there already, else Playwright's download, else Debian's package. */
export async function setup({ headed = false, notice }: SetupOptions): Promise<string> {
  const playwright = join(dirname(createRequire(import.meta.url).resolve('playwright/package.json')), 'cli.js');
  const isRoot = process.getuid?.() === 0;
  const apt = [...(isRoot ? [] : ['sudo']), 'apt-get'];
  const ways: [string, string[][]][] = [
    [
      "Downloading Playwright's Chromium.",
      [[process.execPath, playwright, 'install', ...(isRoot ? ['--with-deps'] : []), 'chromium']],
    ],
    [
      "That is out of reach. Installing Debian's package.",
      [
        [...apt, 'update'],
        [...apt, 'install', '-y', headed ? 'chromium' : 'chromium-headless-shell'],
      ],
    ],
  ];
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive', PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT: '15000' };
  let said = '';
  for (let found = await findBrowser(headed); ; found = await findBrowser(headed)) {
    if (found) return found.executablePath ?? "Playwright's Chromium";
    const [message, commands] = ways.shift() ?? [];
    if (!commands)
      throw new Halt(
        'failed',
        `no browser could be installed. Install Chromium or Chrome, or name one in DEEPCRAWL_BROWSER.\n${said}`,
      );
    notice?.(message!);
    for (const [command, ...args] of commands) {
      const { stderr, error } = spawnSync(command!, args, { env, encoding: 'utf8', maxBuffer: 2 ** 26 });
      said = (error?.message ?? stderr).trim().split('\n').slice(-3).join('\n');
    }
  }
}
