// How soon keyword probing reaches 90% of a simulated library, and how well it knows how far it has got.
import type { Split } from '../src/template/template.js';
import { drive, seeded, templateOf } from './plan/drive.js';
import { estimates, type Estimate } from './plan/estimates.js';
import { books } from './plan/corpora.js';
import { library, wordsOf } from './plan/library.js';
import type { Site } from './plan/site.js';

const SEED = 'word0';
const CAP = 50;
/** Tune the estimator on seeds above 100, so that these stay a fair test. */
const REPORTED_SEEDS = [1, 2, 3, 4];
const MOST_RECORDS = 2000;

/** The queries that it takes to hold `goal` records, with words drawn at random from those of the records held. */
function atRandom(site: Site, goal: number, random: () => number): number {
  const [held, known, unasked] = [new Set<string>(), new Set([SEED]), [SEED]];
  let queries = 0;
  for (; held.size < goal && unasked.length > 0; queries += 1) {
    const [word = ''] = unasked.splice(Math.floor(random() * unasked.length), 1);
    for (const row of site.find({ Words: word }).slice(0, site.cap)) {
      if (held.has(row.id)) continue;
      held.add(row.id);
      for (const found of wordsOf(row)) if (known.size < known.add(found).size) unasked.push(found);
    }
  }
  return queries;
}

const costs = [2000, 10_000, 100_000].map((records) => {
  const site = library(books(records, seeded(1)), CAP, true);
  const goal = 0.9 * records;
  const split: Split = { kind: 'keywords', control: 'Words', seeds: [SEED], until: 1 };
  const until = (held: Set<string>): boolean => held.size >= goal;
  const { queries, planningMs } = drive(templateOf({ split: [split] }, site), site, { until });
  return {
    records,
    'queries to 90%': queries,
    'random words': atRandom(site, goal, seeded(2)),
    'µs a record': Math.round((1000 * planningMs) / records),
  };
});
console.log(`Books on a ranked site with a cap of ${CAP}:`);
console.table(costs);

function summarize(runs: Estimate[]): Record<string, number> {
  const errors = runs.map(({ error }) => error).sort((a, b) => a - b);
  return {
    runs: errors.length,
    'over 5 high': errors.filter((error) => error > 5).length,
    'over 10 low': errors.filter((error) => error < -10).length,
    'worst high': Math.round(errors.at(-1)!),
    median: Math.round(errors[errors.length >> 1]!),
    'worst low': Math.round(errors[0]!),
  };
}

const runs = REPORTED_SEEDS.flatMap((seed) => [...estimates(seed, MOST_RECORDS)]);

function report(groupOf: (run: Estimate) => string): void {
  const names = [...new Set(runs.map(groupOf))];
  console.table(
    Object.fromEntries(names.map((name) => [name, summarize(runs.filter((run) => groupOf(run) === name))])),
  );
}

console.log('The estimate less the true share, in points. The target is at most 5 high and at most 10 low:');
report(({ totals, isCutShort }) => `${totals ? 'totals' : 'no totals'}, ${isCutShort ? 'cut short' : 'to the end'}`);
report(({ corpus }) => corpus);
report(({ engine }) => engine);
