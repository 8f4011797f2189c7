import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openSite } from '../harvest/site.js';
import { Halt, UsageError } from '../model/halt.js';
import type { Snapshot } from '../model/snapshot.js';
import { isSignedIn } from '../read/signs.js';
import { stateFolder } from '../store/scope.js';
import { loadTemplate } from '../template/load.js';
import type { Template } from '../template/template.js';
import { SIGN_IN_FILE } from '../run/execute.js';
import type { StateOptions, TemplateInput } from '../run/options.js';

export interface LoginOptions extends StateOptions {
  signal?: AbortSignal;
  notice?: (message: string) => void;
}

/** Opens a window for a person to sign in, and saves that sign-in for later runs. Gives the file, which only its owner can read. */
export async function login(input: TemplateInput, options: LoginOptions): Promise<string> {
  const sealed = await loadTemplate(input, options);
  if (!sealed.login)
    throw new UsageError(
      `${sealed.file ?? sealed.name}  the template needs \`login\`, with its \`url\` and its \`signedIn\` sign`,
    );
  const { url, signedIn } = sealed.login;
  options.notice?.(`Sign in in the window. It closes once ${signedIn} is on the page.`);
  return (await signInByHand(sealed, url, (page, opened) => isSignedIn(page, opened.login!), options)).file;
}

/** Shows `url` in a window until `isDone`, and saves the sign-in in the template's state folder. */
export async function signInByHand(
  sealed: Template,
  url: string,
  isDone: (page: Snapshot, opened: Template) => boolean,
  options: LoginOptions,
): Promise<{ file: string; page: Snapshot }> {
  // A person, and not the crawler, is at work here, and may pass through a sign-in service that robots.txt closes to crawlers.
  const template = {
    ...sealed,
    login: sealed.login && { ...sealed.login, fields: [] },
    robots: 'ignore' as const,
    pace: { ...sealed.pace, intervalMs: 0 },
  };
  const site = await openSite(template, { ...options, headed: true });
  try {
    const { session } = site;
    const tab = session.mainTab;
    const sign = sealed.login ? `\`signedIn\` (${sealed.login.signedIn})` : 'a way to sign out';
    let page = await tab.goto(new URL(site.template.login?.url ?? url, site.template.start[0]).href);
    while (!isDone(page.dom, site.template)) {
      options.signal?.throwIfAborted();
      if (!tab.browserPage)
        throw new Halt('blocked', `the window was closed before ${sign} showed, so nothing was saved`);
      page = await tab.act('waiting for a person', {}, () => sleep(500)).catch(() => page);
    }
    const folder = stateFolder(template, options.state);
    const path = join(folder, SIGN_IN_FILE);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await writeFile(join(folder, '.gitignore'), '*\n');
    await rm(path, { force: true });
    await writeFile(
      path,
      JSON.stringify(await (await session.context.browserContext).storageState({ indexedDB: true })),
      { mode: 0o600 },
    );
    return { file: path, page: page.dom };
  } finally {
    await site.close();
  }
}
