import { MemoryHostLimits, type HostLimits } from '../gate/host-limits.js';
import type { HarvestSettings } from '../model/settings.js';
import { BrowserSession } from '../session/browser/browser-session.js';
import { environmentOf } from '../session/factory.js';
import { Secrets } from '../template/secrets.js';
import type { Template } from '../template/template.js';
import type { Environment } from '../template/variables.js';
import type { TaskContext } from './contract.js';
import { siteScopeOf } from './harvester.js';
import { Outbox } from './outbox.js';
import type { TaskScope } from './scope.js';

export interface OpenSite extends TaskScope {
  session: BrowserSession;
  close(): Promise<void>;
}

export interface SiteOptions extends Partial<HarvestSettings> {
  signal?: AbortSignal;
  env?: Environment;
  hostLimits?: HostLimits;
}

/** One browser session on a template's site, behind the gate, for work that belongs to no run: `init`, `inspect` and `login`. */
export async function openSite(template: Template, given: SiteOptions = {}): Promise<OpenSite> {
  const {
    signal = new AbortController().signal,
    env = process.env,
    hostLimits = new MemoryHostLimits(),
    ...chosen
  } = given;
  const settings: HarvestSettings = {
    engine: 'browser',
    filesDir: '',
    capture: false,
    headed: false,
    slowMoMs: 0,
    ...chosen,
  };
  const options = { secrets: new Secrets(template, env), settings, hostLimits };
  const site = siteScopeOf(options);
  const environment = environmentOf(options, site.gate);
  const close = async (): Promise<void> => {
    await Promise.all([environment.chromium.close(), site.gate.close()]);
  };
  const route = await site.gate.routes.next().catch(async (error: unknown) => {
    await close();
    throw error;
  });
  const session = new BrowserSession(environment, route);
  session.begin(signal);
  const context: TaskContext = { signal, held: async () => new Map(), deliver: async () => undefined };
  return { ...site, session, route, context, outbox: new Outbox(context), close };
}
