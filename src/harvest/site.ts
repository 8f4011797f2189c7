import { MemoryHostLimits } from '../gate/host-limits.js';
import { BrowserSession } from '../session/browser/browser-session.js';
import type { SessionEnvironment } from '../session/environment.js';
import { Secrets } from '../template/secrets.js';
import type { Template } from '../template/template.js';
import type { Environment } from '../template/variables.js';
import type { HarvestSettings } from './contract.js';
import { environmentOf } from './harvester.js';

export interface OpenSite {
  /** `open(url)` gives a view; `hands` sets controls, submits and clicks. */
  session: BrowserSession;
  environment: SessionEnvironment;
  close(): Promise<void>;
}

export interface SiteOptions extends Partial<HarvestSettings> {
  signal?: AbortSignal;
  env?: Environment;
}

/** One browser session on a template's site, behind the gate, for work that is no task: `init`, `inspect` and `login`. */
export async function openSite(
  template: Template,
  { signal, env = process.env, ...given }: SiteOptions = {},
): Promise<OpenSite> {
  const settings: HarvestSettings = {
    engine: 'browser',
    filesDir: '',
    capture: false,
    headed: false,
    slowMoMs: 0,
    ...given,
  };
  const environment = environmentOf({
    secrets: new Secrets(template, env),
    settings,
    hostLimits: new MemoryHostLimits(),
  });
  const { gate, chromium } = environment;
  const close = async (): Promise<void> => {
    await Promise.all([chromium.close(), gate.close()]);
  };
  const route = await gate.routes.next().catch(async (error: unknown) => {
    await close();
    throw error;
  });
  const session = new BrowserSession(environment, route);
  if (signal) session.begin(signal);
  return { session, environment, close };
}
