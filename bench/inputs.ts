// Node's memory with an input file of a million rows: in a run's first queries, and through all of them with no site.
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Summary } from '../src/index.js';
import { SCRATCH, read, rounded, runArgs, startMeasured } from './whole/process.js';
import { startSite } from './whole/site.js';

const ROWS = 1_000_000;
const DRIVE = fileURLToPath(new URL('inputs/drive.js', import.meta.url));
const NOTE = 'A remark that no query uses and that brings the file near to its limit of size';
const site = await startSite({ offices: 20, each: 1, pageSize: 1 });
const figures: object[] = [];

async function measure(run: string, args: string[], status: string, records?: number): Promise<void> {
  const { ownPeak, ownCpuSeconds } = await startMeasured(args).done;
  const summary = JSON.parse(read('inputs.json')) as Summary;
  if (summary.status !== status || summary.records !== (records ?? summary.records))
    throw new Error(`${run} ended otherwise than expected: ${JSON.stringify(summary)}`);
  const megabytes = Math.round(statSync(join(SCRATCH, 'offices.csv')).size / 1e6);
  figures.push({
    run,
    'file (MB)': megabytes,
    "Node's CPU s": rounded(ownCpuSeconds),
    "Node's peak RSS (MB)": Math.round(ownPeak),
  });
}

const form = { fields: { Office: { file: 'offices.csv', column: 'office' } } };
const template = { ...site.template({}, 'list'), form };
for (const note of [NOTE, 'ok']) {
  const lines = Array.from({ length: ROWS }, (_, at) => `${at + 1},${note}\n`);
  writeFileSync(join(SCRATCH, 'offices.csv'), `office,note\n${lines.join('')}`);
  await measure('five queries', runArgs('inputs', template, ['--limit', '5']), 'limited', 5);
}
site.close();
await measure('no site: the first half', [DRIVE, 'inputs.yaml', String(ROWS / 2), 'inputs.json'], 'interrupted');
await measure('no site: carried on to the end', [DRIVE, 'inputs.yaml', 'Infinity', 'inputs.json'], 'complete', ROWS);
console.table(figures);
