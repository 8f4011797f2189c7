// Keeps a register current night after night, and kills its runs at random moments. Every night must give what a clean
// run gives: the same records and files, and each change once. `npm run bench kills` makes 1,000 kills; KILLS sets another number.
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { SCRATCH, harvest, read, runArgs, startMeasured } from './whole/process.js';
import { mirrored, startSite } from './whole/site.js';

const KILLS = Number(process.env.KILLS ?? 1000);
const REVISES_ONE_IN = 5;
/** The other processes start no browser, which makes them several times quicker. */
const SHARE_IN_BROWSER = 0.1;
const NIGHTS_OF_A_STATE = 4;

const site = await startSite({ offices: 3, each: 20, pageSize: 8, latencyMs: 10, revisesOneIn: REVISES_ONE_IN });
const CERTIFICATE = { certificate: { select: 'main a', download: true } };
/** The template is edited back and forth, also while a run is unfinished. */
const TEMPLATES = [{ label: 'Street' }, { label: 'Street', regex: '\\d+' }].map((street) =>
  mirrored(site.template({ concurrency: 2 }), { ...CERTIFICATE, street }),
);
const WITHOUT_BROWSER = ['--engine', 'http'];
const tally = {
  kills: 0,
  'runs finished': 0,
  'outputs that differ from a clean run': 0,
  'histories that are wrong': 0,
};

/** An output, with each file's bytes in place of its path. */
const contentOf = (name: string): string =>
  read(`${name}.jsonl`).replace(/(?<="certificate":")[^"]+/g, (path) => read(path));

/** For each kind of run, the time within which it is killed. It follows the run's length, so that a kill may hit any moment. */
const windowsMs = new Map<string, number>();

/** Runs until a process ends by itself, and gives the template that it had. */
async function runThroughKills(name: string, night: number, args: string[]): Promise<number> {
  for (;;) {
    const which = Math.floor(Math.random() * TEMPLATES.length);
    const isInBrowser = args.length === 0 && Math.random() < SHARE_IN_BROWSER;
    const all = isInBrowser ? [] : [...WITHOUT_BROWSER, ...args];
    const kind = `${night === 0} ${all.join()}`;
    const windowMs = windowsMs.get(kind) ?? 2000;
    const { child, done } = startMeasured(runArgs(name, TEMPLATES[which]!, all));
    // The first half of a short run is only Node's start.
    const afterMs = windowMs * (0.4 + 0.6 * Math.random());
    const timer = tally.kills < KILLS ? setTimeout(() => child.kill('SIGKILL'), afterMs) : undefined;
    const { code } = await done;
    clearTimeout(timer);
    windowsMs.set(kind, windowMs * (code === null ? 1.05 : 0.8));
    if (code === 0) return which;
    if (code !== null) throw new Error(`exit ${code}: ${read(`${name}.json`)}`);
    tally.kills++;
  }
}

function countChanges(name: string): string {
  const db = new Sqlite(join(SCRATCH, '.deepcrawl', name, 'state.sqlite'), { readonly: true });
  const sql = "SELECT change, count(*) FROM changes JOIN runs ON id = run AND state = 'good' GROUP BY 1 ORDER BY 1";
  const counts = db.prepare(sql).raw().all();
  db.close();
  return counts.join(' ');
}

/** For each night, what each template gives with no kill and no earlier run. */
const expected: string[][] = [];
for (let night = 0; night < NIGHTS_OF_A_STATE; night++) {
  site.revise(night);
  expected.push([]);
  for (const [at, template] of TEMPLATES.entries()) {
    await harvest(`clean${night}-${at}`, template, site.records, WITHOUT_BROWSER);
    expected[night]!.push(contentOf(`clean${night}-${at}`));
  }
}

for (let state = 0; tally.kills < KILLS; state++) {
  const name = `killed${state}`;
  for (let night = 0; night < NIGHTS_OF_A_STATE; night++) {
    site.revise(night);
    for (const args of [[], night % 2 === 0 ? ['--offline'] : ['--retry']]) {
      const which = await runThroughKills(name, night, args);
      tally['runs finished']++;
      if (contentOf(name) !== expected[night]![which]) tally['outputs that differ from a clean run']++;
    }
  }
  const changed = ((NIGHTS_OF_A_STATE - 1) * site.records) / REVISES_ONE_IN;
  if (countChanges(name) !== `added,${site.records} changed,${changed}`) tally['histories that are wrong']++;
  process.stderr.write(`${JSON.stringify(tally)}\n`);
}
site.close();
console.table(tally);
if (tally['outputs that differ from a clean run'] + tally['histories that are wrong'] > 0) process.exitCode = 1;
