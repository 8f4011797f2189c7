import type { ReadContext } from '../read/fields.js';
import type { Gate } from '../gate/gate.js';
import type { Route } from '../gate/routes.js';
import type { Batch, Capture } from '../model/finding.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Setting } from '../model/task.js';
import type { Session, View } from '../session/session.js';
import type { Hooks } from '../template/hooks.js';
import type { Secrets } from '../template/secrets.js';
import type { Template } from '../template/template.js';
import type { HarvestSettings, TaskContext } from './contract.js';
import type { Doubts } from './doubts.js';

/** All that one task works with. */
export interface Job {
  /** With its secrets in place. */
  template: Template;
  secrets: Secrets;
  hooks: Hooks | undefined;
  settings: HarvestSettings;
  gate: Gate;
  route: Route;
  session: Session;
  doubts: Doubts;
  context: TaskContext;
  /** What goes out with the next records. */
  pending: Required<Omit<Batch, 'records'>>;
  /** Sees each page that is read: the results as 0, and each detail from 1. */
  onPage?: (level: number, view: View) => void;
}

export function readContext({ template, hooks }: Job, page: Snapshot, settings: Setting[] = []): ReadContext {
  return { page, settings, hooks, locale: template.locale, timezone: template.timezone };
}

/** Notes a page that was read, for the WARC file. Cookies and posted forms are left out, as they may be secrets. */
export function notePage(job: Job, level: number, view: View): void {
  job.onPage?.(level, view);
  if (!job.settings.capture) return;
  for (const { request, status, headers, body } of view.exchanges) {
    if (!status || !headers || status === 304 || (!body && !headers.location)) continue;
    const kept = Object.entries(headers).filter(
      ([name]) => !/^(set-cookie2?|content-(encoding|length)|transfer-encoding)$/.test(name),
    );
    const capture: Capture = job.secrets.redact({
      url: request.url,
      method: request.method,
      status,
      headers: Object.fromEntries(kept.map(([name, value]) => [name, [value ?? ''].flat().join(', ')])),
      bodyBase64: '',
      at: new Date().toISOString(),
    });
    job.pending.captures.push({
      ...capture,
      bodyBase64: job.secrets.redactBytes(body ?? Buffer.alloc(0)).toString('base64'),
    });
  }
}

export async function deliver({ context, pending, secrets }: Job, records: Batch['records'] = []): Promise<void> {
  const [warnings, skipped, captures] = [
    pending.warnings.splice(0),
    pending.skipped.splice(0),
    pending.captures.splice(0),
  ];
  if (records.length + warnings.length + skipped.length + captures.length === 0) return;
  await context.deliver({ records, captures, ...secrets.redact({ warnings: [...new Set(warnings)], skipped }) });
}
