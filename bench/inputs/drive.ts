// Runs TEMPLATE through the real planner, coordinator and store, with no site: each query is answered at once with one
// record. It stops after QUERIES, as at Ctrl-C, and writes its summary to SUMMARY.
import { writeFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { limitGarbage } from '../../src/cli/heap.js';
import { MemoryHostLimits } from '../../src/gate/host-limits.js';
import type { TaskRunner } from '../../src/harvest/contract.js';
import { recordKey } from '../../src/model/record.js';
import { execute } from '../../src/run/execute.js';
import { prepare } from '../../src/run/prepare.js';

// As the command line does.
limitGarbage();

const [template, queries, summaryFile] = process.argv.slice(2) as [string, string, string];
const stop = new AbortController();
let answered = 0;
const runner: TaskRunner = {
  capacity: 4,
  async harvest(task, context) {
    // A real answer takes at least a turn of the event loop.
    await setImmediate();
    if (++answered > Number(queries)) stop.abort();
    context.signal.throwIfAborted();
    const isAudit = task.kind === 'query' && task.isAudit;
    const fields = { id: 'settings' in task ? String(task.settings[0]?.[1]) : '', owner: 'Firm' };
    if (!isAudit) await context.deliver({ records: [{ key: recordKey(fields, ['id']), fields }] });
    const total = { count: 1, precision: 'exact' } as const;
    return {
      kind: 'query',
      end: 'whole',
      total,
      rows: 1,
      pages: 1,
      pagedToEnd: true,
      seen: [],
      distinct: 1,
      signature: fields.id,
    };
  },
  takeTraffic: () => ({ requests: 0, proxies: [] }),
  shortCuts: () => ({}),
  close: async () => undefined,
};

const options = { signal: stop.signal };
const silent = { progress: (): void => undefined, notice: (): void => undefined };
const shared = { hostLimits: new MemoryHostLimits(), askedHosts: new Set<string>() };
const summary = await execute(await prepare(template, {}), async () => runner, options, silent, shared);
writeFileSync(summaryFile, JSON.stringify(summary));
