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

/** Runs commands in turn, and gives the last words of the first that fails. */
function runEach(commands: string[][]): string | undefined {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  for (const [program, ...args] of commands) {
    const { status, stderr, error } = spawnSync(program!, args, { env, encoding: 'utf8', maxBuffer: 2 ** 26 });
    if (status !== 0) return (error?.message ?? stderr).trim().split('\n').slice(-3).join('\n');
  }
  return undefined;
}

/** Makes sure that there is a browser: one that is there already, else Playwright's download, else Debian's package. */
export async function setup({ headed = false, notice }: SetupOptions): Promise<string> {
  const isRoot = process.getuid?.() === 0;
  const playwright = [
    process.execPath,
    join(dirname(createRequire(import.meta.url).resolve('playwright/package.json')), 'cli.js'),
  ];
  const apt = [...(isRoot ? [] : ['sudo']), 'apt-get'];
  let failure: string | undefined;
  if (!(await findBrowser(headed))) {
    notice?.("Downloading Playwright's Chromium.");
    failure = runEach([
      [...playwright, 'install', 'chromium'],
      ...(isRoot ? [[...playwright, 'install-deps', 'chromium']] : []),
    ]);
  }
  if (!(await findBrowser(headed))) {
    notice?.("That is out of reach. Installing Debian's package.");
    failure = runEach([
      [...apt, 'update'],
      [...apt, 'install', '-y', 'chromium-headless-shell', ...(headed ? ['chromium'] : [])],
    ]);
  }
  const found = await findBrowser(headed);
  if (found) return found.executablePath ?? "Playwright's headless Chromium";
  throw new Halt(
    'failed',
    `no browser could be installed. Install Chromium or Chrome, or name one in DEEPCRAWL_BROWSER.\n${failure}`,
  );
}
