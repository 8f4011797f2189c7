import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Origin } from '../store/gathered-row.js';
import type { Evidence } from '../model/finding.js';
import type { ProxyTally, Traffic } from '../model/summary.js';
import type { Task } from '../model/task.js';
import { fieldsOf, type Template } from '../template/template.js';

/** Gives each task its place in the template's order, so that the records do not depend on which task ends first. */
export function originsOf(template: Template, reading: string | null): (task: Task) => Origin {
  const inputs = Object.entries(fieldsOf(template)).flatMap(([name, { source }]) =>
    source.kind === 'input' ? name : [],
  );
  const places = new Map(
    template.form?.fields.map(({ name, domain }) => [
      name,
      new Map(domain.kind === 'list' ? domain.inputs.map((input, at) => [String(input), at]) : []),
    ]),
  );
  const placed = (at: number | undefined, text: string): string =>
    at === undefined ? text : String(at).padStart(6, '0');
  return (task) => {
    if ('url' in task) return { task: task.id, rank: template.results ? task.url : '', inputs, reading };
    const parts = task.settings.map(([name, input]) => placed(places.get(name)?.get(String(input)), String(input)));
    const query = task.kind === 'record' ? task.parent : task.id;
    return { task: query, rank: [template.start.indexOf(task.start), ...parts].join('\t'), inputs, reading };
  };
}

/** Saves a failure beside the state's file, in the next numbered folder, and gives that. */
export function saveEvidence(
  stateFile: string,
  { url, html, screenshotBase64, steps }: Evidence,
  reason: string,
): string {
  const failures = join(dirname(stateFile), 'failures');
  mkdirSync(failures, { recursive: true });
  const last = readdirSync(failures).reduce((most, name) => Math.max(most, Number(name) || 0), 0);
  const folder = join(failures, String(last + 1).padStart(4, '0'));
  mkdirSync(folder);
  writeFileSync(join(folder, 'steps.txt'), [...steps, '', `At ${url}:`, reason, ''].join('\n'));
  // A stranger's page, opened from the disk, must neither run nor fetch anything.
  const inert = `<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`;
  if (html) writeFileSync(join(folder, 'page.html'), inert + html);
  if (screenshotBase64) writeFileSync(join(folder, 'screenshot.png'), Buffer.from(screenshotBase64, 'base64'));
  return folder;
}

export function addTraffic(a: Traffic, b: Traffic): Traffic {
  const proxies = new Map<string, ProxyTally>();
  for (const { proxy, requests, failures } of [...a.proxies, ...b.proxies]) {
    const sum = proxies.get(proxy) ?? { requests: 0, failures: 0 };
    proxies.set(proxy, { proxy, requests: sum.requests + requests, failures: sum.failures + failures });
  }
  return { requests: a.requests + b.requests, proxies: [...proxies.values()] };
}
