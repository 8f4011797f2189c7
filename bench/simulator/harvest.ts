import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import Sqlite from 'better-sqlite3';
import { MemoryHostLimits } from '../../src/gate/host-limits.js';
import type { TaskContext } from '../../src/harvest/contract.js';
import { Harvester } from '../../src/harvest/harvester.js';
import type { Fields } from '../../src/model/record.js';
import type { Summary } from '../../src/model/summary.js';
import type { Task } from '../../src/model/task.js';
import { Carrier } from '../../src/run/carrier.js';
import { Coordinator } from '../../src/run/coordinator.js';
import { finish } from '../../src/run/finish.js';
import { prepare, type Prepared } from '../../src/run/prepare.js';
import { resumeOrBegin } from '../../src/run/run-state.js';
import { MIGRATIONS } from '../../src/store/schema.js';
import { Secrets } from '../../src/template/secrets.js';
import type { WrittenTemplate } from '../../src/template/written.js';
import { SimulatedSession } from './session.js';
import type { SimulatedSite } from './site.js';

export interface Harvest {
  summary: Summary;
  /** A `file` field holds the file's content. */
  records: Fields[];
}

const EMPTY_STATE = new Sqlite(':memory:').exec(MIGRATIONS.join(';')).serialize();
const SILENT = { progress: (): void => undefined, notice: (): void => undefined };

function harvesterFor(site: SimulatedSite, { template, filesDir }: Prepared): Harvester {
  let sessions = 0;
  const defersRecords = template.pace.concurrency > 1;
  class TellingHarvester extends Harvester {
    override harvest(task: Task, context: TaskContext): ReturnType<Harvester['harvest']> {
      if (task.kind === 'query') site.isBeingAudited = task.isAudit === true;
      return super.harvest(task, context);
    }
  }
  return new TellingHarvester({
    secrets: new Secrets(template, {}),
    settings: { engine: 'browser', filesDir, capture: false, headed: false, slowMoMs: 0, defersRecords },
    hostLimits: new MemoryHostLimits(),
    sessions: {
      open: () => new SimulatedSession(site, ++sessions),
      shortCuts: () => ({}),
      close: async () => undefined,
    },
    backOff: async () => undefined,
  });
}

/** Runs a template with the real planner, coordinator, harvester, checks and store. Only the sessions are simulated. */
export async function harvest(template: object, site: SimulatedSite): Promise<Harvest> {
  const stdout = new PassThrough();
  const output = text(stdout);
  const options = { out: ['-'], stdout };
  const filesDir = mkdtempSync(join(tmpdir(), 'deepcrawl-simulated-'));
  const prepared = { ...(await prepare(template as WrittenTemplate, options)), filesDir };
  const db = new Sqlite(EMPTY_STATE);
  const harvester = harvesterFor(site, prepared);
  try {
    const state = await resumeOrBegin(db, prepared, options, SILENT.notice);
    const parts = { prepared, options, observer: SILENT };
    const stop = await new Coordinator({
      ...parts,
      state,
      runner: harvester,
      carrier: new Carrier(state, prepared),
    }).work();
    const result = { stop, account: state.source.account(), shortCuts: {}, isResumed: false };
    const summary = await finish(state, prepared, options, result);
    stdout.end();
    const lines = (await output).split('\n').filter(Boolean);
    const records = lines.map((line) => JSON.parse(line) as Fields);
    for (const record of records)
      if (typeof record.file === 'string') record.file = readFileSync(join(filesDir, basename(record.file)), 'utf8');
    return { summary, records };
  } finally {
    await harvester.close();
    db.close();
    rmSync(filesDir, { recursive: true });
  }
}
