// How soon keyword probing reaches 90% of a simulated library, and how well it knows how far it has got.
import type { Split } from '../src/template/template.js';
import { drive, seeded, templateOf } from './plan/drive.js';
import type { DriveOptions, Outcome } from './plan/drive.js';
import { books, library, wordsOf } from './plan/library.js';
import type { Site } from './plan/site.js';

const SEED = 'word0';
const CAP = 50;

function probe(site: Site, maxQueries?: number, options?: DriveOptions): Outcome {
  const split: Split = { kind: 'keywords', control: 'Words', seeds: [SEED], until: 1, maxQueries };
  return drive(templateOf({ split: [split] }, site), site, options);
}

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

const percent = (share: number): string => `${Math.round(100 * share)}%`;

const table = [2000, 10_000, 100_000].map((records) => {
  const rows = books(records, seeded(1));
  const [site, goal] = [library(rows, CAP, true), 0.9 * records];
  const { queries, planningMs } = probe(site, undefined, { until: (held) => held.size >= goal });
  const random = atRandom(site, goal, seeded(2));
  const estimate = (totals: boolean, budget: number): string => {
    const { held, coverage = 0 } = probe({ ...site, totals }, Math.round(budget));
    return `${percent(coverage)} at ${percent(held.size / records)}`;
  };
  return {
    records,
    'queries to 90%': queries,
    'random words': random,
    ratio: Number((queries / random).toFixed(2)),
    'early estimate': estimate(true, queries / 4),
    'late estimate': estimate(true, queries),
    'early, no totals': estimate(false, queries / 4),
    'late, no totals': estimate(false, queries),
    'µs a record': Math.round((1000 * planningMs) / records),
  };
});
console.log(`A ranked site with a cap of ${CAP}. Each estimate stands beside the true share:`);
console.table(table);
