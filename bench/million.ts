// A second run over many records: harvested, stored, compared with the first run and written as CSV.
import { harvest, rounded } from './whole/process.js';
import { startSite } from './whole/site.js';

const rows = [];
for (const offices of [20, 200]) {
  const site = await startSite({ offices, each: 5000, pageSize: 500 });
  const run = (): ReturnType<typeof harvest> =>
    harvest(`many${offices}`, site.template({}, 'list'), site.records, ['--out', `many${offices}.csv`]);
  await run();
  site.revise();
  const { seconds, ownPeak, summary } = await run();
  if (summary.changes.changed !== site.records / 100)
    throw new Error(`the changes are ${JSON.stringify(summary.changes)}`);
  rows.push({
    records: site.records,
    changed: summary.changes.changed,
    seconds: rounded(seconds),
    "Node's peak RSS (MB)": Math.round(ownPeak),
  });
  site.close();
}
console.table(rows);
