import type { Split } from '../../src/template/template.js';
import { CORPORA } from './corpora.js';
import { drive, seeded, templateOf } from './drive.js';
import { ENGINES, library, wordsOf } from './library.js';

/** One run of keyword probing. */
export interface Estimate {
  corpus: string;
  engine: string;
  totals: boolean;
  /** It ended at `maxQueries`, and not by itself. */
  isCutShort: boolean;
  /** The share that it really holds. */
  share: number;
  /** The estimate less that share, in points. */
  error: number;
}

const CAPS = [20, 50, 100];
const LEAST_RECORDS = 150;
const LEAST_QUERIES = 10;

/** Probes every corpus on every engine, with totals and without: once to the end, and once for a random part of that. */
export function* estimates(seed: number, mostRecords: number, engines = Object.entries(ENGINES)): Generator<Estimate> {
  const random = seeded(seed);
  const logUniform = (least: number, most: number): number => Math.round(least * (most / least) ** random());
  for (const [corpus, generate] of Object.entries(CORPORA)) {
    for (const [engine, traits] of engines) {
      const rows = generate(logUniform(LEAST_RECORDS, mostRecords), random);
      const searched = library(rows, CAPS[Math.floor(random() * CAPS.length)]!, true, traits);
      // As a user would, start from one of the commoner words of a few records.
      const hits = (word: string): number => searched.find({ Words: word }).length;
      const known = [...new Set(rows.slice(0, 5).flatMap((row) => [...wordsOf(row)]))];
      const seeds = [known.sort((a, b) => hits(b) - hits(a))[Math.floor(random() * 3)]!];

      for (const totals of [true, false]) {
        const site = { ...searched, totals };
        const probe = (maxQueries?: number): Estimate & { queries: number } => {
          const split: Split = { kind: 'keywords', control: 'Words', seeds, until: 0.99, maxQueries };
          const { held, coverage = 0, queries } = drive(templateOf({ split: [split] }, site), site);
          const share = held.size / rows.length;
          const isCutShort = maxQueries !== undefined;
          return { corpus, engine, totals, isCutShort, share, error: 100 * (coverage - share), queries };
        };
        const whole = probe();
        yield whole;
        yield probe(logUniform(LEAST_QUERIES, Math.max(LEAST_QUERIES, whole.queries)));
      }
    }
  }
}
