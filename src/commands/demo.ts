import { mkdtemp, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { serve } from '../../fixtures/demo/server.js';
import { allPortals } from '../../fixtures/portals.js';
import { Halt, messageOf } from '../model/halt.js';
import type { Fields } from '../model/record.js';
import type { Summary } from '../model/summary.js';
import type { Observer } from '../run/options.js';
import { Run } from '../run/run.js';

/** The port that the templates in `forms/` name. */
const TEMPLATES_PORT = 4280;
const TEMPLATE = join(dirname(createRequire(import.meta.url).resolve('deepcrawl/package.json')), 'forms/site.yaml');

export interface DemoSite {
  url: string;
  /** The path of the template that harvests it. */
  template: string;
  /** Whether the site is where the template says, so that it needs no `--var site=...`. */
  isAtDefault: boolean;
  close(): void;
}

export interface Demo {
  summary: Summary;
  /** In the order of their keys. */
  records: Fields[];
  template: string;
}

export async function serveDemo(port = TEMPLATES_PORT): Promise<DemoSite> {
  const site = await serve(allPortals(), port).catch((error: NodeJS.ErrnoException) => {
    const why = error.code === 'EADDRINUSE' ? 'is in use, perhaps by another demo' : `is refused (${messageOf(error)})`;
    throw new Halt('failed', `port ${port} ${why}. Choose another with --port.`);
  });
  return { ...site, template: TEMPLATE, isAtDefault: port === TEMPLATES_PORT };
}

/** Starts the demo site on a free port and harvests it. It leaves nothing behind. */
export async function demo(observer?: Observer, signal?: AbortSignal): Promise<Demo> {
  const state = await mkdtemp(join(tmpdir(), 'deepcrawl-demo-'));
  const site = await serveDemo(0);
  try {
    observer?.notice(`Harvesting a permit register at ${site.url}, which shows only the first hits of a search.`);
    const run = new Run(TEMPLATE, { vars: { site: site.url, rate: 'unlimited' }, state, out: [], signal });
    run.on('progress', (progress) => observer?.progress(progress)).on('notice', (message) => observer?.notice(message));
    const records: Fields[] = [];
    for await (const record of run) records.push(record);
    records.sort((a, b) => (a.permit! < b.permit! ? -1 : 1));
    return { summary: await run, records, template: TEMPLATE };
  } finally {
    site.close();
    await rm(state, { recursive: true, force: true });
  }
}
